"""Where tokens stand when the live spans are longer or shorter than they were read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from lacuna.model.denoiser import Query
from lacuna.model.types import Tokens


@dataclass(frozen=True)
class Placed:
    """A query's live tokens."""

    tokens: list[int]
    positions: list[int]
    shifts: list[int]  # of each frozen segment


Batch = Sequence[tuple[Placed, Sequence[int]]]  # each query, with the rows to predict


class Places:
    def __init__(self, frozen: Sequence[Tokens], live: Sequence[Tokens]) -> None:
        parts = [*chain.from_iterable(zip(frozen, live, strict=False)), frozen[-1]]
        ranges = [range(*bounds) for bounds in pairwise(accumulate(map(len, parts), initial=0))]
        self.tokens = list(chain.from_iterable(parts))
        self.segments, self._spans = ranges[::2], ranges[1::2]

    def of(self, query: Query) -> Placed:
        growths = (len(span) - len(read) for span, read in zip(query.spans, self._spans, strict=True))
        shifts = list(accumulate(growths, initial=0))
        positions = [
            read.start + shift + index
            for span, read, shift in zip(query.spans, self._spans, shifts, strict=False)
            for index in range(len(span))
        ]
        return Placed(list(chain.from_iterable(query.spans)), positions, shifts)
