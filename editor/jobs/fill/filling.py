"""A gap while it is being written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lacuna.events import Alternative, Edit, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.fill.blocks import Block, next_block
from lacuna.jobs.fill.quotes import closing
from lacuna.jobs.fill.shapes import Place, Plan, plan_for
from lacuna.text.document import Gap
from lacuna.text.markers import MARKER
from lacuna.text.whitespace import WhitespaceStyle, normalized


class Version(NamedTuple):
    """A whole fill, without the white space that is kept around it."""

    pieces: Pieces
    score: float
    is_ranked: bool = False  # by the guide


class Filling:
    """Holds its text as the model sees it, and gives it out in the document's own layout."""

    def __init__(self, gap: Gap, original: str) -> None:
        self.gap = gap
        self.is_done = False
        self.tokens = 0
        self.plan = Plan("span")
        self._former = "" if gap.is_marker or MARKER.fullmatch(original) else normalized(original)
        self._style = WhitespaceStyle()
        self._in_indentation = False
        self._blocks: list[Pieces] = []
        self._scores: list[float] = []
        self._versions: list[Version] = []  # best first

    def begin(self, place: Place, style: WhitespaceStyle, count_tokens: Callable[[str], int]) -> None:
        plan = plan_for(self.gap.shape, place, self._former, count_tokens(self._former.strip()[:1000]))
        self.plan, self._style = replace(plan, words=self.gap.words), style
        self._in_indentation = not place.line_before.strip()

    def next_block(self, place: Place) -> Block | None:
        return next_block(self.plan, self.inside(place), [text_of(block) for block in self._blocks])

    def within_margins(self, place: Place) -> Place:
        return replace(place, before=place.before + self.plan.lead, after=self.trail + place.after)

    def inside(self, place: Place) -> Place:
        """The gap's place, narrowed to where its next block starts."""
        return replace(place, before=place.before + self.written, after=self.trail + place.after)

    @property
    def written(self) -> str:
        return self.plan.lead + text_of(self._pieces)

    @property
    def trail(self) -> str:
        return self.plan.trail

    @property
    def stand_in(self) -> str:
        """What the parser, and a neighbouring gap, should take this gap for. The model never sees it."""
        if self._versions:
            return self.written + self.trail
        return self._former or {"sentence": "X.", "paragraph": "X.", "block": ""}.get(str(self.gap.shape), "x")

    def add(self, block: Block, ranked: Sequence[tuple[Pieces, float]]) -> None:
        """The denoiser's outcomes for the next block. The versions then differ in that block."""
        self._versions = [
            Version(self._pieces + block.framed(pieces), (sum(self._scores) + score) / (len(self._scores) + 1))
            for pieces, score in ranked
        ]
        self.tokens += len(ranked[0][0])
        self._blocks.append(block.framed(ranked[0][0]))
        self._scores.append(ranked[0][1])

    def versions(self) -> list[Version]:
        return self._versions

    def choose(self, versions: list[Version]) -> None:
        self._versions, self.tokens, self.is_done = versions, len(versions[0].pieces), True

    def close_quotations(self, place: Place) -> None:
        place = self.within_margins(place)
        self._versions = [
            version._replace(pieces=version.pieces + fixed(closing(text_of(version.pieces), place)))
            for version in self._versions
        ]

    def state(self, block: Block | None = None, pieces: Pieces = ()) -> GapState:
        return self.state_of(self._pieces + (block.framed(pieces) if block else ()))

    def state_of(self, pieces: Pieces) -> GapState:
        pieces = (*fixed(self.plan.lead), *pieces, *fixed(self.trail))
        restored = self._style.restored_pieces(pieces, in_indentation=self._in_indentation)
        return GapState(self.gap.start, self.gap.end, restored)

    def edit(self) -> Edit | None:
        """None if the gap came back as it was."""
        if self.written + self.trail == self._former:
            return None
        distinct: dict[str, Alternative] = {}
        for pieces, score, is_ranked in self._versions:
            text, proposed = text_of(self.state_of(pieces).pieces), Proposed.of(pieces)
            distinct.setdefault(
                text, Alternative(text, round(score, 6), proposed.origin if is_ranked else None, proposed)
            )
        best, *others = distinct.values()
        return Edit.offering(self.gap.start, self.gap.end, best, (other for other in others if other.text.strip()))

    @property
    def _pieces(self) -> Pieces:
        return self._versions[0].pieces if self._versions else ()
