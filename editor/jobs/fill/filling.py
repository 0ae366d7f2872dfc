"""A gap while it is being written, and the bounded part of the document that it is written in."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from lacuna.events import Alternative, Edit, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.context import CONTEXT_CHARACTERS
from lacuna.jobs.fill.continuing import continuation_at
from lacuna.jobs.fill.shapes import body_margins, split_margins, task_for
from lacuna.jobs.holding import reason_to_hold
from lacuna.jobs.writing.naming import Beyond
from lacuna.jobs.writing.ranking import Ranked
from lacuna.languages import Language
from lacuna.model.surroundings import Surroundings
from lacuna.model.types import Task
from lacuna.text.document import Gap
from lacuna.text.markers import MARKER
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import WhitespaceStyle, normalized
from lacuna.verify.names import Names, ProjectFile

_MOST_VERSIONS = 5
_ALIKE = 80  # percent, from which a passage is no alternative to a better one
_OTHER_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")


class Filling:
    """Holds its text as the model sees it, and gives it out in the document's own layout."""

    def __init__(self, gap: Gap, text: str) -> None:
        self.gap, self._original = gap, text[gap.start : gap.end]
        self.lead = self.trail = ""  # white space that is kept around the fill
        self.is_given = gap.pieces is not None and None not in gap.pieces  # so that nothing is left to write
        is_hidden = gap.is_marker or gap.pieces is not None or MARKER.fullmatch(self._original)
        self._old = "" if is_hidden else normalized(self._original)
        self._fills: list[Ranked] = []  # best first
        self._style, self._in_indentation, self.is_passage = WhitespaceStyle(), False, False

    def task(self, around: Surroundings, language: Language, style: WhitespaceStyle) -> Task:
        self.lead, old, self.trail = split_margins(self._old, around, language)
        self._style, self._in_indentation, gap = style, not around.line_before.strip(), self.gap
        goes_on, count = gap.shape == "continue", None
        gap = replace(gap, shape=None) if goes_on else gap
        is_free = not (self._old or gap.pieces) and gap.shape in (None, "line", "block")
        if is_free and (margins := body_margins(around, language)):
            self.lead, self.trail, has_body = margins
            gap = replace(gap, shape=gap.shape or ("line" if has_body else "block"))
        elif is_free and goes_on:
            kind, count, self.lead = continuation_at(around, language)
            gap = replace(gap, shape=kind)
        task = task_for(gap, Surroundings(around.before + self.lead, self.trail + around.after), language, old)
        task = replace(task, count=count or task.count)
        self.is_passage = task.is_passage
        return task

    @property
    def pieces(self) -> Pieces:
        return self._fills[0].pieces if self._fills else ()

    @property
    def stand_in(self) -> str:
        """What a neighbouring gap should take this one for. The text that was masked is never shown."""
        if self.is_given:
            return normalized(self._given)
        stand_ins = {"sentence": "X.", "paragraph": "X.", "block": "", "continue": ""}
        return self.lead + text_of(self.pieces) + self.trail if self._fills else stand_ins.get(str(self.gap.shape), "x")

    def take(self, ranked: Sequence[Ranked]) -> None:
        for fill in ranked:
            if not (self.is_passage and any(_is_alike(fill.text, other.text) for other in self._fills)):
                self._fills.append(fill)
        del self._fills[_MOST_VERSIONS:]

    def state(self, pieces: Pieces | None = None) -> GapState:
        """With its best fill, if no pieces are given."""
        whole = (*fixed(self.lead), *(self.pieces if pieces is None else pieces), *fixed(self.trail))
        restored = self._style.restored_pieces(whole, in_indentation=self._in_indentation)
        return GapState(self.gap.start, self.gap.end, restored)

    def edit(self, names: Names | None, line: int, *, has_origin: bool) -> Edit | None:
        """None if the gap came back as it was. Only code has `names`, and a score that is a chance."""
        if self.is_given:
            return Edit(self.gap.start, self.gap.end, self._given, 1.0) if self._given != self._original else None
        if not self._fills or self.stand_in == normalized(self._original):
            return None
        best, *others = (
            Alternative(
                text_of(self.state(fill.pieces).pieces),
                round(fill.score, 6),
                it.origin if has_origin else None,
                it,
                reason_to_hold(line, names.missing_in(fill.text), fill.score) if names else None,
            )
            for fill in self._fills
            for it in [Proposed.of(fill.pieces)]
        )
        return Edit.offering(self.gap.start, self.gap.end, best, (other for other in others if other.text.strip()))

    @property
    def _given(self) -> str:
        return "".join(piece or "" for piece in self.gap.pieces or ())


class Window:
    def __init__(self, text: str, language: Language, fillings: Sequence[Filling], group: Sequence[Filling]) -> None:
        self._language, self._group = language, group
        start = max(0, group[0].gap.start - CONTEXT_CHARACTERS)
        end = min(len(text), group[-1].gap.end + CONTEXT_CHARACTERS)
        self._document, self._fillings = text, fillings
        self._is_cut = (start > 0, end < len(text))
        self._style = WhitespaceStyle.of(text[start:end], prefers_tabs=language.prefers_tabs)
        near = [it for it in fillings if start <= it.gap.end and it.gap.start <= end]
        self._span = min(start, near[0].gap.start), max(end, near[-1].gap.end)
        self._items = self._items_in(*self._span)

    def beyond(self, files: tuple[ProjectFile, ...], filename: str | None) -> Beyond:
        sides = ((0, self._span[0]), (self._span[1], len(self._document)))
        before, after = (_joined(self._items_in(*side, without=self._items)) for side in sides)
        return Beyond(before, after, files, filename)

    def tasks(self) -> list[Task]:
        tasks, places = [], list(map(self._items.index, self._group))
        for number, (filling, at) in enumerate(zip(self._group, places, strict=True)):
            task = filling.task(Surroundings(self._text(0, at), self._text(at + 1, None)), self._language, self._style)
            between = self._group[number - 1].trail + self._text(places[number - 1] + 1, at) + filling.lead
            tasks.append(replace(task, is_cut=self._is_cut, follows=between if number else None))
        return tasks

    def around(self, filling: Filling) -> Surroundings:
        at = self._items.index(filling)
        return Surroundings(self._text(0, at) + filling.lead, filling.trail + self._text(at + 1, None))

    def _text(self, start: int, end: int | None) -> str:
        return _joined(self._items[start:end])

    def _items_in(self, start: int, end: int, without: Sequence[object] = ()) -> list[str | Filling]:
        items, position = list[str | Filling](), start
        for filling in self._fillings:
            if start <= filling.gap.start and filling.gap.end <= end and filling not in without:
                items += [_readable(self._document[position : filling.gap.start]), filling]
                position = filling.gap.end
        return [*items, _readable(self._document[position:end])]


def _joined(items: Sequence[str | Filling]) -> str:
    return "".join(item if isinstance(item, str) else item.stand_in for item in items)


def _readable(text: str) -> str:
    """The models take no other space for one, and would write their own beside it."""
    return normalized(text).translate(_OTHER_SPACES)


def _is_alike(text: str, other: str) -> bool:
    return sentences_in(text)[:1] == sentences_in(other)[:1] or fuzz.ratio(text, other) >= _ALIKE
