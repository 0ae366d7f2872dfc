"""An editor's document at one version, and the way between its positions and offsets."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from lacuna.errors import InputError
from lacuna.events import Suggestion
from lacuna.languages import Language
from lacuna.languages.detection import detect_language, language_named
from lacuna.text.document import Span, smallest_edit
from lacuna.text.whitespace import LINE_END

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}  # with a unit's bytes


@dataclass(frozen=True)
class Buffer:
    uri: str
    version: int | None
    text: str
    language_id: str | None
    position_encoding: str

    @cached_property
    def path(self) -> Path | None:
        return Path(name) if self.uri.startswith("file:") and (name := to_fs_path(self.uri)) else None

    @cached_property
    def language(self) -> Language:
        """A name with an extension says more than an editor's own word for the language."""
        if not (self.path and self.path.suffix) and self.language_id not in (None, "", "text", "plaintext"):
            with suppress(InputError):
                return language_named(str(self.language_id).removesuffix("react"))
        return detect_language(self.text, self.path.name if self.path else None)

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or inside a character, stands just before that."""
        if position.line >= len(self._lines):
            return len(self.text)
        (start, end), (codec, size) = self._lines[position.line], _CODECS[self.position_encoding]
        units = self.text[start:end].encode(codec, "replace")[: position.character * size]
        return start + len(units.decode(codec, "ignore"))

    def span(self, place: types.Range) -> Span:
        start, end = sorted((self.offset(place.start), self.offset(place.end)))
        return start, end

    def line_at(self, offset: int) -> Span:
        return self._lines[self._position(offset).line]

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def edit(self, edits: Sequence[Suggestion], *, is_versioned: bool) -> types.WorkspaceEdit:
        changes = [self._smallest(edit) for edit in edits]
        if not is_versioned:
            return types.WorkspaceEdit(changes={self.uri: changes})
        document = types.OptionalVersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])

    @cached_property
    def _lines(self) -> list[Span]:
        """Without their ends. Python's own splitting also breaks at form feeds, which the protocol does not."""
        ends = list(LINE_END.finditer(self.text))
        return list(
            zip([0, *(end.end() for end in ends)], [*(end.start() for end in ends), len(self.text)], strict=True)
        )

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._lines, offset, key=lambda span: span[0]) - 1
        codec, size = _CODECS[self.position_encoding]
        return types.Position(line, len(self.text[self._lines[line][0] : offset].encode(codec, "replace")) // size)

    def _smallest(self, edit: Suggestion) -> types.TextEdit:
        small = smallest_edit(edit.start, self.text[edit.start : edit.end], edit.text, 0.0)
        start, end, text = small.start, small.end, small.text
        # No position lies between a CR and its LF.
        if start and self.text.startswith("\r\n", start - 1):
            start, text = start - 1, f"\r{text}"
        if end and self.text.startswith("\r\n", end - 1):
            end, text = end + 1, f"{text}\n"
        return types.TextEdit(self.range(start, end), text)
