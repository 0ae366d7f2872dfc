"""Puts a file back when the process that was trying a change on it ends, however it ends.

Run as `python restore_watchdog.py FILE BACKUP SHA256`, with the digest of the change. It prints an empty line once
the file is safe, and at the end the name under which it has kept anything else that it found in the file's place.
Each line on its input is the process group of a test that is running, or is empty when none is.
"""

import hashlib
import itertools
import os
import signal
import sys
from contextlib import suppress


def restore_at_end(file: str, backup: str, tried: str) -> None:
    # In memory too, since a test may delete the backup, as `git clean` does.
    original, status = _content(file), os.stat(file)
    assert original is not None
    print(flush=True)
    group = ""
    for line in sys.stdin:
        group = line.strip()
    with suppress(OSError):
        if group and hasattr(os, "killpg"):
            os.killpg(int(group), signal.SIGKILL)
        elif group:
            os.system(f"taskkill /F /T /PID {int(group)} >NUL 2>&1")
    kept, found = "", _content(file)
    if found not in (None, original) and hashlib.sha256(found or b"").hexdigest() != tried:
        names = (f"{file}.changed-{number}" for number in itertools.count(1))
        _write(kept := next(name for name in names if not os.path.lexists(name)), found or b"", status.st_mode)
    if _content(backup) == original:
        os.replace(backup, file)
    elif found != original:
        os.makedirs(os.path.dirname(file), exist_ok=True)
        _write(file, original, status.st_mode)
    with suppress(FileNotFoundError):
        os.unlink(backup)  # still there if both were links to one file
    sys.stdout.buffer.write(os.fsencode(kept))


def _content(name: str) -> bytes | None:
    with suppress(FileNotFoundError), open(name, "rb") as file:
        return file.read()
    return None


def _write(name: str, content: bytes, mode: int) -> None:
    with open(name, "wb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(content)


if __name__ == "__main__":
    for ending in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        signal.signal(getattr(signal, ending, signal.SIGINT), signal.SIG_IGN)
    restore_at_end(*sys.argv[1:])
