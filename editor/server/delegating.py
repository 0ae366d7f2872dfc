"""The command's private routes for a job with checks. They run in the command's process; the server asks, and waits."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, create_model

from lacuna.errors import InputError, NoneFoundError
from lacuna.events import Events
from lacuna.jobs import JOBS
from lacuna.jobs.notebook import opened
from lacuna.jobs.spec import JobSpec
from lacuna.server.jobs import event_stream
from lacuna.server.transport import Aside, JsonRoute, submit
from lacuna.session import SharedLacuna
from lacuna.verify.verifier import Verdict, Verifier

_POLL_SECONDS = 0.05
_QUICK_AT_ONCE = 25


class _Traits(BaseModel):
    is_quick: bool
    is_required: bool
    takes_suggestions: bool


class _Answer(BaseModel):
    id: str
    verdicts: list[Verdict] = []
    broken: str | None = None


_Waiting = dict[str, SimpleQueue[_Answer]]


class _CallerVerifier(Verifier):
    def __init__(self, traits: _Traits, model: Any, send: Callable[[Aside], object], waiting: _Waiting) -> None:
        self.is_quick, self.is_required = traits.is_quick, traits.is_required
        self.takes_suggestions = traits.takes_suggestions
        self._model, self._send, self._waiting = model, send, waiting

    def check(self, text: str) -> Verdict:
        return self._asked("check", [text]).verdicts[0]

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        """A slow test runs only on as many as the job takes."""
        step = _QUICK_AT_ONCE if self.is_quick else 1
        for start in range(0, len(texts), step):
            yield from self._asked("screen", texts[start : start + step]).verdicts

    def broken_by(self, text: str) -> str | None:
        return self._asked("broken_by", [text]).broken

    def _asked(self, question: str, texts: Sequence[str]) -> _Answer:
        """A test may take any time, so other jobs have the models meanwhile. A caller that leaves interrupts."""
        self._waiting[ticket := secrets.token_urlsafe()] = answers = SimpleQueue[_Answer]()
        try:
            self._send(Aside({"id": ticket, "question": question, "texts": list(texts)}, "question"))
            with self._model.aside():
                while True:
                    self._model.interrupt()
                    with suppress(Empty):
                        return answers.get(timeout=_POLL_SECONDS)
        finally:
            del self._waiting[ticket]


def delegating_router(editor: SharedLacuna) -> APIRouter:
    router, waiting = APIRouter(prefix="/delegated", route_class=JsonRoute), _Waiting()

    @router.post("/answers")
    def answers(answer: _Answer) -> None:
        if own := waiting.get(answer.id):
            own.put(answer)

    for spec in (spec for spec in JOBS if spec.checked):
        _add_job(router, editor, spec, waiting)
    return router


def _add_job(router: APIRouter, editor: SharedLacuna, spec: JobSpec, waiting: _Waiting) -> None:
    async def route(body: Any, http: Request) -> Response:
        text, options, restored = await asyncio.to_thread(opened, body.text, body, body.filename)
        request = await asyncio.to_thread(spec.request, text, options, editor.seed, body.filename)
        loop, inbox = asyncio.get_running_loop(), asyncio.Queue[Any]()

        def send(aside: Aside) -> None:
            loop.call_soon_threadsafe(inbox.put_nowait, aside)

        def work(model: Any) -> Events:
            assert spec.checked
            verifier = _CallerVerifier(body.verifier, model, send, waiting)
            try:
                yield from restored(spec.checked(request, verifier, lambda request: request.events(model)))
            except (InputError, NoneFoundError) as error:
                # The command's status, and whether it goes on to another file, depend on the kind.
                send(Aside({"error": str(error), "is_input": isinstance(error, InputError)}, "refusal"))
                raise

        return event_stream(submit(editor, work, http, body.model, body.guide, inbox))

    route.__annotations__["body"] = create_model(f"Delegated{spec.name}", __base__=spec.body, verifier=_Traits)
    router.post(f"/{spec.name}")(route)
