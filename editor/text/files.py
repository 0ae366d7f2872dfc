"""Reading and replacing the user's files."""

import os
import secrets
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lacuna.errors import InputError, LacunaError, NothingToDoError
from lacuna.text.document import MOST_CHARACTERS
from lacuna.text.encodings import Decoded, decode
from lacuna.text.notebooks import Notebook, is_notebook

STANDARD_INPUT = "-"
MOST_BYTES = 4 * MOST_CHARACTERS + 4
_NOTEBOOK_MB = 128
_LONGEST_LABEL = 400

# Deletes files when its own input closes, which a kill of Lacuna does too.
_SWEEPER = "import os, sys; sys.stdin.read(); [os.unlink(it) for it in sys.argv[1:] if os.path.exists(it)]"


@dataclass(frozen=True)
class TextFile:
    name: str
    content: bytes
    decoded: Decoded  # of a notebook, the script of its cells
    notebook: Notebook | None = None

    @property
    def label(self) -> str:
        return label_of(self.name)

    def written(self, text: str) -> str:
        """All that the file holds once its text is this. Every way out goes through here."""
        return self.decoded.mark + (self.notebook.written(text) if self.notebook else text)

    def encode(self, text: str) -> bytes:
        try:
            return self.written(text).encode(self.decoded.encoding)
        except UnicodeEncodeError as error:
            raise LacunaError(
                f"{self.label} is in {self.decoded.encoding}, which cannot hold {error.object[error.start]!r}, "
                "so nothing was written; save it as UTF-8 first."
            ) from None


def label_of(name: str) -> str:
    return (
        "Standard input" if name == STANDARD_INPUT else f"'{name[:_LONGEST_LABEL]}{'…' * (len(name) > _LONGEST_LABEL)}'"
    )


def read_file(name: str, encoding: str | None = None) -> TextFile:
    label = label_of(name)
    if name == STANDARD_INPUT and sys.stdin is None:
        raise InputError("Standard input is closed; name a file, or pipe some text in.")
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else Path(name).open("rb") as file:
            content = file.read(_most_bytes(name) + 1)
    except FileNotFoundError:
        raise InputError(f"The file {label} does not exist; check the path, or use - for standard input.") from None
    except OSError as error:
        raise InputError(f"{label} cannot be read ({error.strerror}); give a readable text file.") from None
    return text_file(name, content, encoding)


def text_file(name: str, content: bytes, encoding: str | None = None) -> TextFile:
    if len(content) > _most_bytes(name):
        if b"\0\0" in content:
            raise NothingToDoError(f"{label_of(name)} is a binary file; give a text file.")
        if is_notebook(name):
            raise InputError(f"{label_of(name)} is too large; clear its outputs, to get under {_NOTEBOOK_MB} MB.")
        raise InputError(f"{label_of(name)} is too large; give at most {MOST_CHARACTERS:,} characters.")
    if not is_notebook(name):
        return TextFile(name, content, decode(content, label_of(name), encoding))
    decoded = decode(content, label_of(name), encoding or "utf-8")
    notebook = Notebook(decoded.text, label_of(name))
    return TextFile(name, content, replace(decoded, text=notebook.script), notebook)


def _most_bytes(name: str) -> int:
    """Most of a notebook is images, which no job reads."""
    return _NOTEBOOK_MB * 2**20 if is_notebook(name) else MOST_BYTES


def replace_file(file: TextFile, content: bytes) -> None:
    """Whatever happens, the file holds all of its old content or all of the new."""
    replace_files([(file, content)])


def replace_files(contents: Sequence[tuple[TextFile, bytes]]) -> None:
    """All of them or none. Each one's new content is on the disk before the first takes its place."""
    paths = [Path(file.name).resolve() for file, _ in contents]
    drafts = [path.with_name(f".lacuna-{secrets.token_hex(8)}") for path in paths]
    sweeper = [sys.executable, "-I", "-S", "-c", _SWEEPER, *map(str, drafts)]
    with subprocess.Popen(sweeper, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True):
        for (file, content), path, draft in zip(contents, paths, drafts, strict=True):
            if file.decoded.warning:
                _refuse_new_non_ascii(file, content)
            with _writing(file):
                if not os.access(path, os.W_OK) and path.exists():
                    raise LacunaError(
                        f"{file.label} is read-only, so nothing was written; make it writable or leave out --write."
                    )
                _write_beside(path, draft, content)
        with ExitStack() as undo:
            for (file, _), path, draft in zip(contents, paths, drafts, strict=True):
                with _writing(file):
                    if path.read_bytes() != file.content:
                        raise LacunaError(
                            f"'{path.name}' changed while Lacuna worked on it, so nothing was written; run it again."
                        )
                    undo.callback(_put_back, path, draft, file.content)
                    draft.replace(path)
            undo.pop_all()


@contextmanager
def _writing(file: TextFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LacunaError(
            f"{file.label} could not be written ({error.strerror}) and is unchanged; "
            "leave out --write to print the result."
        ) from None


def _put_back(path: Path, draft: Path, content: bytes) -> None:
    if not draft.exists():
        _write_beside(path, draft, content)
        draft.replace(path)


def _refuse_new_non_ascii(file: TextFile, content: bytes) -> None:
    """Code pages agree only on ASCII, so under a wrong guess any other character would be written as another."""
    added = Counter(content.decode(file.decoded.encoding)) - Counter(file.decoded.text)
    if character := next((each for each in added if not each.isascii()), None):
        raise LacunaError(
            f"{file.label} would gain {character!r}, and {file.decoded.encoding} is only a guess at its encoding, "
            "so nothing was written; name it with --encoding."
        )


def _write_beside(path: Path, draft: Path, content: bytes) -> None:
    with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    _copy_access(path, draft)


def _copy_access(old: Path, new: Path) -> None:
    """The owner, the mode and the extended attributes, of which an ACL is one."""
    status = old.stat()
    with suppress(AttributeError, PermissionError):
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
    # A new file takes its folder's default ACL, which the old one may not have had.
    with suppress(AttributeError, OSError):
        os.removexattr(new, "system.posix_acl_access")
    shutil.copystat(old, new)
    os.utime(new)
