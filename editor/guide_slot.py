"""The guide that is loaded, or on its way. Jobs never fail for the lack of one: they run without it, and say so."""

import gc
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from lacuna.errors import LacunaError
from lacuna.events import GuideStatus, whereabouts
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.model.types import Interrupt, Report

if TYPE_CHECKING:
    from lacuna.model.guide import Guide

_POLL_SECONDS = 0.1


class GuideSource(Protocol):
    @property
    def is_on_disk(self) -> bool: ...

    def download(self, report: Report) -> None: ...

    def load(self, report: Report, exclusively: AbstractContextManager[object]) -> "Guide": ...


class GuideSlot:
    """Holds one guide at a time. The first of `sources` is the default."""

    def __init__(
        self,
        sources: Callable[[], Mapping[str, GuideSource]],
        exclusively: AbstractContextManager[object],
        on_change: Callable[[], None],
    ) -> None:
        self.sources, self._exclusively, self._on_change = sources, exclusively, on_change
        self.status: GuideStatus | None = None
        self.in_background = False  # then a job waits for a guide that is loading, but not for a download
        self.is_named = False  # by the user, who then wants it beside a served model too
        self._guide: Guide | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def loaded(self) -> "Guide | None":
        return self._guide

    def usual(self, has_writer: bool) -> str:
        return NO_GUIDE if has_writer and not self.is_named else next(iter(self.sources()), NO_GUIDE)

    def start(self, name: str) -> str | None:
        """Sets about loading a guide, unless one is on its way. Gives its name, if one is wanted."""
        with self._lock:
            if name != NO_GUIDE and not self._is_busy and not (self.status and self.status.model == name):
                had_one, self._guide = self._guide is not None, None
                self._set(GuideStatus("loading", name, f"Loading {name}"))
                if had_one:
                    gc.collect()  # its caches refer to it, and two may not fit
                if self.in_background:
                    # A daemon, because Ctrl-C should not wait for a download.
                    self._thread = threading.Thread(target=self._load, args=[name], name="guide", daemon=True)
                    self._thread.start()
                else:
                    self._load(name)
        return None if name == NO_GUIDE else name

    def retry(self) -> None:
        """Only when asked, or every job would wait for a network that is down."""
        if (status := self.status) and status.status == "failed":
            if self._thread:
                self._thread.join()
            self.unload()
            self.start(status.model)

    def take(self, name: str, interrupt: Interrupt) -> tuple["Guide | None", str]:
        """The guide, or else a sentence on why there is none."""
        if not self.start(name):
            return None, ""
        while self._thread and self._is_busy and self.status and self.status.status == "loading":
            interrupt()
            self._thread.join(_POLL_SECONDS)
            self.start(name)
        if self.status and self.status.status == "failed":
            return None, f"This ran without the guide, and so is less often right. {self.status.message}"
        if self._guide and self.status and self.status.model == name:
            return self._guide, ""
        return None, "This ran without the guide, which is still downloading, and so is less often right."

    def give_way(self, cause: str) -> bool:
        """Gives whether the next load will go to another device."""
        if moves := bool(self._guide and self._guide.placement and self._guide.placement.give_way(cause)):
            self.unload()
        return moves

    def unload(self) -> None:
        self._guide = self.status = None

    @property
    def _is_busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def _load(self, name: str) -> None:
        try:
            source = self.sources()[name]
            if not source.is_on_disk:
                source.download(lambda message, done: self._set(GuideStatus("downloading", name, message, done)))
            self._guide = source.load(
                lambda message, _: self._set(GuideStatus("loading", name, message)), self._exclusively
            )
            place = whereabouts(self._guide.placement)
            self._set(GuideStatus("ready", name, "Ready", None, self._guide.follows_instructions, **place))
        except Exception as error:
            cause = str(error) if isinstance(error, LacunaError) else f"Could not load '{name}' ({error!r})."
            self._set(GuideStatus("failed", name, cause))
        except KeyboardInterrupt:
            self.unload()
            raise

    def _set(self, status: GuideStatus) -> None:
        self.status = status
        self._on_change()
