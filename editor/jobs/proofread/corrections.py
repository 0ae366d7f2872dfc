"""Small changes to one sentence, each with the model's evidence for it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from lacuna.jobs.proofread.likeness import ARTICLES, PREPOSITIONS, relation, respellings
from lacuna.model.types import TokenSpan
from lacuna.text.english import is_word, near_words

if TYPE_CHECKING:
    from lacuna.model.passage import Cloze, Passage

_PER_EXTRA_TOKEN = 2.0
_STRIDE = 5
_CHECK_STRIDE = 3
_RIVALS = 30
_ODD_NATS = 3.0
_MOST_ADDED_OR_DROPPED = 2
_SMALL_WORDS = {f" {word}" for word in (*ARTICLES, *PREPOSITIONS, "is", "are", "that", "it", "be")}

# For each kind, and for each further keystroke. That for a misspelling is below 0: the dictionary has already
# judged, and its tokens vouch for each other.
Margins = Mapping[str, float]


@dataclass(frozen=True)
class Correction:
    span: TokenSpan
    text: str
    kind: str
    p: float  # of the new text, where the old is masked
    nats: float | None = None  # None until the whole sentence is compared with and without it
    keystrokes: int = 1

    def merit(self, margins: Margins) -> float:
        return (self.nats or 0.0) - margins[self.kind] - margins["keystroke"] * (self.keystrokes - 1)


def proposed(passage: "Passage", words: Sequence[TokenSpan], margins: Margins) -> list[Correction]:
    clozes = dict(zip(words, passage.clozes(words, _STRIDE), strict=True))
    corrections = [found for span, cloze in clozes.items() for found in _swaps(passage, span, cloze, margins)]
    # A missing or spare word makes its neighbours look odd.
    oddness = {span: cloze.regret() for span, cloze in clozes.items()}
    odd = [span for span in words if span[1] - span[0] == 1 and oddness[span] > _ODD_NATS]
    odd.sort(key=lambda span: -oddness[span])
    spare = [span for span in odd if passage.text_of(span) in _SMALL_WORDS][:_MOST_ADDED_OR_DROPPED]
    doubled = [second for first, second in pairwise(words) if _is_doubled(passage, first, second)]
    corrections += [Correction(span, "", "doubled", 1.0) for span in doubled]
    return [*corrections, *(Correction(span, "", "delete", 1.0) for span in spare), *_insertions(passage, odd[:4])]


def weighed(passage: "Passage", corrections: Sequence[Correction]) -> list[Correction]:
    unweighed = [correction for correction in corrections if correction.nats is None]
    versions = [passage.replaced(correction.span, correction.text) for correction in unweighed]
    nats = dict(zip(unweighed, passage.log_likelihood_ratios(versions, _CHECK_STRIDE), strict=True))
    return [replace(correction, nats=nats.get(correction, correction.nats)) for correction in corrections]


def chosen(corrections: Sequence[Correction], margins: Margins) -> list[Correction]:
    """Each was weighed alone, so of two that touch only the better is made, unless one is a misspelling."""
    kept: list[Correction] = []
    for correction in sorted(corrections, key=lambda correction: -correction.merit(margins)):
        if correction.merit(margins) > 0 and not any(_clash(correction, other) for other in kept):
            kept.append(correction)
    return sorted(kept, key=lambda correction: correction.span)


def _clash(first: Correction, second: Correction) -> bool:
    apart = max(first.span[0] - second.span[1], second.span[0] - first.span[1])
    kinds = {first.kind, second.kind}
    return apart < (0 if "spelling" in kinds and "insert" not in kinds else 2 if kinds == {"form"} else 1)


def _swaps(passage: "Passage", span: TokenSpan, cloze: "Cloze", margins: Margins) -> Iterator[Correction]:
    own = passage.text_of(span)
    word = own.lstrip()
    space = own.removesuffix(word)
    if not word.isalpha():
        return

    def log_p(other: str) -> float:
        return cloze.log_probability(space + other)

    def in_its_case(other: str) -> str:
        return other if word.islower() else other.capitalize()

    def rank(other: str) -> float:
        # The first token of a longer word stands for many words.
        extra_tokens = passage.count_tokens(space + other) - 1
        return log_p(other) - margins["keystroke"] * OSA.distance(word, other) - _PER_EXTRA_TOKEN * extra_tokens

    is_known = is_word(word)
    for other in respellings(word):
        yield Correction(span, space + other, "slip" if is_known else "spelling", math.exp(log_p(other)))
    opens_sentence = not passage.text_of((0, span[0])).strip() and passage.text.rstrip().endswith((".", "!", "?"))
    if word == "i" or (word.islower() and opens_sentence and is_known):
        capital = word.capitalize()
        yield Correction(span, space + capital, "capital", math.exp(log_p(capital)), log_p(capital) - log_p(word))
    if is_known:
        # A word of several tokens cannot be weighed by its first.
        is_one_token = span[1] - span[0] == 1
        related = [
            Correction(span, text, kind, math.exp(log_p(other)), log_p(other) - log_p(word))
            for text in (guess.text for guess in cloze.best(_RIVALS) if guess.is_whole)
            if (other := text.removeprefix(space)).isalpha() and other == in_its_case(other.lower()) != word
            if text.startswith(space) and is_word(other) and (kind := relation(word.lower(), other.lower()))
        ]
        for best in sorted(related, key=lambda correction: -correction.merit(margins))[:1]:
            yield best if is_one_token else replace(best, nats=None)
    elif near := [in_its_case(other) for other in near_words(word.lower())]:
        other = max(near, key=rank)
        # A word with a capital is more often a name than a misspelling, and one with its own token is jargon.
        kind = "slip" if not word.islower() else "form" if span[1] - span[0] == 1 else "spelling"
        yield Correction(span, space + other, kind, math.exp(log_p(other)), keystrokes=OSA.distance(word, other))


def _is_doubled(passage: "Passage", first: TokenSpan, second: TokenSpan) -> bool:
    word = passage.text_of(first).strip().lower()
    return first[1] == second[0] and passage.text_of(second) == f" {word}" and word not in ("had", "that", "very")


def _insertions(passage: "Passage", odd: Sequence[TokenSpan]) -> list[Correction]:
    edges = sorted({edge for span in odd for edge in span if 0 < edge < len(passage.texts)})
    edges = [edge for edge in edges if passage.texts[edge].startswith(" ")]
    guesses = (cloze.best(1)[0] for cloze in passage.clozes([(edge, edge) for edge in edges], 2))
    insertions = [
        Correction((edge, edge), guess.text, "insert", math.exp(guess.log_probability))
        for edge, guess in zip(edges, guesses, strict=True)
        if guess.is_whole and guess.text in {",", *_SMALL_WORDS}
    ]
    return sorted((found for found in insertions if found.p > 0.4), key=lambda found: -found.p)[:_MOST_ADDED_OR_DROPPED]
