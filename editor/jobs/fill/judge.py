"""What counts against a candidate, beyond how unlikely the model finds it.

Penalties are in the unit of the sampler's ranking: nats for each token.
"""

import re

from rapidfuzz import fuzz

from lacuna.jobs.fill.shapes import Place
from lacuna.languages import Language
from lacuna.languages.python import PYTHON
from lacuna.model.types import BROKEN
from lacuna.verify.syntax import problems_in, unmatched_brackets

_NAME_PROBLEM = 0.8
_IDLE_NAME = 0.4
_CONVINCING_SCORE = 0.9
_EMPTY = 3 * BROKEN  # worse than not parsing: closing a gap with nothing always reads well
_FILLER = 0.8
_COPIED_SENTENCE = 1.0
_NEIGHBOUR_CHARACTERS = 400
_WITH_ITSELF = re.compile(
    r"(?:\A *|[(\[]|(?:if|while|return|and|or) )([a-z_]\w*)(?: = | ?(?:[=!<>]=|[-<>/,]) ?)\1(?:[:)\];]|\Z)"
)


def document_penalty(text: str, language: Language) -> float:
    if language.is_prose:
        return 0.0
    problems = problems_in(text, language)
    if problems.syntax:
        return BROKEN + 0.1 * problems.syntax
    return _NAME_PROBLEM * problems.names + _IDLE_NAME * problems.idle


def fill_penalty(fill: str, place: Place) -> float:
    if not fill.strip():
        return _EMPTY
    return _prose_penalty(fill, place) if place.language.is_prose else _code_penalty(fill, place)


def earns_its_place(line: str, score: float, gain: float, place: Place) -> bool:
    """Whether a block should go on with this line, which lowers the document's penalty by `gain`."""
    nearby = (place.before[-_NEIGHBOUR_CHARACTERS:] + place.after[:_NEIGHBOUR_CHARACTERS]).split("\n")
    is_new = line.strip() not in map(str.strip, nearby)
    return gain > 0 or (gain == 0 and is_new and score >= _CONVINCING_SCORE)


def _code_penalty(fill: str, place: Place) -> float:
    """Comments and joined statements always parse, so they are how spare masks get used up."""
    is_python = place.language is PYTHON
    outside_strings = re.sub(r"(['\"]).*?\1", "", fill)
    adds_comment = re.search("#" if is_python else r"//|/\*", outside_strings)
    has_loop = "for" in place.line_before + fill
    joins_statements = not has_loop and re.search(";" if is_python else r"; *[^\s}]", outside_strings)
    is_pointless = _WITH_ITSELF.search(outside_strings) or fill.strip() == "..." or _repeats_header(fill, place)
    is_stub = fill.strip() == "pass" and not re.match(r" *(except|class)\b", place.before.rstrip().rpartition("\n")[2])
    return _FILLER * (bool(adds_comment) + bool(joins_statements) + is_stub + 2 * bool(is_pointless))


def _repeats_header(fill: str, place: Place) -> bool:
    """A function that calls itself with its own parameters never ends."""
    headers = re.findall(r"(?:def|function) (\w+)\(([^()]*)\)", place.before)
    if not headers:
        return False
    name, parameters = headers[-1]
    names = ",".join(re.findall(r"(?:\A|,)\s*(\w+)", re.sub(r"\[.*?\]", "", parameters)))
    is_inside = bool(re.match(" ", place.line_before + fill))
    return is_inside and bool(names) and bool(re.search(rf"(?<![\w.]){name}\({names}\)", fill.replace(", ", ",")))


def _prose_penalty(fill: str, place: Place) -> float:
    before, after = place.before[-_NEIGHBOUR_CHARACTERS:], place.after[:_NEIGHBOUR_CHARACTERS]
    likeness = 0.0
    if len(fill.split()) > 3:
        sentences = re.split(r"(?<=[.!?])\s+|\n", f"{before}\n{after}")
        likeness = max(fuzz.ratio(fill.strip().lower(), sentence.lower()) for sentence in sentences) / 100
    opened = unmatched_brackets(before + fill + after) - unmatched_brackets(before + after)
    return _COPIED_SENTENCE * max(0.0, likeness - 0.6) / 0.4 + BROKEN * (opened > 0)
