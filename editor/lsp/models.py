"""Where the language server's jobs run: on a running `lacuna serve`, or else on models of its own."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lacuna.errors import LacunaError
from lacuna.events import Frame, Reply, Status
from lacuna.jobs.completion import Cursor
from lacuna.jobs.fill import read_ahead
from lacuna.session import SharedLacuna, Urgency, Work
from lacuna.sharing import Call, Server

_Deliver = Callable[[Any], object]
_Start = Callable[[_Deliver], Callable[[], None]]  # gives the function that cancels


class Models:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._flags, self._own, self._is_loaded = flags, SharedLacuna(**flags), False

    @property
    def status(self) -> Status | None:
        """Of its own models, once they are wanted."""
        return self._own.status if self._is_loaded else None

    async def run(
        self, job: str, text: str, options: Mapping[str, Any], urgency: Urgency, on_frame: Callable[[Frame], None]
    ) -> Reply:
        work = await asyncio.to_thread(partial(self._own.work, job, text, **options))
        if server := self._server():
            body = {**options, "text": text, "seed": self._own.seed, "stream": True}
            call = server.call(f"/api/v1/{job}", body, in_background=urgency == Urgency.BACKGROUND)
            start: _Start = partial(_from_server, call, call.events)
        else:
            start = await self._from_own(work, urgency)
        reply: Reply = await _result(start, on_frame)
        return reply

    async def complete(self, cursor: Cursor) -> tuple[str, str | None]:
        """Its text, and why it is held if it is."""
        if cursor.without_model():
            return "", None
        if server := self._server():
            sides = {"input_prefix": cursor.before, "input_suffix": cursor.after, "input_extra": cursor.other_files}
            call = server.call("/infill", sides | {"seed": self._own.seed, "language": cursor.language})
            answer = await _result(partial(_from_server, call, lambda: iter([call.json()])))
            return answer["content"], answer.get("held")
        work = partial(cursor.complete, [], self._own.seed, None)
        completion = await _result(await self._from_own(work, Urgency.TYPING))
        return completion.text, completion.held

    async def read_ahead(self, text: str, options: Mapping[str, Any]) -> None:
        """For a fill that may come. It is no reason to load the models."""
        if self._is_loaded:
            request = await asyncio.to_thread(partial(self._own.request, "fill", text, **options))
            await _result(await self._from_own(replace(request, run=read_ahead).events, Urgency.IDLE))
        elif server := self._server():
            call = server.call("/page/read", {**options, "text": text})
            await _result(partial(_from_server, call, lambda: iter([call.json()])))

    def close(self) -> None:
        if self._is_loaded:
            self._own.close()

    def _server(self) -> Server | None:
        return None if self._is_loaded else Server.serving(self._flags)

    async def _from_own(self, work: Work[Any], urgency: Urgency) -> _Start:
        # It imports torch, for which other messages should not wait.
        await asyncio.to_thread(lambda: self._own.guides)
        if not self._is_loaded:
            self._own.__enter__()
            self._is_loaded = True
        return lambda deliver: self._own.submit(work, deliver, None, None, urgency, self._own.writer)


def _from_server(call: Call, events: Callable[[], Iterator[Any]], deliver: _Deliver) -> Callable[[], None]:
    def listen() -> None:
        try:
            for event in events():
                deliver(event)
        except Exception as error:
            deliver(
                error if isinstance(error, LacunaError) else LacunaError(f"The server's answer was odd ({error!r}).")
            )

    threading.Thread(target=listen, daemon=True).start()
    return call.hang_up


async def _result(start: _Start, on_frame: Callable[[Frame], None] = lambda _: None) -> Any:
    """Cancelling the task stops the job."""
    loop, inbox = asyncio.get_running_loop(), asyncio.Queue[Any]()
    cancel = start(lambda event: loop.is_closed() or loop.call_soon_threadsafe(inbox.put_nowait, event))
    try:
        while isinstance(event := await inbox.get(), Frame):
            on_frame(event)
    finally:
        cancel()
    if isinstance(event, LacunaError):
        raise event
    return event
