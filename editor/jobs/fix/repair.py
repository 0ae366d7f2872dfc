"""A change to the code, the evidence for it, and the chance that it is the fix."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from lacuna.events import Edit, Pieces, fixed
from lacuna.text.attribution import edit_pieces
from lacuna.text.changes import changed_lines
from lacuna.text.document import Span, apply_edits

# The first seven are made by rule, the next two by the denoiser, and the last three by both models.
Kind = Literal[
    "operator", "value", "name", "cut", "addition", "exchange", "statement", "swap", "refill", "draft", "insertion",
    "rewrite",
]  # fmt: skip


@dataclass(frozen=True)
class Drafted:
    """What a model wrote in place of a span, from which a repair takes all or part."""

    span: Span
    pieces: Pieces

    def pieces_in(self, code: str, edit: Edit) -> Pieces:
        start, end = min(self.span[0], edit.start), max(self.span[1], edit.end)
        pieces = fixed(code[start : self.span[0]]) + self.pieces + fixed(code[self.span[1] : end])
        return edit_pieces(code[start:end], shifted([edit], -start), pieces)[0]


@dataclass(eq=False)
class Repair:
    edits: tuple[Edit, ...]  # in reading order
    kind: Kind
    evidence: dict[str, float] = field(default_factory=dict)
    promise: float = 0.0  # in nats, by the evidence that costs nothing
    score: float = 0.0  # once it has been weighed
    drafted: tuple[Drafted, ...] = ()  # empty if only a rule thought of it

    @classmethod
    def of(cls, kind: Kind, *changes: tuple[int, int, str]) -> "Repair":
        return cls(tuple(Edit(*change, 0.0) for change in sorted(changes)), kind)

    @property
    def span(self) -> Span:
        return self.edits[0].start, self.edits[-1].end

    @property
    def size(self) -> int:
        return sum(edit.end - edit.start + len(edit.text) for edit in self.edits)

    @property
    def features(self) -> dict[str, float]:
        features = {"bias": 1.0, f"is_{self.kind}": 1.0, **self.evidence}
        if "gain" in features:
            # A bug is where both models object, and a matter of taste where only one does.
            gain = max(0.0, features["gain"])
            features |= {"clear_gain": gain, "agreement": features.get("doubt", 0.0) * gain / 5}
        return features

    def applied_to(self, code: str, span: Span | None = None) -> str:
        """Gives that span of the code, if one is named."""
        start, end = span or (0, len(code))
        return apply_edits(code[start:end], shifted(self.edits, -start))

    def as_one_edit(self, code: str) -> Edit:
        return Edit(*self.span, self.applied_to(code, self.span), round(self.score, 6))

    def pieces_of(self, code: str, edit: Edit) -> Pieces:
        near = (each for each in self.drafted if each.span[0] - 1 <= edit.end and edit.start <= each.span[1] + 1)
        return next((each.pieces_in(code, edit) for each in near), fixed(edit.text))

    def collides_with(self, other: "Repair") -> bool:
        return any(own.start <= theirs.end and theirs.start <= own.end for own in self.edits for theirs in other.edits)

    def joined(self, other: "Repair") -> "Repair":
        edits = tuple(sorted(self.edits + other.edits, key=lambda edit: edit.start))
        return Repair(edits, other.kind, promise=other.promise, score=other.score, drafted=self.drafted + other.drafted)


def shifted(edits: Sequence[Edit], by: int) -> tuple[Edit, ...]:
    return tuple(replace(edit, start=edit.start + by, end=edit.end + by) for edit in edits)


def hunks(start: int, old: str, new: str, stays: Callable[[str], bool] = lambda _: False) -> tuple[Edit, ...]:
    """The smallest edits, line by line, that turn `old`, which stands at `start`, into `new`."""
    return shifted(list(changed_lines(old, new, stays)), start)


def nats_of(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def chance_of(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-nats_of(features, weights)))
