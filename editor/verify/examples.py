"""A document's own checks, and a few more, as a verifier. A subclass has the place where they run."""

import ast
import doctest
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import dedent

from lacuna.errors import InputError
from lacuna.languages import Language
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.text.whitespace import LINE_END, normalized
from lacuna.verify.javascript import script_for
from lacuna.verify.loose import as_check
from lacuna.verify.python_runner import steps_of
from lacuna.verify.syntax import first_error
from lacuna.verify.verifier import Verdict, Verifier

RUNNABLE = (PYTHON, JAVASCRIPT)
LONGEST_DOCUMENT = 200_000
USUAL_SECONDS = 5.0
SPARE_SECONDS = 1.0

# Steps are lines run. Counting them ends most endless loops sooner than a clock would, and alike on any machine.
_MOST_STEPS = {PYTHON.name: 3_000_000, JAVASCRIPT.name: 100_000_000}
_SCREENING_STEPS = 30_000
_SCREENING_SECONDS = 0.5
_SLOWER = 10  # times the steps of the document's slowest check
_BATCH_CHARACTERS = 100_000


@dataclass(frozen=True)
class Trial:
    """What a runner is given."""

    program: str
    extra: str
    most_steps: int
    seconds: float  # after which it stops by itself, if it can


@dataclass(frozen=True)
class Report:
    """What a runner gives. One that had to be stopped gives only `ran_out`, and one that died only a `failure`."""

    passed: tuple[bool, ...] = ()
    lines: tuple[tuple[int, ...], ...] = ()
    failure: str = ""
    steps: int = 0  # the most that a check took and finished
    ran_out: bool = False
    missing: tuple[str, ...] = ()  # packages
    obstacle: str = ""  # why the runner could not start


class Examples(Verifier):
    is_quick = True
    is_required = False

    def __init__(self, language: Language, extra: str, seconds: float = USUAL_SECONDS) -> None:
        self.language, self._extra, self._seconds = language, runnable_checks(extra, language), seconds
        self._steps: int | None = None

    @abstractmethod
    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        """One that overruns its seconds by `SPARE_SECONDS` is ended from outside."""

    def check(self, text: str) -> Verdict:
        if self.language not in RUNNABLE:
            return Verdict(obstacle="examples run only in Python and JavaScript")
        if len(text) > LONGEST_DOCUMENT:
            return Verdict(obstacle=f"examples run only in documents of up to {LONGEST_DOCUMENT:,} characters")
        if first_error(normalized(text), self.language) is not None:
            return Verdict(failure="the code does not parse")
        if not (count := count_checks(text, self._extra, self.language)):
            return Verdict(obstacle="the code has no doctest, assert, test function or example")
        (report,) = self._run([self._trial(text, _MOST_STEPS[self.language.name], self._seconds)])
        self._steps = report.steps if self._steps is None else self._steps
        if report.obstacle or report.missing:
            return Verdict(obstacle=report.obstacle or f"the package {report.missing[0]} is not available to checks")
        passed = report.passed + (False,) * (count - len(report.passed))
        failure = report.failure or f"the checks do not finish in {self._seconds:g} s" * report.ran_out
        return Verdict(passed, failure, report.lines, report.ran_out)

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        steps = _SCREENING_STEPS + _SLOWER * (self._steps or 0)
        size = max(1, _BATCH_CHARACTERS // max(map(len, texts), default=1))
        for start in range(0, len(texts), size):
            trials = [
                self._trial(text, steps, min(self._seconds, _SCREENING_SECONDS)) for text in texts[start : start + size]
            ]
            for report in self._run(trials):
                yield Verdict(report.passed, report.failure, (), report.ran_out)

    def _trial(self, text: str, steps: int, seconds: float) -> Trial:
        if self.language is PYTHON:
            return Trial(_as_run(text), self._extra, steps, seconds)
        return Trial(script_for(_as_run(text), self._extra)[0], "", steps, seconds)


def count_checks(text: str, extra: str, language: Language) -> int:
    if language is JAVASCRIPT:
        return script_for(_as_run(text), extra)[1]
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return sum(bool(step.label) for step in steps_of(_as_run(text), extra)) if language is PYTHON else 0
    return 0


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


def _as_run(text: str) -> str:
    """A pasted method may be indented, and a file may start with a byte order mark."""
    return dedent(LINE_END.sub("\n", text.removeprefix("\ufeff")))
