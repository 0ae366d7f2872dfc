"""Chooses gaps in an excerpt as a person would mask them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from lacuna.languages import Language
from lacuna.languages.outline import Outline
from lacuna.model.training.recipe import Example, Line
from lacuna.text.document import Span, Spans
from lacuna.text.sentences import sentence_ends

_CHARACTERS_PER_GAP = 130
_MOST_MASKED = 0.4
_TRIES = 30
_INDENTED = 0.12  # of lines: the user has typed the indentation
_FIRST_OF_BLOCK = 0.15  # the line below is missing too
_LAST_PARAGRAPH = re.compile(r"(?s)(?:.*\n *\n)?\s*(.*)")
_EXPRESSION = re.compile(
    r"(?:(?<== )|(?<=return )|(?<=if )|(?<= in )|(?<=while )|(?<=[(\[])|(?<=, ))"
    r"(?=(?P<whole>(?:[^\s,:;(){}\[\]]| (?!for |else |#)|[(\[](?:[^\n()\[\]]|[(\[][^\n()\[\]]*[)\]])*[)\]])+))"
)


def example_from(text: str, language: Language, random: Random) -> Example:
    pools, weights = _prose_gaps(text) if language.is_prose else _code_gaps(Outline(text, language))
    gaps: list[Span] = []
    for pool in random.choices(pools, weights, k=_TRIES):
        gap = random.choice(pool or [(0, 0)])
        is_wanted = len(gaps) <= len(text) // _CHARACTERS_PER_GAP and gap[0] < gap[1]
        fits = sum(end - start for start, end in [*gaps, gap]) < _MOST_MASKED * len(text)
        if is_wanted and fits and _is_apart(gap, gaps):
            gaps.append(gap)
    return Example(text, tuple(sorted(gaps)))


def line_from(code: str, spans: list[Span], random: Random) -> Line:
    """Takes a line out, and leaves the gap that the editor would make there."""
    index = random.randrange(len(spans))
    start, end = spans[index]
    if random.random() < _INDENTED:
        start = end - len(code[start:end].lstrip(" "))
    is_followed = index + 1 < len(spans) and spans[index + 1][0] == end + 1
    before, after = code[:start], code[spans[index + (is_followed and random.random() < _FIRST_OF_BLOCK)][1] :]
    return Line(before, after, code[start:end].rstrip())


def logic_lines(outline: Outline) -> list[Span]:
    """With their indentation."""
    code, wording = outline.code, outline.wording
    return [
        line.span()
        for line in re.finditer(r"(?m)^( *)\S.*", code)
        if not wording.cover(line.end(1)) and not wording.cover(line.end() - 1) and not outline.is_header(line.span())
    ]


def _code_gaps(outline: Outline) -> tuple[list[list[Span]], list[float]]:
    """Lines, expressions, blocks of two lines, and the first lines of docstrings and comments."""
    code, wording, lines = outline.code, outline.wording, logic_lines(outline)
    logic = Spans(lines)
    expressions = [found.span("whole") for found in _EXPRESSION.finditer(code) if logic.cover(found.start())]
    blocks = [(start, end) for start, middle in lines for after, end in lines if after == middle + 1]
    summaries = [found.span() for span in wording if (found := re.compile(r"\w[^\n\"]*").search(code, *span))]
    return [lines, expressions, blocks, summaries], [0.7, 0.17, 0.05, 0.08]


def _prose_gaps(text: str) -> tuple[list[list[Span]], list[float]]:
    """Sentences, phrases and words."""
    phrases, words = ([found.span() for found in re.finditer(it, text)] for it in (r"\w+(?: \w+){1,4}", r"\w+"))
    return [_sentences(text), phrases, words], [0.6, 0.25, 0.15]


def _sentences(text: str) -> list[Span]:
    """The finished ones, without a heading above them or the white space before them."""
    parts = (_LAST_PARAGRAPH.match(text, *it) for it in pairwise([0, *sentence_ends(f"{text} ")]))
    return [part.span(1) for part in parts if part]


def _is_apart(span: Span, others: Sequence[Span]) -> bool:
    """Neighbouring lines are not, since together they would be one long gap."""
    return all(span[0] > end + 2 or start > span[1] + 2 for start, end in others)
