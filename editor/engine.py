"""The loaded models."""

import gc
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lacuna.errors import LacunaError
from lacuna.events import Status, whereabouts
from lacuna.guide_slot import GuideSlot, GuideSource
from lacuna.model.errors import DeviceError, GuideDeviceError
from lacuna.model.memory import Memory
from lacuna.model.privacy import private_cache
from lacuna.model.serving.server import ModelServer
from lacuna.model.types import Aside, Interrupt, Report

if TYPE_CHECKING:
    from lacuna.model.denoiser import Denoiser
    from lacuna.model.guide import Guide
    from lacuna.model.inference import Inference

Event = TypeVar("Event")
Work = Callable[["Inference"], Iterator[Event]]
Loader = Callable[[Report], "Denoiser"]

_MOST_OWNERS = 64


def _memories() -> Callable[[], Memory]:
    """Gives each owner a memory of their own."""
    return private_cache(_MOST_OWNERS)(lambda: Memory())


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
        self.expects_writer = False  # then no guide is fetched before a job wants one
        self._lock, self._memory = threading.RLock(), _memories()
        self.on_change: Callable[[], object] = lambda: None
        self.guides = GuideSlot(guides, self._lock, lambda: self._set(self.status))

    def load(self, model: str | None = None, interrupt: Interrupt = lambda: None) -> "Denoiser":
        model = model or next(iter(self.loaders))

        def report(message: str, progress: float | None) -> None:
            interrupt()
            self._set(Status("loading", model, message, progress))

        with self._lock:
            if self._denoiser is None or self.status.model != model:
                self.unload()
                self._memory = _memories()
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
                    self.guides.start(self.guides.usual(self.expects_writer))
                traits = (bool(denoiser.chat), denoiser.is_proven)
                self._set(Status("ready", model, "Ready", None, *traits, **whereabouts(denoiser.placement)))
            return self._denoiser

    def warm_a_little(self) -> bool:
        """Gives whether there was anything left to do. It loads no model."""
        with self._lock:
            guide = self.guides.loaded
            if not self._denoiser or (self.guides.status and self.guides.status.status == "loading"):
                return False
            from lacuna.model.cores import on_free_cores

            models: list[Denoiser | Guide | None] = [self._denoiser, guide and guide.quick, guide]
            # A job meets the same fault, and knows what to do about it.
            with on_free_cores(), suppress(Exception):
                return any(True for model in models if model for _ in model.warming)
            return True

    def rest(self) -> None:
        """For a job's thread that is about to wait, and would slow the job that goes on."""
        from lacuna.model.cores import end_own_pool

        end_own_pool()

    def unload(self) -> None:
        if self._denoiser:
            self._denoiser = None
            gc.collect()

    def run(
        self,
        work: Work[Event],
        model: str | None = None,
        guide: str | None = None,
        interrupt: Interrupt = lambda: None,
        server: ModelServer | None = None,
        aside: Aside = nullcontext,
    ) -> Iterator[Event]:
        """In the caller's thread. If a device fails, its model moves on and the work starts again."""
        while True:
            try:
                yield from self._run(work, model, guide or self.guides.usual(bool(server)), interrupt, server, aside)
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

    def _run(
        self,
        work: Work[Event],
        model: str | None,
        guide: str,
        interrupt: Interrupt,
        server: ModelServer | None,
        aside: Aside,
    ) -> Iterator[Event]:
        """The lock is held for a step at a time, so an unfinished stream blocks no other."""
        denoiser = self.load(model)
        from lacuna.model.cores import on_free_cores
        from lacuna.model.inference import Inference
        from lacuna.model.judge import Judge, download_judge, judge_on_disk

        @contextmanager
        def unlocked() -> Iterator[None]:
            self._lock.release()
            try:
                with aside():
                    yield
            finally:
                self._lock.acquire()

        def fetch_judge() -> Path:
            if folder := judge_on_disk():
                return folder

            def report(message: str, progress: float | None) -> None:
                interrupt()
                self._set(replace(self.status, message=message, progress=progress))

            with unlocked():
                try:
                    return download_judge(report)
                finally:
                    self._set(replace(self.status, message="Ready", progress=None))

        guidance = self.guides.take(guide, interrupt)
        with self._lock:
            inference = Inference(denoiser, interrupt, *guidance, self._memory(), server, unlocked)
            inference.judge = Judge(interrupt, fetch_judge)
            events = work(inference)
        try:
            while True:
                with self._lock, on_free_cores():
                    interrupt()
                    event = next(events, None)
                if event is None:
                    return
                interrupt()
                yield event
        finally:
            if inference.served:
                inference.served.close()

    def _set(self, status: Status) -> None:
        self.status = replace(status, guide=self.guides.status)
        if self._on_status:
            self._on_status(self.status)
        self.on_change()
