"""One server for the page and the API."""

import socket
from threading import Event

import uvicorn
from fastapi import FastAPI

from lacuna.server.address import is_loopback
from lacuna.server.checking import checking_router
from lacuna.server.guard import Guard
from lacuna.server.jobs import jobs_router
from lacuna.server.llama import llama_router
from lacuna.server.openai import openai_router
from lacuna.server.page import mount_page
from lacuna.server.page_routes import page_router
from lacuna.server.writer_routes import writer_router
from lacuna.session import SharedLacuna


def build_server(
    editor: SharedLacuna, listener: socket.socket, token: str | None, page_is_open: Event | None = None
) -> uvicorn.Server:
    # FastAPI's documentation pages would load scripts from a CDN, and its telemetry can record a request's body.
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
    for router in (jobs_router, llama_router, openai_router, checking_router, writer_router):
        app.include_router(router(editor))
    app.include_router(page_router(editor, page_is_open or Event()))
    mount_page(app, editor)
    guarded = Guard(app, loopback_only=is_loopback(listener.getsockname()[0]), token=token)
    config = uvicorn.Config(guarded, ws="none", log_level="error", access_log=False, timeout_graceful_shutdown=1)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            editor.stop()
            await super().shutdown(sockets)

    return Server(config)
