"""The loaded models, and a queue for sharing them."""

import gc
import logging
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from lacuna.errors import InputError, LacunaError, UnavailableError
from lacuna.events import Status, whereabouts
from lacuna.guide_slot import GuideSlot, GuideSource
from lacuna.model.errors import DeviceError, GuideDeviceError
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.model.types import Interrupt, Report

if TYPE_CHECKING:
    from lacuna.model.denoiser import Denoiser
    from lacuna.model.inference import Inference

Event = TypeVar("Event")
Work = Callable[["Inference"], Iterator[Event]]
Loader = Callable[[Report], "Denoiser"]
Deliver = Callable[[Event | LacunaError], object]

MOST_WAITING = 32
_STOPPING = "The server is stopping; start it again, and repeat this."


class Engine:
    """Holds one denoiser at a time, and one guide. The first of `loaders` is the default."""

    def __init__(
        self,
        loaders: dict[str, Loader],
        guides: Callable[[], Mapping[str, GuideSource]],
        on_status: Callable[[Status], None] | None,
    ) -> None:
        self.loaders, self._on_status = loaders, on_status
        self.status = Status("loading", next(iter(loaders)), "Loading the model")
        self._denoiser: Denoiser | None = None
        self._lock = threading.RLock()
        self.guides = GuideSlot(guides, self._lock, lambda: self._set(self.status))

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
                except LacunaError as error:
                    self._set(Status("failed", model, str(error)))
                    raise
                except Exception as cause:
                    self._set(Status("failed", model, f"Could not load '{model}' ({cause!r}); try again."))
                    raise LacunaError(self.status.message) from cause
                # First, so that no client sees a status that is ready and silent about a guide to come.
                if self.guides.in_background and not self.guides.status:
                    self.guides.start()
                traits = (bool(denoiser.chat), denoiser.is_proven)
                self._set(Status("ready", model, "Ready", None, *traits, **whereabouts(denoiser.placement)))
            return self._denoiser

    def unload(self) -> None:
        if self._denoiser:
            self._denoiser = None
            gc.collect()

    def run(
        self, work: Work[Event], model: str | None = None, guide: str | None = None, interrupt: Interrupt = lambda: None
    ) -> Iterator[Event]:
        """In the caller's thread. If a device fails, its model moves on and the work starts again."""
        while True:
            try:
                yield from self._run(work, model, guide, interrupt)
                return
            except DeviceError as error:
                is_guide = isinstance(error, GuideDeviceError)
                if not (self.guides.give_way if is_guide else self._give_way)(error.cause):
                    raise
            # Outside the handler, whose traceback would keep the model alive.
            gc.collect()

    def _give_way(self, cause: str) -> bool:
        with self._lock:
            if moves := bool(self._denoiser and self._denoiser.placement and self._denoiser.placement.give_way(cause)):
                self._denoiser = None
            return moves

    def _run(self, work: Work[Event], model: str | None, guide: str | None, interrupt: Interrupt) -> Iterator[Event]:
        """The lock is held for a step at a time, so an unfinished stream blocks no other."""
        denoiser = self.load(model)
        from lacuna.model.inference import Inference

        guidance = self.guides.take(guide, interrupt)
        with self._lock:
            events = work(Inference(denoiser, interrupt, *guidance))
        while True:
            with self._lock:
                interrupt()
                event = next(events, None)
            if event is None:
                return
            interrupt()
            yield event

    def _set(self, status: Status) -> None:
        self.status = replace(status, guide=self.guides.status)
        if self._on_status:
            self._on_status(self.status)


class _CancelledError(Exception):
    pass


class Queue:
    """One thread loads the model, and then runs jobs in the order they came."""

    def __init__(self, engine: Engine) -> None:
        self._engine, engine.guides.in_background = engine, True
        # Each job goes by the event that cancels it.
        self._waiting: dict[threading.Event, Callable[[], None]] = {}
        self._listeners: dict[threading.Event, Deliver[Any]] = {}
        self._turns: SimpleQueue[threading.Event | None] = SimpleQueue()
        self._is_closed = False
        # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(
        self, work: Work[Event], deliver: Deliver[Event], model: str | None, guide: str | None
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
        cancelled = threading.Event()
        self._listeners[cancelled] = deliver
        self._waiting[cancelled] = partial(self._run, work, deliver, model, guide, cancelled)
        self._turns.put(cancelled)

        def cancel() -> None:
            cancelled.set()
            self._waiting.pop(cancelled, None)
            self._listeners.pop(cancelled, None)

        return cancel

    def stop(self) -> None:
        """Ends every job with an error, while its client can still be told."""
        self._is_closed = True
        self._turns.put(None)
        while self._listeners:
            self._listeners.popitem()[1](UnavailableError(_STOPPING))

    def close(self) -> None:
        self._listeners.clear()
        self.stop()
        self._thread.join(timeout=2)

    def _work(self) -> None:
        with suppress(LacunaError):
            self._load(None)
        while (turn := self._turns.get()) and not self._is_closed:
            # Never bound to a name, so that no document outlives its run.
            self._waiting.pop(turn, lambda: None)()

    def _run(
        self,
        work: Work[Event],
        deliver: Deliver[Event],
        model: str | None,
        guide: str | None,
        cancelled: threading.Event,
    ) -> None:
        def interrupt() -> None:
            if cancelled.is_set() or self._is_closed:
                raise _CancelledError

        try:
            self._load(model)
            for event in self._engine.run(work, model, guide, interrupt):
                deliver(event)
        except _CancelledError:
            pass
        except LacunaError as error:
            deliver(error.with_traceback(None))
        except Exception as error:
            # Without the error's own message, which may quote the document.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("lacuna").error("A run failed with %s:\n%s", type(error).__name__, trace)
            deliver(LacunaError(f"The run failed ({type(error).__name__}); the server's terminal has more."))

    def _load(self, model: str | None) -> None:
        def leave_if_closed() -> None:
            if self._is_closed:
                raise SystemExit  # ends this thread, and with it a download

        try:
            self._engine.load(model, leave_if_closed)
        except LacunaError as error:
            raise UnavailableError(str(error)) from None
