"""Which words a writer may have meant by the one that they typed."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from lacuna.jobs.proofread.slips import Rule
from lacuna.text.english import is_common, is_word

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
_CONTRACTIONS = {
    word.replace("'", "").lower(): word
    for word in [
        *(f"{verb}n't" for verb in re.split(" ", "do does did is are was were has have had ca wo ai must need")),
        *(f"{verb}{ending}" for verb in ("would", "could", "should") for ending in ("n't", "'ve")),
        *(f"{who}'{verb}" for who in ("you", "they", "we") for verb in ("re", "ve", "ll", "d")),
        *(f"{who}'s" for who in ("it", "that", "what", "there", "here", "he", "she", "who", "let")),
        *("I'm", "I've", "I'll", "I'd", "he'd", "she'd", "he'll", "she'll", "it'll", "o'clock"),
    ]
}
# Without its apostrophe, each of these is a word too.
_AMBIGUOUS = {"its", "were", "well", "wed", "ill", "id", "hell", "shell", "shed", "lets", "cant", "wont"}
_SOUNDALIKES = [{"its", "it's"}, {"your", "you're"}, {"their", "there", "they're"}, {"whose", "who's"}]
_PREFIX = re.compile(r"(?:un|re|de|pre|non|sub|mis|dis|over|under|inter|multi|auto|meta|co|semi|super)(.{3,})")
_SUFFIX = re.compile(r"(.{3,}?)(?:s|e[dnrs]|[eo]rs|ing|ly|ness|less|ful|ish|like|ling|able|ability|iz(?:e[ds]?|ing))")
_ENDING = re.compile(r"(?:ies|ied|ing|ed|es|ly|s|e|y)\Z")


def relation(typed: str, meant: str) -> Rule | None:
    """How one lower-case word may be a mistake for another."""
    if any(typed in forms and meant in forms for forms in _FORMS):
        return "form"
    if min(len(typed), len(meant)) >= 3 and _stems(typed) & _stems(meant):
        return "form"
    if {typed, meant} <= PREPOSITIONS or {typed, meant} <= ARTICLES:
        return "choice"
    return (
        "confusion" if min(len(typed), len(meant)) >= 2 and OSA.distance(typed, meant) <= 1 + (len(typed) > 6) else None
    )


def _stems(word: str) -> set[str]:
    stem = _ENDING.sub("", word)
    return {found for found in (word, stem, re.sub(r"(.)\1\Z", r"\1", stem)) if len(found) >= 3}


def stem_of(word: str) -> str:
    return word.removesuffix("'s")


def contraction_for(typed: str) -> str | None:
    """Where an apostrophe is lost or misplaced, and no other word can be meant."""
    bare = typed.replace("'", "").lower()
    meant = _CONTRACTIONS.get(bare) if bare not in _AMBIGUOUS or typed.lower() != bare else None
    return in_case_of(typed, meant) if meant and meant.lower() != typed.lower() else None


def soundalikes(typed: str) -> set[str]:
    """Words that differ from it mainly by an apostrophe."""
    word = typed.lower()
    found = {other for group in _SOUNDALIKES if word in group for other in group if "'" in word + other}
    found |= {_CONTRACTIONS[word]} if word in _AMBIGUOUS else set()
    return {in_case_of(typed, other) for other in found - {word}}


def splits(typed: str) -> Iterator[str]:
    """With a lost space after a short word."""
    for first in ("a", "in", "of", "to", "at", "as", "the", "even", "each", "every", "no"):
        if typed.lower().startswith(first) and len(rest := typed[len(first) :]) > 2 and is_word(rest):
            yield f"{typed[: len(first)]} {rest}"


def in_case_of(typed: str, other: str) -> str:
    return other[0].upper() + other[1:] if typed[0].isupper() else other


def easy_slips_from(word: str) -> set[str]:
    """With two letters swapped, one doubled or no longer doubled, or one vowel for another."""
    found = set()
    for at, letter in enumerate(word):
        head, tail = word[:at], word[at + 1 :]
        found |= {head + tail[:1] + letter + tail[1:], head + letter * 2 + tail}
        found |= {head + tail} if tail.startswith(letter) else set()
        found |= {head + vowel + tail for vowel in "aeiou"} if letter in "aeiou" else set()
    return found - {word}


def spelling_evidence(typed: str, meant: str) -> dict[str, float]:
    """How like a slip for `meant` a word is that the dictionary lacks, and how like a word of its own."""
    word, other = typed.lower(), meant.lower()
    stems = [found[1] for pattern in (_PREFIX, _SUFFIX) if (found := pattern.fullmatch(word))]
    halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    # "Begining" is no new word of "begin", but the old one with a letter lost.
    is_easy = other in easy_slips_from(word)
    is_derived = not is_easy and any(is_word(stem + ending) for stem in stems for ending in ("", "e"))
    return {
        "keystrokes": OSA.distance(word, other) - 1,
        "changed_share": 5 * OSA.distance(word, other) / len(word),
        "is_easy": is_easy,
        "is_easy_and_long": is_easy and len(word) > 5 and is_common(other),
        "lacks_letter": len(other) == len(word) + 1 and OSA.distance(word, other) == 1,
        "first_differs": word[0] != other[0] and sorted(word[:2]) != sorted(other[:2]),
        "is_split": " " in other,
        "is_derived": is_derived,
        "is_compound": any(is_common(first) and is_common(second) for first, second in halves),
        "has_capital": typed != word,
        "is_for_common": is_common(other),
    }
