"""All that a job may ask of the models, in text and scores."""

from contextlib import nullcontext
from functools import partial

from lacuna.model.denoiser import Denoiser, ModelRunner
from lacuna.model.guide import Guide
from lacuna.model.judge import Judge
from lacuna.model.memory import Memory
from lacuna.model.passage import Passage
from lacuna.model.runtime.hardware import give_back_memory
from lacuna.model.serving.server import ModelServer
from lacuna.model.types import Aside, Interrupt
from lacuna.model.writers.causal import Causal as Causal
from lacuna.model.writers.diffusion import Diffusion
from lacuna.model.writers.served import Served


class Inference:
    """It belongs to one job."""

    def __init__(
        self,
        denoiser: Denoiser,
        interrupt: Interrupt,
        guide: Guide | None = None,
        caveat: str = "",
        memory: Memory | None = None,
        server: ModelServer | None = None,
        aside: Aside = nullcontext,
    ) -> None:
        """`caveat` tells the user why there is no guide, where one was wanted."""
        give_back_memory()
        runner = ModelRunner(denoiser, interrupt)
        guides: list[Causal] = []
        others: list[Causal | Served] = []

        def passes() -> int:
            return runner.passes + sum(each.passes for each in others)

        guides += (
            Causal(it, it.calibration_beside(denoiser), interrupt, passes)
            for it in (guide, guide and guide.quick)
            if it
        )
        self.served = Served(server, interrupt, aside, passes) if server else None
        others += [*guides, *filter(None, [self.served])]
        self._passes, self._guides, self.caveat, self.aside = passes, others, caveat, aside
        self.is_on_cpu = not denoiser.placement or str(denoiser.placement.hardware).startswith("cpu")
        self.diffusion, self.passage = Diffusion(runner), partial(Passage, runner)
        self.judge = Judge(interrupt)
        self.guide = guides[0] if guides else None
        self.quick_guide = guides[-1] if guides else None
        self._words, self.memory = denoiser.vocabulary, memory or Memory()
        self.interrupt, self.calibration, self.window = interrupt, denoiser.calibration, denoiser.window
        self.can_score, self.follows_instructions = denoiser.has_masks, bool(denoiser.chat)
        self.ends_gaps = bool(denoiser.gap_tokens)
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
