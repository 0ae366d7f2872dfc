"""The page's private routes. They work on what the browser sends, and keep nothing."""

import asyncio
import secrets
from dataclasses import asdict, replace
from threading import Event
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from lacuna.errors import InputError
from lacuna.jobs.fill import fill, read_ahead
from lacuna.jobs.options import Body
from lacuna.languages.detection import detect_language
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.server.guard import IS_PRIVATE
from lacuna.server.page import offers
from lacuna.server.page_files import diff_of_file, open_file, save_file
from lacuna.server.transport import JsonRoute, result_of, submit
from lacuna.server.writers import writer_for
from lacuna.session import SharedLacuna, Urgency
from lacuna.sharing import CACHE_COOKIE
from lacuna.text.diff import word_diff
from lacuna.text.document import checked_text


class _Sample(Body):
    text: str
    name: str | None = None


class _Pick(Body):
    model: str


class _Pairs(Body):
    pairs: list[Annotated[list[str], Field(min_length=2, max_length=2)]]


def page_router(editor: SharedLacuna, page_is_open: Event) -> APIRouter:
    router = APIRouter(prefix="/page", route_class=JsonRoute)
    start = secrets.token_hex(8)  # by which an open page knows that the server was started again

    # Health's body, without the 503 that would put an error in the console at every poll.
    @router.get("/status")
    async def status(http: Request, response: Response) -> dict[str, Any]:
        page_is_open.set()
        if CACHE_COOKIE not in http.cookies:
            response.set_cookie(CACHE_COOKIE, secrets.token_hex(), httponly=True, samesite="strict")
        return asdict(editor.status) | {"offers": offers(editor), "start": start, "writer": _writer(editor, http)}

    @router.post("/load")
    async def load(pick: _Pick, http: Request) -> None:
        """A job's turn begins with loading its model, so this is a job with nothing else to do."""
        await result_of(submit(editor, lambda _: iter([True]), http, pick.model, NO_GUIDE))
        await asyncio.to_thread(editor.retry_guide)

    async def read(body: Any, http: Request) -> None:
        """Reads what this fill would, whenever no other job is waiting."""
        request = await asyncio.to_thread(fill.request, body.text, body, editor.seed, body.filename)
        work = replace(request, run=read_ahead).events
        await result_of(submit(editor, work, http, body.model, body.guide, urgency=Urgency.IDLE))

    read.__annotations__["body"] = fill.body
    router.post("/read")(read)
    for route in (_language, _words):
        router.add_api_route(route.__name__.replace("_", "/"), route, methods=["POST"])
    for path, way in {"/open": open_file, "/save": save_file, "/diff": diff_of_file}.items():
        router.add_api_route(path, way, methods=["POST"])
    return router


def _writer(editor: SharedLacuna, http: Request) -> dict[str, Any]:
    """Where this page's text would go."""
    state: dict[str, Any] = {"may_name": bool(http.scope.get(IS_PRIVATE)), "model": None, "destination": None}
    try:
        server = writer_for(editor, http)
    except InputError as error:
        return state | {"problem": str(error)}
    if not server:
        return state
    editor.expect_writer()
    server.look_for_relay()
    return state | {"model": server.model, "destination": server.destination}


def _language(sample: _Sample) -> str:
    return detect_language(sample.text, sample.name).name


def _words(body: _Pairs) -> list[list[tuple[str, str]]]:
    return [word_diff(*map(checked_text, pair)) for pair in body.pairs]
