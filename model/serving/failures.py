"""What went wrong at a server, in a sentence that names the cause."""

import re
import ssl
from typing import Any

import httpx2

from lacuna.model.errors import LacunaError
from lacuna.model.serving.address import Address

TIMEOUT_VARIABLE = "LACUNA_WRITER_TIMEOUT"
_QUOTED_CHARACTERS = 200
# No status is kept for this, so each server's words are all there is.
_OUT_OF_CONTEXT = re.compile(r"(?i)context[ _](?:length|size|window)|too many tokens|(?:prompt|input) is too long")


class ServerError(LacunaError):
    def __init__(self, address: Address, cause: str, status: int | None = None) -> None:
        super().__init__(f"The model server at {address.place} {cause}")
        self.status = status

    @property
    def is_refusal(self) -> bool:
        """Of this request's form, so that another may do."""
        return self.status in (400, 404, 405, 422, 501)


class ContextError(ServerError):
    """The request was too long, and a shorter one may do."""


def cut_off(address: Address) -> ServerError:
    return ServerError(address, "broke off in the middle of its answer; see its log, and try again.")


def not_understood(address: Address) -> ServerError:
    return ServerError(address, "does not answer as Ollama, llama.cpp or OpenAI's API do; check the address.")


def of_connection(address: Address, error: Exception, seconds: float) -> ServerError:
    """The error's own words are left out, since they may quote a header."""
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        if _stems_from(error, ssl.SSLError):
            return ServerError(address, "gave no secure connection; check its certificate, or whether it speaks https.")
        return ServerError(address, "cannot be reached; start it, or check the address.")
    if isinstance(error, httpx2.TimeoutException):
        advice = f"it may be busy or loading its model, so try again, or raise {TIMEOUT_VARIABLE}."
        return ServerError(address, f"was silent for {seconds:g} s; {advice}")
    return cut_off(address) if isinstance(error, httpx2.TransportError) else not_understood(address)


def of_answer(address: Address, status: int | None, body: Any, retry_after: str = "") -> ServerError:
    """There is no `status` for an error in the middle of a stream."""
    said = _said(body, address.key)
    if status in (401, 403):
        # Some quote a part of the key.
        cause = "refused the key in" if address.key else "wants a key; put it in the environment variable"
        return ServerError(address, f"{cause} {address.key_variable}.", status)
    if status and 300 <= status < 400:
        return ServerError(address, "points to another address, where no text is sent unless you name it.", status)
    if status == 429:
        wait = f"in {retry_after} s" if retry_after.isdigit() else "later"
        return ServerError(address, f"is limiting requests{said}; try again {wait}.", status)
    if status == 413 or _OUT_OF_CONTEXT.search(said):
        return ContextError(address, f"is out of context{said}; select less, or give the model a longer context.")
    if status == 503:
        return ServerError(address, f"is still loading, or busy{said}; try again shortly.", status)
    if status and status < 500:
        return ServerError(address, f"refused the request with status {status}{said}.", status)
    return ServerError(address, f"failed{said}; see its log.", status)


def _said(body: Any, key: str) -> str:
    while isinstance(body, dict | list) and body:
        body = body[0] if isinstance(body, list) else body.get("error") or body.get("message") or body.get("detail")
    words = " ".join(body.split()) if isinstance(body, str) else ""
    words = "".join(filter(str.isprintable, words.replace(key, "…") if key else words))
    return f" ({words[:_QUOTED_CHARACTERS].rstrip('.')})" if words else ""


def _stems_from(error: BaseException | None, kind: type[BaseException]) -> bool:
    return error is not None and (isinstance(error, kind) or _stems_from(error.__cause__ or error.__context__, kind))
