"""A queue for sharing the loaded models."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import Any

from lacuna.engine import Engine, Event, Work
from lacuna.errors import InputError, LacunaError, UnavailableError
from lacuna.events import Frame
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.model.serving.server import ModelServer
from lacuna.turns import Claim, Turns
from lacuna.turns import Urgency as Urgency

Deliver = Callable[[Event | Frame | LacunaError], object]

MOST_WAITING = 32
_STOPPING = "The server is stopping; start it again, and repeat this."
_POLL_SECONDS = 0.1
_REMINDER = "chore"


class _CancelledError(Exception):
    pass


def in_passing_thread(work: Callable[[], Event]) -> Event:
    """A thread that has used torch keeps a pool until it ends, and an idle pool slows the one that is at work."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


class _Workers:
    """One thread is kept for the next job, with its pool. Any other ends, for the same reason as a passing one."""

    def __init__(self, chore: Callable[[], bool]) -> None:
        """The kept thread does the `chore` again and again, until that has nothing to do or there is work."""
        self._chore = chore
        self._idle: list[SimpleQueue[Callable[[], object] | str | None]] = []
        self._threads: list[threading.Thread] = []
        self._is_closed = False

    def start(self, work: Callable[[], object]) -> None:
        try:
            inbox = self._idle.pop()
        except IndexError:
            # A daemon, because nothing can interrupt a load and Ctrl-C should not wait for one.
            thread = threading.Thread(target=self._serve, args=[inbox := SimpleQueue()], name="engine", daemon=True)
            self._threads = [*(it for it in self._threads if it.is_alive()), thread]
            thread.start()
        inbox.put(work)

    def remind(self) -> None:
        """Of the chore."""
        for inbox in self._idle[:1]:
            inbox.put(_REMINDER)

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().put(None)
        for thread in self._threads:
            thread.join(timeout=2 / len(self._threads))

    def _serve(self, inbox: SimpleQueue[Any]) -> None:
        """Work gives what is to be done once its thread is free again. No document outlives its run here."""
        while not self._is_closed and (work := self._next(inbox)):
            finish = work()
            if is_kept := not self._idle:
                self._idle.append(inbox)
            finish()
            del work, finish
            if not is_kept:
                return self.remind()

    def _next(self, inbox: SimpleQueue[Any]) -> Any:
        while True:
            while inbox.empty() and not self._is_closed and self._chore():
                pass
            if (work := inbox.get()) is not _REMINDER:
                return work


class Queue:
    """Loads the model, and then runs jobs as `Turns` allows. A job that is under way has a thread."""

    def __init__(self, engine: Engine) -> None:
        self._engine, engine.guides.in_background = engine, True
        self._listeners: dict[Claim, Deliver[Any]] = {}
        self._is_closed, self._workers = False, _Workers(lambda: self._turns.is_idle and engine.warm_a_little())
        engine.on_change = self._workers.remind
        loading = Claim(next(iter(engine.loaders)), NO_GUIDE, Urgency.IDLE, lambda: None, lambda _: None)
        self._turns = Turns(loading)

        def load() -> Callable[[], None]:
            with suppress(LacunaError, _CancelledError):
                self._load(None)
            return partial(self._turns.leave, loading)

        self._workers.start(load)

    def submit(
        self,
        work: Work[Event],
        deliver: Deliver[Event],
        model: str | None,
        guide: str | None,
        urgency: Urgency,
        server: ModelServer | None = None,
    ) -> Callable[[], None]:
        """Gives the function that cancels the work. Until then `deliver` gets its place, its events, or an error."""
        if model is not None and model not in self._engine.loaders:
            offered = " or ".join(self._engine.loaders)
            raise InputError(f"This server does not offer that model; use {offered}, or leave it out.")
        if guide not in (None, *(guides := [*self._engine.guides.sources(), NO_GUIDE])):
            raise InputError(f"This server does not offer that guide; use {' or '.join(guides)}, or leave it out.")
        # Those that wait for a model server count too, since each has a thread.
        if len(self._turns.waiting) >= MOST_WAITING or len(self._listeners) >= 2 * MOST_WAITING:
            raise UnavailableError(f"{MOST_WAITING} requests are already waiting; try again shortly.")
        if self._is_closed:
            raise UnavailableError(_STOPPING)
        has_turn, context = threading.Event(), copy_context()  # which says whose the job is

        def start() -> None:
            claim.on_turn = has_turn.set
            self._workers.start(lambda: context.run(self._run, work, claim, has_turn, server))

        model, guide = model or next(iter(self._engine.loaders)), guide or self._engine.guides.usual(bool(server))
        latest = Frame(0, "queued", ())

        def pass_on(event: Any) -> None:
            nonlocal latest
            latest = event if isinstance(event, Frame) else latest
            deliver(event)

        claim = Claim(
            model, guide, urgency, start, lambda it: deliver(replace(latest, phase="queued", heat=None, ahead=it))
        )
        self._listeners[claim] = pass_on
        self._turns.join(claim)

        def cancel() -> None:
            self._listeners.pop(claim, None)
            self._turns.withdraw(claim)

        return cancel

    def stop(self) -> None:
        """Ends every job with an error, while its client can still be told."""
        self._is_closed = True
        while self._listeners:
            self._listeners.popitem()[1](UnavailableError(_STOPPING))

    def close(self) -> None:
        self._listeners.clear()
        self.stop()
        self._workers.close()

    def _run(
        self, work: Work[Any], claim: Claim, has_turn: threading.Event, server: ModelServer | None
    ) -> Callable[[], None]:
        def interrupt() -> None:
            if claim not in self._listeners or self._is_closed:
                raise _CancelledError

        def deliver(event: object) -> None:
            if listener := self._listeners.get(claim):
                listener(event)

        def wait_for_turn() -> None:
            while not has_turn.wait(_POLL_SECONDS):
                interrupt()
            has_turn.clear()

        @contextmanager
        def aside() -> Iterator[None]:
            self._engine.rest()
            with self._turns.without(claim):
                yield
            wait_for_turn()

        try:
            interrupt()
            self._load(claim.model)
            for event in self._engine.run(work, claim.model, claim.guide, interrupt, server, aside):
                deliver(event)
                if self._turns.gives_way(claim):
                    self._engine.rest()
                    wait_for_turn()
        except _CancelledError:
            pass
        except LacunaError as error:
            deliver(error.with_traceback(None))
        except Exception as error:
            # Without the error's own message, which may quote the document.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("lacuna").error("A run failed with %s:\n%s", type(error).__name__, trace)
            deliver(LacunaError(f"The run failed ({type(error).__name__}); the server's terminal has more."))
        self._listeners.pop(claim, None)
        return partial(self._turns.leave, claim)

    def _load(self, model: str | None) -> None:
        def leave_if_closed() -> None:
            if self._is_closed:
                raise SystemExit  # ends this thread, and with it a download

        try:
            self._engine.load(model, leave_if_closed)
        except LacunaError as error:
            raise UnavailableError(str(error)) from None
