"""All that a job may ask of a model, in text and scores."""

from functools import partial

from lacuna.model.denoiser import Denoiser, ModelRunner
from lacuna.model.guide import Guide
from lacuna.model.passage import Passage
from lacuna.model.sampling.answer import answer
from lacuna.model.sampling.infill import infill
from lacuna.model.sampling.revise import revise
from lacuna.model.types import Interrupt


class Guidance:
    """One job's use of the guide."""

    def __init__(self, guide: Guide, interrupt: Interrupt) -> None:
        guide.begin_job()
        self._guide, self._first_pass = guide, guide.passes
        self.draft, self.score = partial(guide.draft, interrupt=interrupt), partial(guide.score, interrupt=interrupt)
        self.answer, self.count_tokens = partial(guide.answer, interrupt=interrupt), guide.count_tokens
        self.partings = partial(guide.partings, interrupt=interrupt)
        self.follows_instructions, self.longest = guide.follows_instructions, guide.longest
        self.calibration = guide.calibration

    @property
    def passes(self) -> int:
        return self._guide.passes - self._first_pass


class Inference:
    """It belongs to one job."""

    def __init__(self, denoiser: Denoiser, interrupt: Interrupt, guide: Guide | None = None, caveat: str = "") -> None:
        """`caveat` tells the user why there is no guide, where one was wanted."""
        self.guide, self.caveat = Guidance(guide, interrupt) if guide else None, caveat
        self._runner = runner = ModelRunner(denoiser, interrupt)
        self._words = denoiser.vocabulary
        self.infill, self.answer = partial(infill, runner), partial(answer, runner)
        self.revise = partial(revise, runner)
        self.passage = partial(Passage, runner)
        self.interrupt, self.calibration, self.window = interrupt, denoiser.calibration, denoiser.window
        self.can_score, self.follows_instructions = denoiser.has_masks, bool(denoiser.chat)
        self.reads_code, self.is_only_english = self._words.spells_layout, self._words.is_only_english

    @property
    def passes(self) -> int:
        return self._runner.passes + (self.guide.passes if self.guide else 0)

    def count_tokens(self, text: str) -> int:
        return len(self._words.encode(text))

    def token_starts(self, text: str) -> list[int]:
        tokens, offsets = self._words.split(text)
        return offsets[: len(tokens)]
