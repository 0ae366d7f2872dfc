"""What the page needs to run Python checks: Pyodide, which is fetched once and kept, and the runner with pytest."""

import hashlib
import io
import os
import re
import tarfile
import tempfile
import threading
import zipfile
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from huggingface_hub import constants, get_session
from platformdirs import user_cache_path

from lacuna.errors import InputError, UnavailableError

FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
RUNNER = "runner.zip"

_ARCHIVE = "pyodide-314.0.8.tgz"
_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
_USUAL_REGISTRY = "https://registry.npmjs.org"
_SILENT_SECONDS = 30
# pytest and all that it imports are plain Python, so the server's own copies serve.
_PACKAGES = ("lacuna.verify.python_runner", "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_lock = threading.Lock()


def pyodide_file(name: str) -> bytes:
    if name == RUNNER:
        return _runner()
    if name not in FILES:
        raise InputError("Pyodide has no such file.")
    with tarfile.open(_archive()) as archive:
        file = archive.extractfile(f"package/{name}")
        assert file
        return file.read()


def fetch_ahead() -> None:
    """So that checks work when the machine is offline later."""

    def fetch() -> None:
        with suppress(UnavailableError):
            _archive()

    if not constants.HF_HUB_OFFLINE:
        threading.Thread(target=fetch, name="pyodide", daemon=True).start()


@cache
def _runner() -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", strict_timestamps=False) as archive:
        for name in _PACKAGES:
            spec = find_spec(name)
            assert spec and spec.origin  # noqa: PT018
            place = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
            for path in place.rglob("*.py") if place.is_dir() else [place]:
                archive.write(path, path.relative_to(place.parent))
    return content.getvalue()


def _archive() -> Path:
    path = user_cache_path("lacuna") / _ARCHIVE
    with _lock:
        try:
            if not (path.is_file() and _is_whole(path.read_bytes())):
                _download(path)
        except Exception as error:
            # A mirror's address may hold a password.
            cause = re.sub(r"//\S*@", "//", str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__)
            raise UnavailableError(
                f"Python for the browser could not be downloaded ({cause}); it needs the network once"
            ) from None
    return path


def _download(path: Path) -> None:
    """With the models' own client, so that the same proxies and certificates apply."""
    response = get_session().get(f"{_registry()}/pyodide/-/{_ARCHIVE}", timeout=_SILENT_SECONDS, follow_redirects=True)
    response.raise_for_status()
    if not _is_whole(response.content):
        raise ValueError("the file is not the one that Lacuna expects")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (new := Path(folder) / path.name).write_bytes(response.content)
        new.replace(path)


def _is_whole(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SHA256


def _registry() -> str:
    """The one that npm would use: from its variable, or else from the user's .npmrc."""
    settings = {name.lower(): value for name, value in os.environ.items()}
    named = settings.get("npm_config_registry")
    with suppress(OSError):
        text = Path(settings.get("npm_config_userconfig", "~/.npmrc")).expanduser().read_text(errors="replace")
        named = named or os.path.expandvars(["", *re.findall(r"""(?m)^ *registry *= *["']?([^\s"']+)""", text)][-1])
    return (named or _USUAL_REGISTRY).rstrip("/")
