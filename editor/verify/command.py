"""Tries versions of a file against the user's test command, in a copy of their project. The server never does this."""

import errno
import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from lacuna.errors import InputError, LacunaError
from lacuna.text.files import TextFile, label_of
from lacuna.text.whitespace import normalized
from lacuna.verify.filters import for_other_tests
from lacuna.verify.inventory import project_of
from lacuna.verify.other_tests import OtherTests
from lacuna.verify.processes import kill_group
from lacuna.verify.project_copy import ProjectCopy, import_root
from lacuna.verify.reports import ending_of, failed_tests, gist_of, is_same_report, reported_lines
from lacuna.verify.verifier import Check, Verdict, Verifier

TEST_SECONDS = 60.0

_NOT_FOUND = (126, 127)
_IS_WINDOWS = os.name == "nt"
_PROGRAMS = re.compile(r'(?:^|[&|])\s*(?:"([^"]+)"|([^\s&|]+))')
_SETS_PYTHONPATH = re.compile(r"(?<![\w$%])PYTHONPATH=(?=\S)")
_BLOCK_BYTES, _KEPT_BLOCKS = 4096, 16
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_SLOWER, _SPARE_SECONDS = 5, 1.0  # than the first run, when versions are screened
_LONGEST_OUTPUT = 4000
_NONSENSE = b") this file was broken on purpose (\n"  # in any language
_LONG_AGO = 10**9


class UntestedError(InputError):
    """The test command does not depend on the file."""


@dataclass(frozen=True)
class Outcome:
    status: int | None  # none if it ran out of time
    output: str = ""  # of one that failed
    obstacle: str = ""  # why it failed, if that is through the copy
    has_read: bool = False  # the file, as far as the file system tells


def run_test(command: str, seconds: float, copy: ProjectCopy, folder: Path, **variables: str) -> Outcome:
    """In the copy of that folder."""
    environment = copy.environment() | {"PYTHONDONTWRITEBYTECODE": "1", **variables}
    tail = deque[bytes](maxlen=_KEPT_BLOCKS)
    streams: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # A command that sets the path itself must not lose the fence's part of it.
    own = f"PYTHONPATH={copy.fence.python_folder}{os.pathsep}"
    command = _SETS_PYTHONPATH.sub(lambda _: own, copy.redirected(command))
    test = copy.fence.start(command, environment, cwd=copy.of(folder), **streams)

    def keep_tail() -> None:
        assert test.stdout
        with test.stdout as output:
            tail.extend(iter(lambda: output.read(_BLOCK_BYTES), b""))

    (reader := threading.Thread(target=keep_tail, daemon=True)).start()
    try:
        status = test.wait(seconds)
    except subprocess.TimeoutExpired:
        return Outcome(None)
    finally:
        kill_group(test)
        test.wait()
    reader.join(timeout=1)  # a process that left the group may hold the pipe open
    output = _COLOURS.sub("", b"".join(tail.copy()).decode(errors="replace")) if status else ""
    return Outcome(status, copy.restored(output), _obstacle_in(output, copy, folder))


def _obstacle_in(output: str, copy: ProjectCopy, folder: Path) -> str:
    """No repair should be sought for these: the one that passes would be the one that stops the code's work."""
    if path := copy.fence.refusal_in(output, copy.of(folder)):
        return (
            f"The test writes to {label_of(str(path))}, which trials may not change; "
            "have it write to a temporary folder, or to a small file by a path relative to the project."
        )
    if os.strerror(errno.ENOENT) in output and (path := next((it for it in copy.left_out if it.name in output), None)):
        return f"The test needs {label_of(str(path))}, which is too large to copy; give a test that does without it."
    return ""


def require_started(command: str, outcome: Outcome) -> None:
    if outcome.obstacle:
        raise InputError(outcome.obstacle)
    if outcome.status in _NOT_FOUND or (_IS_WINDOWS and _names_missing_program(command, outcome.output)):
        raise InputError(f"The test command could not be run: {ending_of(outcome.output) or outcome.status}.")


def _names_missing_program(command: str, report: str) -> bool:
    """cmd.exe ends with 1, as a failing test does, and complains in the user's language. It quotes the name."""
    programs = (quoted or bare for quoted, bare in _PROGRAMS.findall(command))
    last_lines = "\n".join(report.splitlines()[-3:])
    return any(not shutil.which(name) and re.search(rf"[\"']{re.escape(name)}[\"']", last_lines) for name in programs)


class CommandVerifier(Verifier):
    def __init__(
        self,
        file: TextFile,
        command: str,
        seconds: float,
        say: Callable[[str], None],
        folder: Path | None = None,
        beside: Mapping[Path, bytes] = {},
    ) -> None:
        """The command is meant for `folder`, or else for the working one. Each trial also has the files `beside`."""
        self._beside = beside
        self._file, self._command, self._seconds, self._say = file, command, seconds, say
        self._path, self._folder = Path(file.name).resolve(), (folder or Path.cwd()).resolve()
        self._stamp, self._tried = 0.0, 0
        self._first_seconds: float | None = None
        self._variables: dict[str, str] = {}
        self._is_trusted = False  # whether a broken file has been seen to matter

    def check(self, text: str) -> Verdict:
        if self._first_seconds is None:
            return self._first_check(text)
        return self._try(text, self._seconds)

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        seconds = min(self._seconds, _SLOWER * (self._first_seconds or 1.0) + _SPARE_SECONDS)
        return (self._try(text, seconds) for text in texts)

    def broken_by(self, text: str) -> str | None:
        content = self._file.encode(text)
        if not (command := for_other_tests(self._command, self._path.suffix)):
            return self._others.broken_by(content) if self._path.suffix == ".py" else None
        if (new := self._run(content, self._seconds, command)).status == 0:
            return None
        old = self._run(self._file.content, self._seconds, command)
        lost = (test for test in failed_tests(new.output) if test not in failed_tests(old.output))
        return None if old.status is None else next(lost, "another test" if old.status == 0 else None)

    @cached_property
    def _others(self) -> OtherTests:
        self._say("Looking for other tests of that code")
        plug_ins = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), "lacuna_other_tests"]))
        run = partial(self._run, command=None, PYTEST_PLUGINS=plug_ins, LACUNA_OTHER_TESTS="1")
        return OtherTests(run, self._file.content, self._path, self._copy.fence.python_folder, self._seconds)

    @cached_property
    def _copy(self) -> ProjectCopy:
        return ProjectCopy([self._path, self._folder, *self._beside])

    def _first_check(self, text: str) -> Verdict:
        content, _ = self._file.encode(text), self._copy
        started = time.monotonic()
        require_started(self._command, outcome := self._run(content, self._seconds))
        self._first_seconds = 0.0 if outcome.status is None else time.monotonic() - started
        if outcome.status is None:
            self._say(f"The test took more than {self._seconds:g} s, which counts as a failure.")
            return self._verdict(text, outcome)
        is_same = self._is_same_when_broken(outcome)
        if is_same and self._path.suffix == ".py" and (own := self._with_copy_on_path(content)):
            outcome, is_same = own, False
        self._is_trusted = not is_same
        if is_same and outcome.status == 0:
            self._say(f"{self._blindness}.")
        elif is_same and outcome.output.strip() and not outcome.has_read:
            raise UntestedError(f"The test fails without reading {self._file.label}: {ending_of(outcome.output)}.")
        return self._verdict(text, outcome, self._lines_run(content, outcome) if self._is_trusted else {})

    def _with_copy_on_path(self, content: bytes) -> Outcome | None:
        """Python may import an installed copy of the file. Any folder above it may be a package with no `__init__`."""
        root, project = import_root(self._path), project_of(self._path)
        for folder in (root, *(above for above in root.parents if above.is_relative_to(project))):
            folders = (str(self._copy.of(folder)), self._copy.environment().get("PYTHONPATH"))
            self._variables = {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
            if not self._is_same_when_broken(outcome := self._run(content, self._seconds)):
                require_started(self._command, outcome)
                return outcome
        self._variables = {}
        return None

    def _is_same_when_broken(self, outcome: Outcome) -> bool:
        broken = self._run(_NONSENSE, self._seconds)
        return broken.status == outcome.status and is_same_report(broken.output, outcome.output)

    @property
    def _blindness(self) -> str:
        return (
            f"The test passes even when {self._file.label} is broken on purpose, so it does not check that file, "
            "or reads it from somewhere other than the copy in which it runs"
        )

    def _lines_run(self, content: bytes, outcome: Outcome) -> dict[str, set[int]]:
        """By each test of a Python file. Recording them must not change how the test ends."""
        if self._path.suffix != ".py":
            return {}
        lines, recorder = defaultdict[str, set[int]](set), Path(__file__).with_name("line_recorder.py")
        with suppress(OSError, ValueError):
            log = self._copy.fence.folder / "lines"
            start = f"__import__('runpy').run_path({str(recorder)!a})['record']"
            ending = f"\n\n{start}(__import__('sys')._getframe().f_code.co_filename, {str(log)!a})\n"
            if self._run(content + ending.encode(), self._seconds).status == outcome.status:
                for test, own in (pair for row in log.read_text().splitlines() for pair in json.loads(row).items()):
                    lines[test].update(own)
        return lines

    def _try(self, text: str, seconds: float) -> Verdict:
        try:
            content = self._file.encode(text)
        except LacunaError:
            return Verdict((Check("the file", "failed", "cannot hold this text"),))
        self._tried += 1
        if self._tried <= 10 or self._tried % 10 == 0:
            self._say(f"Testing suggestion {self._tried}")
        outcome = self._run(content, seconds)
        if outcome.status == 0 and not self._is_trusted:
            if self._run(_NONSENSE, self._seconds).status == 0:
                raise UntestedError(f"{self._blindness}; nothing was changed.")
            self._is_trusted = True
        return self._verdict(text, outcome)

    def _run(self, content: bytes, seconds: float, command: str | None = None, **variables: str) -> Outcome:
        self._copy.reset()
        # Build tools and Python's bytecode cache go by the second in which a file changed.
        self._stamp = max(self._stamp, self._copy.newest, time.time() - 1) + 1
        for own, held in (*self._beside.items(), (self._path, content)):
            (path := self._copy.of(own)).unlink(missing_ok=True)
            path.write_bytes(held)
            with suppress(OSError):
                shutil.copymode(own, path)
            os.utime(path, (_LONG_AGO, self._stamp))
        # Compiling the tests can take longer than running them. Until the copy is trusted, the user's files may be run.
        bytecode = {"PYTHONDONTWRITEBYTECODE": ""} if self._is_trusted else {}
        variables |= self._variables | bytecode
        outcome = run_test(command or self._command, seconds, self._copy, self._folder, **variables)
        return replace(outcome, has_read=not path.exists() or path.stat().st_atime != _LONG_AGO)

    def _verdict(self, text: str, outcome: Outcome, lines: Mapping[str, set[int]] = {}) -> Verdict:
        """The status decides. The tests that the output names only tell nearer versions from farther ones."""
        everything = tuple(sorted(set().union(*lines.values())))
        if outcome.status is None:
            return Verdict((Check("the test", "failed", "does not finish"),), ran_out=True)
        if outcome.status == 0:
            return Verdict((Check("the test", "passed", lines=everything),), knows_lines=bool(lines))
        raised_at = tuple(reported_lines(outcome.output, normalized(text), self._file.name))
        said = f"fails: {gist}" if (gist := gist_of(outcome.output)) else "fails"
        failed = Check("the test", "failed", said, outcome.output[-_LONGEST_OUTPUT:], None, everything, raised_at)
        names = {name: name.partition("[")[0] for name in failed_tests(outcome.output)}
        if not names:
            return Verdict((failed,), knows_lines=bool(lines))
        # What no test's function ran, a fixture may have.
        shared = lines.get("", set())
        checks = [
            replace(failed, label=name, lines=tuple(lines.get(function, set()) | shared))
            for name, function in names.items()
        ]
        others = (Check(test, "passed", lines=tuple(own)) for test, own in lines.items() if test not in names.values())
        return Verdict((*checks, *(check for check in others if check.label)), knows_lines=bool(lines))
