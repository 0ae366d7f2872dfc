"""Keeps other web sites, which the user's browser also runs, away from the server."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from editor.ui.address import is_loopback

# Gradio routes that read files, store them or fetch URLs for the caller.
_UNUSED_ROUTES = tuple(f"/gradio_api/{name}" for name in ("file", "upload", "proxy", "deep_link", "process_recording"))


class Guard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app, self._loopback_only = app, loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await app(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if self._loopback_only and not is_loopback(_host_name(host)):
            return "The Host header does not name this machine; use 127.0.0.1 or localhost."
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return "The Origin header names another site; call Lacuna from its own page or from a program."
        if scope["path"].startswith(_UNUSED_ROUTES):
            return "Lacuna does not serve, store or fetch files."
        return None


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
