"""Keeps strangers, and the other web sites that the user's browser runs, away from the server, and its users apart."""

import hashlib
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from lacuna.model.privacy import OWNER
from lacuna.server.address import is_loopback
from lacuna.sharing import CACHE_COOKIE

# Gradio's own API reads files, stores them and fetches URLs for its caller. The page needs none of it.
_UNUSED_ROUTES = ("/gradio_api/", "/custom_component/", "/vibe-")
# Browsers fetch these without cookies.
_PUBLIC_ROUTES = ("/manifest.json", "/pwa_icon")
# Clients that must send an API key send a placeholder, which anyone could guess.
_SHORTEST_KEY = 32
# In a request's scope: whether the server is shared with no other machine or user.
IS_PRIVATE = "lacuna.is_private"


class Guard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool, token: str | None) -> None:
        self._app, self._loopback_only, self._token = app, loopback_only, token
        # Cookies are shared between the ports of a host, so each token has its own.
        self._cookie = f"lacuna-{hashlib.sha256((token or '').encode()).hexdigest()[:4]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        OWNER.set(self._owner(request := HTTPConnection(scope)))
        # Through a proxy, the client is the one that the proxy names.
        is_here = request.client and is_loopback(request.client.host) and "forwarded" not in request.headers
        scope[IS_PRIVATE] = bool(self._loopback_only and self._token is None and is_here)
        await (self._answer(request) or self._app)(scope, receive, send)

    def _owner(self, request: HTTPConnection) -> object:
        """Users share the token and may share an address, so only a secret of their own tells them apart."""
        keys = request.cookies.get(CACHE_COOKIE, ""), _bearer(request)
        return next((key for key in keys if len(key) >= _SHORTEST_KEY and not self._is_token(key)), object())

    def _answer(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if self._loopback_only and not is_loopback(_host_name(host)):
            return _refusal("The Host header does not name this machine; use 127.0.0.1 or localhost.")
        if "origin" in request.headers and request.headers["origin"].partition("://")[2] != host:
            return _refusal("The Origin header names another site; call Lacuna from its own page or from a program.")
        if path.startswith(_UNUSED_ROUTES):
            return _refusal("Lacuna does not serve, store or fetch files.")
        if self._token is None or path in _PUBLIC_ROUTES:
            return None
        if path == "/" and self._is_token(request.query_params.get("token")):
            # Takes the token out of the address bar and the history.
            redirect = RedirectResponse("/", 303)
            redirect.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return redirect
        if self._is_token(_bearer(request)) or self._is_token(request.cookies.get(self._cookie)):
            return None
        message = "This server needs its token; send 'Authorization: Bearer TOKEN', or open /?token=TOKEN."
        return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, given: str | None) -> bool:
        return bool(given and self._token and compare_digest(given.encode(errors="replace"), self._token.encode()))


def _bearer(request: HTTPConnection) -> str:
    return request.headers.get("authorization", "").partition(" ")[2]


def _refusal(message: str) -> Response:
    return JSONResponse({"error": message}, 403)


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
