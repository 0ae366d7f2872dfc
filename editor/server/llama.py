"""llama.cpp's routes: `/infill`, `/completion` and `/health`."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse

from lacuna.errors import InputError
from lacuna.jobs.completion import Completion, Cursor
from lacuna.jobs.fill.references import OtherFile
from lacuna.jobs.options import Body
from lacuna.languages.detection import language_named
from lacuna.server.completion import CompletionBody, complete, cursor_in
from lacuna.server.transport import JsonRoute, server_event
from lacuna.session import SharedLacuna

_STOP_TYPES = {"whole": "eos", "stop": "word", "limit": "limit"}


class _Chunk(Body):
    text: str
    filename: Any = None


class _LlamaBody(CompletionBody):
    prompt: str | None = None
    n_predict: int | None = None
    response_fields: list[str] | None = None

    @property
    def most_tokens(self) -> int | None:
        return self.n_predict if self.n_predict is not None and self.n_predict >= 0 else None


class _InfillBody(_LlamaBody):
    input_prefix: str = ""
    input_suffix: str = ""
    input_extra: list[_Chunk] | None = None
    language: Any = None


def llama_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(route_class=JsonRoute)

    @router.get("/health")
    async def health() -> Response:
        if (status := editor.status).status == "ready":
            return JSONResponse({"status": "ok"})
        return JSONResponse({"error": {"code": 503, "message": status.message, "type": "unavailable_error"}}, 503)

    @router.post("/infill")
    async def infill(body: _InfillBody, http: Request) -> Response:
        others = [OtherFile(text=chunk.text, filename=_if_text(chunk.filename)) for chunk in body.input_extra or []]
        before = body.input_prefix + (body.prompt or "")
        return await answer(
            Cursor(before, body.input_suffix, body.most_tokens, others, _known(body.language)), body, http
        )

    @router.post("/completion")
    async def completion(body: _LlamaBody, http: Request) -> Response:
        return await answer(cursor_in(body.prompt or "", None, body.most_tokens), body, http)

    async def answer(cursor: Cursor, body: _LlamaBody, http: Request) -> Response:
        reply = _reply(*await complete(editor, http, cursor, body))
        if not body.stream:
            # Timings asked for by their path are given under it.
            paths = {f"timings/{name}": value for name, value in reply["timings"].items()}
            return JSONResponse(reply | {path: paths[path] for path in body.response_fields or [] if path in paths})
        events = [{"index": 0, "content": reply["content"], "stop": False}, reply | {"content": ""}]
        return EventSourceResponse(map(server_event, events))

    return router


def _if_text(value: Any) -> str | None:
    """Clients put what they like in a field that the protocol does not define, and that is no reason to refuse them."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else None


def _known(language: Any) -> str | None:
    try:
        return language_named(_if_text(language) or "").name
    except InputError:
        return None


def _reply(model: str, completion: Completion) -> dict[str, Any]:
    reading = _timings("prompt", completion.context_tokens, completion.reading_seconds)
    return {
        "index": 0,
        "content": completion.text,
        "model": model,
        "stop": True,
        "stop_type": _STOP_TYPES[completion.ending],
        "stopping_word": completion.stop_word,
        "tokens_predicted": completion.tokens,
        "tokens_evaluated": completion.context_tokens,
        "tokens_cached": completion.context_tokens,  # llama.cpp's meaning: what the cache holds afterwards
        "truncated": False,  # plug-ins take it to mean that their chunks must go
        "generation_settings": {"n_ctx": completion.window},
        "timings": reading | _timings("predicted", completion.tokens, completion.seconds - completion.reading_seconds),
    }


def _timings(phase: str, tokens: int, seconds: float) -> dict[str, float]:
    return {
        f"{phase}_n": tokens,
        f"{phase}_ms": 1000 * seconds,
        f"{phase}_per_token_ms": 1000 * seconds / tokens if tokens else 0.0,
        f"{phase}_per_second": tokens / seconds if seconds else 0.0,
    }
