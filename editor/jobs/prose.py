"""The sentences of a selection, and the words in them that a job may change."""

import re
from collections.abc import Iterator

from lacuna.jobs.context import JobContext
from lacuna.languages.outline import wording_in
from lacuna.text.document import Span, Spans

_LONGEST_SENTENCE = 300
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?。！？])[\"'”’)]*(?=\s)|(?<=[。！？])|\n(?=\s*\n|\s*(?:[-*+#>|]|\d+[.)]) )")
_BLOCKS = re.compile(
    r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|\A---\n.*?\n---$|(?<=\n\n)(?:    [^\n]*\n)+|^ *(?:>>>|\$) [^\n]*"
)
_LITERALS = re.compile(
    r"`+[^`\n]*`+|<[^<>\n]{1,200}>|\]\([^)\n]*\)|\[\[[^\]\n]*\]\]|\$[^$\n]{1,80}\$"
    # Links, paths, options, numbers and identifiers.
    r"|(?<!\S)\S*?(?:[\d_@/\\={}]|\w\.\w|\w\(|[a-z][A-Z])\S*|(?<!\S)(?:[#:&]|--?)\w\S*"
)


class Prose:
    """In code, the prose is the comments and docstrings."""

    def __init__(self, job: JobContext) -> None:
        self._text, self._selection = job.source.text, job.selection
        start, end = self._selection
        self._is_code = not job.language.is_prose
        wording = wording_in(self._text, job.language, end) if self._is_code else [(0, len(self._text))]
        self._regions = [region for region in wording if region[0] < end and start < region[1]]
        self._blocks = Spans(
            block.span() for block in _BLOCKS.finditer(self._text) if not self._is_code or ">>>" in block[0]
        )

    def sentences(self) -> list[Span]:
        """Those with a word that may change. Each takes in the space before it, as its first token does."""
        start, end = self._selection
        spans = (span for region in self._regions for span in self._split(*region) if span[0] < end and start < span[1])
        return [span for span in spans if self.free_words(span)]

    def free_words(self, sentence: Span) -> list[Span]:
        """All but names, numbers, links and code."""
        text = self._text[slice(*sentence)]
        literals = Spans(found.span() for found in _LITERALS.finditer(text))
        free = []
        for number, word in enumerate(_WORD.finditer(text)):
            start, end = sentence[0] + word.start(), sentence[0] + word.end()
            is_name = not word[0].islower() and (number > 0 or not word[0][1:].islower()) and word[0].lower() != word[0]
            is_literal = literals.cover(word.start()) or self._blocks.cover(start)
            if not (is_name or is_literal) and self._selection[0] <= start and end <= self._selection[1]:
                free.append((start, end))
        return free

    def _split(self, start: int, end: int) -> Iterator[Span]:
        for stop in [*(found.end() for found in _SENTENCE_END.finditer(self._text, start, end)), end]:
            while body := self._text[start : min(stop, start + _LONGEST_SENTENCE + 1)]:
                if len(body) > _LONGEST_SENTENCE:
                    body = body[: max(body.rfind(", ") + 1, 0) or max(body.rfind(" "), 0) or _LONGEST_SENTENCE]
                margin = len(body) - len(body.lstrip())
                if body.strip():
                    yield start + margin - body[:margin].endswith(" "), start + len(body.rstrip())
                start += len(body)
