"""OpenAI's completions with a suffix, and its list of models."""

import time
import uuid
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import Field

from lacuna.errors import InputError
from lacuna.server.completion import CompletionBody, complete, cursor_in
from lacuna.server.transport import JsonRoute, server_event
from lacuna.session import SharedLacuna


class _CompletionsBody(CompletionBody):
    prompt: str | list[str]
    suffix: str | None = None
    max_tokens: int | None = Field(None, ge=0)


def openai_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(prefix="/v1", route_class=JsonRoute)
    started = int(time.time())

    @router.get("/models")
    async def models() -> Response:
        listed = [{"id": name, "object": "model", "created": started, "owned_by": "lacuna"} for name in editor.models]
        return JSONResponse({"object": "list", "data": listed})

    @router.post("/completions")
    @router.post("/fim/completions")
    async def completions(body: _CompletionsBody, http: Request) -> Response:
        prompts = [body.prompt] if isinstance(body.prompt, str) else body.prompt
        if len(prompts) != 1:
            raise InputError(f"'prompt' holds {len(prompts)} prompts; send one at a time.")
        model, completion = await complete(editor, http, cursor_in(prompts[0], body.suffix, body.max_tokens), body)
        head = {"id": f"cmpl-{uuid.uuid4().hex}", "object": "text_completion", "created": int(time.time())}

        def reply(text: str, finish_reason: str | None) -> dict[str, Any]:
            # Each family of clients reads the text from a place of its own.
            message = {"role": "assistant", "content": text}
            choice = {"index": 0, "text": text, "delta": message, "message": message, "logprobs": None}
            return head | completion.warning | {"model": model, "choices": [choice | {"finish_reason": finish_reason}]}

        reason = "length" if completion.ending == "limit" else "stop"
        counts = {"prompt_tokens": completion.context_tokens, "completion_tokens": completion.tokens}
        usage = {"usage": counts | {"total_tokens": sum(counts.values())}}
        if not body.stream:
            return JSONResponse(reply(completion.text, reason) | usage)
        events = [reply(completion.text, None), reply("", reason) | usage]
        return EventSourceResponse([*map(server_event, events), format_sse_event(data_str="[DONE]")])

    return router
