"""llama.cpp's `POST /infill`."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse

from lacuna.jobs.completion import Completion, Cursor
from lacuna.jobs.options import Body
from lacuna.server.completion import CompletionBody, complete
from lacuna.server.transport import JsonRoute, server_event
from lacuna.session import SharedLacuna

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


def llama_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(route_class=JsonRoute)

    @router.post("/infill")
    async def infill(body: _InfillBody, http: Request) -> Response:
        most = body.n_predict if body.n_predict is not None and body.n_predict >= 0 else None
        others = [other.text for other in body.input_extra or []]
        cursor = Cursor(body.input_prefix + (body.prompt or ""), body.input_suffix, most, others)
        reply = _reply(*await complete(editor, http, cursor, body))
        if not body.stream:
            # Timings asked for by their path are given under it.
            paths = {f"timings/{name}": value for name, value in reply["timings"].items()}
            return JSONResponse(reply | {path: paths[path] for path in body.response_fields or [] if path in paths})
        events = [{"index": 0, "content": reply["content"], "stop": False}, reply | {"content": ""}]
        return EventSourceResponse(map(server_event, events))

    return router


def _reply(model: str, completion: Completion) -> dict[str, Any]:
    return {
        "index": 0,
        "content": completion.text,
        "model": model,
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
