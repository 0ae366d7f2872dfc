"""Which of a server's jobs has the models. One has them at a time, and may give way between two of its steps."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

from lacuna.model.loading.catalog import NO_GUIDE

# A job gives way to one as urgent once it has had this long, and this many times the other's time.
# So a short job is soon through, and two long ones seldom change places, which costs each its cache.
_LEAST_SECONDS, _TIMES = 1.0, 4


class Urgency(IntEnum):
    IDLE = 0
    BACKGROUND = 1
    ASKED = 2
    TYPING = 3


@dataclass(eq=False)
class Claim:
    model: str
    guide: str
    urgency: Urgency
    on_turn: Callable[[], object]  # called under the lock, so it must not wait
    on_place: Callable[[int], object]  # the same, with the number of jobs that go first
    seconds: float = 0.0  # for which it has had the models
    ahead: int | None = field(default=None, init=False)

    def shares_models_with(self, other: "Claim") -> bool:
        return self.model == other.model and (self.guide == other.guide or NO_GUIDE in (self.guide, other.guide))


class Turns:
    def __init__(self, first: Claim) -> None:
        self._lock = threading.Lock()
        self._holder: Claim | None = first
        self._since = time.monotonic()
        self._waiting: list[Claim] = []
        self._paused: list[Claim] = []  # those of the waiting that gave way, and whose models must stay

    @property
    def waiting(self) -> list[Claim]:
        return list(self._waiting)

    @property
    def is_idle(self) -> bool:
        return not (self._holder or self._waiting)

    def join(self, claim: Claim) -> None:
        with self._lock:
            self._waiting.append(claim)
            self._pass_on()

    def leave(self, claim: Claim) -> None:
        """Whether it has the turn, or waits for it."""
        with self._lock:
            self._drop(claim)
            self._pass_on()

    def withdraw(self, claim: Claim) -> None:
        """Unless it has the turn."""
        with self._lock:
            if claim is not self._holder:
                self._drop(claim)
                self._pass_on()

    def gives_way(self, claim: Claim) -> bool:
        """If it does, it waits again."""
        with self._lock:
            seconds = claim.seconds + time.monotonic() - self._since
            if claim is not self._holder or not any(
                (other.urgency, seconds) > (claim.urgency, _LEAST_SECONDS + _TIMES * other.seconds)
                for other in self._due(claim)
            ):
                return False
            self._drop(claim)
            self._paused.append(claim)
            self._waiting.append(claim)
            self._pass_on()
            return True

    @contextmanager
    def without(self, claim: Claim) -> Iterator[None]:
        """It waits again afterwards, unless it fails."""
        self.leave(claim)
        yield
        self.join(claim)

    def _due(self, *others: Claim) -> list[Claim]:
        """In their order. One that would unload the models of a job under way is not due."""
        due = (it for it in self._waiting if all(map(it.shares_models_with, [*self._paused, *others])))
        return sorted(due, key=lambda it: (-it.urgency, it.seconds))

    def _drop(self, claim: Claim) -> None:
        if claim is self._holder:
            claim.seconds += time.monotonic() - self._since
            self._holder = None
        for claims in (self._waiting, self._paused):
            if claim in claims:
                claims.remove(claim)

    def _pass_on(self) -> None:
        if not self._holder and (due := self._due()):
            self._drop(due[0])
            self._holder, self._since, due[0].ahead = due[0], time.monotonic(), None
            due[0].on_turn()
        running = bool(self._holder and self._holder.urgency > Urgency.IDLE)
        for place, claim in enumerate(dict.fromkeys([*self._due(), *self._waiting]), running):
            if place and claim.ahead != place:
                claim.ahead = place
                claim.on_place(place)
