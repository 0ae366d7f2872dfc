"""Carries a change to one file's definitions through its project, as one change."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.events import Reply, Stats
from lacuna.languages.callers import following
from lacuna.languages.detection import language_of
from lacuna.languages.renaming import Request, renaming
from lacuna.languages.symbols.change import Change, line_of
from lacuna.languages.symbols.meant import declares
from lacuna.project.neighbours import Neighbours
from lacuna.text.files import TextFile

_MOST_LISTED = 50


class Result(NamedTuple):
    file: TextFile
    reply: Reply


class Followed(NamedTuple):
    results: list[Result]  # the file's own comes first
    has_left: bool = False  # a place that the user must check


def starting_points(files: Sequence[TextFile], alias: str | None, request: Request) -> list[str]:
    """Of several, the one that declares the name for the others or, with none, each that has the name."""
    having = [file for file in files if re.search(rf"(?<!\w){re.escape(request.old)}(?!\w)", file.decoded.text)]
    followers = [Follower(file, alias) for file in having]
    declaring = [it for it in followers if request.old and declares(it.project, request.old)]
    if not declaring:
        return [it.file.name for it in followers if not it.project.language.is_prose] or [it.name for it in having]
    first = declaring[0]
    change = renaming(first.project, (0, len(first.file.decoded.text)), request)
    if other := next((it for it in declaring[1:] if not change or it.project.path not in change.edits), None):
        raise InputError(
            f"{first.file.label} and {other.file.label} each have their own {request.old}; name the one file."
        )
    return [first.file.name]


class Follower:
    def __init__(self, file: TextFile, alias: str | None, leaves_out: Callable[[Path], bool] = lambda _: False) -> None:
        self.file, text = file, file.decoded.text
        self._around = Neighbours(Path(file.name), text, language_of(text, alias, file.name), leaves_out)
        self.project = self._around.project

    def renamed(self, request: Request, selection: Mapping[str, int] | None, terminal: Terminal) -> Followed | None:
        """None where it takes a model."""
        span = (selection["start"], selection["end"]) if selection else (0, len(self.file.decoded.text))
        change = renaming(self.project, span, request)
        return self._spread(_unchanged(self.file, change.notes), change, terminal) if change else None

    def followed(self, reply: Reply, terminal: Terminal, *, is_reviewed: bool) -> Followed:
        """An edit that the user has turned down is not made again."""
        change = following(self.project, reply.edits)
        if is_reviewed:
            change.edits.pop(self.project.path, None)
        return self._spread(reply, change, terminal)

    def _spread(self, reply: Reply, change: Change, terminal: Terminal) -> Followed:
        own, files = (
            self.project.path,
            {it: replace(file, name=os.path.relpath(it)) for it, file in self._around.files.items()},
        )
        files[own] = self.file
        places = [(path, it) for path, flags in change.left.items() for it in flags]
        # The job has spoken of those that it saw.
        unsaid = [(files[path], it) for path, it in places if path != own or it not in (reply.flags or ())]
        lines = [
            f"{file.name}:{line_of(file.decoded.text, it.start)}: {it.reason}" for file, it in unsaid[:_MOST_LISTED]
        ]
        more = [f"There are {len(unsaid) - len(lines)} more; --json lists them."] * (len(unsaid) > len(lines))
        for line in [*change.notes, *lines, *more, *self._around.unread]:
            terminal.say(line)
        replies = {own: reply} | {it: _unchanged(files[it]) for it in sorted({*change.edits, *change.left} - {own})}
        results = [
            Result(files[path], change.added_to(it, path, files[path].decoded.text)) for path, it in replies.items()
        ]
        return Followed(results, bool(places or self._around.unread))


def _unchanged(file: TextFile, notes: Sequence[str] = ()) -> Reply:
    return Reply(file.decoded.text, (), Stats(0, 0, 0.0), tuple(notes) or None)
