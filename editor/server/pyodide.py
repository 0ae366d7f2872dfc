"""The files of Pyodide, in which the page runs Python checks. They are fetched once, and kept."""

import logging
import os
import tarfile
import threading
from contextlib import suppress
from pathlib import Path

import pooch
from huggingface_hub import constants

from lacuna.errors import InputError, UnavailableError

FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")

_ARCHIVE = "pyodide-314.0.8.tgz"
_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
_lock = threading.Lock()


def pyodide_file(name: str) -> bytes:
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


def _archive() -> Path:
    registry = os.environ.get("npm_config_registry", "https://registry.npmjs.org").rstrip("/")  # noqa: SIM112
    pooch.get_logger().setLevel(logging.ERROR)
    try:
        with _lock:
            return Path(pooch.retrieve(f"{registry}/pyodide/-/{_ARCHIVE}", _SHA256, _ARCHIVE, pooch.os_cache("lacuna")))
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"Python for the browser could not be downloaded ({type(error).__name__}); it needs the network once"
        ) from None
