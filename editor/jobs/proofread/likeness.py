"""Which words a writer may have meant by the one that they typed."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from lacuna.text.english import is_attested, is_common, is_small_word, is_word, lemma_of, stem_of

ARTICLES = {"a", "an", "the"}
PREPOSITIONS = {"in", "on", "at", "to", "for", "of", "with", "from", "by", "about"}
# Any other form of these is another tense or another person, and no slip.
_UNLIKE_FORMS = ("be", "I", "we", "he", "she", "they")
_MIXED_UP = [
    set(group.split())
    for group in (
        *("is are am", "was were", "be been being", "much many", "less fewer", "person people", "gone went"),
        *("their there", "your you", "its it", "then than", "to too", "who whom whose"),
        *("affect effect", "lose loose", "accept except"),
    )
]
_IN_NUMBER_OR_SOUND = ({"a", "an"}, {"has", "have"}, {"does", "do"}, {"this", "these"}, {"that", "those"})
_CONTRACTIONS = {
    word.replace("'", "").lower(): word
    for word in [
        *(f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "was", "were", "has", "have", "had")),
        *(f"{verb}{ending}" for verb in ("would", "could", "should") for ending in ("n't", "'ve")),
        *(f"{who}'{verb}" for who in ("you", "they", "we") for verb in ("re", "ve", "ll", "d")),
        *(f"{who}'s" for who in ("it", "that", "what", "there", "here", "he", "she", "who", "let")),
        *("I'm", "I've", "I'll", "I'd", "he'd", "she'd", "he'll", "she'll", "it'll", "o'clock"),
        *("can't", "won't", "ain't", "mustn't", "needn't"),
    ]
}
# Without its apostrophe, each of these is a word too.
_AMBIGUOUS = {"its", "were", "well", "wed", "ill", "id", "hell", "shell", "shed", "lets", "cant", "wont"}
_SOUNDALIKES = [{"its", "it's"}, {"your", "you're"}, {"their", "there", "they're"}, {"whose", "who's"}]
_RUN_ON = ("a", "in", "of", "to", "at", "as", "the", "even", "each", "every", "no", "thank", "may", "any", "some")
_PREFIXES = ("un", "re", "de", "pre", "non", "sub", "mis", "dis", "over", "under", "inter", "multi", "auto", "meta")
_OPENS_WITH_VOWEL = re.compile(r"(?!e[uw]|onc?e$|u[^aeiounp][aeiou]|uni[cfoqtv])[aeiou]|hour|hon[eo][sru]|heir")
_OPENS_EITHER_WAY = re.compile(r"un[ai](?![cfoqtv])|h(?!our|on[eo][sru]|eir)")  # "an historic", "a unanimous"


def relation(typed: str, meant: str) -> str | None:
    """The kind of slip by which one lower-case word may stand for another."""
    is_inflected = lemma_of(typed) == lemma_of(meant) or stem_of(typed) == stem_of(meant)
    if (is_inflected and lemma_of(typed) not in _UNLIKE_FORMS) or any({typed, meant} <= it for it in _MIXED_UP):
        return "form"
    if {typed, meant} <= PREPOSITIONS or {typed, meant} <= ARTICLES:
        return "choice"
    is_near = min(len(typed), len(meant)) >= 2 and OSA.distance(typed, meant) <= 1 + (len(typed) > 6)
    return "confusion" if is_near else None


def are_mixed_up(typed: str, other: str) -> bool:
    """Whether writers so often put one for the other that the faintest doubt is worth a look."""
    return any({typed.lower(), other.lower()} <= group for group in (*_MIXED_UP, *_IN_NUMBER_OR_SOUND))


def contraction_for(typed: str) -> str | None:
    """Where an apostrophe is lost or misplaced, and no other word can be meant."""
    bare = typed.replace("'", "").lower()
    meant = _CONTRACTIONS.get(bare) if bare not in _AMBIGUOUS or typed.lower() != bare else None
    return in_case_of(typed, meant) if meant and meant.lower() != typed.lower() else None


def other_article(typed: str, following: str) -> str | None:
    """Where the next word's spelling shows that "a" should be "an", or the reverse."""
    if typed.lower() not in ("a", "an") or not (following.islower() and len(following) > 2 and is_word(following)):
        return None
    if is_small_word(following) or _OPENS_EITHER_WAY.match(following):
        return None
    meant = "an" if _OPENS_WITH_VOWEL.match(following) else "a"
    return in_case_of(typed, meant) if meant != typed.lower() else None


def soundalikes(typed: str) -> set[str]:
    """Words that differ from it mainly by an apostrophe."""
    word = typed.lower()
    found = {other for group in _SOUNDALIKES if word in group for other in group if "'" in word + other}
    found |= {_CONTRACTIONS[word]} if word in _AMBIGUOUS else set()
    return {in_case_of(typed, other) for other in found - {word}}


def splits(typed: str) -> Iterator[str]:
    """With a lost space after a short word."""
    for first in filter(typed.lower().startswith, _RUN_ON):
        if len(rest := typed[len(first) :]) > 2 - (first == "may") and is_word(rest):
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
    roots = {stem_of(word), f"{stem_of(word)}e", *map(word.removeprefix, _PREFIXES)}
    halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    # "Begining" is no new word of "begin", but the old one with a letter lost.
    is_easy, is_split = other in easy_slips_from(word), " " in other
    is_derived = is_attested(word) or any(is_word(root) for root in roots if len(root) > 2)
    return {
        "keystrokes": OSA.distance(word, other) - 1,
        "changed_share": 5 * OSA.distance(word, other) / len(word),
        "is_easy": is_easy,
        "is_easy_and_long": is_easy and len(word) > 5 and is_common(other),
        "lacks_letter": len(other) == len(word) + 1 and OSA.distance(word, other) == 1,
        "first_differs": word[0] != other[0] and sorted(word[:2]) != sorted(other[:2]),
        "is_split": is_split,
        "is_derived": is_derived and not (is_easy or is_split),
        "is_compound": not is_split and any(is_common(first) and is_common(second) for first, second in halves),
        "has_capital": typed != word,
        "is_for_common": all(map(is_common, other.split())),
    }
