"""Owns the loaded model. One thread loads it and then runs jobs in the order they came."""

import gc
import logging
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from lacuna.events import Frame, Reply
from lacuna.model.denoiser import Denoiser
from lacuna.model.errors import InputError, LacunaError
from lacuna.model.loading.checkpoints import Report

Event = Frame | Reply | LacunaError
Job = Callable[[Denoiser, Callable[[], None]], Iterator[Frame | Reply]]

MOST_WAITING = 32
_log = logging.getLogger("lacuna")


class UnavailableError(LacunaError):
    """Nothing is wrong with the request, and it may succeed later."""


class _CancelledError(Exception):
    pass


@dataclass(frozen=True)
class Status:
    status: Literal["loading", "ready", "failed"]
    model: str
    message: str
    progress: float | None = None
    # Of a model that is ready.
    follows_instructions: bool | None = None
    run_with_real_weights: bool | None = None


@dataclass(frozen=True, eq=False)
class _Ticket:
    job: Job
    model: str
    deliver: Callable[[Event], None]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Engine:
    """Holds one model at a time. The first of `loaders` is the default."""

    def __init__(
        self, loaders: Mapping[str, Callable[[Report], Denoiser]], on_status: Callable[[Status], None] = lambda _: None
    ) -> None:
        self.models = tuple(loaders)
        self.status = Status("loading", self.models[0], "Loading the model")
        self._loaders, self._on_status = loaders, on_status
        self._denoiser: Denoiser | None = None
        self._waiting: deque[_Ticket] = deque()
        self._changed = threading.Condition()
        self._is_closed = False
        # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(self, job: Job, deliver: Callable[[Event], None], model: str | None = None) -> Callable[[], None]:
        """Queues a job and returns the function that cancels it.

        Unless the job is cancelled, `deliver` gets its frames and then a reply or an error, on the engine's thread.
        """
        if model is not None and model not in self.models:
            raise InputError(f"This server does not offer that model; use {' or '.join(self.models)}, or leave it out.")
        ticket = _Ticket(job, model or self.models[0], deliver)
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
        self._load(self.models[0])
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
            _log.error(
                "A run failed with %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            )
            ticket.deliver(LacunaError(f"The run failed ({type(error).__name__}); the server's terminal has more."))
        return True

    def _run(self, ticket: _Ticket) -> None:
        def interrupt() -> None:
            if ticket.cancelled.is_set() or self._is_closed:
                raise _CancelledError

        if self._denoiser is None or self.status.model != ticket.model:
            self._load(ticket.model)
        if self._denoiser is None:
            raise UnavailableError(self.status.message)
        interrupt()
        for event in ticket.job(self._denoiser, interrupt):
            interrupt()
            ticket.deliver(event)

    def _load(self, model: str) -> None:
        def report(message: str, progress: float | None) -> None:
            self._set(Status("loading", model, message, progress))

        self._denoiser = None
        gc.collect()
        try:
            self._denoiser = self._loaders[model](report)
        except LacunaError as error:
            self._set(Status("failed", model, str(error)))
        except Exception as error:
            self._set(Status("failed", model, f"Could not load '{model}' ({error!r}); try again."))
        else:
            self._set(Status("ready", model, "Ready", None, bool(self._denoiser.chat), self._denoiser.is_proven))

    def _set(self, status: Status) -> None:
        if self._is_closed:
            raise SystemExit  # ends this thread, and with it a download
        self.status = status
        self._on_status(status)
