"""A queue for sharing the loaded models."""

import logging
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from enum import IntEnum
from queue import SimpleQueue
from typing import Any

from lacuna.engine import Engine, Event, Work
from lacuna.errors import InputError, LacunaError, UnavailableError
from lacuna.model.loading.catalog import NO_GUIDE

Deliver = Callable[[Event | LacunaError], object]

MOST_WAITING = 32
_STOPPING = "The server is stopping; start it again, and repeat this."


class Urgency(IntEnum):
    IDLE = 0
    BACKGROUND = 1
    ASKED = 2
    TYPING = 3


@dataclass(eq=False)
class _Job:
    work: Work[Any]
    deliver: Deliver[Any]
    model: str
    guide: str
    urgency: Urgency
    is_cancelled: bool = False
    context: Context = field(default_factory=copy_context)  # which says whose it is

    def may_interrupt(self, other: "_Job") -> bool:
        """Not if it would unload the other's models."""
        has_its_models = self.model == other.model and (
            self.guide == other.guide or NO_GUIDE in (self.guide, other.guide)
        )
        return self.urgency > other.urgency and has_its_models


class _CancelledError(Exception):
    pass


class Queue:
    """One thread loads the model, and then runs jobs as they came. A more urgent one runs between two steps."""

    def __init__(self, engine: Engine) -> None:
        self._engine, engine.guides.in_background = engine, True
        # Ordered sets, which any thread may change.
        self._waiting: dict[_Job, bool] = {}
        self._listeners: dict[_Job, bool] = {}
        self._turns: SimpleQueue[bool] = SimpleQueue()
        self._is_closed = False
        # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(
        self, work: Work[Event], deliver: Deliver[Event], model: str | None, guide: str | None, urgency: Urgency
    ) -> Callable[[], None]:
        """Gives the function that cancels the work. Until then `deliver` gets its events, or an error."""
        if model is not None and model not in self._engine.loaders:
            offered = " or ".join(self._engine.loaders)
            raise InputError(f"This server does not offer that model; use {offered}, or leave it out.")
        if guide not in (None, *(guides := [*self._engine.guides.sources(), NO_GUIDE])):
            raise InputError(f"This server does not offer that guide; use {' or '.join(guides)}, or leave it out.")
        if len(self._waiting) >= MOST_WAITING:
            raise UnavailableError(f"{MOST_WAITING} requests are already waiting; try again shortly.")
        if self._is_closed:
            raise UnavailableError(_STOPPING)
        job = _Job(work, deliver, model or next(iter(self._engine.loaders)), guide or guides[0], urgency)
        self._listeners[job] = self._waiting[job] = True
        self._turns.put(True)

        def cancel() -> None:
            job.is_cancelled = True
            self._waiting.pop(job, None)
            self._listeners.pop(job, None)

        return cancel

    def stop(self) -> None:
        """Ends every job with an error, while its client can still be told."""
        self._is_closed = True
        self._turns.put(False)
        while self._listeners:
            self._listeners.popitem()[0].deliver(UnavailableError(_STOPPING))

    def close(self) -> None:
        self._listeners.clear()
        self.stop()
        self._thread.join(timeout=2)

    def _work(self) -> None:
        with suppress(LacunaError):
            self._load(None)
        while self._turns.get() and not self._is_closed:
            self._run_next()

    def _run_next(self, before: _Job | None = None) -> bool:
        """Gives whether there was one. A job is bound to no name elsewhere, so that no document outlives its run."""
        due = [job for job in list(self._waiting) if before is None or job.may_interrupt(before)]
        if due and self._waiting.pop(job := max(due, key=lambda job: job.urgency), False):
            job.context.run(self._run, job)
        return bool(due)

    def _run(self, job: _Job) -> None:
        def interrupt() -> None:
            if job.is_cancelled or self._is_closed:
                raise _CancelledError

        try:
            self._load(job.model)
            for event in self._engine.run(job.work, job.model, job.guide, interrupt):
                job.deliver(event)
                while self._run_next(before=job):
                    pass
        except _CancelledError:
            pass
        except LacunaError as error:
            job.deliver(error.with_traceback(None))
        except Exception as error:
            # Without the error's own message, which may quote the document.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("lacuna").error("A run failed with %s:\n%s", type(error).__name__, trace)
            job.deliver(LacunaError(f"The run failed ({type(error).__name__}); the server's terminal has more."))

    def _load(self, model: str | None) -> None:
        def leave_if_closed() -> None:
            if self._is_closed:
                raise SystemExit  # ends this thread, and with it a download

        try:
            self._engine.load(model, leave_if_closed)
        except LacunaError as error:
            raise UnavailableError(str(error)) from None
