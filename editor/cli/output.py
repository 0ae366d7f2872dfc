"""Results on standard output."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lacuna.errors import LacunaError

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def write_out(content: bytes = b"") -> None:
    """Flushes what was printed too. A reader that has left, as `head` does, is no failure."""
    if sys.stdout is None:
        if content:
            raise LacunaError("Standard output is closed, so the result cannot be printed; open it, or use --write.")
        return
    if is_terminal():
        # A document's escape sequences must not drive the terminal.
        content = _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", content.decode(errors="replace")).encode()
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Or Python would try again as it exits, and print the error itself.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise LacunaError(f"Standard output cannot be written ({error.strerror}); send it elsewhere.") from None


def diff_root(names: Iterable[str]) -> Path:
    """The working folder if it holds all these files, since `git apply` takes no path that leaves it."""
    here, folders = Path.cwd().resolve(), [Path(name).resolve().parent for name in names]
    if all(folder.is_relative_to(here) for folder in folders):
        return here
    shared = [above for above in (folders[0], *folders[0].parents) if all(f.is_relative_to(above) for f in folders)]
    if not shared:
        raise LacunaError("One diff cannot hold files of several drives; give those of one drive at a time.")
    return next((above for above in shared if os.path.exists(above / ".git")), shared[0])
