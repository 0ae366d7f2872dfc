"""The private routes by which the page lists a server's models, and tests one."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request

from lacuna.errors import InputError
from lacuna.jobs.options import Body
from lacuna.model.serving import connection
from lacuna.model.serving.server import ModelServer
from lacuna.model.serving.trial import tried
from lacuna.server.transport import JsonRoute
from lacuna.server.writers import writer_for
from lacuna.session import SharedLacuna


class _Named(Body):
    name: str


def writer_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(prefix="/page/writer", route_class=JsonRoute)

    def server_of(body: _Named, http: Request) -> ModelServer:
        if server := body.name.strip() and writer_for(editor, http, body.name):
            return server
        raise InputError("No server is named; choose one, or give its address.")

    @router.post("/models")
    async def models(body: _Named, http: Request) -> dict[str, Any]:
        kind, names = await asyncio.wrap_future(connection.begun(server_of(body, http).listing()))
        return {"kind": kind, "models": names}

    @router.post("/test")
    async def test(body: _Named, http: Request) -> str:
        return (await asyncio.wrap_future(connection.begun(tried(server_of(body, http))))).account

    return router
