"""Requests to one server. They run on an event loop in another thread, where one can be cancelled in mid-read."""

import asyncio
import json
import math
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import httpx2

from lacuna.model.errors import InputError
from lacuna.model.serving import failures
from lacuna.model.serving.address import Address

_USUAL_TIMEOUT, _CONNECT_SECONDS = "120", 10
_MOST_BYTES = 32 * 2**20  # of one answer

_Result = TypeVar("_Result")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model server", daemon=True).start()
    return loop


@cache
def _client(may_use_proxy: bool) -> httpx2.AsyncClient:
    # A stream is often left before its end, so few connections could be used again; and a kept one may have died.
    limits = httpx2.Limits(max_keepalive_connections=0, max_connections=None)
    return httpx2.AsyncClient(trust_env=may_use_proxy, limits=limits, follow_redirects=False)


def begun(work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
    """To cancel it is to close its connection."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


class Connection:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._seconds = math.nan
        with suppress(ValueError):
            self._seconds = float(os.environ.get(failures.TIMEOUT_VARIABLE) or _USUAL_TIMEOUT)
        if not 0 < self._seconds < math.inf:
            raise InputError(f"{failures.TIMEOUT_VARIABLE} is not a number of seconds; set it to one, such as 300.")
        if not all("!" <= character <= "~" for character in address.key):
            raise InputError(f"The key in {address.key_variable} has a space or a letter that is not ASCII; mend it.")

    async def json(self, url: str, body: object = None) -> Any:
        async with self._response(url, body) as response:
            return json.loads("\n".join([line async for line in self._lines(response)]))

    async def stream(self, url: str, body: object, on_event: Callable[[Any], object]) -> None:
        """Server-sent events, or a line of JSON each. OpenAI's last event is given as None."""
        async with self._response(url, body) as response:
            async for line in self._lines(response):
                if (data := line.removeprefix("data:").strip()) == "[DONE]":
                    on_event(None)
                elif data.startswith("{"):
                    if (event := json.loads(data)).get("error"):
                        raise failures.of_answer(self.address, None, event)
                    on_event(event)

    @asynccontextmanager
    async def _response(self, url: str, body: object) -> AsyncIterator[httpx2.Response]:
        address, key = self.address, self.address.key
        # A proxy could read what is not encrypted.
        client = _client(address.scheme == "https" and not address.is_here)
        headers = {"User-Agent": "lacuna", "Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        timeout = httpx2.Timeout(self._seconds, connect=_CONNECT_SECONDS)
        try:
            async with client.stream(method, url, content=content, headers=headers, timeout=timeout) as response:
                if response.status_code != 200:
                    said = None
                    with suppress(ValueError):
                        said = json.loads("".join([line async for line in self._lines(response)]))
                    raise failures.of_answer(
                        address, response.status_code, said, response.headers.get("retry-after", "")
                    )
                yield response
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise failures.of_connection(address, error, self._seconds) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise failures.not_understood(address) from None

    async def _lines(self, response: httpx2.Response) -> AsyncIterator[str]:
        """Not the library's, which also ends a line at U+2028, as JSON may hold it. Nor is a comment a sign of life."""
        rest, size, clock = b"", 0, asyncio.get_running_loop().time
        heard = clock()
        async for chunk in response.aiter_bytes():
            if (size := size + len(chunk)) > _MOST_BYTES:
                raise failures.ServerError(self.address, "does not end its answer; see its log.")
            *lines, rest = (rest + chunk).split(b"\n")
            for line in (line for line in lines if line.strip() and not line.startswith(b":")):
                heard = clock()
                yield line.decode(errors="replace")
            if clock() - heard > self._seconds:
                raise httpx2.ReadTimeout("")
        yield rest.decode(errors="replace")
