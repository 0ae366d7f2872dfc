"""Carries an action's change to one document's definitions through its project, as one edit of the workspace."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path

from lacuna.errors import LacunaError
from lacuna.events import Edit, Flag
from lacuna.languages.callers import following
from lacuna.languages.renaming import renaming, request_in
from lacuna.languages.symbols.change import Change
from lacuna.lsp.actions import Options
from lacuna.lsp.buffer import Buffer
from lacuna.project.neighbours import Neighbours
from lacuna.text.files import read_file
from lacuna.text.notebooks import is_notebook


class Follower:
    def __init__(self, buffer: Buffer, path: Path, others: Sequence[Buffer]) -> None:
        """The `others` are open, and stand for their files."""
        self._buffer = buffer
        self._open = {it.path.resolve(): it for it in (*others, buffer) if it.path and not is_notebook(it.path.name)}
        self._around = Neighbours(
            path, buffer.text, buffer.language, unsaved={at: it.text for at, it in self._open.items()}
        )
        self._project = self._around.project

    def renamed(self, options: Options) -> Change | None:
        """None where it takes a model."""
        request, selection = (
            request_in(options["instruction"]),
            (options["selection"]["start"], options["selection"]["end"]),
        )
        return (
            self._without_notebooks(change)
            if request and (change := renaming(self._project, selection, request))
            else None
        )

    def followed(self, edits: Sequence[Edit], known: Sequence[Flag]) -> Change:
        """With these edits, and without the places that are `known`."""
        change, own = following(self._project, edits), self._project.path
        change.add(own, edits)
        change.left[own] = [it for it in change.left.get(own, ()) if it not in known]
        return self._without_notebooks(change)

    def account(self, change: Change) -> list[str]:
        return [*change.account(self._project, lambda path: f"{self.label(path)}:"), *self._around.unread]

    def label(self, path: Path) -> str:
        return os.path.relpath(path, self._around.root)

    def others_in(self, change: Change) -> list[str]:
        return [self.label(path) for path in sorted(change.edits) if path != self._project.path]

    def edit(self, change: Change, now: Sequence[Buffer], *, is_versioned: bool) -> types.WorkspaceEdit:
        """For the documents that are open `now`, and the files of the rest."""
        opened, parts = {it.path.resolve(): it for it in now if it.path}, []
        for path, edits in change.edits.items():
            closed = replace(self._buffer, uri=from_fs_path(str(path)) or "", version=None)
            buffer = opened.get(path) or replace(closed, text=read_file(str(path)).decoded.text)
            if buffer.text != self._project.source(path).text:
                raise LacunaError(f"{self.label(path)} has changed, so the action was dropped; run it again.")
            parts.append(buffer.edit(edits, is_versioned=is_versioned))
        if is_versioned:
            return types.WorkspaceEdit(document_changes=[it for part in parts for it in part.document_changes or ()])
        changes: Mapping[str, Sequence[types.TextEdit]] = {
            uri: it for part in parts for uri, it in (part.changes or {}).items()
        }
        return types.WorkspaceEdit(changes=changes)

    def _without_notebooks(self, change: Change) -> Change:
        """An editor has no place in a notebook's JSON for an edit of its cells."""
        for path in [it for it in change.edits if is_notebook(it.name)]:
            reason = "an editor cannot change a notebook, and the command can"
            change.add(
                path, flags=[Flag(it.start, it.end, it.text, it.score, "name", reason) for it in change.edits.pop(path)]
            )
        return change
