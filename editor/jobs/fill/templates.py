"""Part-written fills. Their kept text joins the document, and each run of masks becomes a gap of its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from lacuna.events import Edit, GapState, Piece, Pieces, fixed
from lacuna.text.document import Gap, Span

_NOISE = Piece("", "noise", 0.0)


class Expansion:
    """The text and gaps to fill, and the way back to those of the request."""

    def __init__(self, text: str, gaps: Sequence[Gap]) -> None:
        self._original = text
        self._items: dict[Gap, list[str | Gap]] = {}
        self._shown: dict[Span, Pieces] = {}
        parts: list[str] = []
        position = length = 0
        for gap in gaps:
            parts.append(text[position : gap.start])
            position, length = gap.end, length + len(parts[-1])
            self._items[gap] = []
            for part, inner in _parts(gap, text):
                parts.append(part)
                self._items[gap].append(replace(inner, start=length, end=length + len(part)) if inner else part)
                length += len(part)
        self.text = "".join(parts) + text[position:]
        self.gaps = [item for items in self._items.values() for item in items if isinstance(item, Gap)]
        self._owners = {
            (item.start, item.end): gap for gap, items in self._items.items() for item in items if isinstance(item, Gap)
        }

    def states(self, states: Iterable[GapState]) -> tuple[GapState, ...]:
        current = {(state.start, state.end): state.pieces for state in states}
        self._shown |= current
        owners = dict.fromkeys(self._owners[span] for span in current)
        return tuple(GapState(gap.start, gap.end, self._pieces(gap)) for gap in owners)

    def edits(self, edits: Sequence[Edit]) -> list[Edit]:
        by_span = {(edit.start, edit.end): edit for edit in edits}
        joined = []
        for gap, items in self._items.items():
            own = [by_span.get((item.start, item.end)) if isinstance(item, Gap) else None for item in items]
            if gap.pieces is None:
                joined += [replace(edit, start=gap.start, end=gap.end) for edit in own if edit]
            elif (text := "".join(piece.text for piece in self._pieces(gap))) != self._original[gap.start : gap.end]:
                joined.append(Edit(gap.start, gap.end, text, round(fmean([e.score for e in own if e] or [1.0]), 6)))
        return joined

    def _pieces(self, gap: Gap) -> Pieces:
        return tuple(
            piece
            for item in self._items[gap]
            for piece in (fixed(item) if isinstance(item, str) else self._shown.get((item.start, item.end), (_NOISE,)))
        )


def _parts(gap: Gap, text: str) -> Iterable[tuple[str, Gap | None]]:
    """Text, and the gap over it if there is one."""
    if gap.pieces is None:
        yield text[gap.start : gap.end], gap
        return
    pieces = [piece for piece in gap.pieces if piece != ""]
    runs = [list(run) for _, run in groupby(pieces, key=lambda piece: piece is None)]
    kept = "".join(piece or "\0" for piece in pieces)
    missing = tuple(word for word in gap.words if not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", kept))
    longest = max(runs, key=lambda run: run.count(None), default=None)
    for run in runs:
        if None in run:
            # The words that are still to come go in the longest run, which is freed of its length to take them.
            shape, words = (None, missing) if missing and run is longest else (len(run), ())
            # A character to stand on, so that it cannot coincide with a neighbouring gap.
            yield "_", Gap(0, 0, shape, words, is_marker=True)
        else:
            yield from ((piece, None) for piece in run if piece)
