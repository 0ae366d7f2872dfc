"""The bounded part of a document that one group of gaps is written in."""

from collections.abc import Mapping, Sequence

from lacuna.jobs.context import CONTEXT_CHARACTERS
from lacuna.jobs.fill.filling import Filling
from lacuna.jobs.fill.shapes import Place
from lacuna.languages import Language
from lacuna.languages.excerpts import whole_statements
from lacuna.model.types import Blank, Part, Unwritten
from lacuna.text.whitespace import WhitespaceStyle, normalized

_UNWRITTEN_GAP = Unwritten(4)
_OTHER_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")


class Window:
    def __init__(self, text: str, language: Language, fillings: Sequence[Filling], group: Sequence[Filling]) -> None:
        self.language = language
        start = max(0, group[0].gap.start - CONTEXT_CHARACTERS)
        end = min(len(text), group[-1].gap.end + CONTEXT_CHARACTERS)
        self._is_cut = (start > 0, end < len(text))
        self.style = WhitespaceStyle.of(text[start:end], prefers_tabs=language.prefers_tabs)
        self._items: list[str | Filling] = []
        position = start
        for filling in fillings:
            if start <= filling.gap.end and filling.gap.start <= end:
                self._items += [_readable(text[position : filling.gap.start]), filling]
                position = filling.gap.end
        self._items.append(_readable(text[position:end]))

    def place(self, filling: Filling) -> Place:
        index = self._items.index(filling)
        return Place(_joined(self._items[:index], {}), _joined(self._items[index + 1 :], {}), self.language)

    def parts(self, blanks: Mapping[Filling, Blank]) -> list[Part]:
        """What the model sees: these blanks, and never the text that was masked."""
        parts: list[Part] = []
        for item in self._items:
            if isinstance(item, str):
                parts.append(item)
            elif item in blanks:
                parts += [item.lead, blanks[item], item.trail]
            else:
                parts.append(item.stand_in if item.fills else _UNWRITTEN_GAP)
        return parts

    def excerpt(self, texts: Mapping[Filling, str]) -> str:
        """What the parser sees, with these texts in these gaps."""
        first, last = min(map(self._items.index, texts)), max(map(self._items.index, texts))
        before, after = _joined(self._items[:first], {}), _joined(self._items[last + 1 :], {})
        before, after = whole_statements(before, after, cut_before=self._is_cut[0], cut_after=self._is_cut[1])
        whole = {filling: filling.lead + text + filling.trail for filling, text in texts.items()}
        return before + _joined(self._items[first : last + 1], whole) + after


def _readable(text: str) -> str:
    """The models take no other space for one, and would write their own beside it."""
    return normalized(text).translate(_OTHER_SPACES)


def _joined(items: Sequence[str | Filling], texts: Mapping[Filling, str]) -> str:
    return "".join(item if isinstance(item, str) else texts.get(item, item.stand_in) for item in items)
