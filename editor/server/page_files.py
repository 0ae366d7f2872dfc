"""A file's way into the page and out again. The browser keeps its bytes, and sends them each time."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Response
from pydantic import Base64Bytes, Field, NonNegativeInt

from lacuna.jobs.options import Body
from lacuna.server.line_ends import with_own_line_ends
from lacuna.text.diff import unified_diff
from lacuna.text.document import checked_text
from lacuna.text.encodings import decode
from lacuna.text.files import TextFile, label_of, text_file
from lacuna.text.notebooks import checked_json, is_json, is_notebook
from lacuna.text.whitespace import LINE_END


class _File(Body):
    name: str  # that it was opened under, which tells its kind
    content: Annotated[Base64Bytes, Field(strict=False)]
    encoding: str | None = None

    def read(self) -> TextFile:
        return text_file(self.name, self.content, self.encoding)


class _Edited(_File):
    text: str
    kept_breaks: list[Annotated[list[NonNegativeInt], Field(min_length=3, max_length=3)]] = Field(default_factory=list)
    as_utf8: bool = False

    def file_and_text(self) -> tuple[TextFile, str]:
        # A notebook's JSON may have been pasted over its cells, or stored by a release that did not read cells.
        if is_notebook(self.name) and is_json(self.text):
            checked_json(self.text)
            file = TextFile(self.name, self.content, decode(self.content, label_of(self.name), self.encoding))
        else:
            file = self.read()
        return file, with_own_line_ends(file.decoded.text, checked_text(self.text), self.kept_breaks)


def open_file(sent: _File) -> dict[str, Any]:
    file = sent.read()
    decoded = file.decoded
    line_ends = [end for end, _ in Counter(LINE_END.findall(decoded.text)).most_common()]
    form = {"encoding": decoded.encoding, "has_mark": bool(decoded.mark), "line_ends": line_ends}
    unshown = {"unshown": file.notebook.unshown} if file.notebook else {}
    return {"text": checked_text(decoded.text), "warning": decoded.warning, "form": form | unshown}


def save_file(edited: _Edited) -> Response:
    file, text = edited.file_and_text()
    if edited.as_utf8:
        file = replace(file, decoded=replace(file.decoded, encoding="utf-8", mark=""))
    return Response(file.encode(text))


def diff_of_file(edited: _Edited) -> str:
    """In UTF-8, as a clipboard holds it."""
    file, text = edited.file_and_text()
    return unified_diff(file.written(file.decoded.text).encode(), file.written(text).encode(), file.name).decode()
