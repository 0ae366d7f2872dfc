"""The prose of AsciiDoc, read block by block as Asciidoctor does. A block holds prose only if its kind is known to."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lacuna.languages.markup.roles import Role, Roles, line_starts
from lacuna.model.types import Interrupt
from lacuna.text.document import Span

_PROSE_STYLES = {
    *("", "normal", "NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION", "quote", "verse", "example", "sidebar", "open"),
    *("abstract", "partintro", "horizontal", "qanda", "glossary", "bibliography", "square", "circle", "disc", "none"),
    *("no-bullet", "unstyled", "unordered", "ordered", "arabic", "decimal", "loweralpha", "upperalpha", "lowerroman"),
    *("upperroman", "lowergreek", "tabs"),
}
_VERBATIM_STYLES = {"source", "listing", "literal"}  # under which even a title's line is code
_DELIMITER = re.compile(
    r"(?P<compound>={4,}|\*{4,}|_{4,}|--)|-{4,}|\.{4,}|\+{4,}|/{4,}|~{4,}|[|,:!]={3,}|(?P<fence>`{3,}).*"
)
_ATTRIBUTES = re.compile(r"\[(?:\[.*\]|(?P<style>[^,#.%=\]]*+)(?P<next>[,#.%=]?).*)\]")
# These leave the block that follows, or that they stand in, as it was.
_UNSEEN = re.compile(r"//(?!//).*|(?:ifn?def|ifeval|endif|include)::.*")
_ENTRY = re.compile(r":!?\w[^:]*:(?: .*)?")
_NO_TEXT = re.compile(r"[\w-]+::\S.*\]|[\w-]+::\[.*\]|[^\w]*")
_HEADING = re.compile(r"(?:={1,6}|#{1,6}) +(?=\S)")
_CAPTION = re.compile(r"\.(?=[^\s.])")
_UNDERLINE = re.compile(r"([-=~^+])\1{4,}")
_ITEM = re.compile(r" *(?:-|[*•]{1,5}|\.{1,5}|\d+\.|[a-zA-Z]\.|[ivxIVX]+\)|<(?:\d+|\.)>) +(?:\[[ x*]\] )?")
_TERM = re.compile(r"\S(?::{2,4}|;;)(?: |$)")
_LEAD = re.compile(r"(?:(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): |> (?=\S))?")
_INLINE = re.compile(
    r"(?s)(?P<literal>\\\S|(?P<twice>\+\+\+?|``|\$\$).*?(?P=twice)|(?<![\"'])`(?![\"'](?!\w)|'s\b).*?(?:`|\Z)"
    r"|(?<![\w+])\+(?=[^\s+]).{0,1000}?\+(?!\w)|<<[^<>]{1,300}>>|\{[\w:-]+\}|\[\[[^\]\n]{0,300}\]\]|\[[#.][^\]\n]{0,300}\]"
    r"|\(\(\([^()]*\)\)\)|\b[a-z][\w-]{0,40}:[^\s\[]{0,500}\[(?:[^\]\\]|\\.)*+\]?|(?<![^\s(*_])[^\s\[`+]{1,500}\[[^\]]{0,1000}\]"
    r"|https?://\S+|&#?\w+;)|[*_#`]|(?::{2,4}|;;)(?=\s)"
)


def asciidoc_roles(text: str, interrupt: Interrupt) -> Roles:
    roles = Roles(len(text))
    for start, end in _Reader(text, roles).paragraphs():
        interrupt()
        roles.set(start, end, Role.PROSE)
        for found in _INLINE.finditer(text, start, end):
            roles.set(*found.span(), Role.LITERAL if found["literal"] else Role.MARK)
    return roles


class _Reader:
    def __init__(self, text: str, roles: Roles) -> None:
        self._roles, self._starts = roles, line_starts(text)
        self._lines = [text[start:end].rstrip() for start, end in pairwise(self._starts)]
        self._at, self._style, self._is_in_list = 0, "", False
        self._open: list[str] = []  # the delimiters of the blocks of prose around the line
        self._may_be_header = True

    def paragraphs(self) -> Iterator[Span]:
        """With titles, and the text of items."""
        while self._at < len(self._lines):
            line = self._lines[number := self._at]
            self._at += 1
            if not line or _UNSEEN.fullmatch(line):
                continue
            if attributes := _ATTRIBUTES.fullmatch(line):
                self._style = _style_of(attributes) or self._style
            elif _ENTRY.fullmatch(line):
                while self._lines[self._at - 1].endswith((" \\", " +")) and self._at < len(self._lines):
                    self._at += 1
            elif delimiter := _DELIMITER.fullmatch(line):
                self._pass(delimiter)
            elif caption := _CAPTION.match(line):
                yield self._span(number, caption.end())
            else:
                yield from self._block(number)
                self._style, self._may_be_header = "", False

    def _pass(self, delimiter: re.Match[str]) -> None:
        closer = delimiter["fence"] or delimiter[0]
        if self._open[-1:] == [closer]:
            self._open.pop()
        elif delimiter["compound"] and self._style in _PROSE_STYLES:
            self._open.append(closer)
        else:
            while self._at < len(self._lines) and self._lines[self._at] != closer:
                self._at += 1
            self._at += 1
        self._style, self._is_in_list = self._style if closer[0] == "/" else "", False

    def _block(self, number: int) -> Iterator[Span]:
        line, below = self._lines[number], "".join(self._lines[number + 1 : number + 2])
        heading = _HEADING.match(line)
        is_underlined = _UNDERLINE.fullmatch(below) and abs(len(below) - len(line)) < 2 and not self._open
        is_title = heading or (is_underlined and line[0].isalnum() and not line.endswith(":"))
        if is_title and self._style not in _VERBATIM_STYLES and (self._style in _PROSE_STYLES or line[0] != "#"):
            yield (span := self._span(number, heading.end() if heading else 0))
            self._roles.headings.append(span)
            if not heading:
                self._roles.rigid[span] = range(len(below) - len(line) - 1, len(below) - len(line) + 2)
                self._at += 1
            if self._may_be_header and (line.startswith(("= ", "# ")) if heading else below[0] == "="):
                self._skip_paragraph()  # the author and the revision
        elif self._style not in _PROSE_STYLES:
            self._skip_paragraph()
        elif not _NO_TEXT.fullmatch(line):
            is_item = bool(_ITEM.match(line) or (_TERM.search(line) and line[0] != " "))
            if (line[0] == " " and not is_item and self._style != "normal") or line.startswith(">  "):
                self._skip_paragraph()
            else:
                self._is_in_list = is_item or (self._is_in_list and self._lines[number - 1] == "+")
                yield self._paragraph(number)

    def _skip_paragraph(self) -> None:
        while self._at < len(self._lines) and (line := self._lines[self._at]) not in ("", "+", *self._open[-1:]):
            if self._style not in _VERBATIM_STYLES and (_DELIMITER.fullmatch(line) or _is_attributes(line)):
                return
            self._at += 1

    def _paragraph(self, first: int) -> Span:
        lead = _ITEM.match(self._lines[first]) or _LEAD.match(self._lines[first])
        while self._at < len(self._lines) and not self._ends_paragraph(self._lines[self._at]):
            self._at += 1
        return self._span(first, lead.end() if lead else 0)[0], self._span(self._at - 1, 0)[1]

    def _ends_paragraph(self, line: str) -> bool:
        is_item = self._is_in_list and (_ITEM.match(line) or _TERM.search(line))
        is_apart = line in ("", "+") or line.startswith(">") or _UNSEEN.fullmatch(line) or _ENTRY.fullmatch(line)
        return bool(is_item or is_apart or _DELIMITER.fullmatch(line) or _is_attributes(line))

    def _span(self, number: int, column: int) -> Span:
        return self._starts[number] + column, self._starts[number] + len(self._lines[number])


def _is_attributes(line: str) -> bool:
    return line.startswith("[") and line.endswith("]")


def _style_of(attributes: re.Match[str]) -> str:
    """A language with no style before it is a listing's."""
    style = (attributes["style"] or "").strip(' "')
    return "" if attributes["next"] == "=" else style or "source" * (attributes["next"] == ",")
