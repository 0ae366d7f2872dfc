"""Owns the loaded model. One thread loads it and then runs jobs in the order they came."""

import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Literal

from editor.events import Frame, Reply
from model.checkpoints import Report
from model.denoiser import Denoiser
from model.errors import LacunaError

Event = Frame | Reply | LacunaError
Job = Callable[[Denoiser, Callable[[], None]], Iterator[Frame | Reply]]

_MOST_RUNS = 32
_log = logging.getLogger("lacuna")


class UnavailableError(LacunaError):
    """Nothing is wrong with the request, and it may succeed later."""


class _CancelledError(Exception):
    pass


@dataclass(frozen=True)
class Status:
    status: Literal["loading", "ready", "failed"]
    message: str
    progress: float | None = None


@dataclass(frozen=True)
class _Run:
    job: Job
    deliver: Callable[[Event], None]
    cancelled: threading.Event


class Engine:
    def __init__(self, load: Callable[[Report], Denoiser], on_status: Callable[[Status], None] = lambda _: None):
        self.status = Status("loading", "Loading the model")
        self._load, self._on_status = load, on_status
        self._denoiser: Denoiser | None = None
        self._runs: SimpleQueue[_Run | None] = SimpleQueue()
        self._closed = threading.Event()
        # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(self, job: Job, deliver: Callable[[Event], None]) -> Callable[[], None]:
        """Queues a job and returns the function that cancels it.

        Unless the job is cancelled, `deliver` gets its frames and then a reply or an error, on the engine's thread.
        """
        if self._runs.qsize() >= _MOST_RUNS:
            raise UnavailableError(f"{_MOST_RUNS} requests are already waiting; try again shortly.")
        run = _Run(job, deliver, threading.Event())
        self._runs.put(run)
        return run.cancelled.set

    def close(self) -> None:
        self._closed.set()
        self._runs.put(None)
        self._thread.join(timeout=2)

    def _work(self) -> None:
        self._try_loading()
        while run := self._runs.get():
            try:
                self._run(run)
            except _CancelledError:
                pass
            except LacunaError as error:
                run.deliver(error)
            except Exception as error:
                _log.exception("A fill failed.")
                run.deliver(LacunaError(f"The fill failed ({type(error).__name__}); the server's terminal has more."))

    def _run(self, run: _Run) -> None:
        def interrupt() -> None:
            if run.cancelled.is_set() or self._closed.is_set():
                raise _CancelledError

        interrupt()
        if self._denoiser is None:
            self._try_loading()
        if self._denoiser is None:
            raise UnavailableError(self.status.message)
        for event in run.job(self._denoiser, interrupt):
            interrupt()
            run.deliver(event)

    def _try_loading(self) -> None:
        try:
            self._denoiser = self._load(lambda message, progress: self._set(Status("loading", message, progress)))
        except LacunaError as error:
            self._set(Status("failed", str(error)))
        else:
            self._set(Status("ready", "Ready"))

    def _set(self, status: Status) -> None:
        if self._closed.is_set():
            raise SystemExit  # ends this thread, and with it a download
        self.status = status
        self._on_status(status)
