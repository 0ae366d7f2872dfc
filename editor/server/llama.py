"""llama.cpp's routes: `/infill`, `/completion` and `/health`."""

from collections.abc import Sequence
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
_MOST_PROMPTS = 16


class _Chunk(Body):
    text: str
    filename: Any = None


class _LlamaBody(CompletionBody):
    n_predict: int | None = None
    max_tokens: int | None = None
    response_fields: list[str] | None = None

    @property
    def most_tokens(self) -> int | None:
        most = self.max_tokens if self.n_predict is None else self.n_predict
        return most if most is not None and most >= 0 else None


class _CompletionBody(_LlamaBody):
    prompt: Any = None

    @property
    def prompts(self) -> list[str]:
        given = self.prompt if isinstance(self.prompt, list) else ["" if self.prompt is None else self.prompt]
        texts = [
            it.get("prompt_string") if isinstance(it, dict) and not it.get("multimodal_data") else it for it in given
        ]
        prompts = [text for text in texts if isinstance(text, str)]
        if len(prompts) < len(texts):
            raise InputError("'prompt' must be a text or a list of texts; Lacuna reads neither token ids nor media.")
        if not 0 < len(prompts) <= _MOST_PROMPTS:
            raise InputError(f"'prompt' holds {len(prompts)} prompts; send from 1 to {_MOST_PROMPTS}.")
        return prompts


class _InfillBody(_LlamaBody):
    prompt: str | None = None
    input_prefix: str = ""
    input_suffix: str = ""
    input_extra: list[_Chunk] | None = None
    language: Any = None


def llama_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(route_class=JsonRoute)

    @router.get("/health")
    @router.get("/v1/health")
    async def health() -> Response:
        if (status := editor.status).status == "ready":
            return JSONResponse({"status": "ok"})
        return JSONResponse({"error": {"code": 503, "message": status.message, "type": "unavailable_error"}}, 503)

    @router.post("/infill")
    async def infill(body: _InfillBody, http: Request) -> Response:
        others = [OtherFile(text=chunk.text, filename=_if_text(chunk.filename)) for chunk in body.input_extra or []]
        before = body.input_prefix + (body.prompt or "")
        cursor = Cursor(before, body.input_suffix, body.most_tokens, others, _known(body.language))
        return await answer([cursor], body, http)

    @router.post("/completion")
    @router.post("/completions")
    async def completion(body: _CompletionBody, http: Request) -> Response:
        return await answer([cursor_in(prompt, None, body.most_tokens) for prompt in body.prompts], body, http)

    async def answer(cursors: Sequence[Cursor], body: _LlamaBody, http: Request) -> Response:
        replies = [_reply(index, *await complete(editor, http, cursor, body)) for index, cursor in enumerate(cursors)]
        if not body.stream:
            replies = [reply | _unnested(reply, body.response_fields or []) for reply in replies]
            return JSONResponse(replies if len(replies) > 1 else replies[0])
        events = (
            event
            for it in replies
            for event in ({"index": it["index"], "content": it["content"], "stop": False}, it | {"content": ""})
        )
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


def _unnested(reply: dict[str, Any], paths: Sequence[str]) -> dict[str, Any]:
    """A field that is asked for by its path is given under it."""
    nested = {f"{key}/{name}": it[name] for key, it in reply.items() if isinstance(it, dict) for name in it}
    return {path: nested[path] for path in paths if path in nested}


def _reply(index: int, model: str, completion: Completion) -> dict[str, Any]:
    reading = _timings("prompt", completion.context_tokens, completion.reading_seconds)
    return {
        "index": index,
        "content": completion.text,
        **completion.warning,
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
