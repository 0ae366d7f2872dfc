"""A job's progress in the editor, from where it can also be cancelled."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lacuna.events import Frame, Status

_EVERY_SECONDS = 0.2


@asynccontextmanager
async def progress_shown(
    server: LanguageServer, title: str, status: Callable[[], Status | None]
) -> AsyncIterator[Callable[[Frame], None]]:
    """Gives the function that is told each frame."""
    progress, task, window = server.work_done_progress, asyncio.current_task(), server.client_capabilities.window
    token = None
    if window and window.work_done_progress:
        with suppress(JsonRpcException):
            await progress.create_async(created := uuid.uuid4().hex)
            token = created
    frames: list[Frame] = []
    if token is None or task is None:
        yield lambda _: None
        return

    async def report() -> None:
        shown = None
        while True:
            if (now := _report(frames[-1] if frames else None, status())) != shown:
                progress.report(token, shown := now)
            await asyncio.sleep(_EVERY_SECONDS)

    progress.begin(token, types.WorkDoneProgressBegin(title=f"Lacuna: {title}", cancellable=True, percentage=0))
    progress.tokens[token].add_done_callback(lambda _: task.cancel())
    reporter = asyncio.create_task(report())
    try:
        yield lambda frame: frames.__setitem__(slice(None), [frame])
    finally:
        reporter.cancel()
        progress.end(token, types.WorkDoneProgressEnd())


def _report(frame: Frame | None, status: Status | None) -> types.WorkDoneProgressReport:
    if frame:
        message, share = f"step {frame.step}", frame.progress
    elif status and status.status == "loading":
        message, share = status.message, status.progress
    else:
        message, share = "waiting for the model", None
    return types.WorkDoneProgressReport(message=message, percentage=None if share is None else int(100 * share))
