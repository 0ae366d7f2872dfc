"""Edits to several files that belong together, and the places that they leave for the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lacuna.events import Edit, Flag, Reply
from lacuna.languages.symbols.project import Project
from lacuna.text.document import Span, apply_edits
from lacuna.text.whitespace import LINE_END

_UNSURE = 0.5
_MOST_LINES = 8  # that a note names


@dataclass
class Change:
    edits: dict[Path, list[Edit]] = field(default_factory=dict)
    left: dict[Path, list[Flag]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, path: Path, edits: Sequence[Edit] = (), flags: Sequence[Flag] = ()) -> None:
        if edits:
            self.edits[path] = sorted([*self.edits.get(path, ()), *edits], key=lambda it: it.start)
        if flags:
            self.left[path] = sorted({*self.left.get(path, ()), *flags}, key=lambda it: (it.start, it.reason))

    def leave(self, path: Path, span: Span, text: str, reason: str) -> None:
        self.left.setdefault(path, []).append(Flag(*span, text, _UNSURE, "name", reason))

    def added_to(self, reply: Reply, path: Path, text: str) -> Reply:
        """The part of it that is in one file, which has this text."""
        edits = tuple(sorted([*reply.edits, *self.edits.get(path, ())], key=lambda it: (it.start, it.end)))
        flags = tuple(dict.fromkeys([*(reply.flags or ()), *self.left.get(path, ())]))
        return replace(reply, text=apply_edits(text, edits), edits=edits, flags=flags or None)

    def account(self, project: Project, name_of: Callable[[Path], str] = lambda _: "line ") -> list[str]:
        """Its notes, and one that names the first few places to check."""
        places = [(path, flag) for path, flags in self.left.items() for flag in flags]
        shown = [
            f"{name_of(path)}{line_of(project.texts[path], it.start)} ({it.reason})"
            for path, it in places[:_MOST_LINES]
        ]
        more = f", and {len(places) - len(shown)} more" * (len(places) > len(shown))
        return [*self.notes, *[f"Check {', '.join(shown)}{more}."] * bool(shown)]


def line_of(text: str, offset: int) -> int:
    return len(LINE_END.findall(text, 0, offset)) + 1
