"""Fills gaps: reads the frozen text once, denoises the best few lengths side by side, and corrects the winner."""

import math
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from random import Random
from statistics import fmean

from lacuna.model.denoiser import ModelRunner
from lacuna.model.sampling.candidate import Candidate
from lacuna.model.sampling.gap_canvas import canvas_for
from lacuna.model.sampling.length import length_policy
from lacuna.model.sampling.loop import LengthPolicy, Sampler
from lacuna.model.sampling.masks import MaskedPart
from lacuna.model.sampling.pins import pinned
from lacuna.model.sampling.remask import REMASK
from lacuna.model.types import BROKEN, Judge, Outcome, SamplingParams, Snapshot

_LONE_RUNNERS_UP = 3


def infill(
    runner: ModelRunner, parts: Sequence[MaskedPart], params: SamplingParams, judge: Judge
) -> Generator[Snapshot, None, list[Outcome]]:
    """Gives the distinct outcomes, best first."""
    denoiser, judge, budget = runner.denoiser, cache(judge), params.steps
    canvas = canvas_for(denoiser, parts, denoiser.window, denoiser.margin)
    yield Snapshot("context", Candidate(canvas, list(map(canvas.usual_length, range(len(canvas.specs))))).pieces())
    sampler = Sampler(runner, runner.prefill(canvas.frozen, canvas.masked_spans()), params, Random(params.seed))
    sampler.length = lengths = length_policy(sampler, canvas)
    finished: list[Candidate] = []

    def complete(candidates: list[Candidate], last_step: int) -> Iterator[Snapshot]:
        for _ in sampler.denoise(candidates, last_step):
            yield Snapshot("denoise", max(candidates, key=lengths.fitness).pieces())
        finished.extend(each for candidate in candidates for each in (candidate, *_runners_up(candidate)))

    def penalty(candidate: Candidate) -> float:
        splits_character = any("\ufffd" in denoiser.vocabulary.decode(fill) for fill in candidate.fills())
        return judge(candidate.texts) + BROKEN * splits_character

    def merit(candidate: Candidate) -> float:
        return lengths.fitness(candidate) - penalty(candidate)

    yield from complete(*(yield from lengths.start()))
    sampler.length = LengthPolicy()
    if all(penalty(candidate) >= BROKEN for candidate in finished) and budget - sampler.steps >= 3:
        last_step, reserves = max(sampler.steps + 3, budget - 2), lengths.reserves
        yield from complete(pinned(sampler, canvas, [Candidate(canvas.relaxed(), own) for own in reserves]), last_step)
    leader = max(finished, key=merit)
    if budget - sampler.steps >= 2 and (slots := REMASK[params.remask](sampler, leader)):
        # The uncorrected fill stays in the running, since the judge may prefer it.
        corrected = leader.fork()
        for slot in slots:
            corrected.remask(slot)
        yield Snapshot("check", corrected.pieces())
        yield from complete([corrected], budget)
    winner, *_ = ranked = sorted(finished, key=merit, reverse=True)
    yield Snapshot("denoise", winner.pieces())

    # The winner scores its mean token probability, and the others less by as much as they trail it.
    probabilities = [math.exp(fmean(cell.log_probability for cell in cells)) for cells in winner.gaps]
    outcomes: dict[tuple[str, ...], Outcome] = {}
    for candidate in ranked:
        if penalty(candidate) < penalty(winner) + BROKEN / 2:
            share = math.exp(merit(candidate) - merit(winner))
            outcomes.setdefault(candidate.texts, Outcome(candidate.pieces(), tuple(share * p for p in probabilities)))
    return list(outcomes.values())


def _runners_up(candidate: Candidate) -> Iterator[Candidate]:
    """For a lone position, the next best tokens are whole candidates that cost no pass."""
    if candidate.lengths == (1,):
        tokens = [token for token in candidate.ranked((0, 0)) if candidate.canvas.vocabulary.texts[token]]
        for token in tokens[1 : _LONE_RUNNERS_UP + 1]:
            fork = candidate.fork()
            fork.settled_last = []
            fork.settle((0, 0), token)
            yield fork
