"""Cuts an excerpt from a file, and chooses gaps in it as a person would mask them."""

import keyword
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random

from lacuna.languages import Language
from lacuna.languages.outline import Outline
from lacuna.model.training.recipe import Example
from lacuna.text.document import Span
from lacuna.text.sentences import sentence_ends

_ALIKE = (
    "< > <= >= == !=", "+ - * / // %", "+= -= *= =", "and or", "&& ||", "0 1 2 3 10", "True False", "true false",
    "min max sum", "any all", "break continue", "lower upper", "if while",
)  # fmt: skip
SLIPS = {word: list[str]() for word in (*keyword.kwlist, "self")} | {
    word: [other for other in words if other != word] for words in map(str.split, _ALIKE) for word in words
}
# How often each kind of gap is drawn, and how many further lines, words or sentences it may take in.
_CODE_KINDS = {"line": 11, "block": 4, "span": 4}
_PROSE_KINDS = {"words": 3, "sentence": 5, "paragraph": 1}
_FURTHER = {"block": (0, 1, 1, 1, 2, 2, 3, 4), "words": (0, 0, 0, 1, 1, 2, 3, 4), "paragraph": (0, 1, 2)}
_WITHOUT_GAPS = 1 / 6  # of excerpts, which keep up plain masks and the doubting of visible tokens
_TOKENS_PER_GAP = 140
_CHARACTERS_APART = 100
_LONG_BLOCK = 90
_SUMMARY = re.compile(r'(?:r?"""|/\*\*|///)[\s*]*([A-Z][^\n"]{8,110}?\.)(?=\s|"""|$)')
_SENTENCE = re.compile(r"(?:(?s:.*)\n\n|\s*\n)? *?( ?\S.{10,170})")  # on one line, and without a heading above it
_WORD = re.compile(r" ?[\w'’]+")
_ATOM = re.compile(r"(?:(?<=\S) )?(?:\w+|\S)")  # with its space, unless that is indentation


@dataclass(frozen=True)
class Source:
    """A file's text. It is parsed when it is first drawn, so a large folder starts at once."""

    text: str
    language: Language

    def example(self, random: Random, tokens: int) -> Example:
        text, is_prose = self.text, self.language.is_prose
        size, boundary = (int(tokens * 3.2), " ") if is_prose else (int(tokens * 2.6), "\n")
        start = max(0, min(random.randrange(-size // 2, len(text)), len(text) - size))
        start = text.rfind(boundary, max(0, start - size), start) + 1 or start
        end = min(len(text), start + size)
        end = end if is_prose else text.rfind("\n", start, end) + 1 or end
        count = 0 if random.random() < _WITHOUT_GAPS else random.randint(1, max(1, tokens // _TOKENS_PER_GAP))
        gaps = [(first - start, last - start, kind) for first, last, kind in self._gaps((start, end), count, random)]
        return Example(text[start:end], sorted(gaps), is_prose)

    def _gaps(self, excerpt: Span, count: int, random: Random) -> list[tuple[int, int, str]]:
        units, summaries = (_within(spans, excerpt) for spans in self._places)
        shares = _PROSE_KINDS if self.language.is_prose else _CODE_KINDS
        kinds = random.choices(list(shares), list(shares.values()), k=count)
        if kinds and summaries and random.random() < 0.5:
            kinds[0] = "summary"
        gaps: list[tuple[int, int, str]] = []
        for kind in kinds:
            pool = self._matches(_WORD, excerpt) if kind == "words" else summaries if kind == "summary" else units
            if pool:
                start, end = self._gap(kind, pool, excerpt, random)
                if all(max(start - last, first - end) > _CHARACTERS_APART for first, last, _ in gaps):
                    gaps.append((start, end, kind))
        return gaps

    def _gap(self, kind: str, pool: list[Span], excerpt: Span, random: Random) -> Span:
        start, end = _run(pool, random.choice(_FURTHER.get(kind, (0,))), random)
        if kind == "span" and random.random() < 0.25:  # anywhere, inside a word too
            return (start := random.randrange(start, end)), min(excerpt[1], start + random.randint(1, 50))
        if kind == "span":
            atoms = self._matches(_ATOM, (start, end))
            return _run(atoms, len(atoms) if random.random() < 0.4 else random.randint(0, 5), random)
        # A long block goes on in a second canvas, after what the first has settled.
        if kind == "block" and end - start > _LONG_BLOCK and random.random() < 0.4:
            return random.choice([start, *(edge for _, edge in self._matches(_ATOM, (start, end))[:-1])]), end
        return start, end

    def _matches(self, pattern: re.Pattern[str], span: Span) -> list[Span]:
        return [found.span() for found in pattern.finditer(self.text, *span)]

    @cached_property
    def _places(self) -> tuple[list[Span], list[Span]]:
        """The sentences, or the lines of code with their indentation; and the summaries of documentation."""
        text = self.text
        if self.language.is_prose:
            parts = pairwise([0, *sentence_ends(f"{text} ")])
            return [found.span(1) for part in parts if (found := _SENTENCE.fullmatch(text, *part))], []
        wording = Outline(text, self.language).wording
        lines = [line.span() for line in re.finditer(r"(?m)^( *)\S.*", text) if not wording.cover(line.end(1))]
        return lines, [found.span(1) for span in wording if (found := _SUMMARY.match(text, *span))]


def _within(spans: list[Span], excerpt: Span) -> list[Span]:
    first, last = (bisect_left(spans, edge, key=lambda span: span[0]) for edge in excerpt)
    return [span for span in spans[first:last] if span[1] <= excerpt[1]]


def _run(spans: list[Span], further: int, random: Random) -> Span:
    first = random.randrange(len(spans))
    return spans[first][0], spans[min(first + further, len(spans) - 1)][1]
