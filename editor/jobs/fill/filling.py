"""A gap while it is being written."""

from collections.abc import Iterable
from dataclasses import replace

from lacuna.events import Alternative, Edit, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.fill.shapes import Place, blank_for, split_margins
from lacuna.jobs.scoring import Proposal
from lacuna.model.types import Blank
from lacuna.text.document import Gap
from lacuna.text.markers import MARKER
from lacuna.text.whitespace import WhitespaceStyle, normalized


class Filling:
    """Holds its text as the model sees it, and gives it out in the document's own layout."""

    def __init__(self, gap: Gap, original: str) -> None:
        self.gap, self.blank = gap, Blank("span")
        self.lead = self.trail = ""  # white space that is kept around the fill
        self.fills: list[Proposal] = []  # best first
        self.is_done = self.is_ranked = False  # the second, by a guide
        self._former = "" if gap.is_marker or MARKER.fullmatch(original) else normalized(original)
        self._style, self._in_indentation = WhitespaceStyle(), False

    def begin(self, place: Place, style: WhitespaceStyle) -> None:
        self.lead, former, self.trail = split_margins(self._former, place)
        self.blank = blank_for(self.gap, self.within_margins(place), former)
        self._style, self._in_indentation = style, not place.line_before.strip()

    def within_margins(self, place: Place) -> Place:
        return replace(place, before=place.before + self.lead, after=self.trail + place.after)

    @property
    def stand_in(self) -> str:
        """What the parser, and a neighbouring gap, should take this gap for."""
        return self.lead + self.fills[0].text + self.trail if self.fills else self._former or self.blank.stand_in

    def offer(self, fills: Iterable[tuple[Pieces, float]]) -> None:
        distinct: dict[str, Proposal] = {}
        for pieces, score in fills:
            distinct.setdefault(text_of(pieces), replace(Proposal.written(pieces), score=score))
        self.fills = list(distinct.values())

    def state(self, pieces: Pieces | None = None) -> GapState:
        """With its best fill, if no pieces are given."""
        pieces = (self.fills[0].pieces if self.fills else ()) if pieces is None else pieces
        whole = (*fixed(self.lead), *pieces, *fixed(self.trail))
        restored = self._style.restored_pieces(whole, in_indentation=self._in_indentation)
        return GapState(self.gap.start, self.gap.end, restored)

    def edit(self) -> Edit | None:
        """None if the gap came back as it was."""
        if self.stand_in == self._former:
            return None
        best, *others = (
            Alternative(
                text_of(self.state(fill.pieces).pieces),
                round(fill.score, 6),
                fill.origin if self.is_ranked else None,
                Proposed.of(fill.pieces),
            )
            for fill in self.fills
        )
        return Edit.offering(self.gap.start, self.gap.end, best, (other for other in others if other.text.strip()))
