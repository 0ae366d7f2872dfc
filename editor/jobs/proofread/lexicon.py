"""The words that are a document's own, though no dictionary has them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA

from lacuna.jobs.proofread.likeness import contraction_for, easy_slips_from
from lacuna.jobs.prose import WORD, Prose, Sentence
from lacuna.text.document import Span
from lacuna.text.english import is_attested, is_common, is_word

_SHORTEST_NAME, _LONGEST_NAME = 4, 30
# The shorter ones are a letter from too many people: Frida, Sundar, Marc.
DAYS_AND_MONTHS = (
    *("Tuesday", "Wednesday", "Thursday", "Saturday"),
    *("January", "February", "September", "October", "November", "December"),
)


class Lexicon:
    def __init__(self, prose: Prose, dictionary: Iterable[str] = ()) -> None:
        self.uses = Counter[str]()
        self._names: dict[str, list[Span]] = defaultdict(list)
        names = set()
        for sentence in prose.all_sentences:
            for word in sentence.words:
                self.uses[(stem := sentence.text[slice(*word)].removesuffix("'s")).lower()] += 1
                if stem.istitle() and all(map(str.islower, stem[1:])):
                    self._names[stem].append(sentence.span_of((word[0], word[0] + len(stem))))
                    names |= {stem} if is_name(sentence, word) else set()
        self._names = {name: spans for name, spans in self._names.items() if name in names or not is_word(name)}
        self._accepted = {word.removesuffix("'s") for word in " ".join(dictionary).replace("’", "'").lower().split()}
        self._defined = words_in_code(prose.other_text()) | (lower := {name.lower() for name in names})
        self._named = lower if prose.language.is_prose else self._defined

    def known_and_unknown(self, sentence: Sentence) -> tuple[list[Span], list[Span]]:
        """The words that a change of grammar may touch, and those that may be misspelt. No other ever changes."""
        text, known, unknown = sentence.text, [], []
        for word in sentence.words:
            stem = (typed := text[slice(*word)]).removesuffix("'s")
            if is_name(sentence, word) or not typed.isascii() or len(typed) > _LONGEST_NAME or self.accepts(stem):
                continue
            if "'" in stem or is_word(stem) or contraction_for(typed):
                known.append(word)
            # Dialect drops letters, as in "goin'" and "'em".
            elif not (self.is_own(stem) or text.endswith("in'", 0, word[1] + 1) or text.endswith("'", 0, word[0])):
                unknown.append((word[0], word[0] + len(stem)))
        return known, unknown

    def accepts(self, word: str) -> bool:
        """Whether the user's dictionary has it."""
        return word.lower() in self._accepted or word.lower().removesuffix("s") in self._accepted

    def is_own(self, word: str) -> bool:
        """A slip that is easy to make may be made again, and in a sample of code too."""
        word = word.lower()
        forms = {word, word.removesuffix("s"), f"{word}s"}
        if not forms.isdisjoint(self._named if is_easy_slip(word) else self._defined):
            return True
        return sum(self.uses[form] for form in forms) > 2 and not is_easy_slip(word)

    def may_be_meant(self, typed: str, other: str) -> bool:
        """Whether the document repeats it, and does not prefer the other spelling."""
        return self.uses[typed.lower()] > max(1, self.uses[other.lower()])

    def odd_names(self) -> Iterator[tuple[Span, str]]:
        """Each use of a name that is one letter from a commoner or an earlier one, with that one."""
        alike: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self._names, key=lambda name: -len(self._names[name])):
            if not _SHORTEST_NAME <= len(name) <= _LONGEST_NAME:
                continue
            keys = [name, *(name[:at] + name[at + 1 :] for at in range(len(name)))]
            usual = next((other for key in keys for other in alike[key] if self._is_slip_for(name, other)), None)
            yield from ((span, usual) for span in self._names[name] if usual)
            for key in keys:
                alike[key].append(name)

    def _is_slip_for(self, name: str, other: str) -> bool:
        uses, others = len(self._names[name]), len(self._names[other])
        is_derived = any(name == other + ending or other == name + ending for ending in "sndr")
        if OSA.distance(name, other) != 1 or is_derived or self.accepts(name) or uses > max(1, others / 2):
            return False
        # Mark and Mary are two people, and Sara and Sarah seldom are.
        return not is_word(name) or (others > uses and (len(name) != len(other) or len(name) > 6))


def is_name(sentence: Sentence, word: Span) -> bool:
    """A long word with a capital may be a slip all the same, as in "the Univeristy" or "on Wenesday"."""
    typed = sentence.text[slice(*word)].removesuffix("'s")
    if not sentence.is_name(word) or len(typed) < 6 or not typed.istitle() or is_word(typed):
        return sentence.is_name(word)
    is_date = any(OSA.distance(typed, other) <= 1 + (other == "Wednesday") for other in DAYS_AND_MONTHS)
    return not (is_date or (len(typed) > 6 and is_easy_slip(typed.lower()) and not is_attested(typed)))


def is_easy_slip(word: str) -> bool:
    return len(word) <= _LONGEST_NAME and (bool(contraction_for(word)) or any(map(is_common, easy_slips_from(word))))


def words_in_code(code: str) -> set[str]:
    """Its identifiers, and the parts that they are made of."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", code)
    return {word.lower() for word in (*parts, *WORD.findall(code.replace("'", " ")))}
