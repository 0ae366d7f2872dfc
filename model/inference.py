"""All that a job may ask of a model, in text and scores."""

from collections.abc import Callable
from functools import partial

from lacuna.model.denoiser import Denoiser, ModelRunner
from lacuna.model.guide import Guide
from lacuna.model.memory import Memory
from lacuna.model.passage import Passage
from lacuna.model.runtime.hardware import give_back_memory
from lacuna.model.sampling.answer import answer
from lacuna.model.sampling.blocks import fill_blanks, read_ahead
from lacuna.model.sampling.writing import Writing
from lacuna.model.types import Interrupt


class Guidance:
    """One job's use of a guide."""

    def __init__(self, guide: Guide, runner: ModelRunner, clock: Callable[[], int]) -> None:
        guide.begin_job()
        self._guide, self._first_pass = guide, guide.passes
        self.writing = partial(Writing, runner, guide, clock)
        self.score = partial(guide.score, interrupt=runner.interrupt)
        self.partings = partial(guide.partings, interrupt=runner.interrupt)
        self.follows_instructions, self.longest = guide.follows_instructions, guide.longest
        self.name, self.count_tokens = guide.name, guide.count_tokens
        self.calibration = guide.calibration_beside(runner.denoiser)

    @property
    def passes(self) -> int:
        return self._guide.passes - self._first_pass


class Inference:
    """It belongs to one job."""

    def __init__(
        self,
        denoiser: Denoiser,
        interrupt: Interrupt,
        guide: Guide | None = None,
        caveat: str = "",
        memory: Memory | None = None,
    ) -> None:
        """`caveat` tells the user why there is no guide, where one was wanted."""
        give_back_memory()
        runner = ModelRunner(denoiser, interrupt)
        guides: list[Guidance] = []

        def passes() -> int:
            return runner.passes + sum(each.passes for each in guides)

        guides += (Guidance(each, runner, passes) for each in (guide, guide and guide.quick) if each)
        self._passes, self._guides, self.caveat = passes, guides, caveat
        self.guide = guides[0] if guides else None
        self.quick_guide = guides[-1] if guides else None
        self._words, self.memory = denoiser.vocabulary, memory or Memory()
        self.infill, self.answer = partial(fill_blanks, runner), partial(answer, runner)
        self.passage, self.read_ahead = partial(Passage, runner), partial(read_ahead, runner)
        self.interrupt, self.calibration, self.window = interrupt, denoiser.calibration, denoiser.window
        self.can_score, self.follows_instructions = denoiser.has_masks, bool(denoiser.chat)
        self.reads_code, self.is_only_english = self._words.spells_layout, self._words.is_only_english

    @property
    def passes(self) -> int:
        return self._passes()

    @property
    def guides_used(self) -> tuple[str, ...]:
        return tuple(each.name for each in self._guides if each.passes)

    def count_tokens(self, text: str) -> int:
        return len(self._words.encode(text))

    def token_starts(self, text: str) -> list[int]:
        tokens, offsets = self._words.split(text)
        return offsets[: len(tokens)]
