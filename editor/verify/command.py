"""Tries versions of a file against the user's own test command. The server never does this."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lacuna.errors import InputError, LacunaError
from lacuna.text.files import TextFile, swap_in
from lacuna.verify.processes import kill_group
from lacuna.verify.verifier import Verdict, Verifier

TEST_SECONDS = 60.0

_NOT_FOUND = (126, 127)
_IS_WINDOWS = os.name == "nt"
_PROGRAMS = re.compile(r'(?:^|[&|])\s*(?:"([^"]+)"|([^\s&|]+))')
_BLOCK_BYTES, _KEPT_BLOCKS = 4096, 16
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_SLOWER, _SPARE_SECONDS = 5, 1.0  # than the first run, when versions are screened


def run_test(command: str, seconds: float, announce: Callable[[int | str], None] = lambda _: None) -> Verdict:
    """`announce` is told the test's process group, and then that there is none."""
    environment, tail = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}, deque[bytes](maxlen=_KEPT_BLOCKS)
    streams: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    test = subprocess.Popen(command, shell=True, env=environment, start_new_session=True, **streams)

    def keep_tail() -> None:
        assert test.stdout
        with test.stdout as output:
            tail.extend(iter(lambda: output.read(_BLOCK_BYTES), b""))

    (reader := threading.Thread(target=keep_tail, daemon=True)).start()
    try:
        announce(test.pid)
        status = test.wait(seconds)
    except subprocess.TimeoutExpired:
        return Verdict((False,), ran_out=True)
    finally:
        kill_group(test)
        test.wait()
        announce("")
    reader.join(timeout=1)  # a process that left the group may hold the pipe open
    report = _COLOURS.sub("", b"".join(tail.copy()).decode(errors="replace")) if status else ""
    if status in _NOT_FOUND or (_IS_WINDOWS and _names_missing_program(command, report)):
        raise InputError(f"The test command could not be run (status {status}); check what --test names.")
    return Verdict((status == 0,), report)


def _names_missing_program(command: str, report: str) -> bool:
    """cmd.exe ends with 1, as a failing test does, and complains in the user's language. It quotes the name."""
    programs = (quoted or bare for quoted, bare in _PROGRAMS.findall(command))
    last_lines = "\n".join(report.splitlines()[-3:])
    return any(not shutil.which(name) and re.search(rf"[\"']{re.escape(name)}[\"']", last_lines) for name in programs)


class CommandVerifier(Verifier):
    def __init__(self, file: TextFile, command: str, seconds: float, say: Callable[[str], None]) -> None:
        self._file, self._command, self._seconds, self._say = file, command, seconds, say
        self._path = Path(file.name).resolve()
        self._backup = self._path.with_name(f".{self._path.name}.lacuna-original")
        self._stamp, self._tried = int(time.time()), 0
        self._first_seconds: float | None = None

    def check(self, text: str) -> Verdict:
        started = time.monotonic()
        if (verdict := self._try(text, self._seconds)).ran_out:
            self._say(f"The test took more than {self._seconds:g} s, which counts as a failure.")
        if self._first_seconds is None:
            self._first_seconds = 0.0 if verdict.ran_out else time.monotonic() - started
        return verdict

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        seconds = min(self._seconds, _SLOWER * (self._first_seconds or 1.0) + _SPARE_SECONDS)
        return (self._try(text, seconds) for text in texts)

    def _try(self, text: str, seconds: float) -> Verdict:
        """The test sees the text in the file's own place. Afterwards the file is as it was."""
        try:
            content = self._file.encode(text)
        except LacunaError:
            return Verdict((False,))
        if content != self._file.content:
            self._tried += 1
            if self._tried <= 10 or self._tried % 10 == 0:
                self._say(f"Testing suggestion {self._tried}")
        try:
            with self._guarded(content) as announce:
                swap_in(self._path, content, expected=self._file.content)
                # Build tools and Python's bytecode cache go by the second in which a file changed.
                self._stamp = max(self._stamp, int(time.time())) + 1
                os.utime(self._path, (self._stamp, self._stamp))
                verdict = run_test(self._command, seconds, announce)
        except OSError as error:
            raise LacunaError(
                f"{self._file.label} cannot be tried in place ({error.strerror}); leave out --test."
            ) from None
        return verdict

    @contextmanager
    def _guarded(self, tried: bytes) -> Iterator[Callable[[int | str], None]]:
        if self._backup.exists():
            raise LacunaError(
                f"An unfinished run left the original of {self._file.label} in '{self._backup}'; "
                "move it back or delete it."
            )
        script, digest = Path(__file__).with_name("restore_watchdog.py"), hashlib.sha256(tried).hexdigest()
        command = [sys.executable, "-I", "-S", *map(str, (script, self._path, self._backup)), digest]
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, bufsize=0, **pipes) as watchdog:
            assert watchdog.stdin and watchdog.stdout  # noqa: PT018
            if not watchdog.stdout.readline():
                raise LacunaError(f"{self._file.label} can no longer be read; check it, and run this again.")
            try:
                try:
                    # A link keeps the very same file, with its times and its other names.
                    os.link(self._path, self._backup)
                except OSError:
                    shutil.copy2(self._path, self._backup)
                yield partial(_tell, watchdog.stdin)
            finally:
                # The change may be the user's own, so they hear of it even after Ctrl-C.
                if kept := os.fsdecode(watchdog.communicate()[0]):
                    raise LacunaError(
                        f"{self._file.label} changed during a test; it was put back, and the change is in '{kept}'."
                    )
                if watchdog.returncode:
                    raise LacunaError(
                        f"{self._file.label} could not be put back, and may hold a suggestion; "
                        f"the original is in '{self._backup}'."
                    )


def _tell(watchdog: IO[bytes], group: int | str) -> None:
    watchdog.write(f"{group}\n".encode())
