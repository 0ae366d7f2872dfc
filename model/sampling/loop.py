"""The one denoising loop. Jobs differ only in their canvas and policies, and the guide is one of those."""

from collections.abc import Iterator, Sequence
from random import Random

import torch
from torch import Tensor

from lacuna.model.denoiser import ModelRunner, Predict, Prediction
from lacuna.model.sampling.candidate import Candidate, Slot
from lacuna.model.sampling.distribution import TokenDistribution, distributions_from
from lacuna.model.sampling.gap_canvas import clean_tokens
from lacuna.model.sampling.reveal import REVEAL
from lacuna.model.types import SamplingParams


class LengthPolicy:
    """How lengths are chosen while candidates are denoised. This one keeps them as they are."""

    def observe(self, candidates: Sequence[Candidate], predictions: Sequence[Prediction]) -> None:
        """Sees the answers of each pass."""

    def allowed(self, candidate: Candidate, slots: Sequence[Slot]) -> Tensor:
        """`[slots, vocabulary]`."""
        return torch.stack([candidate.canvas.allowed(slot, len(candidate.gaps[slot[0]])) for slot in slots])

    def resize(self, candidate: Candidate) -> bool:
        """Whether it changed a length, which takes the candidate's turn."""
        return False

    def survivors(self, candidates: list[Candidate]) -> list[Candidate]:
        return candidates


class Settling:
    """What takes a step, and which guesses settle in it. This one goes by the denoiser's own confidence."""

    def active(self, candidates: list[Candidate]) -> list[Candidate]:
        return [candidate for candidate in candidates if candidate.masked]

    def settle(self, sampler: "Sampler", active: list[Candidate], steps_left: int) -> Iterator[None]:
        """Yields at each state that is worth showing."""
        for candidate in active:
            candidate.has_fresh_guesses, candidate.settled_last = False, []
            if not sampler.length.resize(candidate):
                for slot, token in REVEAL[sampler.params.reveal](candidate, steps_left):
                    candidate.settle(slot, token)
        yield


class Sampler:
    """Denoises candidates side by side over one prefilled context, with one pass a step for them all."""

    def __init__(self, runner: ModelRunner, predict: Predict, params: SamplingParams, random: Random) -> None:
        self.runner, self.predict, self.params, self.random = runner, predict, params, random
        self.length, self.settling = LengthPolicy(), Settling()
        self.draws_noise = True  # before each pass, for a model without masks
        self._first_pass = runner.passes

    @property
    def steps(self) -> int:
        return self.runner.passes - self._first_pass

    def denoise(self, candidates: list[Candidate], last_step: int) -> Iterator[list[Candidate]]:
        """Yields, after each step, the candidates that took it. Those that lose leave the list."""
        while active := self.settling.active(candidates):
            self.guess([candidate for candidate in active if candidate.masked and not candidate.has_fresh_guesses])
            for _ in self.settling.settle(self, active, last_step - self.steps + 1):
                candidates[:] = self.length.survivors(candidates)
                yield active

    def guess(self, candidates: Sequence[Candidate]) -> None:
        """Draws a token for each masked position, and settles none."""
        answers = self.ask([(candidate, candidate.masked) for candidate in candidates])
        for candidate, answer in zip(candidates, answers, strict=True):
            candidate.has_fresh_guesses, candidate.step = True, self.runner.passes
            for slot, distribution in answer.items():
                cell = candidate[slot]
                cell.distribution = distribution
                cell.scores = distribution.noisy_scores(self.params.temperature, self.random)
                cell.first_entropy = distribution.entropy if cell.first_entropy is None else cell.first_entropy
                candidate.guess(slot, candidate.ranked(slot)[0])

    def ask(self, questions: Sequence[tuple[Candidate, list[Slot]]]) -> list[dict[Slot, TokenDistribution]]:
        """One pass: what the model predicts for these slots of each candidate, with them hidden."""
        if not questions:
            return []
        for question in questions if self.draws_noise else ():
            add_noise(self.runner, *question, self.random)
        predictions = self.predict([each.canvas.query(each.fills(hiding=slots), slots) for each, slots in questions])
        self.length.observe([candidate for candidate, _ in questions], predictions)
        logits = torch.cat([prediction.logits for prediction in predictions])  # [all slots, vocabulary]
        found = iter(distributions_from(logits, torch.cat([self.length.allowed(*question) for question in questions])))
        return [{slot: next(found) for slot in slots} for _, slots in questions]


def add_noise(runner: ModelRunner, candidate: Candidate, slots: Sequence[Slot], random: Random) -> None:
    """A model without masks sees random tokens. Those that could not be shown are left out."""
    if not runner.denoiser.has_masks:
        shown = clean_tokens(runner.denoiser.vocabulary, ()).nonzero()[:, 0]
        for slot in slots:
            candidate[slot].noise = int(shown[random.randrange(len(shown))])
