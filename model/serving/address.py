"""Which model on which server, as the user names them."""

import os
import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from lacuna.model.errors import InputError

NO_WRITER = "none"
# Where each listens unless it is told otherwise.
USUAL_SERVERS = {
    "ollama": "http://127.0.0.1:11434",
    "llama.cpp": "http://127.0.0.1:8080",
    "lmstudio": "http://127.0.0.1:1234",
    "mercury": "https://api.inceptionlabs.ai",
}
_PORTS = {"http": 80, "https": 443}
_LONGEST = 500
_FORM = f"write MODEL@SERVER, where SERVER is {', '.join(USUAL_SERVERS)} or an address such as http://127.0.0.1:8000"


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str
    model: str | None  # left out where the server has only one

    @classmethod
    def named(cls, name: str) -> "Address":
        """From `MODEL@SERVER` or `SERVER`. No message quotes the name, since a key may have been pasted into it."""
        head, slashes, rest = name.strip().partition("://")
        model, _, server = head.rpartition("@")
        url = server + slashes + rest if slashes else USUAL_SERVERS.get(server.lower(), "")
        if not url or len(name) > _LONGEST or not model.isprintable() or re.search(r"[^!-~]", url):
            raise InputError(f"The writer names no server; {_FORM}.")
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise InputError(f"The writer's address is not valid; {_FORM}.") from None
        if not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
            raise InputError(f"The writer's address has no host; {_FORM}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        address = cls(parts.scheme, parts.hostname or "", port, path, model.strip() or None)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(f"An address may hold no user, password or query; put a key in {address.key_variable}.")
        return address

    @property
    def place(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def root(self) -> str:
        """Of the server's own routes."""
        return f"{self.scheme}://{self.place}{self.path.removesuffix('/v1')}"

    @property
    def base(self) -> str:
        """Of OpenAI's."""
        return f"{self.scheme}://{self.place}{self.path or '/v1'}"

    @property
    def is_here(self) -> bool:
        return is_loopback(self.host) or self.host in ("0.0.0.0", "::")

    @property
    def key_variable(self) -> str:
        """It spells the server, so that a key cannot follow the user to another, or from https to http."""
        spelt = self.host.translate(str.maketrans({".": "_", ":": "_", "-": "__", "_": "___"})).upper()
        is_usual = self.scheme == "https" and self.port == _PORTS["https"]
        return f"LACUNA_KEY_{'HTTP_' * (self.scheme == 'http')}{spelt}" + f"_{self.port}" * (not is_usual)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def __str__(self) -> str:
        url = f"{self.scheme}://{self.place}{self.path}"
        server = next((name for name, usual in USUAL_SERVERS.items() if usual == url), url)
        return f"{self.model}@{server}" if self.model else server


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
