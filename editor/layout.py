"""Line ends and tabs. The model always sees LF and spaces; its fills get the document's own forms."""

import re
from collections import Counter
from dataclasses import dataclass

_TAB = " " * 4
_LINE_END = re.compile(r"\r\n?|\n")


def normalised(text: str) -> str:
    text = _LINE_END.sub("\n", text.replace("\ufeff", ""))
    return re.sub(r"(?m)^[ \t]*\t", lambda indent: indent[0].replace("\t", _TAB), text)


def indent_width(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


@dataclass(frozen=True)
class Layout:
    line_end: str
    uses_tabs: bool

    @classmethod
    def of(cls, text: str, language: str) -> "Layout":
        line_ends = Counter(_LINE_END.findall(text)).most_common(1)
        indents = Counter(re.findall(r"(?:^|[\r\n])(\t|  )", text)).most_common(1)
        return cls(
            line_end=line_ends[0][0] if line_ends else "\n",
            uses_tabs=indents[0][0] == "\t" if indents else language in ("go", "make"),
        )

    def restored(self, text: str, *, in_indentation: bool) -> str:
        if self.uses_tabs:
            start = r"(?m)^" if in_indentation else r"(?<=\n)"
            text = re.sub(f"{start}(?:{_TAB})+", lambda indent: indent[0].replace(_TAB, "\t"), text)
        return text.replace("\n", self.line_end)
