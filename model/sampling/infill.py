"""Masked-diffusion inpainting of one canvas, as a generator of snapshots.

It reads the frozen context once, probes the holes' lengths in one pass, denoises the best few side by
side, and lets the winner correct itself.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache
from random import Random

import torch

from lacuna.model.denoiser import Context, Denoiser
from lacuna.model.errors import InputError
from lacuna.model.sampling.candidate import Candidate
from lacuna.model.sampling.distribution import (
    Repetition,
    TokenDistribution,
    beliefs_from,
    misfit,
    pin_places,
    reveal_quota,
)
from lacuna.model.sampling.gap_canvas import Canvas, Slot, random_tokens
from lacuna.model.sampling.length import probes, ranked_combinations
from lacuna.model.sampling.length_prior import LengthPrior
from lacuna.model.types import BROKEN, MaskSpec, Outcome, Part, Phase, Piece, SamplingParams, Snapshot

Judge = Callable[[tuple[str, ...]], float]  # the holes' texts to a penalty, in nats a token

_STEPS_PER_FINALIST = 4  # a larger budget also keeps more lengths in the running
_LONE_RUNNERS_UP = 3
_LEAST_STEPS_TO_STRETCH = 6
_STEPS_AFTER_STRETCHING = 3
_LONGEST_STRETCH = 64
_CHECK_STRIDE = 3  # a checked token's neighbours stay visible


def denoise(
    denoiser: Denoiser,
    parts: Sequence[Part],
    settings: SamplingParams,
    judge: Judge,
    interrupt: Callable[[], None],
    earlier_passes: int = 0,
) -> Iterator[Snapshot | list[Outcome]]:
    """Yields snapshots, and then the distinct outcomes, best first."""
    if denoiser.heads.length:
        parts = [part.for_forecast() if isinstance(part, MaskSpec) else part for part in parts]
    canvas = Canvas(denoiser.vocabulary, parts, denoiser.window, caches=settings.caches)
    noise = Piece("", "noise", 0.0)
    yield Snapshot(
        "context", earlier_passes, tuple((noise,) * canvas.usual_length(hole) for hole in range(len(canvas.holes)))
    )
    context = denoiser.prefill(canvas.frozen, canvas.masked_spans(), interrupt)
    yield from _Search(denoiser, context, canvas, settings, judge, earlier_passes + 1).run()


class _Search:
    def __init__(
        self,
        denoiser: Denoiser,
        context: Context,
        canvas: Canvas,
        settings: SamplingParams,
        judge: Judge,
        earlier_passes: int,
    ) -> None:
        self._denoiser = denoiser
        # While it is set, the model may change the lengths of holes.
        self._stretch = None if settings.from_left or settings.steps < _LEAST_STEPS_TO_STRETCH else denoiser.stretch
        self._canvas, self._settings, self._judge = canvas, settings, cache(judge)
        self._context, self._earlier_passes = context, earlier_passes
        self._finalists = min(max(settings.steps // _STEPS_PER_FINALIST, 2), 8)
        self._repetition = Repetition(canvas.vocabulary, canvas.surroundings, canvas.holes)
        self._forecast = LengthPrior(denoiser.heads.length, canvas.holes)
        self._random = Random(settings.seed)
        self._steps = 0
        self._finished: list[Candidate] = []

    def run(self) -> Iterator[Snapshot | list[Outcome]]:
        budget = self._settings.steps
        reserves: list[tuple[int, ...]] = []
        if self._stretch and any(map(self._is_free, range(len(self._canvas.holes)))):
            yield from self._let_lengths_change()
            self._stretch = None
        else:
            self._stretch = None
            finalists, reserves = yield from self._find_lengths()
            # The first round leaves steps for a second and for the check, unless there are only a few.
            yield from self._complete(finalists, by_step=max(min(budget, 6), budget // 2))
        if all(self._penalty(candidate) >= BROKEN for candidate in self._finished) and budget - self._steps >= 3:
            second_round = [self._candidate(lengths, relaxed=True) for lengths in reserves]
            yield from self._complete(second_round, by_step=max(self._steps + 3, budget - 2))
        if self._settings.corrects and not self._settings.from_left and budget - self._steps >= 2:
            yield from self._correct(max(self._finished, key=self._merit))
        ranked = sorted(self._finished, key=self._merit, reverse=True)
        yield self._snapshot("denoise", ranked[0])
        yield self._outcomes(ranked)

    def _let_lengths_change(self) -> Iterator[Snapshot]:
        """A short start and a long one often end differently, which gives the alternatives."""
        choices = [self._canvas.lengths_to_try(hole) for hole in range(len(self._canvas.holes))]
        starts = dict.fromkeys(
            tuple(lengths[(len(lengths) - 1) * third // 3] for lengths in choices) for third in (1, 2, 3)
        )
        yield from self._complete(list(self._possible(starts).values()), by_step=self._settings.steps)

    def _possible(self, choices: Iterable[tuple[int, ...]]) -> dict[tuple[int, ...], Candidate]:
        candidates = {lengths: self._candidate(lengths) for lengths in choices}
        possible = {lengths: candidate for lengths, candidate in candidates.items() if self._is_possible(candidate)}
        if not possible:
            raise InputError("No token of this model fits a gap of that shape in that place; try a plain [[gap]].")
        return possible

    def _find_lengths(self) -> Generator[Snapshot, None, tuple[list[Candidate], list[tuple[int, ...]]]]:
        """The candidates to denoise, and the lengths to fall back on."""
        canvas = self._canvas
        holes = range(len(canvas.holes))
        choices = [canvas.lengths_to_try(hole) for hole in holes]
        probed = self._possible(probes(choices))
        self._predict(list(probed.values()))
        if len(probed) > 1:
            yield self._snapshot("lengths", max(probed.values(), key=lambda candidate: candidate.fitness))
        ranked = ranked_combinations(
            [{lengths[hole]: candidate.hole_fitness(hole) for lengths, candidate in probed.items()} for hole in holes]
        )
        if self._settings.steps == 1:
            return sorted(probed.values(), key=lambda candidate: -candidate.fitness)[: self._finalists], []
        best = ranked[: self._finalists + 2 * (len(holes) > 1)]
        former = tuple(canvas.former_lengths[hole] or ranked[0][hole] for hole in holes)
        if former not in best and self._is_possible(self._candidate(former)):
            best.append(former)
        finalists = [probed.get(lengths) or self._candidate(lengths) for lengths in best]
        self._predict([candidate for candidate in finalists if candidate.lengths not in probed])
        return finalists, [lengths for lengths in ranked if lengths not in best][: self._finalists]

    def _complete(self, candidates: list[Candidate], by_step: int) -> Iterator[Snapshot]:
        while active := [candidate for candidate in candidates if candidate.masked]:
            if self._steps >= by_step - _STEPS_AFTER_STRETCHING:
                self._stretch = None
            self._predict([candidate for candidate in active if not candidate.has_fresh_guesses])
            for candidate in active:
                if self._stretch and candidate.resize(self._stretch):
                    continue
                if self._settings.from_left:
                    candidate.reveal_leftmost()
                else:
                    candidate.reveal(reveal_quota(len(candidate.masked), by_step - self._steps + 1))
            yield self._snapshot("denoise", max(candidates, key=lambda candidate: candidate.fitness))
        for candidate in candidates:
            self._finished += [candidate, *candidate.runners_up(_LONE_RUNNERS_UP)]

    def _correct(self, leader: Candidate) -> Iterator[Snapshot]:
        """Hides each doubtful token again, now that its neighbours are known, and redraws the misfits."""
        strides = [[slot for slot in leader.doubtful if slot[1] % _CHECK_STRIDE == n] for n in range(_CHECK_STRIDE)]
        checks = [(leader, slots) for slots in strides if slots]
        misfits = [
            slot
            for beliefs in self._ask(checks)
            for slot, belief in beliefs.items()
            if misfit(belief, leader.token_at(slot), self._settings.temperature)
        ]
        if misfits:
            # The uncorrected fill stays in the running, since the judge may prefer it.
            corrected = leader.fork()
            corrected.remask(misfits)
            yield self._snapshot("check", corrected)
            yield from self._complete([corrected], by_step=self._settings.steps)

    def _predict(self, candidates: Sequence[Candidate]) -> None:
        if any(self._canvas.pins):
            self._pin([candidate for candidate in candidates if len(candidate.masked) == sum(candidate.lengths)])
        answers = self._ask([(candidate, candidate.masked) for candidate in candidates])
        for candidate, beliefs in zip(candidates, answers, strict=True):
            candidate.observe(beliefs, self._earlier_passes + self._steps, self._settings.temperature, self._random)

    def _pin(self, candidates: Sequence[Candidate]) -> None:
        self._steps += bool(candidates)
        queries = [self._canvas.query(candidate.fills(), candidate.masked) for candidate in candidates]
        for candidate, prediction in zip(candidates, self._context.predict(queries), strict=True):
            for hole, rows in enumerate(prediction.logits.cpu().split(candidate.lengths)):
                candidate.pin(hole, pin_places(rows, self._canvas.pins[hole]))

    def _ask(self, questions: Sequence[tuple[Candidate, list[Slot]]]) -> list[dict[Slot, TokenDistribution]]:
        """One step: what the model believes about these slots of each candidate, with them masked."""
        if not questions:
            return []
        self._steps += 1
        for candidate, slots in [] if self._denoiser.has_masks else questions:
            noise = random_tokens(self._canvas.vocabulary, len(slots), self._random)
            candidate.noise = candidate.noise | dict(zip(slots, noise, strict=True))
        queries = [self._canvas.query(candidate.fills(hiding=slots), slots) for candidate, slots in questions]
        predictions = self._context.predict(queries)
        if self._steps == 1:  # the probe, unless words were pinned first
            self._forecast.observe([candidate.lengths for candidate, _ in questions], predictions)
        logits = torch.cat([prediction.logits for prediction in predictions])
        beliefs = iter(beliefs_from(logits, torch.cat([self._allowed(*question) for question in questions])))
        return [{slot: next(beliefs) for slot in slots} for _, slots in questions]

    def _allowed(self, candidate: Candidate, slots: Sequence[Slot]) -> torch.Tensor:
        allowed = torch.stack(
            [self._canvas.allowed(slot, candidate.lengths[slot[0]], relaxed=candidate.relaxed) for slot in slots]
        )
        for row, (hole, position) in enumerate(slots):
            if self._stretch and self._is_free(hole):
                allowed[row, self._stretch.expand] = candidate.lengths[hole] < _LONGEST_STRETCH
                allowed[row, self._stretch.delete] = position > 0
        return allowed

    def _is_free(self, hole: int) -> bool:
        return len(self._canvas.holes[hole].lengths) > 1 and not self._canvas.pins[hole]

    def _is_possible(self, candidate: Candidate) -> bool:
        return bool(self._allowed(candidate, candidate.masked).any(dim=-1).all())

    def _candidate(self, lengths: Sequence[int], *, relaxed: bool = False) -> Candidate:
        return Candidate(self._canvas, lengths, self._repetition, self._forecast, relaxed=relaxed)

    def _penalty(self, candidate: Candidate) -> float:
        return self._judge(candidate.texts) + BROKEN * (not all(map(self._canvas.is_whole, candidate.fills())))

    def _merit(self, candidate: Candidate) -> float:
        return candidate.fitness - self._penalty(candidate)

    def _snapshot(self, phase: Phase, candidate: Candidate) -> Snapshot:
        return Snapshot(phase, self._earlier_passes + self._steps, candidate.pieces())

    def _outcomes(self, ranked: Sequence[Candidate]) -> list[Outcome]:
        """The winner scores its mean token probability, and the others less by as much as they trail it."""
        winner = ranked[0]
        outcomes: dict[tuple[str, ...], Outcome] = {}
        usable = [candidate for candidate in ranked if self._penalty(candidate) < self._penalty(winner) + BROKEN / 2]
        for candidate in usable:
            share = math.exp(self._merit(candidate) - self._merit(winner))
            scores = tuple(share * winner.probability(hole) for hole in range(len(winner.lengths)))
            outcomes.setdefault(candidate.texts, Outcome(candidate.pieces(), scores))
        return list(outcomes.values())
