"""Which words a writer may have meant by the one that they typed."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from lacuna.text.english import is_word

ARTICLES = {"a", "an", "the"}
PREPOSITIONS = {"in", "on", "at", "to", "for", "of", "with", "from", "by", "about"}
_FORMS = [
    set(forms.split())
    for forms in re.split(
        r"[,\n]",
        """a an, is are am, was were, has have, do does, be been being, this these, that those, much many, less fewer
        their there, your you, its it, then than, to too, affect effect, lose loose, accept except, who whom whose
        child children, man men, woman women, person people, go goes went gone, buy bought, think thought, teach taught
        make made, take took taken, give gave given, see saw seen, come came, know knew known, write wrote written
        eat ate eaten, get got, have had, do did done, say said, find found, pay paid, run ran, begin began begun""",
    )
]
_WITHOUT_APOSTROPHE = re.compile(
    r"(?i)((?:do|does|did|is|are|was|were|has|have|had|ca|wo|[wc]ould|should)n)(t)|(you|they|that|what|there|it)(re|ve|ll|s)"
)
_ENDING = re.compile(r"(?:ies|ied|ing|ed|es|ly|s|e|y)\Z")


def relation(typed: str, meant: str) -> str | None:
    """How one lower-case word may be a mistake for another."""
    if any(typed in forms and meant in forms for forms in _FORMS):
        return "form"
    if min(len(typed), len(meant)) >= 3 and _stems(typed) & _stems(meant):
        return "form"
    if {typed, meant} <= PREPOSITIONS or {typed, meant} <= ARTICLES:
        return "choice"
    return "slip" if min(len(typed), len(meant)) >= 2 and OSA.distance(typed, meant) <= 1 + (len(typed) > 6) else None


def _stems(word: str) -> set[str]:
    stem = _ENDING.sub("", word)
    return {found for found in (word, stem, re.sub(r"(.)\1\Z", r"\1", stem)) if len(found) >= 3}


def respellings(typed: str) -> Iterator[str]:
    """A lost apostrophe, or a lost space after a short word."""
    if lost := _WITHOUT_APOSTROPHE.fullmatch(typed):
        yield "'".join(filter(None, lost.groups()))
    elif not is_word(typed):
        for first in ("a", "in", "of", "to", "at", "as", "the", "even", "each", "every", "no"):
            if typed.lower().startswith(first) and len(rest := typed[len(first) :]) > 2 and is_word(rest):
                yield f"{typed[: len(first)]} {rest}"
