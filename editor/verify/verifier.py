"""The one interface through which a job has versions of a document run. The surface decides where they run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from lacuna.events import Checks

Test = Callable[[str], bool]  # whether a version of the document passes


@dataclass(frozen=True)
class Verdict:
    passed: tuple[bool, ...] = ()  # for each check
    failure: str = ""  # what the first that failed has to say
    lines: tuple[tuple[int, ...], ...] = ()  # for each check, the lines that it ran, where that is known
    ran_out: bool = False  # of time
    obstacle: str = ""  # why nothing could be checked

    @property
    def passes(self) -> bool:
        return bool(self.passed) and all(self.passed)

    def improves_on(self, other: "Verdict") -> bool:
        """It passes all that the other does, and more."""
        pairs = zip(self.passed, other.passed, strict=False)
        return sum(self.passed) > sum(other.passed) and all(own or not theirs for own, theirs in pairs)

    def since(self, before: "Verdict") -> Checks:
        return Checks(sum(self.passed), len(self.passed) or len(before.passed), before.passed.count(False))


class Verifier(ABC):
    is_quick = False  # whether hundreds of versions take only seconds
    is_required = True  # whether a job fails if no version passes

    @abstractmethod
    def check(self, text: str) -> Verdict:
        """Under the full limit on time."""

    def screen(self, texts: Sequence[str]) -> Iterator[Verdict]:
        """Many versions loop for ever, so each may get only a few times what the first `check` took."""
        return map(self.check, texts)


class FunctionVerifier(Verifier):
    def __init__(self, test: Test) -> None:
        self._test = test

    def check(self, text: str) -> Verdict:
        return Verdict((bool(self._test(text)),))
