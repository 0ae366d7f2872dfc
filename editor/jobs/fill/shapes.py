"""What a gap should become, when its marker does not say."""

import keyword
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mode

from lacuna.languages import Language
from lacuna.text.whitespace import indent_width

LONGEST_BLOCK = 16  # tokens; much longer runs of masks repeat themselves
_SENTENCE_END = r"[.!?…。！？][\"'”’)]*"
_USUAL_SENTENCES = 4
_KEYWORDS = " ".join([*keyword.kwlist, "const function public private static struct switch"])


@dataclass(frozen=True)
class Place:
    """The text on both sides of a gap, with LF line ends and spaces for tabs."""

    before: str
    after: str
    language: Language

    def after_writing(self, text: str) -> "Place":
        return Place(self.before + text, self.after, self.language)

    @property
    def line_before(self) -> str:
        return self.before.rpartition("\n")[2]

    @property
    def line_after(self) -> str:
        return self.after.partition("\n")[0]

    @cached_property
    def indent_unit(self) -> int:
        """The usual step into a body, or 0 where the text has none."""
        sides = (self.before.split("\n"), self.after.split("\n")[1:])
        pairs = (pair for lines in sides for pair in pairwise(filter(str.strip, lines)))
        steps = (indent_width(below) - indent_width(above) for above, below in pairs if above.endswith((":", "{")))
        return mode([step for step in steps if step > 0] or [0])

    @property
    def starts_sentence(self) -> bool:
        """Also true at the start of a list item, a heading, a comment or a quotation."""
        in_new_line = not re.search(r"\w", self.line_before) and not re.search(r"[a-z,] *\n *\Z", self.before[-200:])
        return in_new_line or bool(re.search(rf"{_SENTENCE_END}\s+[\"“]?\Z|[a-z]{{2}}[.!?]\Z", self.before[-40:]))

    @property
    def ends_sentence(self) -> bool:
        """Whether what follows can stand after a full stop."""
        return bool(re.match(r" *(\Z|\n(?! *[a-z])|[\"“]?(?!I\b)[A-Z])", self.after))


@dataclass(frozen=True)
class Plan:
    kind: str  # a named shape, "tokens", or "span" for a few tokens in a line
    count: int | None = None  # tokens, sentences or lines, where the number is known
    former: str = ""  # the masked text, where one block could write it again
    former_tokens: int = 0
    lead: str = ""  # white space that is kept around the fill
    trail: str = ""
    words: tuple[str, ...] = ()


def plan_for(shape: str | int | None, place: Place, former: str, former_tokens: int) -> Plan:
    lead = trail = ""
    if former.strip():
        lead, former, trail = _split_margins(former, place)
        place = Place(place.before + lead, trail + place.after, place.language)
    if isinstance(shape, int):
        return Plan("tokens", shape, lead=lead, trail=trail)
    former = former if former.strip() else ""
    kind = shape or (_prose_kind(place, former) if place.language.is_prose else _code_kind(place, former))
    count = None
    if kind == "paragraph":
        count = min(max(_sentences_in(former), 2), 12) if former else _USUAL_SENTENCES
    elif kind == "block" and former:
        count = min(sum(1 for line in former.split("\n") if line.strip()), 24)
    if (count or 1) > 1 or former_tokens > 2 * LONGEST_BLOCK:
        former = ""
    return Plan(kind, count, former, former_tokens if former else 0, lead, trail)


def _split_margins(former: str, place: Place) -> tuple[str, str, str]:
    """A selection often takes in a space or a line break that the user does not mean to lose."""
    lead = former[: len(former) - len(former.lstrip())]
    if not place.language.is_prose and not (place.before + lead).rpartition("\n")[2].strip():
        lead = lead[: lead.rfind("\n") + 1]  # the indentation may be what is wrong
    body = former[len(lead) :].rstrip()
    return lead, body, former[len(lead) + len(body) :]


def _code_kind(place: Place, former: str) -> str:
    alone = not place.line_before.strip() and not place.line_after.strip()
    if alone or "\n" in former:
        return "block"
    return "word" if _is_inside_known_word(place) else "span"


def _is_inside_known_word(place: Place) -> bool:
    """Letters on both sides may also be the ends of two words, unless they fit a keyword or a name in use."""
    start, end = re.search(r"\w+\Z", place.before[-40:]), re.match(r"\w+", place.after[:40])
    if not (start and end and len(start[0] + end[0]) >= 3):
        return False
    return bool(re.search(rf"\b{start[0]}\w+{end[0]}\b", f"{_KEYWORDS} {place.before} {place.after}"))


def _prose_kind(place: Place, former: str) -> str:
    if former:
        ends_itself = re.search(_SENTENCE_END + r"\Z", former)
        if ends_itself and _sentences_in(former) > 1:
            return "paragraph"
        return "sentence" if ends_itself or (place.starts_sentence and re.match(r"[.!?]", place.after)) else "span"
    if place.before[-1:].isalpha() and place.after[:1].islower():
        return "word"
    if re.search(r"\S\s*\n *\n *\Z", place.before[-200:]) and re.match(r" *(\n *\n|\s*\Z)", place.after):
        return "paragraph"
    left_open = not place.after.strip() and not re.search(r"\w\Z", place.before[-1:])
    return "sentence" if left_open or (place.starts_sentence and place.ends_sentence) else "span"


def _sentences_in(text: str) -> int:
    return len(re.findall(rf"{_SENTENCE_END}(?:\s|\Z)", text))
