"""Has the kernel refuse a process's writes, with no special rights: Landlock on Linux, and Seatbelt on macOS."""

import ctypes
import json
import os
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from stat import S_ISDIR, S_ISLNK

Rules = Mapping[Path, bool]  # whether what lies there may be written; the deepest rule holds

_SEATBELT = ("/usr/bin/sandbox-exec", "-p")
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _NO_NEW_PRIVILEGES = 444, 445, 446, 38
# From linux/landlock.h. Bits 4 to 13 are to remove, make and move each kind of file.
_WRITE, _REARRANGE, _TRUNCATE = 1 << 1, (1 << 14) - (1 << 4), 1 << 14


@cache
def can_refuse_writes() -> bool:
    if sys.platform == "darwin":
        with suppress(OSError):  # it also fails inside another sandbox
            return not subprocess.run([*_SEATBELT, seatbelt_profile({}), "true"], capture_output=True).returncode
    # The first version forbids every move from one folder to another.
    return _landlock_version() >= 2


def confined(
    rules: Rules, words: list[str], start: Callable[[list[str]], "subprocess.Popen[bytes]"]
) -> "subprocess.Popen[bytes]":
    if sys.platform == "darwin":
        return start([*_SEATBELT, seatbelt_profile(rules), *words])
    # Landlock binds a thread and what it starts, for good. So a thread is spent on it.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_restrict_thread, rules).result()
        return thread.submit(start, words).result()


def seatbelt_profile(rules: Rules) -> str:
    """Of two rules for a path, the later holds."""
    return "(version 1)(allow default)" + "".join(
        f"({'allow' if rules[path] else 'deny'} file-write* (subpath {json.dumps(str(path), ensure_ascii=False)}))"
        for path in sorted(rules)
    )


def _restrict_thread(rules: Rules) -> None:
    of_files = _WRITE | _TRUNCATE * (_landlock_version() >= 3)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", of_files | _REARRANGE), 8, 0)
    above_closed = {folder for path, is_open in rules.items() if not is_open for folder in path.parents}

    def open_parts(path: Path) -> Iterator[Path]:
        """Landlock can only allow, so a folder that holds something closed is allowed entry by entry."""
        if path not in above_closed:
            yield path
            return
        with suppress(OSError):
            for child in (child for child in path.iterdir() if child not in rules):
                yield from open_parts(child)

    try:
        for path in (part for place, is_open in rules.items() if is_open for part in open_parts(place)):
            with suppress(OSError):
                _allow(ruleset, path, of_files)
        _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: Path, of_files: int) -> None:
    handle = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        status = os.fstat(handle)
        # A rule holds for every name of a file, and another may be in the project.
        if (is_folder := S_ISDIR(status.st_mode)) or (status.st_nlink == 1 and not S_ISLNK(status.st_mode)):
            _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", of_files | _REARRANGE * is_folder, handle), 0)
    finally:
        os.close(handle)


def _landlock_version() -> int:
    if sys.platform == "linux":
        with suppress(OSError):
            return _call("syscall", _CREATE_RULESET, 0, 0, 1)
    return 0


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(name: str, *values: int | bytes) -> int:
    result: int = getattr(_libc(), name)(*(ctypes.c_long(it) if isinstance(it, int) else it for it in values))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
