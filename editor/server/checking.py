"""The page's private routes for a job with checks. The browser runs them; the server only asks, and waits."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, StringConstraints, create_model

from lacuna.errors import InputError, LacunaError
from lacuna.events import Events, Reply
from lacuna.jobs import JOBS
from lacuna.jobs.options import Body
from lacuna.jobs.spec import JobSpec
from lacuna.languages import Language
from lacuna.languages.detection import detect_language, language_named
from lacuna.model.types import Interrupt
from lacuna.server.delegating import delegating_router
from lacuna.server.jobs import event_stream
from lacuna.server.pyodide import pyodide_file
from lacuna.server.transport import Aside, JsonRoute, Stream, submit
from lacuna.session import SharedLacuna
from lacuna.text.document import checked_text
from lacuna.text.whitespace import normalized
from lacuna.verify.examples import (
    LONGEST_DOCUMENT,
    RUNNABLE,
    SPARE_SECONDS,
    Examples,
    Report,
    Trial,
    count_checks,
    runnable_checks,
)
from lacuna.verify.loose import loose_examples
from lacuna.verify.syntax import first_error

_Typed = Annotated[str, StringConstraints(max_length=20_000)]
_Waiting = dict[str, SimpleQueue[list[Report]]]

_POLL_SECONDS = 0.05
_SILENT_SECONDS = 120  # for which a page may go without an answer
_TRIALS_AT_ONCE = 25


class _Document(Body):
    text: str
    language: str | None = None
    filename: str | None = None
    checks: _Typed = ""


class _Answer(BaseModel):
    id: str
    reports: list[Report]


class _BrowserExamples(Examples):
    def __init__(self, language: Language, extra: str, send: Callable[[Aside], object], waiting: _Waiting) -> None:
        super().__init__(language, extra)
        self._send, self._waiting = send, waiting
        self.interrupt: Interrupt = lambda: None
        self.aside: Callable[[], AbstractContextManager[object]] = nullcontext

    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        for start in range(0, len(trials), _TRIALS_AT_ONCE):
            yield from self._asked(trials[start : start + _TRIALS_AT_ONCE])

    def _asked(self, trials: Sequence[Trial]) -> list[Report]:
        self._waiting[ticket := secrets.token_urlsafe()] = answers = SimpleQueue[list[Report]]()
        try:
            asked = {"id": ticket, "language": self.language.name, "spare_seconds": SPARE_SECONDS}
            self._send(Aside(asked | {"trials": list(map(asdict, trials))}, "trials"))
            deadline = time.monotonic() + _SILENT_SECONDS
            with self.aside():
                while time.monotonic() < deadline:
                    self.interrupt()
                    with suppress(Empty):
                        if len(reports := answers.get(timeout=_POLL_SECONDS)) == len(trials):
                            return reports
            raise LacunaError("The page did not answer with the results of the checks; try again.")
        finally:
            del self._waiting[ticket]


def checking_router(editor: SharedLacuna) -> APIRouter:
    router, waiting = APIRouter(prefix="/page", route_class=JsonRoute), _Waiting()
    for spec in (spec for spec in JOBS if spec.checked):
        _add_job(router, editor, spec, waiting)
    router.post("/checks")(_checks)
    router.include_router(delegating_router(editor))

    @router.post("/reports")
    def reports(answer: _Answer) -> None:
        if answers := waiting.get(answer.id):
            answers.put(answer.reports)

    @router.post("/python/{name}")
    def python(name: str) -> Response:
        return Response(pyodide_file(name))

    return router


def _checks(document: _Document) -> dict[str, Any]:
    """Whether there is anything to run, and the loosely written examples that could be added."""
    text = checked_text(document.text)
    language = language_named(document.language) if document.language else detect_language(text, document.filename)
    found: dict[str, Any] = {"is_code": language in RUNNABLE, "count": 0, "loose": [], "problem": None}
    if language not in RUNNABLE or len(text) > LONGEST_DOCUMENT:
        # The job itself says why typed checks cannot be run.
        return found | {"count": int(bool(document.checks.strip()) and not language.is_prose)}
    found["loose"] = loose_examples(normalized(text), language)
    try:
        extra = runnable_checks(checked_text(document.checks), language)
    except InputError as error:
        return found | {"problem": str(error)}
    # Checks cannot be counted in code that does not parse yet.
    may_have_some = first_error(normalized(text), language) is not None and any(s in text for s in (">>>", "assert"))
    count = count_checks(text, extra, language) or count_checks("", extra, language) or int(may_have_some)
    return found | {"count": count}


def _add_job(router: APIRouter, editor: SharedLacuna, spec: JobSpec, waiting: _Waiting) -> None:
    async def route(body: Any, http: Request) -> Response:
        request = await asyncio.to_thread(spec.request, body.text, body, editor.seed, body.filename)
        loop, inbox = asyncio.get_running_loop(), asyncio.Queue[Any]()

        def send(aside: Aside) -> None:
            loop.call_soon_threadsafe(inbox.put_nowait, aside)

        verifier = _BrowserExamples(request.language, checked_text(body.checks), send, waiting)

        def work(model: Any) -> Events:
            assert spec.checked
            verifier.interrupt, verifier.aside = model.interrupt, model.aside
            return spec.checked(request, verifier, lambda request: request.events(model))

        events: Stream[Reply] = submit(editor, work, http, body.model, body.guide, inbox)
        return event_stream(events)

    route.__annotations__["body"] = create_model(f"Checked{spec.name}", __base__=spec.body, checks=(_Typed, ""))
    router.post(f"/checked/{spec.name}")(route)
