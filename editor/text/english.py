"""Whether words and texts are English."""

import re
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from lacuna.text.markers import MARKER

_BRITISH = [
    (r"(?<=\w{3})our", "or"),
    (r"(?<=\w{3}[iy])s(?=e[sdr]?$|ing$|ation)", "z"),
    (r"(?<=\w{2}[tb])re(?=s?$)", "er"),
    (r"(?<=\w{3}[ae])ll(?=ed$|ing$|ers?$)", "l"),
    (r"(?<=(?:def|off|lic)en)ce", "se"),
]
_NEAR_WORDS = 40
_COMMON_USES = 2000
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
    """The dictionary is American, so British endings are tried in their American form too."""
    word = typed.lower()
    return word in _dictionary() or any(re.sub(*change, word) in _dictionary() for change in _BRITISH)


def is_common(word: str) -> bool:
    return _dictionary().get(word, 0) > _COMMON_USES


@lru_cache(maxsize=1024)
def near_words(typed: str) -> list[str]:
    """Words within a few keystrokes: the nearest first, and among those the commonest."""
    reach = 1 + (len(typed) > 3) + (len(typed) > 7)
    found = process.extract(typed, _dictionary().keys(), scorer=OSA.distance, score_cutoff=reach, limit=None)
    return [word for word, *_ in sorted(found, key=lambda near: (near[1], -_dictionary()[near[0]]))[:_NEAR_WORDS]]


def content_words(text: str) -> set[str]:
    """Roughly stemmed."""
    return {word[:5] for word in re.findall(r"[^\W\d_]{3,}", text.lower()) if word not in _ENGLISH}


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
