"""What all routes share: reading a body, running a job for one client, and answering with an error."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple, TypeVar

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.sse import format_sse_event
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import Message

from lacuna.errors import InputError, LacunaError, UnavailableError
from lacuna.events import Frame
from lacuna.jobs.options import refusal
from lacuna.server.writers import writer_for
from lacuna.session import SharedLacuna, Urgency, Work
from lacuna.sharing import BACKGROUND_HEADER
from lacuna.text.document import MOST_CHARACTERS

# Room for the longest text with every character escaped as a surrogate pair.
_MOST_BYTES = 13 * MOST_CHARACTERS
_PAGE_HEADER = "Lacuna-Page"
_NOT_JSON = 'The request is not valid JSON ({}); send a JSON object, such as {{"text": "The [[gap]] sat down."}}.'

_Result = TypeVar("_Result")
Stream = AsyncGenerator[Frame | _Result | LacunaError, None]  # frames, and then one of the others


class Aside(NamedTuple):
    """An event of a stream that is not the job's own."""

    data: Any
    name: str


class JsonRoute(APIRoute):
    """Reads any body as JSON, since `curl -d` calls it a form, and turns FastAPI's refusals into Lacuna's."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handler: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle(http: Request) -> Response:
            MutableHeaders(scope=http.scope)["content-type"] = "application/json"
            size = 0

            async def receive() -> Message:
                nonlocal size
                message = await http.receive()
                if (size := size + len(message.get("body", b""))) > _MOST_BYTES:
                    raise InputError(f"The request is too large; send at most {MOST_CHARACTERS:,} characters of text.")
                return message

            try:
                return await handler(Request(http.scope, receive))
            except RequestValidationError as error:
                return _refused(http, _explained(error.errors()[0]))
            except HTTPException as error:  # the body could not be read
                cause = error.__cause__
                return _refused(http, cause if isinstance(cause, InputError) else InputError(_NOT_JSON.format(cause)))
            except LacunaError as error:
                return _refused(http, error)

        return handle


def submit(
    editor: SharedLacuna,
    work: Work[Frame | _Result],
    http: Request,
    model: str | None,
    guide: str | None = None,
    inbox: asyncio.Queue[Any] | None = None,
    urgency: Urgency = Urgency.ASKED,
) -> Stream[_Result]:
    """Queues the job at once, so that a full queue is known before a stream's status line is sent.

    A caller that gives the `inbox` can put an `Aside` among the frames.
    """
    loop, inbox = asyncio.get_running_loop(), inbox or asyncio.Queue()
    urgency = Urgency.BACKGROUND if BACKGROUND_HEADER in http.headers else urgency
    writer = writer_for(editor, http)
    cancel = editor.submit(
        work, lambda it: loop.call_soon_threadsafe(inbox.put_nowait, it), model, guide, urgency, writer
    )

    async def cancel_when_client_leaves() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass
        cancel()
        inbox.put_nowait(LacunaError("The client left."))

    watcher = loop.create_task(cancel_when_client_leaves())

    async def events() -> Stream[_Result]:
        try:
            while True:
                yield (event := await inbox.get())
                if not isinstance(event, Frame | Aside):
                    return
        finally:
            watcher.cancel()
            cancel()

    return events()


async def result_of(events: Stream[_Result]) -> _Result:
    async with aclosing(events):
        while isinstance(event := await anext(events), Frame):
            pass
    if isinstance(event, LacunaError):
        raise event
    return event


def server_event(data: Any, name: str | None = None) -> bytes:
    return format_sse_event(data_str=json.dumps(data), event=name)


def _explained(problem: Mapping[str, Any]) -> InputError:
    _, *place = problem["loc"]
    if problem["type"] == "json_invalid":
        return InputError(_NOT_JSON.format(f"{problem['ctx']['error']} at character {place[0]}"))
    return refusal(problem, place) if place else InputError(_NOT_JSON.format("it is empty, or no object"))


def _refused(http: Request, error: LacunaError) -> Response:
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
