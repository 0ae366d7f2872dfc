"""Reading and replacing the user's files."""

import os
import shutil
import sys
import tempfile
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from lacuna.errors import InputError, LacunaError, NothingToDoError
from lacuna.text.document import MOST_CHARACTERS
from lacuna.text.encodings import Decoded, decode

STANDARD_INPUT = "-"
MOST_BYTES = 4 * MOST_CHARACTERS + 4


@dataclass(frozen=True)
class TextFile:
    name: str
    content: bytes
    decoded: Decoded

    @property
    def label(self) -> str:
        return label_of(self.name)

    def encode(self, text: str) -> bytes:
        try:
            return (self.decoded.mark + text).encode(self.decoded.encoding)
        except UnicodeEncodeError as error:
            raise LacunaError(
                f"{self.label} is in {self.decoded.encoding}, which cannot hold {error.object[error.start]!r}, "
                "so nothing was written; save it as UTF-8 first."
            ) from None


def label_of(name: str) -> str:
    return "Standard input" if name == STANDARD_INPUT else f"'{name}'"


def read_file(name: str, encoding: str | None = None) -> TextFile:
    label = label_of(name)
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else Path(name).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"The file {label} does not exist; check the path, or use - for standard input.") from None
    except OSError as error:
        raise InputError(f"{label} cannot be read ({error.strerror}); give a readable text file.") from None
    return text_file(name, content, encoding)


def text_file(name: str, content: bytes, encoding: str | None = None) -> TextFile:
    if len(content) > MOST_BYTES:
        if b"\0\0" in content:
            raise NothingToDoError(f"{label_of(name)} is a binary file; give a text file.")
        raise InputError(f"{label_of(name)} is too large; give at most {MOST_CHARACTERS:,} characters.")
    return TextFile(name, content, decode(content, label_of(name), encoding))


def replace_file(file: TextFile, content: bytes) -> None:
    """Whatever happens, the file holds all of its old content or all of the new."""
    path = Path(file.name).resolve()
    try:
        if not os.access(path, os.W_OK) and path.exists():
            raise LacunaError(
                f"{file.label} is read-only, so nothing was written; make it writable or leave out --write."
            )
        swap_in(path, content, expected=file.content)
    except OSError as error:
        raise LacunaError(
            f"{file.label} could not be written ({error.strerror}) and is unchanged; "
            "leave out --write to print the result."
        ) from None


def swap_in(path: Path, content: bytes, *, expected: bytes) -> None:
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".lacuna-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        status = path.stat()
        with suppress(AttributeError, PermissionError):
            os.chown(name, status.st_uid, status.st_gid)
        shutil.copymode(path, name)
        if path.read_bytes() != expected:
            raise LacunaError(f"'{path.name}' changed while Lacuna worked on it, so nothing was written; run it again.")
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
