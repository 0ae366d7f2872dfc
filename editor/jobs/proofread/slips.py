"""The kinds of slip that Proofread proposes to mend, and the features by which a proposal is scored.

Until it is scored, a proposal's features are the nats by which each model prefers it and, for a spelling, its looks.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from lacuna.events import Kind
from lacuna.jobs.proofread.likeness import are_mixed_up
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.text.english import is_common

# By how it was found: what the user is told.
LABELS: Mapping[str, tuple[Kind, str]] = {
    "spelling": ("spelling", "not in the dictionary"),
    "contraction": ("apostrophe", "a contraction needs its apostrophe here"),
    "apostrophe": ("apostrophe", "an apostrophe is missing or out of place"),
    "capital": ("capital", "needs a capital"),
    "doubled": ("repetition", "the word is doubled"),
    "article": ("grammar", "the next word's first sound calls for the other article"),
    "form": ("grammar", "another form of the word fits here"),
    "confusion": ("spelling", "a similar word fits better"),
    "choice": ("grammar", "another small word fits better"),
    "insert": ("grammar", "a word is missing"),
    "delete": ("grammar", "a word too many"),
    "comma": ("punctuation", "a comma is missing or out of place"),
    "grammar": ("grammar", "the words do not agree, or are out of order"),
    "wording": ("wording", "this reads more naturally"),
}
# No model need weigh these. Each has the weight of that feature.
BY_RULE = {"contraction": "is_contraction", "article": "is_contraction"}
_MOST_NATS = 15.0  # beyond which more evidence says no more
_LIKELY_NATS = 4.0
_USUAL_WORDS = 25  # a text of few words says little of its writer
_LEAST_RATE = 0.004  # a word; no text of the calibration was cleaner
_CARELESS_RATE = 0.015
# By the denoiser's score alone. Between these two a change is a close call.
_UNLIKELY, _UNLIKELY_SPELLING, SURE = 0.3, 0.1, 0.9
_UNLIKELY_FORM = 0.5  # since another number or tense often fits as well
_LONG_WORD = 6  # letters; a shorter one is a key away from some word by chance
_APOSTROPHE_NATS = -2.0  # the denoiser favours "it's", since each of its two tokens gives the other away
_MISSED_NATS = 8.0  # for a word that is missing or spare, which that score never trusts


def clash(one: Proposal, other: Proposal) -> bool:
    """Each was weighed alone, so two that are neighbours may mend the same mistake."""
    apart = max(one.span[0] - other.span[1], other.span[0] - one.span[1])
    return apart < (1 if {one.kind, other.kind} & {"spelling", "contraction", "capital"} else 2)


def is_likely(slip: Proposal) -> bool:
    """As a slip of grammar."""
    nats = slip.features.values()
    return slip.kind in BY_RULE or (slip.kind != "spelling" and min(nats) > 0 and max(nats) > _LIKELY_NATS)


def is_preference(slip: Proposal, typed: str) -> bool:
    """The models are far surer against a mistake than against a rarer tense, number or word, which is the writer's."""
    is_swap = slip.kind in ("form", "grammar", "wording") and typed and slip.text and not are_mixed_up(typed, slip.text)
    return bool(is_swap) and fmean(slip.features.values()) < _LIKELY_NATS


@dataclass(frozen=True)
class Habit:
    """How often the writer errs in grammar. In a text that is nearly clean, a doubt is more often the models' own."""

    slips: int
    words: int

    @classmethod
    def of(cls, sentences: Sequence[Sequence[Proposal]], words: int) -> "Habit":
        return cls(sum(is_likely(slip) for slips in sentences for slip in slips), words)

    @property
    def is_careless(self) -> bool:
        """As any writer may be, until a few sentences have shown otherwise."""
        return (self.slips + 0.5) / (self.words + _USUAL_WORDS) > _CARELESS_RATE

    def log_rate_beside(self, slip: Proposal) -> float:
        rate = (max(0, self.slips - is_likely(slip)) + 0.5) / (self.words + _USUAL_WORDS)
        return math.log(max(rate, _LEAST_RATE) * _USUAL_WORDS)


def features_of(slip: Proposal, sentence: Sequence[Proposal], habit: Habit) -> dict[str, float]:
    """A spelling, a doubled word or a rule's finding is judged by weights of its own, whatever the writer's habit."""
    own = slip.features | {f"by_{slip.origin}": 1.0}
    own |= {name: max(-_MOST_NATS, min(own[name], _MOST_NATS)) / 3 for name in own.keys() & {"denoiser", "guide"}}
    if slip.kind in BY_RULE:
        return {BY_RULE[slip.kind]: 2.0}
    if slip.kind in ("spelling", "doubled"):
        return {f"is_{slip.kind}": 1.0} | {f"{slip.kind}_{name}": value for name, value in own.items()}
    others = sum(is_likely(other) and not clash(slip, other) for other in sentence)
    # A word that is one of a pair, such as "an" and "a", is what the denoiser judges best.
    own |= {"pair_denoiser": own["denoiser"]} if slip.kind in ("form", "confusion", "apostrophe") else {}
    return own | {f"is_{slip.kind}": 1.0, "others": math.log1p(others), "rate": habit.log_rate_beside(slip)}


def is_hopeless(slip: Proposal, scorer: Scorer) -> bool:
    """By its looks, so that it is not worth the passes that would weigh it. One mask says little of two words."""
    is_split = " " in slip.text and all(map(is_common, slip.text.lower().split()))
    if slip.kind != "spelling" or is_split or _is_one_key_off(slip):
        return False
    unweighed = replace(slip, features=slip.features | {"denoiser": _LIKELY_NATS})
    return scorer.chance(features_of(unweighed, (), Habit(0, 0))) < _UNLIKELY_SPELLING


def has_close_call(slips: Sequence[Proposal], scorer: Scorer) -> bool:
    return any(map(_is_close_call, scored(slips, Habit(0, 0), scorer)))


def _is_close_call(slip: Proposal) -> bool:
    """The denoiser is often sure of a change of grammar that is none, and of a spelling by its looks alone."""
    if slip.kind in BY_RULE:
        return _UNLIKELY_SPELLING < slip.score <= SURE
    nats = slip.features["denoiser"]
    if slip.kind == "apostrophe":
        return nats > _APOSTROPHE_NATS
    if slip.kind == "confusion" and slip.text.isalpha():  # the denoiser cannot tell if a rare word was meant
        return True
    if slip.kind != "spelling":
        return slip.score > (_UNLIKELY_FORM if slip.kind == "form" else _UNLIKELY) or nats > _MISSED_NATS
    return nats <= 0 if slip.score > SURE else slip.score > _UNLIKELY_SPELLING or _is_one_key_off(slip)


def _is_one_key_off(slip: Proposal) -> bool:
    """A long word with no claim to be one. If a rare word was meant, the denoiser does not expect that either."""
    claims = ("keystrokes", "is_derived", "is_compound", "is_one_token", "is_joined", "has_capital")
    return len(slip.text) >= _LONG_WORD and not any(map(slip.features.get, claims))


def scored(slips: Sequence[Proposal], habit: Habit, scorer: Scorer) -> list[Proposal]:
    """Likeliest first, and none that clashes with a likelier one."""
    kept: list[Proposal] = []
    for slip in slips:
        slip.score = scorer.chance(features_of(slip, slips, habit))
    for slip in sorted(slips, key=lambda slip: -slip.score):
        if not any(clash(slip, other) for other in kept):
            kept.append(slip)
    return kept
