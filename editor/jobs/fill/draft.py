"""A gap while it is being written."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lacuna.events import Alternative, Edit, GapState, Pieces, fixed, text_of
from lacuna.jobs.fill.blocks import Block, next_block
from lacuna.jobs.fill.shapes import Place, Plan, plan_for
from lacuna.text.document import Gap
from lacuna.text.markers import MARKER
from lacuna.text.whitespace import WhitespaceStyle, normalized


class Draft:
    """Holds its text as the model sees it, and gives it out in the document's own layout."""

    def __init__(self, gap: Gap, original: str) -> None:
        self.gap = gap
        self.is_done = False
        self.tokens = 0
        self._former = "" if gap.is_marker or MARKER.fullmatch(original) else normalized(original)
        self._plan = Plan("span")
        self._style = WhitespaceStyle()
        self._in_indentation = False
        self._blocks: list[Pieces] = []
        self._scores: list[float] = []
        self._runners_up: list[tuple[Pieces, float]] = []  # for the last block

    def begin(self, place: Place, style: WhitespaceStyle, count_tokens: Callable[[str], int]) -> None:
        plan = plan_for(self.gap.shape, place, self._former, count_tokens(self._former.strip()[:1000]))
        self._plan, self._style = replace(plan, words=self.gap.words), style
        self._in_indentation = not place.line_before.strip()

    def next_block(self, place: Place) -> Block | None:
        return next_block(self._plan, self.inside(place), [text_of(block) for block in self._blocks])

    def inside(self, place: Place) -> Place:
        """The gap's place, narrowed to where its next block starts."""
        return replace(place, before=place.before + self.written, after=self.trail + place.after)

    @property
    def written(self) -> str:
        return self._plan.lead + "".join(map(text_of, self._blocks))

    @property
    def trail(self) -> str:
        return self._plan.trail

    @property
    def stand_in(self) -> str:
        """What the parser, and a neighbouring gap, should take this gap for. The model never sees it."""
        if self._blocks:
            return self.written + self.trail
        return self._former or {"sentence": "X.", "paragraph": "X.", "block": ""}.get(str(self.gap.shape), "x")

    def add(self, block: Block, ranked: Sequence[tuple[Pieces, float]]) -> None:
        (pieces, score), *others = ranked
        self.tokens += len(pieces)
        self._blocks.append(_framed(block, pieces))
        self._scores.append(score)
        self._runners_up = [(_framed(block, pieces), score) for pieces, score in others]

    def state(self, block: Block | None = None, pieces: Pieces = ()) -> GapState:
        blocks = [*self._blocks, _framed(block, pieces)] if block else self._blocks
        return GapState(self.gap.start, self.gap.end, self._in_style(blocks))

    def edit(self) -> Edit | None:
        """None if the gap came back as it was."""
        if self.written + self.trail == self._former:
            return None
        *earlier, last = self._blocks
        scores: dict[str, float] = {}
        for pieces, score in [(last, self._scores[-1]), *self._runners_up]:
            mean = (sum(self._scores[:-1]) + score) / len(self._scores)
            scores.setdefault(text_of(self._in_style([*earlier, pieces])), round(mean, 6))
        best, *others = (Alternative(*entry) for entry in scores.items())
        return Edit(self.gap.start, self.gap.end, best.text, best.score, tuple(a for a in others if a.text.strip()))

    def _in_style(self, blocks: Sequence[Pieces]) -> Pieces:
        pieces = (*fixed(self._plan.lead), *(piece for block in blocks for piece in block), *fixed(self.trail))
        return self._style.restored_pieces(pieces, in_indentation=self._in_indentation)


def _framed(block: Block, pieces: Pieces) -> Pieces:
    return fixed(block.lead) + pieces + fixed(block.trail)
