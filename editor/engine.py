"""The loaded model, and a queue for sharing it."""

import gc
import logging
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from lacuna.errors import InputError, LacunaError, UnavailableError
from lacuna.events import Status
from lacuna.model.types import Interrupt, Report

if TYPE_CHECKING:
    from lacuna.model.denoiser import Denoiser
    from lacuna.model.inference import Inference

Event = TypeVar("Event")
Work = Callable[["Inference"], Iterator[Event]]
Loader = Callable[[Report], "Denoiser"]

MOST_WAITING = 32


class Engine:
    """Holds one model at a time. The first of `loaders` is the default."""

    def __init__(self, loaders: dict[str, Loader], on_status: Callable[[Status], None] | None) -> None:
        self.loaders, self._on_status = loaders, on_status
        self.status = Status("loading", next(iter(loaders)), "Loading the model")
        self._denoiser: Denoiser | None = None
        self._lock = threading.RLock()

    def load(self, model: str | None = None, interrupt: Interrupt = lambda: None) -> "Denoiser":
        model = model or next(iter(self.loaders))

        def report(message: str, progress: float | None) -> None:
            interrupt()
            self._set(Status("loading", model, message, progress))

        with self._lock:
            if self._denoiser is None or self.status.model != model:
                self.unload()
                try:
                    self._denoiser = denoiser = self.loaders[model](report)
                except Exception as cause:
                    is_explained = isinstance(cause, LacunaError)
                    message = str(cause) if is_explained else f"Could not load '{model}' ({cause!r}); try again."
                    self._set(Status("failed", model, message))
                    if is_explained:
                        raise
                    raise LacunaError(message) from cause
                self._set(Status("ready", model, "Ready", None, bool(denoiser.chat), denoiser.is_proven))
            return self._denoiser

    def unload(self) -> None:
        if self._denoiser:
            self._denoiser = None
            gc.collect()

    def run(self, work: Work[Event], model: str | None = None, interrupt: Interrupt = lambda: None) -> Iterator[Event]:
        """In the caller's thread. The lock is held for a step at a time, so an unfinished stream blocks no other."""
        denoiser = self.load(model)
        from lacuna.model.inference import Inference

        events = work(Inference(denoiser, interrupt))
        while True:
            with self._lock:
                interrupt()
                event = next(events, None)
            if event is None:
                return
            yield event

    def _set(self, status: Status) -> None:
        self.status = status
        if self._on_status:
            self._on_status(status)


class _CancelledError(Exception):
    pass


@dataclass(frozen=True, eq=False)
class _Ticket:
    work: Work[Any]
    model: str | None
    deliver: Callable[[Any], object]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Queue:
    """One thread loads the model, and then runs jobs in the order they came."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: deque[_Ticket] = deque()
        self._changed = threading.Condition()
        self._is_closed = False
        # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(
        self, work: Work[Event], deliver: Callable[[Event | LacunaError], object], model: str | None
    ) -> Callable[[], None]:
        """Gives the function that cancels the work. Until then `deliver` gets its events, or an error."""
        if model is not None and model not in self._engine.loaders:
            offered = " or ".join(self._engine.loaders)
            raise InputError(f"This server does not offer that model; use {offered}, or leave it out.")
        ticket = _Ticket(work, model, deliver)
        with self._changed:
            if len(self._waiting) >= MOST_WAITING:
                raise UnavailableError(f"{MOST_WAITING} requests are already waiting; try again shortly.")
            self._waiting.append(ticket)
            self._changed.notify()

        def cancel() -> None:
            ticket.cancelled.set()
            with self._changed, suppress(ValueError):
                self._waiting.remove(ticket)

        return cancel

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join(timeout=2)

    def _work(self) -> None:
        with suppress(LacunaError):
            self._load(None)
        while self._serve_next():
            pass

    def _serve_next(self) -> bool:
        """A method of its own, so that no document outlives its run."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            if self._is_closed:
                return False
            ticket = self._waiting.popleft()
        try:
            self._run(ticket)
        except _CancelledError:
            pass
        except LacunaError as error:
            ticket.deliver(error.with_traceback(None))
        except Exception as error:
            # Without the error's own message, which may quote the document.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("lacuna").error("A run failed with %s:\n%s", type(error).__name__, trace)
            ticket.deliver(LacunaError(f"The run failed ({type(error).__name__}); the server's terminal has more."))
        return True

    def _run(self, ticket: _Ticket) -> None:
        def interrupt() -> None:
            if ticket.cancelled.is_set() or self._is_closed:
                raise _CancelledError

        self._load(ticket.model)
        for event in self._engine.run(ticket.work, ticket.model, interrupt):
            ticket.deliver(event)

    def _load(self, model: str | None) -> None:
        def leave_if_closed() -> None:
            if self._is_closed:
                raise SystemExit  # ends this thread, and with it a download

        try:
            self._engine.load(model, leave_if_closed)
        except LacunaError as error:
            raise UnavailableError(str(error)) from None
