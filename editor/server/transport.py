"""What all routes share: reading a body, running a job for one client, and answering with an error."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from lacuna.engine import Engine, Event, Job, UnavailableError
from lacuna.events import Frame, Reply
from lacuna.jobs.spec import MOST_CHARACTERS
from lacuna.model.errors import InputError, LacunaError

# Room for the longest text with every character escaped as a surrogate pair.
_MOST_BYTES = 13 * MOST_CHARACTERS
_PAGE_HEADER = "Lacuna-Page"


async def json_body(http: Request) -> Any:
    body = bytearray()
    try:
        async for chunk in http.stream():
            body += chunk
            if len(body) > _MOST_BYTES:
                raise InputError(f"The request is too large; send a text of at most {MOST_CHARACTERS:,} characters.")
    except ClientDisconnect:
        raise LacunaError("The client left.") from None
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is not valid JSON ({error}); send a JSON object.") from None


def submit(engine: Engine, job: Job, http: Request, model: str | None) -> AsyncGenerator[Event, None]:
    """Queues the job at once, so that a full queue is known before a stream's status line is sent."""
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[Event] = asyncio.Queue()

    def deliver(event: Event) -> None:
        loop.call_soon_threadsafe(inbox.put_nowait, event)

    cancel = engine.submit(job, deliver, model)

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


async def final_reply(events: AsyncGenerator[Event, None]) -> Reply:
    async with aclosing(events):
        while isinstance(event := await anext(events), Frame):
            pass
    if isinstance(event, LacunaError):
        raise event
    return event


def server_event(data: Any, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


async def error_response(http: Request, error: Exception) -> Response:
    is_busy = isinstance(error, UnavailableError)
    status = 503 if is_busy else 400 if isinstance(error, InputError) else 500
    kind = "invalid_request_error" if status == 400 else "server_error"
    # The plug-ins' protocols nest the message.
    is_own = http.url.path.startswith(("/api/", "/page/"))
    body = {"error": str(error) if is_own else {"message": str(error), "type": kind, "code": status}}
    headers = {"Retry-After": "5"} if is_busy else {}
    # A browser logs every 4xx as an error of the page, so the page asks for its status in a header.
    if _PAGE_HEADER in http.headers:
        status, headers[_PAGE_HEADER] = 200, str(status)
    # ASCII JSON, because a message may quote a lone surrogate from the request.
    return Response(json.dumps(body), status, headers, "application/json")
