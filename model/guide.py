"""The interface of the second model, which reads from left to right."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from lacuna.model.calibration import Calibration, calibration_for
from lacuna.model.denoiser import Denoiser
from lacuna.model.types import Interrupt, Likelihood, Parting, Prompt, Tokens, Whereabouts
from lacuna.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Root:
    """Where a start leaves the guide."""

    path: Tokens  # after the prompt
    held: str  # the start's last characters, which the first tokens must spell again


class Checker(Protocol):
    """The guide after one prompt, as a search uses it. A path is the tokens after that prompt."""

    @property
    def room(self) -> int:
        """For a path."""

    def root(self, start: str) -> Root: ...

    def read(self, paths: Sequence[Tokens]) -> None:
        """One pass. Until the next, these paths and every start of one may be asked about."""

    def best(self, paths: Sequence[Tokens], spelling: str = "") -> list[dict[int, float]]:
        """The likeliest tokens after each path, among those that agree with `spelling`, and their log-probabilities."""

    def log_probabilities(self, choices: Iterable[tuple[Tokens, int]]) -> list[float]:
        """Of each token after its path."""


class Guide(ABC):
    name = "guide"
    vocabulary: Vocabulary
    stops: frozenset[int] = frozenset()
    follows_instructions = False
    fills_middle = False  # whether it was trained to read what follows a gap first
    longest = 2048  # tokens in a prompt and what follows it
    placement: Whereabouts | None = None
    quick: "Guide | None" = None  # a smaller one, for the work that it does nearly as well
    passes = 0  # since it was loaded
    warming: Iterator[None] = iter(())  # as a denoiser's

    @abstractmethod
    def checker(self, prompt: Prompt, interrupt: Interrupt) -> Checker: ...

    @abstractmethod
    def score(self, prompt: Prompt, texts: Sequence[str], *, interrupt: Interrupt) -> list[Likelihood]:
        """Of each text, after the prompt."""

    @abstractmethod
    def partings(self, prompt: Prompt, text: str, versions: Sequence[str], *, interrupt: Interrupt) -> list[Parting]:
        """Where each version leaves the text. One reading of the text serves any number of them."""

    def calibration_beside(self, denoiser: Denoiser) -> Calibration:
        return calibration_for(denoiser.calibration.denoiser, self.name, ends_gaps=bool(denoiser.gap_tokens))

    def count_tokens(self, text: str) -> int:
        return len(self.vocabulary.split(text)[0])

    def begin_job(self) -> None:  # noqa: B027
        """Drops what could make a result depend on the jobs before it."""

    def forget(self) -> None:  # noqa: B027
        """Drops all that it has read."""
