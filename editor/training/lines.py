"""Takes a line out of an excerpt of code, and leaves the gap that the editor would make there."""

from random import Random

from lacuna.jobs.fill.blocks import line_spec
from lacuna.jobs.fill.shapes import Place
from lacuna.languages import Language
from lacuna.model.training.recipe import Line
from lacuna.text.document import Span

_INDENTED = 0.12  # of lines: the user has typed the indentation
_FIRST_OF_BLOCK = 0.15  # the line below is missing too


def line_from(code: str, language: Language, spans: list[Span], random: Random) -> Line:
    index = random.randrange(len(spans))
    start, end = spans[index]
    if random.random() < _INDENTED:
        start = end - len(code[start:end].lstrip(" "))
    is_followed = index + 1 < len(spans) and spans[index + 1][0] == end + 1
    before, after = code[:start], code[spans[index + (is_followed and random.random() < _FIRST_OF_BLOCK)][1] :]
    spec = line_spec(Place(before, after, language)).for_length_head()
    return Line(before, spec, after, code[start:end].rstrip())
