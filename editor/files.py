"""Reading and writing the user's files. Line ends and a byte order mark stay in the text, untranslated."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from model.errors import InputError, LacunaError

STANDARD_INPUT = "-"


def read_text(name: str) -> str:
    label = "Standard input" if name == STANDARD_INPUT else f"'{name}'"
    try:
        content = sys.stdin.buffer.read() if name == STANDARD_INPUT else Path(name).read_bytes()
    except FileNotFoundError:
        raise InputError(f"The file {label} does not exist; check the path, or use - for standard input.") from None
    except OSError as error:
        raise InputError(f"{label} cannot be read ({error.strerror}); give a readable text file.") from None
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{label} is not UTF-8 text (see byte {error.start}); save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{label} is binary or UTF-16, as it holds NUL bytes; give UTF-8 text.")
    return text


def replace_text(name: str, old: str, new: str) -> None:
    """Whatever happens, the file holds all of `old` or all of `new`."""
    path = Path(name).resolve()
    try:
        if path.read_bytes() != old.encode():
            raise LacunaError(f"'{name}' changed while it was being filled, so nothing was written; run it again.")
        if not os.access(path, os.W_OK):
            raise LacunaError(f"'{name}' is read-only, so nothing was written; make it writable or leave out --write.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".lacuna-") as folder:
            replacement = Path(folder, path.name)
            with replacement.open("wb") as file:
                file.write(new.encode())
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(path, replacement)
            replacement.replace(path)
    except OSError as error:
        raise LacunaError(
            f"'{name}' could not be written ({error.strerror}) and is unchanged; leave out --write to print the result."
        ) from None
