"""llama.cpp's `POST /infill`."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from lacuna.engine import Engine
from lacuna.jobs.options import Body, validated
from lacuna.server.completion import Completion, CompletionBody, Cursor, complete
from lacuna.server.transport import json_body, server_event

_STOP_TYPES = {"whole": "eos", "stop": "word", "limit": "limit"}


class _OtherFile(Body):
    text: str


class _InfillBody(CompletionBody):
    input_prefix: str = ""
    input_suffix: str = ""
    prompt: str | None = None
    input_extra: list[_OtherFile] | None = None
    n_predict: int | None = None
    response_fields: list[str] | None = None


def llama_router(engine: Engine, seed: int) -> APIRouter:
    router = APIRouter()

    @router.post("/infill")
    async def infill(http: Request) -> Response:
        body = validated(_InfillBody, await json_body(http))
        most = body.n_predict if body.n_predict is not None and body.n_predict >= 0 else None
        others = [other.text for other in body.input_extra or []]
        cursor = Cursor(body.input_prefix + (body.prompt or ""), body.input_suffix, most, others)
        reply = _reply(await complete(engine, http, cursor, body, seed))
        if not body.stream:
            # Timings asked for by their path are given under it.
            paths = {f"timings/{name}": value for name, value in reply["timings"].items()}
            return JSONResponse(reply | {path: paths[path] for path in body.response_fields or [] if path in paths})
        events = [{"index": 0, "content": reply["content"], "stop": False}, reply | {"content": ""}]
        return Response("".join(map(server_event, events)), media_type="text/event-stream")

    return router


def _reply(completion: Completion) -> dict[str, Any]:
    return {
        "index": 0,
        "content": completion.text,
        "model": completion.model,
        "stop": True,
        "stop_type": _STOP_TYPES[completion.ending],
        "stopping_word": completion.stop_word,
        "tokens_predicted": completion.tokens,
        "tokens_evaluated": completion.context_tokens,
        "timings": {
            "predicted_n": completion.tokens,
            "predicted_ms": 1000 * completion.seconds,
            "predicted_per_second": completion.tokens / completion.seconds if completion.seconds else 0.0,
        },
    }
