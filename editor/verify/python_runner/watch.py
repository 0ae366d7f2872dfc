"""Follows a program as it is checked: the lines that each check runs, how it ends, and whose fault a failure is."""

import contextlib
import inspect
import reprlib
import sys
import time
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

_IS_BROWSER = sys.platform == "emscripten"
# Pyodide has these only in part, or lacks what they stand on.
_NOT_IN_BROWSER = {
    *("_thread", "asyncio", "concurrent", "ctypes", "getpass", "http", "locale", "multiprocessing", "selectors"),
    *("signal", "socket", "ssl", "subprocess", "threading", "zoneinfo"),
}
_STEPS_BETWEEN_CLOCKS = 256
_STEPS_OF_A_LOOP = 20_000  # a slow machine, or growing numbers, reach the clock before the limit on steps
_LONGEST_LINE, _LONGEST_OUTPUT = 300, 2000
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 120
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxset = _BRIEF.maxdict = 20


class Stopped(KeyboardInterrupt):
    """The one kind of exception that doctest, unittest and pytest all let through."""


class Watch:
    def __init__(self, path: str, most_steps: int | None, seconds: float) -> None:
        """With no `most_steps` it follows no lines, and the program runs at full speed."""
        self.path, self._most_steps, self._deadline = path, most_steps, time.monotonic() + seconds
        self._seconds = seconds
        self.checks: list[dict[str, Any]] = []
        self.most_steps_taken, self.ran_out = 0, False
        self.shared_lines: set[int] = set()  # that were run to set later checks up
        self.lines_that_look_beside: set[int] = set()  # at the files next to the program
        self._lost: list[tuple[type[BaseException], str]] = []
        self._steps, self._lines, self._platform, self._sides = 0, set[int](), "", ""
        self._ever_run: set[int] = set()
        self._current: dict[str, Any] = {"label": "the code"}

    @contextlib.contextmanager
    def following(self) -> Iterator[None]:
        sys.settrace(self._enter if self._most_steps else None)
        try:
            yield
        finally:
            sys.settrace(None)

    def begin(self, label: str, line: int | None = None, *, is_setup: bool = False) -> None:
        self._current = {"label": _printable(label, _LONGEST_LINE), "line": line, "is_setup": is_setup}
        self._sides = ""

    def share(self) -> None:
        """What has run since the last check ended counts for the later ones."""
        self.shared_lines |= self._lines
        self.most_steps_taken, self._steps = max(self.most_steps_taken, self._steps), 0

    def end(self, state: str, said: str = "", output: str = "", error: BaseException | None = None) -> None:
        """A failure that may be this place's fault becomes "not run"."""
        if self.ran_out:
            raise Stopped
        if state == "failed" and (reason := self.excuse(error)):
            state, said = "not run", reason
        self._add(state, said, output, error)
        self.most_steps_taken = max(self.most_steps_taken, self._steps)
        self._steps, self._lines, self._platform = 0, set(), ""

    def fail(self, error: BaseException, output: str = "") -> None:
        self.end("failed", self.account_of(error), output or self.traceback_of(error), error)

    def lose(self, reason: str, *, is_import: bool) -> None:
        """A statement could not be run. After an import only its names are missing; after any other, anything."""
        self._lost.append((NameError if is_import else BaseException, reason))
        self.end("not run", reason)

    def finish(self) -> None:
        """Only a run of the program's own lines is a sign of an endless loop. Time may go on honest work."""
        if self.ran_out and self._steps > min(self._most_steps or 0, _STEPS_OF_A_LOOP):
            self._add("failed", "does not finish", "", None)
        elif self.ran_out:
            self._add("not run", f"the checks do not finish in {self._seconds:g} s", "", None)

    def equal(self, got: object, wanted: object) -> bool:
        """Stands for the `==` of an assertion, so that a failure can give both sides."""
        if got == wanted:
            return True
        self._sides = f"gives {_BRIEF.repr(got)}, not {_BRIEF.repr(wanted)}"
        return False

    def account_of(self, error: BaseException) -> str:
        message = "".join(traceback.format_exception_only(error)).strip()
        if not isinstance(error, AssertionError):
            return f"raises {' '.join(message.split())}"
        detail = message.partition(": ")[2].partition("\n")[0]
        return self._sides or (f"fails: {detail}" if detail else "is not true")

    def traceback_of(self, error: BaseException) -> str:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.path]
        places = "".join(f"line {frame.lineno}, in {frame.name}\n    {frame.line}\n" for frame in frames[-5:])
        message = "".join(traceback.format_exception_only(error)).strip()
        return places + (f"{message}\n{self._sides}".strip() if isinstance(error, AssertionError) else message)

    def frames_of(self, error: BaseException | None) -> list[tuple[FrameType, int]]:
        """Those in the document's functions."""
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        return [(frame, line) for frame, line in frames if self._is_own_function(frame)]

    def excuse(self, error: BaseException | None) -> str:
        """Why this failure says nothing about the code, if it does not."""
        if self._platform:
            return f"Python in the browser has no working {self._platform}"
        if self.lines_that_look_beside & self._ever_run:
            return "the code looks at the files beside it, and checks run in an empty folder"
        causes = list(_chain(error))
        lost = (
            reason for kind, reason in self._lost if kind is BaseException or any(isinstance(c, kind) for c in causes)
        )
        return next(lost, "") or next(filter(None, map(_missing_in, causes)), "")

    def _add(self, state: str, said: str, output: str, error: BaseException | None) -> None:
        texts = {"said": _printable(said, _LONGEST_LINE), "output": _printable(output, _LONGEST_OUTPUT)}
        raised_at = [line for _, line in self.frames_of(error) if line][-20:]
        lines = sorted(filter(None, self._lines | self.shared_lines))
        self.checks.append(self._current | texts | {"state": state, "lines": lines, "raised_at": raised_at})

    def _is_own_function(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename == self.path and bool(frame.f_code.co_flags & inspect.CO_NEWLOCALS)

    def _enter(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename == self.path:
            return self._note if frame.f_code.co_flags & inspect.CO_NEWLOCALS else self._count
        if _IS_BROWSER and frame.f_back and frame.f_back.f_code.co_filename == self.path:
            self._platform = self._platform or _platform_module(frame)
        return None

    def _note(self, frame: FrameType, event: str, _: object) -> Any:
        self._lines.add(frame.f_lineno)
        self._count(frame, event, None)
        return self._note

    def _count(self, frame: FrameType, event: str, _: object) -> Any:
        self._steps += 1
        self._ever_run.add(frame.f_lineno)
        is_late = self._steps % _STEPS_BETWEEN_CLOCKS == 0 and time.monotonic() > self._deadline
        if is_late or self._steps > (self._most_steps or 0):
            self.ran_out = True
            raise Stopped
        return self._count


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _missing_in(error: BaseException) -> str:
    """What the user's own machine may have, and this place has not."""
    if isinstance(error, ImportError):
        return f"the package {error.name or 'that it is part of'} is not available to checks"
    if isinstance(error, FileNotFoundError):
        return f"checks run in an empty folder, which has no {error.filename or 'such file'}"
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "the code reads input, and checks have none"
    if isinstance(error, MemoryError):
        return "the code needs more memory than checks have"
    if isinstance(error, ConnectionError) or type(error).__module__ in ("socket", "urllib.error"):
        return "the code needs the network"
    if _IS_BROWSER:
        modules = (_platform_module(frame) for frame, _ in traceback.walk_tb(error.__traceback__))
        if module := next(filter(None, modules), "operating system" * isinstance(error, OSError)):
            return f"Python in the browser has no working {module}"
    return ""


def _platform_module(frame: FrameType) -> str:
    name = str(frame.f_globals.get("__name__")).partition(".")[0]
    # Pyodide puts functions of its own in the place of those that wait.
    return "asyncio or sleep" if name == "pyodide" else name if name in _NOT_IN_BROWSER else ""


def _printable(text: str, most: int) -> str:
    """A lone surrogate is no valid JSON."""
    return (text if len(text) <= most else f"{text[:most]}…").encode(errors="backslashreplace").decode()
