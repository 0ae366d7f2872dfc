"""OpenAI's completions with a suffix, and its list of models."""

import time
import uuid
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from lacuna.engine import Engine
from lacuna.jobs.options import validated
from lacuna.model.errors import InputError
from lacuna.server.completion import CompletionBody, Cursor, complete
from lacuna.server.transport import json_body, server_event


class _CompletionsBody(CompletionBody):
    prompt: str | list[str]
    suffix: str | None = None
    max_tokens: int | None = Field(None, ge=0)


def openai_router(engine: Engine, seed: int) -> APIRouter:
    router = APIRouter(prefix="/v1")
    started = int(time.time())

    @router.get("/models")
    async def models() -> Response:
        listed = [{"id": name, "object": "model", "created": started, "owned_by": "lacuna"} for name in engine.models]
        return JSONResponse({"object": "list", "data": listed})

    @router.post("/completions")
    @router.post("/fim/completions")
    async def completions(http: Request) -> Response:
        body = validated(_CompletionsBody, await json_body(http))
        prompts = [body.prompt] if isinstance(body.prompt, str) else body.prompt
        if len(prompts) != 1:
            raise InputError(f"'prompt' holds {len(prompts)} prompts; send one at a time.")
        completion = await complete(engine, http, Cursor(prompts[0], body.suffix or "", body.max_tokens), body, seed)
        head = {"id": f"cmpl-{uuid.uuid4().hex}", "object": "text_completion", "created": int(time.time())}

        def reply(text: str, finish_reason: str | None) -> dict[str, Any]:
            # Each family of clients reads the text from a place of its own.
            message = {"role": "assistant", "content": text}
            choice = {"index": 0, "text": text, "delta": message, "message": message, "logprobs": None}
            return head | {"model": completion.model, "choices": [choice | {"finish_reason": finish_reason}]}

        reason = "length" if completion.ending == "limit" else "stop"
        counts = {"prompt_tokens": completion.context_tokens, "completion_tokens": completion.tokens}
        usage = {"usage": counts | {"total_tokens": sum(counts.values())}}
        if not body.stream:
            return JSONResponse(reply(completion.text, reason) | usage)
        events = server_event(reply(completion.text, None)) + server_event(reply("", reason) | usage)
        return Response(f"{events}data: [DONE]\n\n", media_type="text/event-stream")

    return router
