"""Drafts that use the names that exist: in place of one that does not, and where an import waits to be used."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from lacuna.events import Pieces, fixed, pieces_between, pieces_until
from lacuna.languages import Language
from lacuna.model.surroundings import Surroundings
from lacuna.model.types import Draft, Task
from lacuna.text.whitespace import indent_width
from lacuna.verify.names import Names, ProjectFile, names_at

_MOST_MENDED = 4
_LEAST_LIKENESS = 60  # percent, of a name in scope to one that is not
_MOST_WANTED = 3  # a file with more imports that it never uses is passing them on, or is untidy
_MOST_OPENINGS = 3
# Where a statement's value starts.
_HEAD = re.compile(r" *(?:(?:return|raise|yield|await|throw|if|with) |[^=(\n]+ :?= )*")


@dataclass(frozen=True)
class Beyond:
    """What lies outside a task's window: the rest of the document, and the project."""

    before: str = ""
    after: str = ""
    files: tuple[ProjectFile, ...] = ()
    filename: str | None = None

    def names_for(self, place: Surroundings, language: Language) -> Names:
        return names_at(self.before + place.before, place.after + self.after, language, self.files, self.filename)


def share_left_wanting(text: str, names: Names) -> float:
    """Of the imports that only the gap could use, and the attributes that only it could set."""
    wanted = [*idle_imports(names), *_unassigned(names)]
    return sum(not _has(text, name) for name in wanted) / (len(wanted) or 1)


def mended(draft: Draft, task: Task, names: Names) -> Iterator[Draft]:
    """With each of the likest names in place of its first that does not exist. No model has weighed these yet."""
    for missing in names.missing_in(draft.text)[:1]:
        uses = [it.start for it in names.missing_in(draft.text) if it.name == missing.name]
        idle = idle_imports(names) if missing.kind == "name" else []
        likeness = {
            it: fuzz.ratio(missing.name, it) + 100 * (it in idle) for it in missing.existing if it != missing.name
        }
        # A type has few members, so any may be meant. Those that the document uses are likelier.
        fit = (it for it in likeness if (likeness[it] >= _LEAST_LIKENESS or missing.owner) and not it.startswith("__"))
        for name in sorted(fit, key=lambda it: -likeness[it] - 25 * (it in task.names))[:_MOST_MENDED]:
            pieces = draft.pieces
            for start in reversed(uses):
                rest = pieces_between(pieces, start + len(missing.name), len(draft.text) + len(name) * len(uses))
                pieces = pieces_until(pieces, start) + fixed(name) + rest
            yield replace(draft, pieces=pieces, log_probability=None)


def wanted_openings(drafts: Sequence[Draft], task: Task, names: Names) -> list[Pieces]:
    """Starts with a name that the best draft lacks: an attribute to set, or an import as another draft's value."""
    found: dict[str, Pieces] = {}
    for draft in drafts[:1] if not task.line_before.strip() else ():
        indent = " " * indent_width(draft.text)
        value = "".join(f" {it}" for it in idle_imports(names)[:1])
        found |= {it: fixed(indent) + fixed(f"{it} ={value}") for it in _unassigned(names) if not _has(draft.text, it)}
    for draft in drafts:
        head = _HEAD.match(task.line_before + draft.text)
        if head and (end := head.end() - len(task.line_before)) >= 0:
            for name in (it for it in idle_imports(names) if not _has(drafts[0].text, it)):
                found.setdefault(draft.text[:end] + name, pieces_until(draft.pieces, end) + fixed(name))
    return list(found.values())[:_MOST_OPENINGS]


def idle_imports(names: Names) -> list[str]:
    return names.idle_imports if len(names.idle_imports) <= _MOST_WANTED else []


def _unassigned(names: Names) -> list[str]:
    return names.unassigned if len(names.unassigned) <= _MOST_WANTED else []


def _has(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}\b", text))
