"""The page's private routes. They work on what the browser sends, and keep nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Base64Bytes, Field

from lacuna.engine import Engine
from lacuna.jobs.options import AnyBody, Body, validated
from lacuna.jobs.spec import checked_text
from lacuna.languages.detection import detect_language
from lacuna.server.transport import json_body
from lacuna.text.diff import unified_diff, with_line_ends_of, word_diff
from lacuna.text.files import TextFile, text_file


class _Sample(Body):
    text: str
    name: str | None = None


class _File(Body):
    name: str
    content: Annotated[Base64Bytes, Field(strict=False)]
    encoding: str | None = None

    def read(self) -> TextFile:
        return text_file(self.name, self.content, self.encoding)


class _Edited(_File):
    text: str


class _Pairs(Body):
    pairs: list[Annotated[list[str], Field(min_length=2, max_length=2)]]


def page_router(engine: Engine) -> APIRouter:
    router = APIRouter(prefix="/page")
    # Health's body, without the 503 that would put an error in the console at every poll.
    router.get("/status")(lambda: asdict(engine.status))
    router.post("/language")(_route(_Sample, lambda sample: detect_language(sample.text, sample.name)))
    router.post("/open")(_route(_File, _opened))
    router.post("/save")(_route(_Edited, lambda edited: Response(_saved(edited))))
    router.post("/diff")(_route(_Edited, lambda edited: _diff(edited).decode()))
    router.post("/words")(_route(_Pairs, lambda body: [word_diff(*map(checked_text, pair)) for pair in body.pairs]))
    return router


def _route(kind: type[AnyBody], work: Callable[[AnyBody], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def route(http: Request) -> Response:
        result = await asyncio.to_thread(work, validated(kind, await json_body(http)))
        return result if isinstance(result, Response) else JSONResponse(result)

    return route


def _opened(file: _File) -> dict[str, str | None]:
    decoded = file.read().decoded
    return {"text": checked_text(decoded.text), "warning": decoded.warning}


def _saved(edited: _Edited) -> bytes:
    file = edited.read()
    return file.encode(with_line_ends_of(file.decoded.text, edited.text))


def _diff(edited: _Edited) -> bytes:
    """In UTF-8, as a clipboard holds it."""
    decoded = edited.read().decoded
    mark = "\ufeff" * decoded.form.has_mark
    new = with_line_ends_of(decoded.text, checked_text(edited.text))
    return unified_diff((mark + decoded.text).encode(), (mark + new).encode(), edited.name)
