"""Denoises an instruction-tuned model's answer, block by block from the left, until the model ends it."""

from collections.abc import Generator, Sequence
from random import Random

from torch import Tensor

from lacuna.model.denoiser import ModelRunner, Query
from lacuna.model.errors import InputError
from lacuna.model.sampling.candidate import Candidate, Canvas, Cell, Slot
from lacuna.model.sampling.gap_canvas import printable_tokens
from lacuna.model.sampling.loop import Sampler, add_noise
from lacuna.model.types import Pieces, SamplingParams, Snapshot, Tokens
from lacuna.model.vocabulary import Vocabulary

_BLOCK = 32
_LONGEST_ANSWER = 1024


def answer(
    runner: ModelRunner, message: str, expected: int, params: SamplingParams
) -> Generator[Snapshot, None, tuple[Pieces, bool]]:
    """Gives the answer, and whether the model ended it. `expected` is about how many tokens it needs."""
    chat, words, random = runner.denoiser.chat, runner.denoiser.vocabulary, Random(params.seed)
    assert chat
    prompt = chat.before + words.encode(message) + chat.after
    room = min(chat.longest - len(prompt), _LONGEST_ANSWER)
    if room < expected:
        raise InputError("That is more text than this model can write again at once; select less.")
    canvas = _AnswerCanvas(words, chat.stops)
    candidate = Candidate(canvas, [0])
    (cells,) = candidate.gaps
    while len(candidate.slots) == len(cells) < room:
        size = min(_BLOCK, room - len(cells))
        # These models fit an answer to the masks that they see, so there are always some to spare.
        ahead = min(max(expected * 5 // 4 - len(cells), _BLOCK), room - len(cells) - size)
        frozen, canvas.frozen = [prompt + candidate.fill(0), (words.mask,) * ahead], len(cells)
        cells += [Cell(words.mask) for _ in range(size)]
        # A frame of an answer shows the noise that the next pass will see, so it is drawn between the steps.
        add_noise(runner, candidate, masked := candidate.masked, random)
        yield Snapshot("context", candidate.pieces())
        sampler = Sampler(runner, runner.prefill(frozen, [(words.mask,) * size]), params, random)
        sampler.draws_noise = False
        for _ in sampler.denoise([candidate], params.steps):
            add_noise(runner, candidate, masked, random)
            masked = candidate.masked
            yield Snapshot("denoise", candidate.pieces())
    return candidate.pieces()[0], len(candidate.slots) < len(cells)


class _AnswerCanvas(Canvas):
    def __init__(self, vocabulary: Vocabulary, stops: frozenset[int]) -> None:
        self.vocabulary, self.stops = vocabulary, stops
        self.frozen = 0  # tokens in the blocks that are finished
        self._first, self._later = printable_tokens(vocabulary).clone(), printable_tokens(vocabulary).clone()
        self._first[list(stops)], self._later[list(stops)] = False, True

    def query(self, fills: Sequence[Tokens], slots: Sequence[Slot]) -> Query:
        return Query((fills[0][self.frozen :],), tuple(position - self.frozen for _, position in slots))

    def allowed(self, slot: Slot, length: int) -> Tensor:
        return self._later if slot[1] else self._first
