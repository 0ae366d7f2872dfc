"""One server for the page and the API."""

import socket

import uvicorn
from fastapi import FastAPI

from lacuna.engine import Engine
from lacuna.model.errors import LacunaError
from lacuna.server.address import is_loopback
from lacuna.server.guard import Guard
from lacuna.server.jobs import jobs_router
from lacuna.server.llama import llama_router
from lacuna.server.openai import openai_router
from lacuna.server.page import mount_page
from lacuna.server.page_routes import page_router
from lacuna.server.transport import error_response


def build_server(
    engine: Engine, listener: socket.socket, hardware: str, seed: int = 0, token: str | None = None
) -> uvicorn.Server:
    # FastAPI's documentation pages would load scripts from a CDN.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None, exception_handlers={LacunaError: error_response})
    for router in (jobs_router, llama_router, openai_router):
        app.include_router(router(engine, seed))
    app.include_router(page_router(engine))
    mount_page(app, engine.models, hardware, seed)
    guarded = Guard(app, loopback_only=is_loopback(listener.getsockname()[0]), token=token)
    config = uvicorn.Config(guarded, ws="none", log_level="error", access_log=False, timeout_graceful_shutdown=1)
    return uvicorn.Server(config)
