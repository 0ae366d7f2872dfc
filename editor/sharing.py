"""A running `lacuna serve` of the same user, whose loaded models the command and the language server use too."""

import json
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import psutil
from platformdirs import user_state_path
from pydantic import TypeAdapter

from lacuna.errors import InputError, LacunaError, NoneFoundError
from lacuna.events import Frame, Reply
from lacuna.model.loading.catalog import DEFAULT_MODEL, NO_GUIDE
from lacuna.model.serving.address import NO_WRITER
from lacuna.preferences import writer_named
from lacuna.verify.verifier import Verifier

# Of a record, and of what its server understands.
_FORMAT = 5
BACKGROUND_HEADER = "Lacuna-Background"
WRITER_HEADER = "Lacuna-Writer"  # in percent-encoding
CACHE_COOKIE = "lacuna-cache"
_WATCH_SECONDS = 1
_LOST = "The running 'lacuna serve' has stopped answering; run this again."


def _folder() -> Path:
    return user_state_path("lacuna") / "servers"


def _setup(flags: Mapping[str, Any]) -> dict[str, str]:
    """What decides a job's result, in a form that does not depend on the working folder."""
    usual = {"model": DEFAULT_MODEL, "guide": os.environ.get("LACUNA_GUIDE", ""), "family": "", "adapter": ""}
    named = {name: str(flags.get(name) or default) for name, default in usual.items()}
    own = {name: os.path.realpath(it) if it != NO_GUIDE and os.path.exists(it) else it for name, it in named.items()}
    # A server keeps the adapter that it loaded, though its file may since have been replaced.
    stamp = os.stat(own["adapter"]).st_mtime_ns if os.path.isfile(own["adapter"]) else ""
    own["adapter"] += f"{stamp}"
    own["writer"] = str(writer.address) if (writer := writer_named(flags.get("writer"))) else NO_WRITER
    return own | {name: flags.get(name) or "auto" for name in ("device", "precision")}


@contextmanager
def announced(url: str, token: str | None, flags: Mapping[str, Any]) -> Iterator[None]:
    """Only this user can read the record. A server that cannot write one still serves."""
    record = {"format": _FORMAT, "url": url, "token": token, "started": psutil.Process().create_time()}
    path = _folder() / f"{os.getpid()}.json"
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "w", encoding="utf-8", opener=lambda name, mode: os.open(name, mode, 0o600)) as file:
            json.dump(record | {"setup": _setup(flags), "cache_key": secrets.token_hex()}, file)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None
    fields: Mapping[str, str]  # that each request needs
    pid: int
    cache_key: str
    writer: str

    @classmethod
    def serving(cls, flags: Mapping[str, Any]) -> "Server | None":
        """One that would give the same results as a `Lacuna` with these arguments."""
        wanted, served = _setup(flags), writer_named(flags.get("writer"))
        writer = wanted.pop("writer")
        wanted["guide"] = wanted["guide"] or (NO_GUIDE if served else "")
        # A server can leave its guide out, and the device matters only to one who names it.
        needed = {name: it for name, it in wanted.items() if it != "auto" and (name, it) != ("guide", NO_GUIDE)}
        for path in [] if os.environ.get("LACUNA_SERVER") == "none" else sorted(_folder().glob("*.json")):
            with suppress(OSError, ValueError, KeyError, TypeError, psutil.Error):
                record = json.loads(path.read_bytes())
                # Another user's program may since have taken the port of a server that was killed.
                if not _is_running(int(path.stem), record["started"]):
                    path.unlink()
                elif _is_suspended(int(path.stem)):
                    continue
                elif record["format"] == _FORMAT and needed.items() <= record["setup"].items():
                    # One that is shared takes no other writer, and none has this process's keys.
                    if served and writer != record["setup"]["writer"] and (record["token"] or served.address.key):
                        continue
                    fields = {"guide": NO_GUIDE} if "guide" not in needed else {}
                    return cls(record["url"], record["token"], fields, int(path.stem), record["cache_key"], writer)
        return None

    def call(self, path: str, body: Mapping[str, Any], *, in_background: bool = False) -> "Call":
        headers = {"Cookie": f"{CACHE_COOKIE}={self.cache_key}", WRITER_HEADER: quote(self.writer)}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers |= {BACKGROUND_HEADER: "1"} if in_background else {}
        return Call(self, path, {**body, **self.fields}, headers)

    def checked(self, job: str, body: Mapping[str, Any], verifier: Verifier) -> Iterator[Frame | Reply]:
        """The server has the models, and sends each version here to be run."""

        def answer(asked: Mapping[str, Any]) -> None:
            if asked["question"] == "broken_by":
                found: dict[str, Any] = {"broken": verifier.broken_by(*asked["texts"])}
            else:
                texts = asked["texts"]
                verdicts = verifier.screen(texts) if asked["question"] == "screen" else map(verifier.check, texts)
                found = {"verdicts": list(map(asdict, verdicts))}
            self.call("/page/delegated/answers", found | {"id": asked["id"]}).json()

        traits = {name: getattr(verifier, name) for name in ("is_quick", "is_required", "takes_suggestions")}
        yield from self.call(f"/page/delegated/{job}", {**body, "verifier": traits}).events(answer)


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return bool(abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def _is_suspended(pid: int) -> bool:
    """As by Ctrl+Z. Its port still takes connections, and nothing answers them."""
    try:
        return bool(psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    except psutil.Error:
        return False


class Call:
    """One request. Plain `http.client`, which no proxy setting can send elsewhere."""

    def __init__(self, server: Server, path: str, body: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        self._pid, self._connection = server.pid, HTTPConnection(urlsplit(server.url).netloc)
        self._request = ("POST", path, json.dumps(body).encode(), headers)
        try:
            self._connection.connect()
        except OSError:
            raise LacunaError(_LOST) from None
        self._socket: socket.socket = self._connection.sock

    def events(self, answer: Callable[[Any], None] = lambda _: None) -> Iterator[Frame | Reply]:
        name = b""
        for line in self._lines():
            field, _, value = line.rstrip().partition(b": ")
            if field == b"event":
                name = value
            elif field == b"data" and name == b"error":
                raise LacunaError(json.loads(value)["error"])
            elif field == b"data" and name == b"refusal":
                refusal = json.loads(value)
                raise (InputError if refusal["is_input"] else NoneFoundError)(refusal["error"])
            elif field == b"data" and name == b"question":
                answer(json.loads(value))
            elif field == b"data":
                yield _reader(Frame if name == b"frame" else Reply).validate_json(value)
        if name != b"result":
            raise LacunaError(_LOST)

    def json(self) -> Any:
        return json.loads(b"".join(self._lines()))

    def hang_up(self) -> None:
        """From any thread. It stops the job."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _watch(self, has_ended: threading.Event) -> None:
        while not has_ended.wait(_WATCH_SECONDS):
            if _is_suspended(self._pid):
                self.hang_up()

    def _lines(self) -> Iterator[bytes]:
        threading.Thread(target=self._watch, args=[has_ended := threading.Event()], daemon=True).start()
        try:
            self._connection.request(*self._request)
            response = self._connection.getresponse()
            if response.status != 200:
                error = json.load(response)["error"]
                kind = InputError if response.status == 400 else LacunaError
                raise kind(error if isinstance(error, str) else error["message"])
            yield from response
        except (OSError, HTTPException):
            raise LacunaError(_LOST) from None
        finally:
            has_ended.set()
            self._connection.close()


@cache
def _reader(kind: type[Frame | Reply]) -> TypeAdapter[Frame | Reply]:
    return TypeAdapter(kind)
