"""The one interface through which a job has versions of a document run. The surface decides where they run."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lacuna.events import Checks, FailedCheck

Test = Callable[[str], bool]  # whether a version of the document passes
# A doctest is "misspelt" if it has the right value in another spelling. It fails, but the code is not to blame.
State = Literal["passed", "failed", "misspelt", "skipped", "not run"]

_FAILURES_SHOWN = 5
_CONFIRMATIONS = 3  # a check that fails at random gets through each one time in four, at most


@dataclass(frozen=True)
class Check:
    """How one check fared. Lines are the document's, from 1."""

    label: str
    state: State
    said: str = ""  # in a few words, such as "gives 2, not 3", or why it was not run
    output: str = ""  # its runner's
    line: int | None = None  # where it stands
    lines: tuple[int, ...] = ()  # that it ran inside functions, where that is known
    raised_at: tuple[int, ...] = ()  # the lines in its traceback, the deepest last
    is_setup: bool = False  # a statement that is no check, and is reported only because it went wrong

    @property
    def summary(self) -> str:
        return f"{self.label} {self.said}".strip()


@dataclass(frozen=True)
class Verdict:
    checks: tuple[Check, ...] = ()  # none, if the code does not parse
    ran_out: bool = False  # of time
    knows_lines: bool = False  # whether a line that no check lists was not run

    @classmethod
    def not_checked(cls, reason: str) -> "Verdict":
        return cls((Check("", "not run", reason, is_setup=True),))

    def having(self, *states: State) -> list[Check]:
        return [check for check in self.checks if check.state in states]

    @property
    def passed(self) -> tuple[bool, ...]:
        """For each check that was not skipped."""
        return tuple(check.state == "passed" for check in self.checks if check.state != "skipped")

    @property
    def passes(self) -> bool:
        return bool(self.passed) and all(self.passed)

    @property
    def failure(self) -> str:
        """The first, in one line."""
        failed = self.having("failed") or self.having("misspelt")
        return failed[0].summary if failed else "" if self.checks else "the code does not parse"

    @property
    def omission(self) -> str:
        """Why some checks were not run."""
        return next((check.said for check in self.having("not run")), "")

    @property
    def obstacle(self) -> str:
        """Why none was."""
        if not self.checks or self.having("passed", "failed", "misspelt"):
            return ""
        return self.omission or "every check is skipped"

    @property
    def blames_code(self) -> bool:
        return not self.checks or bool(self.having("failed"))

    @property
    def lines(self) -> set[int]:
        return {line for check in self.checks for line in check.lines}

    def mends(self, before: "Verdict") -> bool:
        """Nothing fails through the code's fault, and nothing that could be run before has dropped out."""
        is_comparable = bool(before.checks) and not before.ran_out
        has_lost_some = is_comparable and bool(self._labels("not run") - before._labels("not run"))
        return not (self.blames_code or self.obstacle or self.ran_out or has_lost_some)

    def improves_on(self, other: "Verdict") -> bool:
        """Fewer checks fail, and only ones that failed there too."""
        is_whole = bool(self.checks) and not self.ran_out and self._labels("not run") <= other._labels("not run")
        return is_whole and self._labels("failed") < other._labels("failed")

    def since(self, before: "Verdict") -> Checks:
        total = len(self.passed) or len(before.passed)
        failed = self.having("failed", "misspelt")[:_FAILURES_SHOWN]
        return Checks(
            sum(self.passed),
            total,
            min(total, len(before.having("failed", "misspelt"))),
            tuple(FailedCheck(check.label, check.output or check.said, check.line) for check in failed) or None,
            self.omission or None,
        )

    def account(self, before: "Verdict | None" = None) -> str:
        """Such as "Passes 4 of 4 checks; 2 failed before."."""
        total, skipped = len(self.passed), len(self.having("skipped"))
        words = f"Passes {sum(self.passed)} of {total} check{'s' * (total != 1)}" + f", with {skipped} skipped" * bool(
            skipped
        )
        words += f"; {self.since(before).failed_before} failed before" if before and before.checks else ""
        words += f": {self.failure}." if self.failure else "."
        return words + f" Not checked: {self.omission}." * bool(self.omission)

    def briefing(self, code: str) -> str:
        """For a model: the first failure, and the lines of the code through which its error came."""
        lines, raised_at = code.split("\n"), [n for check in self.having("failed")[:1] for n in check.raised_at[-2:]]
        quoted = [f"`{line.strip()}`" for number in raised_at for line in lines[number - 1 : number]]
        return self.failure + f", at {' and then '.join(quoted)}" * bool(quoted)

    def _labels(self, state: State) -> Counter[str]:
        return Counter(check.label for check in self.having(state))


class Verifier(ABC):
    is_quick = False  # whether hundreds of versions take only seconds
    is_required = True  # whether a job fails if no version passes
    takes_suggestions = True  # in a reply whose text still fails

    @abstractmethod
    def check(self, text: str) -> Verdict:
        """Under the full limit on time. The first text that it is given is the user's own."""

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        """Many versions loop for ever, so each may get only a few times what the first `check` took."""
        return map(self.check, texts)

    def broken_by(self, text: str) -> str | None:
        """A test besides the checks, which the user's own text passes and this one does not."""
        return None

    def confirms(self, old: str, before: Verdict, new: str) -> bool:
        """Whether the change is why the checks pass. They may depend on chance, the clock or an earlier run."""
        failed = before._labels("failed")
        return all(
            (again := self.check(old)).blames_code
            and failed <= again._labels("failed")
            and self.check(new).mends(before)
            for _ in range(1 if before.ran_out else _CONFIRMATIONS)
        )


class FunctionVerifier(Verifier):
    takes_suggestions = False  # its caller is promised a text that passes, or an error

    def __init__(self, test: Test) -> None:
        self._test = test

    def check(self, text: str) -> Verdict:
        return Verdict((Check("the test", "passed") if self._test(text) else Check("the test", "failed", "fails"),))
