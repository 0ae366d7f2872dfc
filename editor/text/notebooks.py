"""A Jupyter notebook as a script of its cells, and the way back to its JSON, of which every other byte stays.

Raw cells, cells that a magic hands to another program, and the code of other kernels are not in the script.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, groupby, zip_longest
from typing import Any, TypeVar

from lacuna.errors import InputError, NothingToDoError
from lacuna.events import Edit, Events, Frame, GapState, Heat, Reply, Suggestion
from lacuna.text.document import Span, apply_edits, smallest_edit

_HEADER = re.compile(r"(?m)^(# %% cell \d+(?: \[markdown\])?)(?:\r?\n|\Z)")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_CHARACTER = re.compile(r"(?is)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")
_BETWEEN = re.compile(r"[\s,:]*")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
_MOST_RUNS_NAMED = 8
_Change = TypeVar("_Change", bound=Suggestion)


def is_notebook(filename: str | None) -> bool:
    return (filename or "").lower().endswith(".ipynb")


def is_json(text: str) -> bool:
    """As opposed to a script, whose headers no JSON can hold."""
    return text.lstrip("\ufeff \t\r\n").startswith("{") and not _HEADER.search(text)


def checked_json(text: str) -> str:
    """Of a notebook of any format, which need not be one that Lacuna can read as cells."""
    try:
        if not {"cells", "worksheets"} & json.loads(text.lstrip("\ufeff")).keys():
            raise ValueError("it has no cells")
    except (ValueError, RecursionError) as error:
        raise InputError(f"The text is not a notebook's JSON ({error}); mend it, or undo the change.") from None
    return text


@dataclass
class _Cell:
    number: int
    is_markdown: bool
    source: str
    start: int  # of the source's value in the JSON
    raw: str  # that value
    is_ascii: bool  # whether the notebook escapes all else
    why_unshown: str | None

    @property
    def header(self) -> str:
        return f"# %% cell {self.number}{' [markdown]' * self.is_markdown}"

    @cached_property
    def body(self) -> str:
        lines = self.source.split("\n")
        return "\n".join(f"# {line}" if line else "#" for line in lines) if self.is_markdown else self.source

    @cached_property
    def places(self) -> list[int]:
        """The offset in the JSON of each character of the source, and of its end."""
        strings = [found.span(1) for found in _STRING.finditer(self.raw)]
        own = [found.start() for span in strings for found in _CHARACTER.finditer(self.raw, *span)]
        return [self.start + place for place in (*own, strings[-1][1] if strings else 1)]

    def source_of(self, body: str) -> str:
        return re.sub(r"(?m)^# ?", "", body) if self.is_markdown else body

    def in_json(self, edit: Edit) -> tuple[int, int, str]:
        """An edit of the source."""
        lines = [json.dumps(line, ensure_ascii=self.is_ascii)[1:-1] for line in edit.text.split("\n")]
        margin = self.raw[1:].partition('"')[0] if '"' in self.raw else ""
        text = (f'\\n",{margin}"' if self.raw[0] == "[" else "\\n").join(lines)
        return self.places[edit.start], self.places[edit.end], text if '"' in self.raw else f'"{text}"'


class Notebook:
    def __init__(self, text: str, label: str) -> None:
        self._text, self._label = text, label
        try:
            cells = list(_cells_in(text))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{label} is not a valid notebook, since its JSON breaks at line {error.lineno}; mend it there."
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{label} is not a valid notebook of format 4; open and save it in Jupyter.") from None
        self._cells = [cell for cell in cells if not cell.why_unshown]
        self.unshown = _unshown(cells)
        if cell := next((cell for cell in self._cells if _HEADER.search(f"{cell.body}\n")), None):
            raise InputError(
                f"Cell {cell.number} of {label} has a line that Lacuna takes for a cell's start; reword it."
            )
        parts = [f"{cell.header}\n{cell.body}\n\n" for cell in self._cells]
        self.script = "".join(parts)[:-1]
        starts = accumulate(map(len, parts), initial=0)
        self._starts = [start + len(cell.header) + 1 for start, cell in zip(starts, self._cells, strict=False)]

    def require_cells(self) -> None:
        if not self._cells:
            advice = self.unshown or "Add one in Jupyter."
            raise NothingToDoError(f"{self._label} has no cell that Lacuna can edit. {advice}")

    def written(self, script: str) -> str:
        """The notebook, with the cells as this script has them."""
        lead, *parts = _HEADER.split(script)
        self._check_headers(lead, parts[::2])
        edits = []
        for cell, part in zip(self._cells, parts[1::2], strict=True):
            # A break that is typed between two cells takes the form of those inside them.
            end = r"\n" if cell.body.endswith("\r") else r"\r?\n"
            body = re.sub(rf"{end}\Z" if cell is self._cells[-1] else rf"({end}){{1,2}}\Z", "", part, count=1)
            for edit in _changes(cell.source, cell.source_of(body)) if body != cell.body else ():
                edits.append(Edit(*cell.in_json(edit), 0.0))
        return apply_edits(self._text, edits)

    def _check_headers(self, lead: str, found: list[str]) -> None:
        own = [cell.header for cell in self._cells]
        for wanted, given in zip_longest(own, found):
            if wanted != given:
                is_lost = wanted and (wanted not in found or (found.count(given) == 1 and given in own))
                advice = f"put the line '{wanted}' back where it was" if is_lost else f"remove the added line '{given}'"
                raise InputError(f"A notebook keeps its cells; {advice}.")
        if lead.strip():
            advice = f"move what is above '{own[0]}' into a cell" if own else "add text to this one in Jupyter"
            raise InputError(f"A notebook keeps its cells; {advice}.")

    def span_in_script(self, span: Span) -> Span:
        """Of a span in the JSON."""
        for cell, start in zip(self._cells, self._starts, strict=True):
            if cell.start <= span[0] <= span[1] <= cell.start + len(cell.raw):
                first, last = (min(bisect_left(cell.places, edge), len(cell.source)) for edge in span)
                offsets = [
                    at for at, found in enumerate(re.sub(r"(?m)^# ?", _hidden, cell.body) + " ") if found != "\0"
                ]
                return (
                    (start + offsets[first], start + offsets[last])
                    if cell.is_markdown
                    else (start + first, start + last)
                )
        raise InputError(f"The range from {span[0]} to {span[1]} is not in the source of one cell; give one that is.")

    def events_in_json(self, events: Events) -> Events:
        """Those of a job that runs on the script."""
        for event in events:
            yield self._event_in_json(event)

    def _event_in_json(self, event: Frame | Reply) -> Frame | Reply:
        heat = event.heat and tuple(Heat(*self._in_json(it.start, it.end, "")[:2], it.value) for it in event.heat)
        if isinstance(event, Frame):
            return replace(event, gaps=tuple(map(self._state_in_json, event.gaps)), heat=heat)
        edits = []
        for edit in event.edits:
            others = (replace(it, text=self._in_json(edit.start, edit.end, it.text)[2]) for it in edit.alternatives)
            edits.append(replace(self._moved(edit), alternatives=tuple(others)))
        suggestions = event.suggestions and tuple(map(self._moved, event.suggestions))
        flags, text = event.flags and tuple(map(self._moved, event.flags)), apply_edits(self._text, edits)
        notes = (*(event.notes or ()), self.unshown) if self.unshown else event.notes
        return replace(
            event, text=text, edits=tuple(edits), notes=notes, suggestions=suggestions, flags=flags, heat=heat
        )

    def _moved(self, change: _Change) -> _Change:
        start, end, text = self._in_json(change.start, change.end, change.text)
        return replace(change, start=start, end=end, text=text)

    def _state_in_json(self, state: GapState) -> GapState:
        pieces = (replace(it, text=self._in_json(state.start, state.start, it.text)[2]) for it in state.pieces)
        return GapState(*self._in_json(state.start, state.end, "")[:2], tuple(pieces))

    def _in_json(self, start: int, end: int, text: str) -> tuple[int, int, str]:
        index = max(0, bisect_right(self._starts, start) - 1)
        cell, first = self._cells[index], self._starts[index]
        # A line's removal may take the break before it, which at a cell's start is the header's.
        if index + 1 < len(self._cells) and start + 1 == self._starts[index + 1]:
            return self._in_json(start + 1, end + 1, text.removeprefix("\n") + "\n" * bool(text))
        start, end = (len(cell.source_of(cell.body[: max(0, edge - first)])) for edge in (start, end))
        return cell.in_json(Edit(start, end, cell.source_of(f"x{text}")[1:], 0.0))


def _hidden(mark: re.Match[str]) -> str:
    return "\0" * len(mark[0])


def _changes(old: str, new: str) -> Iterator[Edit]:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for tag, first, last, new_first, new_last in SequenceMatcher(None, before, after, False).get_opcodes():
        if tag != "equal":
            texts = "".join(before[first:last]), "".join(after[new_first:new_last])
            yield smallest_edit(sum(map(len, before[:first])), *texts, 0.0)


def _cells_in(text: str) -> Iterator[_Cell]:
    json.loads(text.lstrip("\ufeff"))
    top = {name: (value, start) for name, value, start, _ in _members(text, text.index("{"))}
    about = top["metadata"][0] if "metadata" in top else {}
    language = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get("name") or "python"
    is_ascii = text.isascii() and "\\u" in text
    for number, (_, cell, at, _) in enumerate(_members(text, top["cells"][1]), 1):
        source, kind = "".join(cell.get("source", "")), cell["cell_type"]
        why = _why_unshown(kind, source, language)
        # The format allows later kinds of cell, which may have no source.
        start, end = (at, at) if why else {name: span for name, _, *span in _members(text, at)}["source"]
        yield _Cell(number, kind == "markdown", source, start, text[start:end], is_ascii, why)


def _why_unshown(kind: str, source: str, language: str) -> str | None:
    if kind != "code":
        return {"markdown": None, "raw": "raw text"}.get(kind, "an unknown kind")
    if not language.lower().startswith("python"):
        return f"{language:.40} code"
    if source.lstrip().startswith("%%") and not source.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return f"run by {source.split(maxsplit=1)[0]:.40}"
    return None


def _unshown(cells: list[_Cell]) -> str:
    """A sentence on the cells that are not in the script, or nothing."""
    numbers: dict[str, list[int]] = {}
    for cell in cells:
        if cell.why_unshown:
            numbers.setdefault(cell.why_unshown, []).append(cell.number)
    listed = "; ".join(f"{_named(own)} ({why})" for why, own in numbers.items())
    return listed and f"Lacuna reads only Python and Markdown cells, so it leaves out, unchanged: {listed}."


def _named(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0])]
    named = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RUNS_NAMED])
    more = sum(map(len, runs[_MOST_RUNS_NAMED:]))
    return f"cell{'s' * (len(numbers) > 1)} {named}{f' and {more} more' * bool(more)}"


def _members(text: str, start: int) -> Iterator[tuple[Any, Any, int, int]]:
    """The name, if any, the value and the place of each member of the object or array that starts there."""

    def skipped(at: int) -> int:
        return found.end() if (found := _BETWEEN.match(text, at)) else at

    read, at, name = json.JSONDecoder().raw_decode, start + 1, None
    while text[at := skipped(at)] not in "]}":
        if text[start] == "{":
            name, at = read(text, at)
        value, end = read(text, at := skipped(at))
        yield name, value, at, end
        at = end
