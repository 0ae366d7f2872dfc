"""A whole document as the model and the parsers see it, and the way back to the user's own characters."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import NamedTuple

from lacuna.events import Edit, GapState, fixed, text_of
from lacuna.text.document import Span
from lacuna.text.whitespace import IRREGULAR, WhitespaceStyle, normalized, regular_form

_STYLE_CHARACTERS = 400


class _Replacement(NamedTuple):
    """Characters that were changed on the way in."""

    start: int
    end: int
    original_start: int
    original_end: int


class NormalizedText:
    def __init__(self, original: str, *, prefers_tabs: bool) -> None:
        self.text = normalized(original)
        self._original, self._prefers_tabs = original, prefers_tabs
        self._replacements = [_Replacement(0, 0, 0, 0)]
        for found in IRREGULAR.finditer(original):
            start = found.start() + self._replacements[-1].end - self._replacements[-1].original_end
            self._replacements.append(_Replacement(start, start + len(regular_form(found[0])), *found.span()))

    def span_of(self, original: Span) -> Span:
        def offset(point: int) -> int:
            last = self._replacements[bisect_right(self._replacements, point, key=lambda s: s.original_start) - 1]
            return last.start if point < last.original_end else last.end + point - last.original_end

        return offset(original[0]), offset(original[1])

    def original_span(self, span: Span) -> Span:
        def offset(point: int) -> int:
            last = self._replacements[bisect_right(self._replacements, point, key=lambda s: s.end) - 1]
            return last.original_end + point - last.end

        start, end = self._widened(span)
        return offset(start), offset(end)

    def original_state(self, state: GapState) -> GapState:
        start, end = self._widened((state.start, state.end))
        pieces = (*fixed(self.text[start : state.start]), *state.pieces, *fixed(self.text[state.end : end]))
        first, last = self.original_span((start, end))
        line_before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        style = self._style(first, last)
        return GapState(first, last, style.restored_pieces(pieces, in_indentation=not line_before.strip()))

    def original_edit(self, edit: Edit) -> Edit:
        def restored(text: str) -> str:
            return text_of(self.original_state(GapState(edit.start, edit.end, fixed(text))).pieces)

        start, end = self.original_span((edit.start, edit.end))
        alternatives = tuple(replace(other, text=restored(other.text)) for other in edit.alternatives)
        return replace(edit, start=start, end=end, text=restored(edit.text), alternatives=alternatives)

    def _style(self, first: int, last: int) -> WhitespaceStyle:
        """Nearby text decides, because one file may mix its line ends or its indentation."""
        before = self._original[max(0, first - _STYLE_CHARACTERS) : first]
        nearby = before + self._original[first : last + _STYLE_CHARACTERS]
        style = WhitespaceStyle.of(nearby, prefers_tabs=self._prefers_tabs)
        line_start = max(before.rfind("\n"), before.rfind("\r")) + 1
        indent = re.compile(r"(?:[ \t]*[\r\n])*([ \t]+)\S").match(nearby, line_start)
        return replace(style, indent=indent[1], uses_tabs=indent[1].endswith("\t")) if indent else style

    def _widened(self, span: Span) -> Span:
        """A span cannot end inside a tab."""

        def around(point: int) -> Span:
            last = self._replacements[max(0, bisect_left(self._replacements, point, key=lambda s: s.start) - 1)]
            return (last.start, last.end) if point < last.end else (point, point)

        return around(span[0])[0], around(span[1])[1]
