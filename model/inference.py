"""All that a job may ask of a model, in text and scores."""

from functools import partial

from lacuna.model.denoiser import Denoiser, ModelRunner
from lacuna.model.passage import Passage
from lacuna.model.sampling.answer import answer
from lacuna.model.sampling.infill import infill
from lacuna.model.types import Interrupt


class Inference:
    """It belongs to one job."""

    def __init__(self, denoiser: Denoiser, interrupt: Interrupt) -> None:
        self._runner = runner = ModelRunner(denoiser, interrupt)
        self._words = denoiser.vocabulary
        self.infill, self.answer = partial(infill, runner), partial(answer, runner)
        self.passage = partial(Passage, runner)
        self.interrupt, self.calibration, self.window = interrupt, denoiser.calibration, denoiser.window
        self.can_score, self.follows_instructions = denoiser.has_masks, bool(denoiser.chat)
        self.reads_code, self.is_only_english = self._words.spells_layout, self._words.is_only_english

    @property
    def passes(self) -> int:
        return self._runner.passes

    def count_tokens(self, text: str) -> int:
        return len(self._words.encode(text))

    def token_starts(self, text: str) -> list[int]:
        tokens, offsets = self._words.split(text)
        return offsets[: len(tokens)]
