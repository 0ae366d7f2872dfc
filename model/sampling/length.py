"""Length policies for a fill: probe the lengths, probe them with an adapter's head, or let the model resize."""

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from itertools import product
from statistics import fmean

import torch
from torch import Tensor

from lacuna.model.adapters.length_head import LengthHead, summary_of
from lacuna.model.denoiser import Prediction, ResizeTokens
from lacuna.model.errors import InputError
from lacuna.model.sampling.candidate import Candidate, Cell, Slot
from lacuna.model.sampling.gap_canvas import GapCanvas
from lacuna.model.sampling.loop import LengthPolicy, Sampler
from lacuna.model.sampling.pins import pinned
from lacuna.model.types import Snapshot

_STEPS_PER_FINALIST = 4  # a larger budget also keeps more lengths in the running
_SHORTLIST = 3  # lengths for each of several gaps
_LEAST_STEPS_TO_RESIZE = 6
_STEPS_AFTER_RESIZING = 3
_LONGEST_RESIZED = 64

Lengths = tuple[int, ...]
# Snapshots; then the candidates to denoise, and the step by which they should be done.
Start = Generator[Snapshot, None, tuple[list[Candidate], int]]


class LengthPrior:
    """A masked model is surest at the right length, but also surer of any short gap, which a logarithm makes up for."""

    def __init__(self, weights: Mapping[str, float], kind: str, former_length: int | None = None) -> None:
        self._weights, self._kind, self._former_length = weights, kind, former_length
        self.head_logits: dict[int, float] = {}  # by length, where an adapter's head has seen it

    def fitness(self, cells: Sequence[Cell]) -> float:
        """In nats a token."""
        weights, logits, length = self._weights, self.head_logits, len(cells)
        log_probability = fmean(cell.log_probability for cell in cells)
        entropy = fmean(cell.first_entropy or 0.0 for cell in cells)
        prior = weights[self._kind] * math.log(length) + weights["former"] * (length == self._former_length)
        log_odds = logits[length] - max(logits.values()) if length in logits else 0.0
        return log_probability - weights["entropy"] * entropy + prior + weights["head"] * log_odds


class Probing(LengthPolicy):
    """Tries every length fully masked in one pass, and keeps the fittest."""

    def __init__(self, sampler: Sampler, canvas: GapCanvas) -> None:
        self._sampler, self._canvas = sampler, canvas
        self._choices = [canvas.lengths_to_try(gap) for gap in range(len(canvas.specs))]
        weights = sampler.runner.denoiser.calibration.length
        self._priors = [
            LengthPrior(weights, spec.kind, former)
            for spec, former in zip(canvas.specs, canvas.former_lengths, strict=True)
        ]
        self.reserves: list[Lengths] = []  # to fall back on

    def fitness(self, candidate: Candidate) -> float:
        return sum(prior.fitness(cells) for prior, cells in zip(self._priors, candidate.gaps, strict=True))

    def fitness_in(self, gap: int, cells: Sequence[Cell]) -> float:
        return self._priors[gap].fitness(cells)

    def start(self) -> Start:
        budget, longest = self._sampler.params.steps, max(map(len, self._choices))
        count = self._sampler.params.finalists or min(max(budget // _STEPS_PER_FINALIST, 2), 8)
        # The first round leaves steps for a second and for the check, unless there are only a few.
        last_step = max(min(budget, 6), budget // 2)
        probes = self._possible(tuple(own[n * len(own) // longest] for own in self._choices) for n in range(longest))
        self._sampler.guess(pinned(self._sampler, self._canvas, probes))
        if len(probes) > 1:
            yield Snapshot("lengths", max(probes, key=self.fitness).pieces())
        if budget == 1:
            return sorted(probes, key=self.fitness, reverse=True)[:count], last_step
        ranked, probed = self._ranked_combinations(probes), {probe.lengths: probe for probe in probes}
        best = ranked[: count + 2 * (len(self._choices) > 1)]
        former = tuple(own or first for own, first in zip(self._canvas.former_lengths, ranked[0], strict=True))
        if former not in best and self._is_possible(Candidate(self._canvas, former)):
            best.append(former)
        others = {lengths: Candidate(self._canvas, lengths) for lengths in best if lengths not in probed}
        self._sampler.guess(pinned(self._sampler, self._canvas, list(others.values())))
        self.reserves = [lengths for lengths in ranked if lengths not in best][:count]
        return [(probed | others)[lengths] for lengths in best], last_step

    def _ranked_combinations(self, probes: Sequence[Candidate]) -> list[Lengths]:
        """Lengths for all gaps, best first, from each gap's own fitness in the probes."""
        tables = [
            {probe.lengths[gap]: prior.fitness(probe.gaps[gap]) for probe in probes}
            for gap, prior in enumerate(self._priors)
        ]
        most = _SHORTLIST if len(tables) > 1 else None
        shortlists = [sorted(table, key=table.__getitem__, reverse=True)[:most] for table in tables]
        return sorted(product(*shortlists), key=lambda lengths: -sum(tables[gap][n] for gap, n in enumerate(lengths)))

    def _possible(self, choices: Iterable[Lengths]) -> list[Candidate]:
        candidates = (Candidate(self._canvas, lengths) for lengths in dict.fromkeys(choices))
        if possible := list(filter(self._is_possible, candidates)):
            return possible
        raise InputError("No token of this model fits a gap of that shape in that place; try a plain [[gap]].")

    def _is_possible(self, candidate: Candidate) -> bool:
        return bool(self.allowed(candidate, candidate.masked).any(dim=-1).all())


class ProbingWithHead(Probing):
    """The head is silent about shapes and lengths that it was not trained on, and about gaps with pinned words."""

    def __init__(self, sampler: Sampler, canvas: GapCanvas, head: LengthHead) -> None:
        super().__init__(sampler, canvas)
        self._head, self._has_probed = head, False

    def observe(self, candidates: Sequence[Candidate], predictions: Sequence[Prediction]) -> None:
        is_probe = not self._has_probed and not any(self._canvas.pins)
        self._has_probed = True
        gaps = [
            (gap, states)
            for candidate, prediction in zip(candidates, predictions, strict=True)
            if is_probe and prediction.states is not None and len(prediction.states) == sum(candidate.lengths)
            for gap, states in enumerate(prediction.states.split(list(candidate.lengths)))
            if len(states) in self._canvas.specs[gap].head_lengths
        ]
        if gaps:
            summaries = torch.stack([summary_of(states) for _, states in gaps])
            logits = self._head(summaries, summaries.new_tensor([len(states) for _, states in gaps]))
            for (gap, states), logit in zip(gaps, logits.tolist(), strict=True):
                self._priors[gap].head_logits[len(states)] = logit


class Resizing(Probing):
    """DreamOn's way: the model expands and deletes masks itself."""

    def __init__(self, sampler: Sampler, canvas: GapCanvas, tokens: ResizeTokens) -> None:
        super().__init__(sampler, canvas)
        self._tokens = tokens

    def start(self) -> Start:
        """A short start and a long one often end differently, which gives the alternatives."""
        yield from ()
        starts = self._possible(tuple(own[(len(own) - 1) * n // 3] for own in self._choices) for n in (1, 2, 3))
        return pinned(self._sampler, self._canvas, starts), self._sampler.params.steps

    def allowed(self, candidate: Candidate, slots: Sequence[Slot]) -> Tensor:
        allowed = super().allowed(candidate, slots)
        has_time = self._sampler.steps <= self._sampler.params.steps - _STEPS_AFTER_RESIZING
        for row, (gap, position) in enumerate(slots):
            if has_time and _is_free(self._canvas, gap):
                allowed[row, self._tokens.expand] = len(candidate.gaps[gap]) < _LONGEST_RESIZED
                allowed[row, self._tokens.delete] = position > 0
        return allowed

    def resize(self, candidate: Candidate) -> bool:
        """In each gap where that is the surest guess. A deletion ends at its own gap's end."""
        lengths = candidate.lengths
        for cells in candidate.gaps:
            masked = [at for at, cell in enumerate(cells) if cell.state != "settled"]
            at = max(masked, key=[cell.confidence for cell in cells].__getitem__, default=0)
            if cells[at].token == self._tokens.expand:
                mask, entropy = self._canvas.vocabulary.mask, cells[at].first_entropy
                cells[at : at + 1] = [Cell(mask, first_entropy=entropy) for _ in range(2)]
            elif cells[at].token == self._tokens.delete:
                cells[at:] = [cell for cell in cells[at:] if cell.state == "settled"]
        return candidate.lengths != lengths


def length_policy(sampler: Sampler, canvas: GapCanvas) -> Probing:
    denoiser, params = sampler.runner.denoiser, sampler.params
    has_time = params.reveal == "confidence" and params.steps >= _LEAST_STEPS_TO_RESIZE
    if denoiser.resize_tokens and has_time and any(_is_free(canvas, gap) for gap in range(len(canvas.specs))):
        return Resizing(sampler, canvas, denoiser.resize_tokens)
    return probing_policy(sampler, canvas)


def probing_policy(sampler: Sampler, canvas: GapCanvas) -> Probing:
    head = sampler.runner.denoiser.length_head
    return ProbingWithHead(sampler, canvas, head) if head else Probing(sampler, canvas)


def _is_free(canvas: GapCanvas, gap: int) -> bool:
    return len(canvas.specs[gap].lengths) > 1 and not canvas.pins[gap]
