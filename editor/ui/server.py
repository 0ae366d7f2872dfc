"""One server for the page and the API."""

import socket

import uvicorn
from fastapi import FastAPI

from editor.api import api_router
from editor.engine import Engine
from editor.ui.address import is_loopback
from editor.ui.guard import Guard
from editor.ui.page import mount_page


def build_server(engine: Engine, listener: socket.socket, model_label: str, seed: int = 0) -> uvicorn.Server:
    # FastAPI's documentation pages would load scripts from a CDN.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.include_router(api_router(engine, seed))
    app.get("/page/status")(lambda: engine.status)
    mount_page(app, model_label, seed)
    guarded = Guard(app, loopback_only=is_loopback(listener.getsockname()[0]))
    return uvicorn.Server(uvicorn.Config(guarded, log_level="error", access_log=False, timeout_graceful_shutdown=1))
