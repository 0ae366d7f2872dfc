"""Tries versions of a file against the user's own test command. The server never does this."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lacuna.errors import InputError, LacunaError
from lacuna.text.files import TextFile, swap_in

_NOT_FOUND = (126, 127)


class CommandVerifier:
    def __init__(self, file: TextFile, command: str, seconds: float, say: Callable[[str], None]) -> None:
        self._file, self._command, self._seconds, self._say = file, command, seconds, say
        self._path = Path(file.name).resolve()
        self._backup = self._path.with_name(f".{self._path.name}.lacuna-original")
        self._stamp, self._tried = int(time.time()), 0

    def check(self, text: str) -> bool:
        """The test sees the text in the file's own place. Afterwards the file is as it was."""
        try:
            content = self._file.encode(text)
        except LacunaError:
            return False
        if content != self._file.content:
            self._tried += 1
            self._say(f"Testing suggestion {self._tried}")
        try:
            with self._guarded() as announce:
                swap_in(self._path, content, expected=self._file.content)
                # Build tools and Python's bytecode cache go by the second in which a file changed.
                self._stamp = max(self._stamp, int(time.time())) + 1
                os.utime(self._path, (self._stamp, self._stamp))
                status = self._run(announce)
                self._keep_if_changed(content)
        except OSError as error:
            raise LacunaError(
                f"{self._file.label} cannot be tried in place ({error.strerror}); leave out --test."
            ) from None
        if status in _NOT_FOUND:
            raise InputError(f"The test command could not be run (status {status}); check what --test names.")
        return status == 0

    @contextmanager
    def _guarded(self) -> Iterator[Callable[[int | str], None]]:
        if self._backup.exists():
            raise LacunaError(
                f"An unfinished run left the original of {self._file.label} in '{self._backup}'; "
                "move it back or delete it."
            )
        script = Path(__file__).with_name("restore_watchdog.py")
        command = [sys.executable, "-I", "-S", *map(str, (script, self._path, self._backup))]
        with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True) as watchdog:
            try:
                try:
                    # A link keeps the very same file, with its times and its other names.
                    os.link(self._path, self._backup)
                except OSError:
                    shutil.copy2(self._path, partial := self._backup.with_suffix(".partial"))
                    partial.replace(self._backup)
                yield lambda group: print(group, file=watchdog.stdin, flush=True)
            finally:
                watchdog.communicate()

    def _run(self, announce: Callable[[int | str], None]) -> int | None:
        quiet = subprocess.DEVNULL
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        with subprocess.Popen(
            self._command, shell=True, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
        ) as test:
            try:
                announce(test.pid)
                return test.wait(self._seconds)
            except subprocess.TimeoutExpired:
                self._say(f"The test took more than {self._seconds:g} s, which counts as a failure.")
                return None
            finally:
                with suppress(OSError):
                    os.killpg(test.pid, signal.SIGKILL) if hasattr(os, "killpg") else test.kill()
                announce("")

    def _keep_if_changed(self, tried: bytes) -> None:
        """The change may be the user's own, so it is not thrown away."""
        if self._path.exists() and self._path.read_bytes() != tried:
            kept = self._path.with_name(f"{self._path.name}.changed-{self._stamp}")
            shutil.copy(self._path, kept)
            raise LacunaError(
                f"{self._file.label} changed during a test; it was put back, and the change is in '{kept}'."
            )
