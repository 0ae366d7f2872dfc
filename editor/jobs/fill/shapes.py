"""What a gap should become, when its marker does not say."""

import keyword
import re
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from lacuna.languages import Language
from lacuna.languages.outline import Outline
from lacuna.model.surroundings import Surroundings
from lacuna.model.types import Blank, TextKind
from lacuna.text.document import Gap, words_of
from lacuna.text.sentences import sentence_ends

_USUAL_SENTENCES = 4
_KEYWORDS = " ".join([*keyword.kwlist, "const function public private static struct switch"])


@dataclass(frozen=True)
class Place(Surroundings):
    language: Language

    @cached_property
    def outline(self) -> Outline:
        """Of the code, with a name in the gap."""
        return Outline(f"{self.before}x{self.after}", self.language)


def blank_for(gap: Gap, place: Place, former: str) -> Blank:
    """`former` is the masked text without its margins, and the place lies inside those."""
    is_prose = place.language.is_prose
    if isinstance(gap.shape, int):
        return Blank("tokens", is_prose, gap.shape, words=gap.words)
    kind = cast(TextKind, gap.shape) or (_prose_kind(place, former) if is_prose else _code_kind(place, former))
    count = None
    if kind == "paragraph":
        count = min(max(len(sentence_ends(f"{former}\n")), 2), 12) if former else _USUAL_SENTENCES
    elif kind == "block" and former:
        count = min(sum(1 for line in former.split("\n") if line.strip()), 24)
    return Blank(kind, is_prose, count, former, gap.words)


def split_margins(former: str, place: Place) -> tuple[str, str, str]:
    """A selection often takes in a space or a line break that the user does not mean to lose."""
    if not former.strip():
        return "", "", ""
    lead = former[: len(former) - len(former.lstrip())]
    if not place.language.is_prose and not (place.before + lead).rpartition("\n")[2].strip():
        lead = lead[: lead.rfind("\n") + 1]  # the indentation may be what is wrong
    body = former[len(lead) :].rstrip()
    return lead, body, former[len(lead) + len(body) :]


def _code_kind(place: Place, former: str) -> TextKind:
    if "\n" in former or not (place.line_before + place.line_after).strip():
        return "block"
    # Letters on both sides may also be the ends of two words, unless they fit a keyword or a name in use.
    start, end = words_of(f" {place.before[-40:]}")[-1], words_of(f"{place.after[:40]} ")[0]
    if len(start + end) < 3 or not (start + end).isidentifier():
        return "span"
    known = words_of(f"{_KEYWORDS} {place.before} {place.after}")
    return "word" if any(it.startswith(start) and it[len(start) + 1 :].endswith(end) for it in known) else "span"


def _prose_kind(place: Place, former: str) -> TextKind:
    if former:
        ends = sentence_ends(f"{former}\n")
        if len(former) in ends:
            return "paragraph" if len(ends) > 1 else "sentence"
        return "sentence" if place.starts_sentence and place.after.startswith((".", "!", "?")) else "span"
    if place.before[-1:].isalpha() and place.after[:1].islower():
        return "word"
    if re.search(r"\S\s*\n *\n *\Z", place.before[-200:]) and re.match(r" *(\n *\n|\s*\Z)", place.after):
        return "paragraph"
    left_open = not place.after.strip() and not place.before[-1:].isalnum()
    return "sentence" if left_open or (place.starts_sentence and place.ends_sentence) else "span"
