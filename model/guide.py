"""The interface of the second model, which reads from left to right. It takes and gives text."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence

from lacuna.model.calibration import guide_calibration_for
from lacuna.model.types import Draft, Ending, Interrupt, Likelihood, Parting, Prompt, Search, Snapshot, Whereabouts


class Guide(ABC):
    follows_instructions = False
    longest = 2048  # tokens in a prompt and what follows it
    calibration = guide_calibration_for()
    placement: Whereabouts | None = None
    passes = 0  # since it was loaded

    @abstractmethod
    def draft(
        self, prompt: Prompt, starts: Sequence[str], ending: Ending, search: Search, *, interrupt: Interrupt
    ) -> Generator[Snapshot, None, list[list[Draft]]]:
        """Continues each start after the prompt, all side by side. A snapshot holds each one's leading draft.

        Gives each start's drafts, likeliest first. There are none where the ending refused them all.
        """

    @abstractmethod
    def score(self, prompt: Prompt, texts: Sequence[str], *, interrupt: Interrupt) -> list[Likelihood]:
        """Of each text, after the prompt."""

    @abstractmethod
    def partings(self, prompt: Prompt, text: str, versions: Sequence[str], *, interrupt: Interrupt) -> list[Parting]:
        """Where each version leaves the text. One reading of the text serves any number of them."""

    @abstractmethod
    def count_tokens(self, text: str) -> int: ...

    def answer(
        self, prompt: Prompt, ending: Ending, search: Search, *, interrupt: Interrupt
    ) -> Generator[Snapshot, None, Draft | None]:
        (drafts,) = yield from self.draft(prompt, [""], ending, search, interrupt=interrupt)
        return drafts[0] if drafts else None

    def begin_job(self) -> None:  # noqa: B027
        """Drops what could make a result depend on the jobs before it."""
