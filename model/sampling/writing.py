"""Writes gaps with both models: sets the loop up with the guide as its policy, and runs it."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache
from random import Random
from statistics import fmean

from lacuna.model.denoiser import ModelRunner
from lacuna.model.guide import Guide, Root
from lacuna.model.sampling.echoes import Echoes
from lacuna.model.sampling.gap_canvas import canvas_for
from lacuna.model.sampling.guide_check import GuideCheck
from lacuna.model.sampling.hypothesis import Hypothesis
from lacuna.model.sampling.length import probing_policy
from lacuna.model.sampling.loop import Sampler
from lacuna.model.sampling.masks import open_parts
from lacuna.model.sampling.old_text import TRUSTED_RUN, OldText
from lacuna.model.sampling.track import Track
from lacuna.model.types import Draft, Pieces, SamplingParams, Search, Snapshot, Start, Work

_MARGIN = 1  # frozen tokens on each side of a gap that every step runs again


class Writing:
    def __init__(self, runner: ModelRunner, guide: Guide, clock: Callable[[], int], work: Work, search: Search) -> None:
        denoiser = runner.denoiser
        parts = open_parts(work.parts, denoiser.vocabulary)
        canvas = canvas_for(denoiser, parts, min(search.window or denoiser.window, denoiser.window), _MARGIN)
        # Late, because old text that the guide accepts whole needs no guess.
        self._context = context = cache(lambda: runner.prefill(canvas.frozen, canvas.masked_spans()))
        params = SamplingParams(search.seed)
        self._sampler = sampler = Sampler(runner, lambda queries: context()(queries), params, Random(search.seed))
        sampler.length = self._lengths = probing_policy(sampler, canvas)
        self._guide, self._ending, self._search = guide, work.ending, search
        self._checker, echoes = guide.checker(work.prompt, runner.interrupt), Echoes()
        for text in search.sources:
            echoes.hear(guide.vocabulary.split(text)[0])
        self._tracks: list[Track] = []
        for start in work.starts:
            self.add(start)
        self._check = GuideCheck(canvas, self._lengths, self._checker, self._tracks, search, echoes, clock)
        sampler.settling = self._check

    def add(self, start: Start) -> None:
        first = _first(self._guide, self._checker.root(start.text), start)
        self._tracks.append(Track(start, first, self._ending, self._search, self._guide.stops, self._checker.room))

    @property
    def is_done(self) -> bool:
        return not any(track.due() for track in self._tracks)

    def give_up_under(self, nats: float) -> None:
        """For hypotheses that could no longer win."""
        for track in self._tracks:
            track.least_belief = nats

    def read_ahead(self) -> Iterator[None]:
        """Leaves in each model's cache what the first step would read, and yields between the two."""
        self._context()
        yield
        self._checker.read([()])

    def drafts(
        self, width: int = 1, other_width: int = 1, steps: float = math.inf
    ) -> Generator[Snapshot, None, list[list[Draft]]]:
        """About `width` from the first start and `other_width` from each other, the likeliest first.

        After so many steps it gives those that are finished, and a later call goes on from there.
        """
        for number, track in enumerate(self._tracks):
            track.width = other_width if number else width
        if self._check.phase == "context":
            yield Snapshot("context", self._check.pieces())
        for _ in self._sampler.denoise([], 0):
            yield Snapshot(self._check.phase, self._check.pieces())
            if (steps := steps - (self._check.phase == "draft")) <= 0:
                break
        return [track.drafts for track in self._tracks]

    def own_fills(self) -> Sequence[tuple[Pieces, float]]:
        """The denoiser's whole guesses for the first gap from the first step, with scores as `infill` gives them."""
        fills = []
        for candidate in (guesses := self._check.whole_guesses):
            settled = candidate.fork()
            for slot in settled.masked:
                settled.settle(slot, settled[slot].token)
            behind = self._lengths.fitness(guesses[0]) - self._lengths.fitness(candidate)
            sureness = fmean(cell.log_probability for cell in guesses[0].gaps[0])
            fills.append((settled.pieces()[0], math.exp(sureness - behind)))
        return fills


def _first(guide: Guide, root: Root, start: Start) -> Hypothesis:
    tokens = guide.vocabulary.split(root.held + start.old)[0]
    if not start.old:
        return Hypothesis(guide.vocabulary, root)
    if not start.is_doubted:
        return Hypothesis(guide.vocabulary, root, OldText(tokens, 0, TRUSTED_RUN))
    # The tokens that only spell the start again are not in doubt.
    spelled = sum(len(guide.vocabulary.decode(tokens[: n + 1])) <= len(root.held) for n in range(min(len(tokens), 16)))
    return Hypothesis(guide.vocabulary, root, OldText(tokens, spelled, 0))
