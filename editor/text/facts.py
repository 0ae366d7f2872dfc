"""The parts of an English sentence that a new wording most often gets wrong: names, amounts and negations."""

import calendar
import re

from lacuna.text.english import is_small_word, may_be_name

NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|without|cannot)\b|n['’]t\b"
    r"|\b(?:do|does|did|is|are|was|were|has|have|had|ca|wo|[cw]ould|should)nt\b"
)
DATES = {*calendar.day_name, *calendar.month_name[1:]}
# "One" is too often no number.
_SPELLED = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DIGITS = {word: str(value) for value, word in enumerate(_SPELLED, 2)}
# With the word after it, which may be its unit. The number of an item in a list is none.
_NUMBER = re.compile(r"(?m)(?!^\d+[.)] )(?<![\w.])(\d+(?:[.,]\d+)*)(?:st|nd|rd|th)?(?=[ -]?([a-zµ]*))")
# Words that place what follows them, in time or with a person. Those in one group place it alike.
_PLACING = {
    rf"(?:the )?(\d+|{'|'.join(sorted(DATES))})": ("on|at", "by|before", "after|since"),
    r"(?!cannot|could|should|must|need|know|think)([a-z]{4,})": ("i|we|my|our", "you|your", "he|she|his|their|they"),
}


def with_digits(text: str) -> str:
    return re.sub(rf"(?i)\b(?:{'|'.join(_DIGITS)})\b", lambda word: _DIGITS.get(word[0].lower(), word[0]), text)


def numbers_in(text: str) -> set[str]:
    """Those in digits."""
    return {number.replace(",", "") for number, _ in _NUMBER.findall(text)}


def facts_in(text: str) -> set[str]:
    """Its numbers, and the words with a capital that no sentence's start explains."""
    words = re.finditer(r"(?:(?<=[a-z,] )())?\b([^\W\d_]{3,})", text)
    return numbers_in(text) | {it[2] for it in words if it[2].istitle() and (it[1] is not None or may_be_name(it[2]))}


def is_specific(sentence: str) -> bool:
    return bool(
        facts_in(with_digits(sentence)) or NEGATION.search(sentence) or re.search("twice|today|tomorrow", sentence)
    )


def changed_amount(old: str, new: str, *, is_english: bool) -> tuple[str, str] | None:
    """One that gave way to another, or has another unit. In English, one that only comes or goes may be spelled."""
    own, theirs = (_amounts(with_digits(text) if is_english else text) for text in (old, new))
    lost, made = own.keys() - theirs.keys(), theirs.keys() - own.keys()
    if (lost and made) if is_english else (lost or made):
        return min(lost, default="no number"), min(made, default="no number")
    for number in sorted(own.keys() & theirs.keys()) if is_english else ():
        # By their first letters, since a unit may be abbreviated.
        if own[number] and theirs[number] and not {it[0] for it in own[number]} & {it[0] for it in theirs[number]}:
            return f"{number} {min(own[number])}", f"{number} {min(theirs[number])}"
    return None


def changed_side(old: str, new: str) -> tuple[str, str] | None:
    """What is still there, but placed otherwise: "on Monday" and then "by Monday", or "his form" and "your form"."""
    own, theirs = (
        {
            (found[1], side): found[0]
            for placed, sides in _PLACING.items()
            for side in sides
            for found in re.finditer(rf"\b(?i:{side}) {placed}\b", text)
            if not is_small_word(found[1])
        }
        for text in (old, new)
    )
    lost, made = sorted(own.keys() - theirs.keys()), sorted(theirs.keys() - own.keys())
    return next(((own[one], theirs[other]) for one in lost for other in made if one[0] == other[0]), None)


def _amounts(text: str) -> dict[str, set[str]]:
    units: dict[str, set[str]] = {}
    for number, word in _NUMBER.findall(text):
        units.setdefault(number.replace(",", ""), set()).update([word] if word and not is_small_word(word) else [])
    return units
