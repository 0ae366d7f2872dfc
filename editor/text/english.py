"""English words: which there are, which are forms of one another, and whether a text is made of them."""

import re
from functools import cache

from breame.spelling import british_spelling_exists
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from lacuna.model.privacy import private_cache
from lacuna.text.markers import MARKER

# Oxford's z, which the dictionary has, may always be an s.
_ISE = re.compile(r"(?<=\w{3}[iy])s(?=e|ing|a)")
_STEM_LETTERS = 5  # so that a word meets its abbreviation, as in "config"
_NEAR_WORDS = 40
_COMMON_USES = 2000
_FAR_COMMONER = 10  # times
_SAMPLE_CHARACTERS = 1000
_LEAST_WORDS = 5
_ENGLISH = set(
    "the of and to is was that it for with he she they you we his her at be this have had has from not but or by "  # noqa: SIM905
    "are were been would will there their what which when who my your our out up into about him them".split()
)


@cache
def _dictionary() -> dict[str, int]:
    """English words, with how common each is."""
    return dict(SpellChecker(language="en").word_frequency.dictionary)


def is_word(typed: str) -> bool:
    """In American or British spelling."""
    word = typed.lower()
    return word in _dictionary() or british_spelling_exists(word) or _ISE.sub("z", word) in _dictionary()


def is_attested(word: str) -> bool:
    """Whether a far larger list has it, with rare and derived words, but also with the commonest misspellings."""
    import simplemma  # late, like snowballstemmer, since most commands need neither

    return simplemma.is_known(word, "en")


def lemma_of(word: str) -> str:
    """Its dictionary form: "go" for "went". A name, or an unknown word, keeps its capital."""
    import simplemma

    return simplemma.lemmatize(word, "en")


def may_be_name(word: str) -> bool:
    """Even at the start of a sentence."""
    return len(word) > 2 and word.istitle() and word.lower() not in _ENGLISH and lemma_of(word).istitle()


@private_cache(4096)
def stem_of(word: str) -> str:
    """What a word has in common with those that are made from it: "develop" for "development"."""
    import snowballstemmer

    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.lower()))


def is_small_word(word: str) -> bool:
    """One that holds a sentence together, and names nothing."""
    return word.lower() in _ENGLISH or word.lower() in ("a", "an", "in", "on", "as", "so", "if", "more", "other")


def is_common(word: str) -> bool:
    return _dictionary().get(word, 0) > _COMMON_USES


@private_cache(1024)
def near_words(typed: str) -> list[str]:
    """Words within a few keystrokes: the nearest first, and among those the commonest."""
    reach = 1 + (len(typed) > 3) + (len(typed) > 7)
    found = process.extract(typed, _dictionary().keys(), scorer=OSA.distance, score_cutoff=reach, limit=None)
    return [word for word, *_ in sorted(found, key=lambda near: (near[1], -_dictionary()[near[0]]))[:_NEAR_WORDS]]


def is_overshadowed(word: str) -> bool:
    """Whether it is rare, and one key from a far commoner word, as "wether" is from "whether"."""
    uses = _dictionary().get(word, 0)
    near = (it for it in near_words(word) if OSA.distance(word, it) == 1) if 0 < uses <= _COMMON_USES else ()
    return any(_dictionary()[it] > _FAR_COMMONER * uses for it in near)


def content_words(text: str) -> set[str]:
    """The stems of all but the small words."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    return {stem_of(word)[:_STEM_LETTERS] for word in words if word not in _ENGLISH}


def has_same_words(text: str, other: str) -> bool:
    """Whether two differ only in small words, names, marks, and the forms and spellings of their other words."""
    own, theirs = (re.findall(r"[^\W_]+", it) for it in (text, other))

    def is_matched(word: str, others: list[str]) -> bool:
        if not word.isalpha():
            return word in others
        lemma = lemma_of(word.lower())
        is_small = len(word) <= 3 or is_small_word(word) or is_small_word(lemma) or may_be_name(word)
        alike = (it for it in map(str.lower, others) if OSA.normalized_similarity(word.lower(), it) >= 0.5)
        return is_small or any(alike) or lemma in (lemma_of(it.lower()) for it in others)

    return all(is_matched(word, theirs) for word in own) and all(is_matched(word, own) for word in theirs)


def reads_as_english(text: str, offset: int) -> bool:
    """Foreign text lacks both English function words and words from the dictionary."""
    text = MARKER.sub(" ", text[max(0, offset - _SAMPLE_CHARACTERS) : offset + _SAMPLE_CHARACTERS])
    words = re.findall(r"[^\W\d_]+", text)
    letters = "".join(words)
    if sum(ord(letter) >= 0x370 for letter in letters) > len(letters) / 2:
        return False
    if len(words) < _LEAST_WORDS or sum(word.lower() in _ENGLISH for word in words) >= len(words) / 8:
        return True
    plain = [word for word in words if word.islower() and len(word) > 3] or words
    return sum(map(is_word, plain)) > len(plain) * 0.6
