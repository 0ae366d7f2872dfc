"""Plants slips in edited text: real misspellings, slips of the hand, and slips of grammar."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random

from lacuna.events import Edit
from lacuna.text.document import Span

# Each kind's share of the slips.
SHARES = {"misspelling": 0.35, "keystroke": 0.3, "apostrophe": 0.08, "doubled": 0.1, "wrong word": 0.17}
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_CONFUSED = "their there,then than,to too,is are,was were,has have,a an,this these,its it's,your you're,lose loose"
_WRONG_WORDS = {a: b for pair in _CONFUSED.split(",") for a, b in (pair.split(), pair.split()[::-1])}


def planted(text: str, words: Sequence[Span], count: int, random: Random) -> list[tuple[Edit, str]]:
    """In reading order, each with its kind. No two are neighbours."""
    taken: dict[int, tuple[Edit, str]] = {}
    for kind in random.choices(list(SHARES), list(SHARES.values()), k=count):
        for at in random.sample(range(len(words)), len(words)):
            word = text[slice(*words[at])]
            if taken.keys().isdisjoint(range(at - 2, at + 3)) and (typed := _mistyped(word, kind, random)) != word:
                taken[at] = (Edit(*words[at], typed, 0.0), kind)
                break
    return [taken[at] for at in sorted(taken)]


def _mistyped(word: str, kind: str, random: Random) -> str:
    lower = word.lower()
    match kind:
        case "misspelling":
            typed = random.choice(_misspellings().get(lower, [lower]))
        case "keystroke" if len(word) > 3 and word.isalpha():
            at = random.randrange(len(word) - 1)
            row = next((row for row in _ROWS if lower[at] in row), lower[at])
            near = row[max(0, row.index(lower[at]) - 1) : row.index(lower[at]) + 2]
            new = ("", lower[at] * 2, random.choice(near), lower[at] + random.choice(near))
            swapped = lower[:at] + lower[at + 1] + lower[at] + lower[at + 2 :]
            typed = random.choice([swapped, *(lower[:at] + each + lower[at + 1 :] for each in new)])
        case "apostrophe":
            return re.sub("['’]", "", word)
        case "doubled":
            return f"{word} {word}" if word.islower() and len(word) < 5 else word
        case "wrong word":
            typed = _WRONG_WORDS.get(lower, lower)
        case _:
            return word
    return word if typed == lower else typed.capitalize() if word[0].isupper() else typed


@cache
def _misspellings() -> dict[str, list[str]]:
    """Those that codespell has collected, by the word that was meant."""
    found = defaultdict(list)
    for line in (files("codespell_lib") / "data" / "dictionary.txt").read_text(encoding="utf-8").splitlines():
        typed, _, meant = line.partition("->")
        if typed.isalpha() and typed.isascii():
            found[meant].append(typed)
    return found
