"""Other versions of one suspect line."""

import keyword
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lacuna.model.types import Contest, Resample

_LEXEME = re.compile(r" ?(?:\w+|[=!<>+\-*/&|]+|\S)")
_PUNCTUATION = (":", ")", "]", "}", ",", ";", '"', "'", "(", "[", "{", "=")
_CALL = re.compile(r"\b\w+\(([^(),]*(?:\([^()]*\)[^(),]*)*)\)")
_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*\b(?![('\"])")
_OPERAND = r"[\w.]+(?:\([^()]*(?:\([^()]*\))?\)|\[[^\[\]]*\])?"
_PAIR = re.compile(rf"(?<![\w.])({_OPERAND})( ?(?:-|//?|%|,) ?)({_OPERAND})")
_ENDS_OPERAND = re.compile(r" ?(?:[-+*/%,:;)\]\n]|&&|\|\||and\b|or\b|\Z)")
_LEADS_IN = re.compile(r"[-+*/]?=|if|elif|while|return|in|of")
_LONGEST_SPAN = 22


def contests(texts: Sequence[str], hot: int) -> list[Contest]:
    """Spans to mask again around the doubted token. Narrow ones would always win, so they compete apart."""
    visible = [index for index, text in enumerate(texts) if text.strip()]
    first, end = visible[0], visible[-1] + 1
    token = min(max(hot, first), end)
    # Tokens to take in before and after the doubted one, and how many to write in their place.
    shapes = {(0, 0): (2, 3), (0, 1): (3,), (0, 2): (2,), (1, 1): (2,)}
    narrow = [
        Resample((token - back, token + on), length)
        for (back, on), lengths in shapes.items()
        for length in lengths
        if first <= token - back and token + on <= end
    ]
    start, stop = _expression(texts, min(token, end - 1), first, end)
    # Most of what a line starts with is seldom wrong, and keeping it keeps the rest in place.
    body = next((index + 1 for index in range(first, end - 1) if _LEADS_IN.fullmatch(texts[index].strip())), first)
    body = body if body <= token else first
    return [
        Contest(narrow, survivors=2),
        Contest(_at_lengths((start, stop), (0, 2, 3)) if (start, stop) != (body, end) else [], survivors=2),
        Contest(_at_lengths((body, end), (-2, -1, 0, 1, 2, 3, 4)), survivors=3),
    ]


def _at_lengths(span: tuple[int, int], growths: Sequence[int]) -> list[Resample]:
    return [
        Resample(span, length) for growth in growths if 1 <= (length := span[1] - span[0] + growth) <= _LONGEST_SPAN
    ]


def deletions(line: str, offset: int) -> list[str]:
    """The line without a call, a negation, or an operator and its operand, the nearest to the offset first."""
    cuts = [(call.start(), call.end(), call[1]) for call in _CALL.finditer(line) if line[call.start() - 1] != "."]
    cuts += [(*found.span(), "") for found in re.finditer(r"not |!(?!=)|(?<=[(\[ ])-(?=\w)|\.\w+\([^()]*\)", line)]
    ends = [lexeme.end() for lexeme in _LEXEME.finditer(line)]
    for operator in re.finditer(r" ?(?:[-+*/%]+|&&|\|\||\band\b|\bor\b)(?![=>])", line):
        stops = (end for end in ends if end > operator.end() and _ENDS_OPERAND.match(line, end))
        cuts += [(operator.start(), stop, "") for stop in islice(stops, 3)]
    cuts.sort(key=lambda cut: (max(cut[0] - offset, offset - cut[1], 0), cut[1] - cut[0]))
    return [line[:start] + kept + line[end:] for start, end, kept in cuts]


def exchanges(line: str, offset: int, before: str) -> Iterator[str]:
    """The line with two operands exchanged, or with another name in use for the one at the offset."""
    pairs = sorted(_PAIR.finditer(line), key=lambda pair: max(pair.start() - offset, offset - pair.end(), 0))
    yield from (line[: pair.start()] + pair[3] + pair[2] + pair[1] + line[pair.end() :] for pair in pairs[:1])
    for name in _NAME.finditer(line):
        if name.start() - 1 <= offset <= name.end() + 1 and not keyword.iskeyword(name[0]):
            assigned = re.findall(r"(\w+) *[-+]?=(?!=)", before[-600:])
            yield from (line[: name.start()] + other + line[name.end() :] for other in reversed(assigned))


def syntax_mends(line: str, indent_widths: Sequence[int]) -> Iterator[str]:
    """Every slip of one key, and every indentation in use."""
    yield from (" " * width + line.lstrip(" ") for width in indent_widths)
    body = line.rstrip()
    edges = sorted({edge for lexeme in _LEXEME.finditer(body) for edge in lexeme.span()}, reverse=True)
    yield from (line[:edge] + mark + line[edge:] for edge in edges for mark in _PUNCTUATION)
    for mark in re.finditer(r"[^\w\s]", body):
        yield from (line[: mark.start()] + other + line[mark.end() :] for other in ("", *_PUNCTUATION))
    yield from (body + ending + line[len(body) :] for ending in ("):", "))", "])", ");", '")', "')"))


def _expression(texts: Sequence[str], token: int, first: int, end: int) -> tuple[int, int]:
    """The tokens out to the nearest comma, bracket, keyword or assignment."""

    def reach(indexes: range, opening: str, closing: str) -> int:
        depth = 0
        for index in indexes:
            text = texts[index].strip()
            depth += sum(map(text.count, opening)) - sum(map(text.count, closing))
            if depth < 0 or (
                depth == 0 and re.fullmatch(r"[,:;{]|[-+*/]?=|if|elif|while|return|in|for|and|or|else", text)
            ):
                return index
        return indexes.stop

    return reach(range(token - 1, first - 1, -1), ")]", "([") + 1, reach(range(token + 1, end), "([", ")]")
