"""The HTTP routes under /api/v1."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from editor.engine import Engine, Event, Job, UnavailableError
from editor.events import Frame, Reply
from editor.jobs.fill import fill
from editor.request import MOST_CHARACTERS, parse_fill_request
from model.errors import InputError, LacunaError

# Room for the longest text with every character escaped as a surrogate pair.
_MOST_BYTES = 13 * MOST_CHARACTERS


def api_router(engine: Engine, default_seed: int) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/health")
    async def health() -> Response:
        status = engine.status
        return JSONResponse(asdict(status), 200 if status.status == "ready" else 503)

    @router.post("/fill")
    async def fill_route(http: Request) -> Response:
        try:
            request = await asyncio.to_thread(parse_fill_request, await _json_body(http), default_seed=default_seed)
            events = _submit(engine, partial(fill, request), http)
        except LacunaError as error:
            return _error_response(error)
        if request.stream:
            headers = {"Cache-Control": "no-store"}
            return StreamingResponse(_server_sent(events), media_type="text/event-stream", headers=headers)
        last = [event async for event in events if not isinstance(event, Frame)][-1]
        return JSONResponse(asdict(last)) if isinstance(last, Reply) else _error_response(last)

    return router


async def _json_body(http: Request) -> Any:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise InputError(f"The request is too large; send a text of at most {MOST_CHARACTERS:,} characters.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is not valid JSON ({error}); send a JSON object.") from None


def _submit(engine: Engine, job: Job, http: Request) -> AsyncGenerator[Event, None]:
    """Queues the job at once, so that a full queue is known before a stream's status line is sent."""
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[Event] = asyncio.Queue()

    def deliver(event: Event) -> None:
        loop.call_soon_threadsafe(inbox.put_nowait, event)

    cancel = engine.submit(job, deliver)

    async def cancel_when_client_leaves() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass
        cancel()
        inbox.put_nowait(LacunaError("The client left."))

    watcher = loop.create_task(cancel_when_client_leaves())

    async def events() -> AsyncGenerator[Event, None]:
        try:
            while isinstance(event := await inbox.get(), Frame):
                yield event
            yield event
        finally:
            watcher.cancel()
            cancel()

    return events()


async def _server_sent(events: AsyncGenerator[Event, None]) -> AsyncIterator[str]:
    async with aclosing(events):
        async for event in events:
            if isinstance(event, LacunaError):
                name, data = "error", {"error": str(event)}
            else:
                name, data = "frame" if isinstance(event, Frame) else "result", asdict(event)
            yield f"event: {name}\ndata: {json.dumps(data)}\n\n"


def _error_response(error: LacunaError) -> Response:
    # ASCII JSON, because a message may quote a lone surrogate from the request.
    body = json.dumps({"error": str(error)})
    if isinstance(error, UnavailableError):
        return Response(body, 503, {"Retry-After": "5"}, "application/json")
    return Response(body, 400 if isinstance(error, InputError) else 500, media_type="application/json")
