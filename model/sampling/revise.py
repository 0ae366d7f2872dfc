"""A guide's drafts enter the loop as part-noised states: what the denoiser doubts is masked and denoised again."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from lacuna.model.denoiser import ModelRunner
from lacuna.model.sampling.candidate import Candidate, Cell, Slot
from lacuna.model.sampling.gap_canvas import GapCanvas
from lacuna.model.sampling.loop import Sampler
from lacuna.model.types import Part, Pieces, SamplingParams, Snapshot

_STRIDE = 3  # a checked token's neighbours stay visible
_DOUBTED_NATS = 2.0
_MOST_REMASKED = 4
_STEPS = 3


def revise(
    runner: ModelRunner, parts: Sequence[Part], drafts: Sequence[Pieces], params: SamplingParams
) -> Generator[Snapshot, None, list[Pieces]]:
    """`parts` hold one gap, in which each draft is tried. Gives those that changed."""
    denoiser = runner.denoiser
    canvas = GapCanvas(denoiser.vocabulary, parts, denoiser.window, denoiser.margin)
    sampler = Sampler(runner, runner.prefill(canvas.frozen, canvas.masked_spans()), params, Random(params.seed))
    noised = {}
    for original, own in _doubts(sampler, [_settled(canvas, pieces) for pieces in drafts]).items():
        if doubted := sorted((slot for slot in own if own[slot] > _DOUBTED_NATS), key=own.__getitem__):
            noised[original] = original.fork()
            for slot in doubted[-_MOST_REMASKED:]:
                noised[original].remask(slot)

    def pieces(original: Candidate) -> Pieces:
        return tuple(
            replace(new, by="guide") if new.text == old.text else replace(new, was=old.text)
            for new, old in zip(noised[original].pieces()[0], original.pieces()[0], strict=True)
        )

    for shown in list(noised)[:1]:
        yield Snapshot("check", (pieces(shown),))
        for _ in sampler.denoise(list(noised.values()), sampler.steps + _STEPS):
            yield Snapshot("denoise", (pieces(shown),))
    return [pieces(original) for original, revised in noised.items() if revised.texts != original.texts]


def _settled(canvas: GapCanvas, pieces: Pieces) -> Candidate:
    """In the denoiser's tokens, each as sure as the guide was of the piece in which it ends."""
    tokens = canvas.tokens_of(0, "".join(piece.text for piece in pieces))
    sureness = [piece.p for piece in pieces for _ in piece.text]
    ends = accumulate(map(len, canvas.texts(0, tokens)))
    candidate = Candidate(canvas, [0])
    candidate.gaps[0] = [
        Cell(token, "settled", confidence=sureness[min(end, len(sureness)) - 1])
        for token, end in zip(tokens, ends, strict=True)
    ]
    return candidate


def _doubts(sampler: Sampler, candidates: Sequence[Candidate]) -> dict[Candidate, dict[Slot, float]]:
    """The nats by which the best token beats each. One that the gap's shape has no place for is left alone."""
    questions = []
    for each in candidates:
        slots = [slot for slot in each.slots if each.canvas.allowed(slot, each.lengths[0])[each[slot].token]]
        questions += [(each, slots[phase::_STRIDE]) for phase in range(min(_STRIDE, len(slots)))]
    doubts: dict[Candidate, dict[Slot, float]] = {candidate: {} for candidate in candidates}
    for (candidate, _), answer in zip(questions, sampler.ask(questions), strict=True):
        for slot, distribution in answer.items():
            options = distribution.options
            doubts[candidate][slot] = max(options.values()) - options.get(candidate[slot].token, min(options.values()))
    return doubts
