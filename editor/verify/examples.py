"""A document's own checks, and a few more, as a verifier. A subclass has the place where they run."""

import ast
import doctest
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from textwrap import dedent

from lacuna.errors import InputError
from lacuna.languages import Language
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.text.whitespace import LINE_END, normalized
from lacuna.verify.javascript import script_for
from lacuna.verify.loose import as_check
from lacuna.verify.python_runner import steps
from lacuna.verify.syntax import first_error
from lacuna.verify.verifier import Check, Verdict, Verifier

RUNNABLE = (PYTHON, JAVASCRIPT)
LONGEST_DOCUMENT = 200_000
USUAL_SECONDS = 5.0
SPARE_SECONDS = 1.0

# Steps are lines run. Counting them ends most endless loops sooner than a clock would, and alike on any machine.
_MOST_STEPS = {PYTHON.name: 1_000_000, JAVASCRIPT.name: 100_000_000}
_SCREENING_STEPS = 30_000
_SCREENING_SECONDS = 0.5
_SLOWER = 10  # times the steps of the document's slowest check, and the time of them all
_BATCH_CHARACTERS = 100_000
_NO_CHECKS = "the code has no doctest, assert, test function or example"


@dataclass(frozen=True)
class Trial:
    """What a runner is given."""

    program: str
    extra: str
    most_steps: int | None  # with none, no lines are followed, and only the clock stops it
    seconds: float  # after which it stops by itself, if it can
    # Where the document is a file.
    folders: tuple[str, ...] = ()  # from which it imports
    module: str = "document"
    is_package: bool = False
    has_conftest: bool = False


@dataclass(frozen=True)
class Report:
    """What a runner gives. One that had to be stopped gives only `ran_out`."""

    checks: tuple[Check, ...] = ()
    steps: int = 0  # the most that a check took and finished
    seconds: float = 0.0
    ran_out: bool = False
    obstacle: str = ""  # why the runner could not start, or could not go on


class Examples(Verifier):
    is_quick = True
    is_required = False

    def __init__(self, language: Language, extra: str, seconds: float = USUAL_SECONDS) -> None:
        self.language, self._extra, self._seconds = language, runnable_checks(extra, language), seconds
        self._first: Report | None = None
        self._is_slow = False  # whether the document finishes only when its lines are not followed

    @abstractmethod
    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        """One that overruns its seconds by `SPARE_SECONDS` is ended from outside."""

    def check(self, text: str) -> Verdict:
        if self.language not in RUNNABLE:
            return Verdict.not_checked("examples run only in Python and JavaScript")
        if len(text) > LONGEST_DOCUMENT:
            return Verdict.not_checked(f"examples run only in documents of up to {LONGEST_DOCUMENT:,} characters")
        if first_error(normalized(text), self.language) is not None:
            return Verdict()
        if not count_checks(text, self._extra, self.language):
            return Verdict.not_checked(_NO_CHECKS)
        (report,) = self._run([self._trial(text, _MOST_STEPS[self.language.name], self._seconds)])
        if not self._first and report.ran_out and self.language is PYTHON:
            # Following lines makes Python ten times slower, and long work is no endless loop.
            (plain,) = self._run([replace(self._trial(text, 0, self._seconds), most_steps=None)])
            self._is_slow, report = not plain.ran_out, report if plain.ran_out else plain
        self._first = self._first or report
        return self._verdict(report)

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        first = self._first or Report()
        steps = _SCREENING_STEPS + _SLOWER * first.steps
        seconds = min(self._seconds, _SCREENING_SECONDS + _SLOWER * first.seconds * (not first.ran_out))
        size = max(1, _BATCH_CHARACTERS // max(map(len, texts), default=1))
        for start in range(0, len(texts), size):
            yield from map(
                self._verdict, self._run([self._trial(t, steps, seconds) for t in texts[start : start + size]])
            )

    def _trial(self, text: str, steps: int, seconds: float) -> Trial:
        if self.language is PYTHON:
            return Trial(_as_run(text), self._extra, None if self._is_slow else steps, seconds)
        return Trial(script_for(_as_run(text), self._extra)[0], "", steps, seconds)

    def _verdict(self, report: Report) -> Verdict:
        if report.ran_out and not report.checks:
            return replace(Verdict.not_checked(f"the checks do not finish in {self._seconds:g} s"), ran_out=True)
        if not report.checks:
            return Verdict.not_checked(report.obstacle or _NO_CHECKS)
        # Or a version could pass by having fewer cases, or by skipping those that it fails.
        has_fewer = not report.ran_out and _counted(report) < _counted(self._first or report)
        lost = Verdict.not_checked("the result removes or skips a check").checks * has_fewer
        return Verdict(report.checks + lost, report.ran_out, knows_lines=not (self._is_slow or report.ran_out))


def count_checks(text: str, extra: str, language: Language) -> int:
    if language is JAVASCRIPT:
        return script_for(_as_run(text), extra)[1]
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return steps.count_checks(_as_run(text), extra) if language is PYTHON else 0
    # Its syntax is newer than this Python, or a notebook's. A runner will say so, if it cannot read it either.
    return int(bool(extra.strip()) or ">>>" in text or "assert" in text)


def runnable_checks(typed: str, language: Language) -> str:
    """What the user typed, as code. It may be statements, examples with arrows or, in Python, a doctest."""
    text = dedent(normalized(typed))
    if language is PYTHON and text.lstrip().startswith(">>>"):
        with suppress(ValueError):
            doctest.DocTestParser().get_examples(text)
            return ast.unparse(ast.Constant(text))
    text = "\n".join(as_check(line, language) for line in text.split("\n"))
    if (error := first_error(text, language)) is not None and language in RUNNABLE:
        number = text.count("\n", 0, error) + 1
        raise InputError(f"Line {number} of the checks does not parse; write each as code, such as f(2) == 4.")
    return text


def _counted(report: Report) -> int:
    return sum(not check.is_setup and check.state != "skipped" for check in report.checks)


def _as_run(text: str) -> str:
    """A pasted method may be indented, and a file may start with a byte order mark."""
    code = LINE_END.sub("\n", text.removeprefix("\ufeff"))
    # Only then, since `dedent` also empties the blank lines of a string.
    return dedent(code) if code.lstrip("\n")[:1].isspace() else code
