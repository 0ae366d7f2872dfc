"""Words that a fill must contain."""

from collections.abc import Iterator, Sequence

from torch import Tensor

from lacuna.model.sampling.candidate import Candidate, Cell
from lacuna.model.sampling.gap_canvas import GapCanvas
from lacuna.model.sampling.loop import Sampler
from lacuna.model.types import Tokens


def pinned(sampler: Sampler, canvas: GapCanvas, candidates: list[Candidate]) -> list[Candidate]:
    """Settles the words in fully masked candidates, where the model most wants them. That takes a pass."""
    if any(canvas.pins):
        predictions = sampler.predict([canvas.query(candidate.fills(), candidate.masked) for candidate in candidates])
        for candidate, prediction in zip(candidates, predictions, strict=True):
            for gap, logits in enumerate(prediction.logits.cpu().split(candidate.lengths)):
                for position, cell in _places(logits.log_softmax(dim=-1), canvas.pins[gap]):
                    candidate.gaps[gap][position] = cell
    return candidates


def _places(log_probabilities: Tensor, words: Sequence[Tokens]) -> Iterator[tuple[int, Cell]]:
    """The words keep their order, and the first and last positions stay free."""
    earliest, room_needed = 1, sum(map(len, words))
    for word in words:
        starts = range(earliest, len(log_probabilities) - room_needed)
        start = starts[int(log_probabilities[list(starts), word[0]].argmax())]
        for at, token in enumerate(word, start):
            yield at, Cell(token, "settled", float(log_probabilities[at, token]), confidence=1.0)
        earliest, room_needed = start + len(word), room_needed - len(word)
