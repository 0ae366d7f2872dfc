"""A change that may mend a sentence, the evidence for it, and the chance that it does."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lacuna.events import Edit, Kind, Origin
from lacuna.text.document import apply_edits

# How it was found. The guide alone finds the last two.
Rule = Literal[
    "spelling", "contraction", "apostrophe", "capital", "doubled", "form", "confusion", "choice", "insert", "delete",
    "grammar", "wording",
]  # fmt: skip

_MOST_NATS = 15.0  # beyond which more evidence says no more
_LIKELY_NATS = 4.0
_USUAL_WORDS = 25  # a text of few words says little of its writer
_LEAST_RATE = 0.004  # a word; no text of the calibration was cleaner
_REASONS: Mapping[Rule, tuple[Kind, str]] = {
    "spelling": ("spelling", "not in the dictionary"),
    "contraction": ("apostrophe", "a contraction needs its apostrophe here"),
    "apostrophe": ("apostrophe", "an apostrophe is missing or out of place"),
    "capital": ("capital", "needs a capital"),
    "doubled": ("repetition", "the word is doubled"),
    "form": ("grammar", "another form of the word fits here"),
    "confusion": ("spelling", "a similar word fits better"),
    "choice": ("grammar", "another small word fits better"),
    "insert": ("grammar", "a word is missing"),
    "delete": ("grammar", "a word too many"),
    "grammar": ("grammar", "the words do not agree, or are out of order"),
    "wording": ("wording", "this reads more naturally"),
}


@dataclass(eq=False)
class Slip:
    edit: Edit  # in its sentence's offsets
    old: str
    rule: Rule
    origin: Origin = "denoiser"
    evidence: dict[str, float] = field(default_factory=dict)
    nats: dict[str, float] = field(default_factory=dict)  # by which each model prefers it

    @property
    def label(self) -> tuple[Kind, str]:
        """Its kind, and its reason."""
        if self.old.replace(",", "").split() == self.edit.text.replace(",", "").split():
            return "punctuation", "a comma is missing or out of place"
        return _REASONS[self.rule]

    def applied_to(self, sentence: str) -> str:
        return apply_edits(sentence, [self.edit])

    def clashes_with(self, other: "Slip") -> bool:
        """Each was weighed alone, so two that are neighbours may mend the same mistake."""
        apart = max(self.edit.start - other.edit.end, other.edit.start - self.edit.end)
        return apart < (1 if {self.rule, other.rule} & {"spelling", "contraction", "capital"} else 2)

    def rests_on_typo(self, sentence: Sequence["Slip"]) -> bool:
        """Whether the word after it is misspelt, which misleads the denoiser about the form that this one needs."""
        typos = (other.edit.start for other in sentence if other.rule == "spelling")
        return self.rule in ("confusion", "apostrophe", "form", "choice") and self.edit.end + 1 in typos

    @property
    def is_likely(self) -> bool:
        """As a slip of grammar."""
        return self.rule != "spelling" and min(self.nats.values()) > 0 and max(self.nats.values()) > _LIKELY_NATS


@dataclass(frozen=True)
class Habit:
    """How often the writer errs in grammar. In a text that is nearly clean, a doubt is more often the models' own."""

    slips: int
    words: int

    @classmethod
    def of(cls, sentences: Sequence[Sequence[Slip]], words: int) -> "Habit":
        return cls(sum(slip.is_likely for slips in sentences for slip in slips), words)

    def log_rate_beside(self, slip: Slip) -> float:
        rate = (max(0, self.slips - slip.is_likely) + 0.5) / (self.words + _USUAL_WORDS)
        return math.log(max(rate, _LEAST_RATE) * _USUAL_WORDS)


def features_of(slip: Slip, sentence: Sequence[Slip], habit: Habit) -> dict[str, float]:
    """What the dictionary or a rule has found is judged by weights of its own, whatever the writer's habit."""
    nats = {model: max(-_MOST_NATS, min(value, _MOST_NATS)) / 3 for model, value in slip.nats.items()}
    if slip.rule in ("doubled", "contraction"):
        return {f"is_{slip.rule}": 2.0, f"{slip.rule}_denoiser": min(nats["denoiser"], 0.0)}
    shared = {"bias": 1.0, **nats, **slip.evidence, f"by_{slip.origin}": 1.0}
    if slip.rule == "spelling":
        return {f"spelling_{name}": value for name, value in shared.items()}
    others = sum(other.is_likely and not slip.clashes_with(other) for other in sentence)
    kind = "comma" if slip.label[0] == "punctuation" else slip.rule
    # A word that is one of a pair, such as "an" and "a", is what the denoiser judges best.
    shared |= {"pair_denoiser": nats["denoiser"]} if kind in ("form", "confusion", "apostrophe") else {}
    return shared | {f"is_{kind}": 1.0, "others": math.log1p(others), "rate": habit.log_rate_beside(slip)}


def scored(slips: Sequence[Slip], habit: Habit, weights: Mapping[str, float]) -> Iterator[tuple[Slip, float]]:
    """Likeliest first, and none that clashes with a likelier one."""

    def chance(slip: Slip) -> float:
        nats = sum(weights.get(name, 0.0) * value for name, value in features_of(slip, slips, habit).items())
        return 1 / (1 + math.exp(-nats))

    kept: list[Slip] = []
    for slip in sorted(slips, key=chance, reverse=True):
        if not any(map(slip.clashes_with, kept)):
            kept.append(slip)
            yield slip, round(chance(slip), 6)
