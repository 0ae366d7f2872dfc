"""Line ends, tabs and accents. The model sees LF, spaces and composed letters; fills get the document's forms."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lacuna.events import Option, Piece
from lacuna.model.surroundings import indent_width as indent_width

_TAB = " " * 4
LINE_END = re.compile(r"\r\n?|\n")
# Everything that `normalized` may change.
IRREGULAR = re.compile(
    r"\r\n?|\ufeff|(?<![^\r\n\ufeff])[ \t]*\t|[^\W\d_][\u0300-\u036f\u3099\u309a\u1161-\u1175\u11a8-\u11c2]+"
)


def normalized(text: str) -> str:
    if text.isascii() and "\t" not in text and "\r" not in text:
        return text  # most are so, and the pattern is slow
    return IRREGULAR.sub(lambda found: regular_form(found[0]), text)


def line_at(text: str, offset: int) -> tuple[int, int]:
    """Without its line break, which counts as the line's own."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def lines_in(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """Those that the stretch touches, each whole."""
    while start <= (len(text) if end is None else min(end - 1, len(text))):
        yield (line := line_at(text, start))
        start = line[1] + 1


def without_margins(text: str, span: tuple[int, int], *, keeps_indent: bool = False) -> tuple[int, int]:
    """Without the white space at its ends, or with all of its first line's indentation if it starts there."""
    chosen = text[slice(*span)]
    if not chosen.strip():
        return span[1], span[1]
    start, end = span[1] - len(chosen.lstrip()), span[0] + len(chosen.rstrip())
    line_start = line_at(text, start)[0]
    return line_start if keeps_indent and not text[line_start:start].strip() else start, end


def indented_like(model: str, code: str) -> str:
    """With the model's margin and, where one indents by two spaces and the other by four, its step."""
    bare, code = textwrap.dedent(model), textwrap.dedent(code).strip("\n")
    wanted, step = (min(filter(None, map(indent_width, it.split("\n"))), default=0) for it in (bare, code))
    if {wanted, step} == {2, 4}:
        code = re.sub(r"(?m)^ +", lambda spaces: " " * (len(spaces[0]) * wanted // step), code)
    return textwrap.indent(code, model[: len(model.partition("\n")[0]) - len(bare.partition("\n")[0])])


def regular_form(irregular: str) -> str:
    plain = LINE_END.sub("\n", irregular).replace("\ufeff", "").replace("\t", _TAB)
    return unicodedata.normalize("NFC", plain)


def usual_line_end(text: str) -> str:
    counts = Counter(LINE_END.findall(text)).most_common(1)
    return counts[0][0] if counts else "\n"


@dataclass(frozen=True)
class WhitespaceStyle:
    line_end: str = "\n"
    uses_tabs: bool = False
    decomposes: bool = False
    indent: str = ""  # of a line that new ones must line up with, character for character

    @classmethod
    def of(cls, text: str, *, prefers_tabs: bool) -> "WhitespaceStyle":
        indents = Counter(re.findall(r"(?:^|[\r\n])(\t|  )", text)).most_common(1)
        return cls(
            line_end=usual_line_end(text),
            uses_tabs=indents[0][0] == "\t" if indents else prefers_tabs,
            decomposes=unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text),
        )

    def restored(self, text: str, *, in_indentation: bool) -> str:
        if self.uses_tabs or self.indent:
            start = r"(?m)^" if in_indentation else r"(?<=\n)"
            text = re.sub(f"{start} +", lambda spaces: self._indentation(spaces[0]), text)
        if self.decomposes:
            text = unicodedata.normalize("NFD", text)
        return text.replace("\n", self.line_end)

    def _indentation(self, spaces: str) -> str:
        kept = self.indent if spaces.startswith(regular_form(self.indent)) else ""
        rest = spaces.removeprefix(regular_form(kept))
        return kept + (rest.replace(_TAB, "\t") if self.uses_tabs else rest)

    def restored_pieces(self, pieces: Iterable[Piece], *, in_indentation: bool) -> tuple[Piece, ...]:
        restored = []
        for piece in pieces:
            runners_up = piece.runners_up and tuple(
                Option(self.restored(other.text, in_indentation=in_indentation), other.p) for other in piece.runners_up
            )
            text = self.restored(piece.text, in_indentation=in_indentation)
            restored.append(replace(piece, text=text, runners_up=runners_up))
            _, line_break, line = piece.text.rpartition("\n")
            in_indentation = (in_indentation or bool(line_break)) and not line.strip()
        return tuple(restored)
