"""A change that a job has thought of, and how its named features become the chance that it is right."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lacuna.events import Edit, Origin, Pieces, fixed
from lacuna.model.calibration import Weights
from lacuna.text.attribution import edit_pieces
from lacuna.text.document import Span, apply_edits, shifted


@dataclass(frozen=True)
class Drafted:
    """What a model wrote in place of a span, from which a proposal takes all or part."""

    span: Span
    pieces: Pieces

    def pieces_in(self, text: str, edit: Edit) -> Pieces:
        start, end = min(self.span[0], edit.start), max(self.span[1], edit.end)
        pieces = fixed(text[start : self.span[0]]) + self.pieces + fixed(text[self.span[1] : end])
        return edit_pieces(text[start:end], shifted([edit], -start), pieces)[0]


@dataclass(eq=False)
class Proposal:
    edits: tuple[Edit, ...]  # in reading order
    kind: str  # the job's name for how it was thought of
    features: dict[str, float] = field(default_factory=dict)
    origin: Origin | None = None  # None if only a rule thought of it
    drafted: tuple[Drafted, ...] = ()
    promise: float = 0.0  # its merit by the features that cost no pass
    score: float = 0.0  # once it has been weighed

    @classmethod
    def of(cls, kind: str, *changes: tuple[int, int, str]) -> "Proposal":
        return cls(tuple(Edit(*change, 0.0) for change in sorted(changes)), kind)

    @property
    def span(self) -> Span:
        return self.edits[0].start, self.edits[-1].end

    @property
    def text(self) -> str:
        return self.edits[0].text

    @property
    def size(self) -> int:
        return sum(edit.end - edit.start + len(edit.text) for edit in self.edits)

    def applied_to(self, text: str, span: Span | None = None) -> str:
        """Gives that span of the text, if one is named."""
        start, end = span or (0, len(text))
        return apply_edits(text[start:end], shifted(self.edits, -start))

    def as_one_edit(self, text: str) -> Edit:
        return Edit(*self.span, self.applied_to(text, self.span), round(self.score, 6))

    def pieces_of(self, text: str, edit: Edit) -> Pieces:
        near = (each for each in self.drafted if each.span[0] - 1 <= edit.end and edit.start <= each.span[1] + 1)
        return next((each.pieces_in(text, edit) for each in near), fixed(edit.text))

    def collides_with(self, other: "Proposal") -> bool:
        return any(own.start <= theirs.end and theirs.start <= own.end for own in self.edits for theirs in other.edits)

    def joined(self, other: "Proposal") -> "Proposal":
        edits, drafted = sorted(self.edits + other.edits, key=lambda edit: edit.start), self.drafted + other.drafted
        return Proposal(tuple(edits), other.kind, drafted=drafted, promise=other.promise, score=other.score)


@dataclass(frozen=True)
class Scorer:
    weights: Weights

    def merit(self, features: Mapping[str, float]) -> float:
        """In nats. A feature that a proposal lacks counts as 0."""
        if unknown := features.keys() - self.weights.keys():
            raise KeyError(f"The calibration has no weight for {', '.join(sorted(unknown))}; fit it again.")
        return sum(self.weights[name] * value for name, value in features.items())

    def chance(self, features: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-max(self.weights["bias"] + self.merit(features), -30.0)))

    def is_sure(self, score: float) -> bool:
        """Whether to apply it unasked. Weights that a guide has borrowed come with no threshold."""
        return score >= self.weights.get("threshold", math.inf)


def shares_of(merits: Sequence[float]) -> list[float]:
    """A softmax, in which none is above the one before it."""
    odds = [1.0]
    for merit in merits[1:]:
        odds.append(min(odds[-1], math.exp(min(0.0, merit - merits[0]))))
    return [each / sum(odds) for each in odds]


def with_rivals(chance: float, shares: Sequence[float]) -> list[float]:
    """The winner's chance, and those of the others, which share what it leaves."""
    scale = min(chance / shares[0], (1 - chance) / max(1 - shares[0], 1e-9))
    return [chance, *(share * scale for share in shares[1:])]
