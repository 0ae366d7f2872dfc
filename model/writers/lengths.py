"""For a denoiser that cannot end a gap by itself: a few lengths are tried side by side, and the fittest go on."""

import math
from collections.abc import Sequence
from itertools import product
from statistics import fmean

import torch
from torch import Tensor

from lacuna.model.adapters.length_head import summary_of
from lacuna.model.errors import InputError
from lacuna.model.writers.canvas import Canvas, Cell, Cells

_SHORTLIST = 3  # lengths for each of several gaps
_LONGEST_RESIZED = 64


class Lengths:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._weights = canvas, canvas.runner.denoiser.calibration.length
        self._priors: dict[tuple[int, int], float] = {}  # from the first pass, for a run at a length

    def probes(self) -> list[tuple[Cells, ...]]:
        """Between them, they have each run at each of its lengths."""
        starts = [list(filter(self._canvas.can_hold, run.starts)) for run in self._canvas.runs]
        if not all(starts):
            raise InputError("No token of this model fits a gap of that shape in that place; try a plain [[gap]].")
        most = max(map(len, starts))
        return [tuple(own[n * len(own) // most] for own in starts) for n in range(most)]

    def fittest(
        self, probes: Sequence[tuple[Cells, ...]], states: Sequence[Tensor | None], count: int
    ) -> list[tuple[Cells, ...]]:
        """Takes the probes after their first pass. Each run's lengths are judged apart, and then combined."""
        shortlists = []
        for gap in range(len(self._canvas.runs)):
            by_length = {len(probe[gap]): probe[gap] for probe in probes}
            odds = self._odds_of_head(gap, probes, states)
            for length, cells in by_length.items():
                entropy = fmean([cell.guesses.entropy for cell in cells if cell.guesses] or [0.0])
                self._priors[gap, length] = odds.get(length, 0.0) - self._weights["entropy"] * entropy
            fitness = {length: self.fitness(gap, cells) for length, cells in by_length.items()}
            best = sorted(by_length, key=fitness.__getitem__, reverse=True)
            # The shortest costs little, and is the likeliest to parse where all is guesswork.
            kept = best[:_SHORTLIST] if len(probes[0]) > 1 else dict.fromkeys([*best[: count - 1], min(best)])
            shortlists.append([by_length[length] for length in kept])
        return sorted(product(*shortlists), key=lambda gaps: -sum(map(self.fitness, range(len(gaps)), gaps)))[:count]

    def fitness(self, gap: int, cells: Cells) -> float:
        """In nats a token. A masked model is surest at the right length, but also surer of any short gap."""
        run, weights, length = self._canvas.runs[gap], self._weights, len(cells)
        prior = weights[run.prior or "line"] * math.log(length) + weights["former"] * (length == run.old_length)
        return mean_nats(cells) + prior + self._priors.get((gap, length), 0.0)

    def _odds_of_head(
        self, gap: int, probes: Sequence[tuple[Cells, ...]], states: Sequence[Tensor | None]
    ) -> dict[int, float]:
        """An adapter of format 1 may have learned the lengths of lines."""
        head, runs = self._canvas.runner.denoiser.length_head, self._canvas.runs
        if not head or runs[gap].prior != "line" or any(it.is_settled for cells in probes[0] for it in cells):
            return {}
        own = [it.split(list(map(len, probe)))[gap] for probe, it in zip(probes, states, strict=True) if it is not None]
        summaries = torch.stack(list(map(summary_of, own)))
        logits = head(summaries, summaries.new_tensor(list(map(len, own)))).tolist()
        return {len(it): self._weights["head"] * (logit - max(logits)) for it, logit in zip(own, logits, strict=True)}


def mean_nats(cells: Cells) -> float:
    return fmean([cell.nats for cell in cells if cell.guesses] or [0.0])


def resized(gaps: tuple[Cells, ...], canvas: Canvas) -> tuple[Cells, ...]:
    """DreamOn's way: where that is its surest guess, a mask becomes two, or goes with the masks to its right."""
    if not (tokens := canvas.runner.denoiser.resize_tokens):
        return gaps
    changed = []
    for run, cells in zip(canvas.runs, gaps, strict=True):
        _, at = max(((cell.nats, -at) for at, cell in enumerate(cells) if not cell.is_settled), default=(0, 0))
        cell, before, after = cells[-at], cells[:-at] if at else (), cells[1 - at :]
        if cell.token == tokens.expand and len(cells) < _LONGEST_RESIZED:
            inner = Cell(run.mask, run.starts[-1][-2].pattern, frozenset([tokens.expand, tokens.delete]))
            own = cell._replace(token=run.mask, guesses=None)
            cells = (*before, *((inner, own) if at and not after else (own, inner)), *after)
        elif cell.token == tokens.delete:
            cells = (*before, *(it for it in after if it.is_settled))
        changed.append(cells)
    return tuple(changed)
