"""The prose of AsciiDoc. Tables, and blocks that are not known to hold prose, are left alone."""

import re

from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt

_OUTSIDE = re.compile(
    r"(?m)^(?P<fence>-{4,}|\.{4,}|\+{4,}|/{4,}|[|,:]={3,}) *\n(?s:.*?)(?:^(?P=fence) *$|\Z)"
    r"|^```(?s:.*?)(?:^```|\Z)"
    # A style makes the block after it code, as does an indentation.
    r"|^\[(?:source|listing|literal|pass|stem|,)[^\n]*\n(?:--\n(?s:.*?)(?:^--$|\Z)|(?!-{4}|\.{4}|\+{4})(?:.+\n?)*)"
    r"|(?:\A|(?<=\n\n)) +(?![-*.]+ )\S(?:.+\n?)*"
    r"|^(?::!?[\w-]+!?:(?:.*\\\n)*.*|\[.*\] *|//.*|[\w-]+::\S*\[.*\]|[=*_]{4,} *|--|\+|'{3}|<{3})$"
    r"|^(?:=+ | *(?:[-*.]+|\d+\.|<\d+>) +(?:\[[ x*]\] )?|\.(?=[^\s.])|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): )"
)
_INLINE = re.compile(
    r"(?P<literal>`+[^`\n]*`+|\++[^+\n]+\++|<<[^<>]{1,300}>>|\{[\w-]+\}|\[\[[^\]\n]*\]\]|\[[#.][^\]\n]*\]"
    r"|(?<![^\s(*_])[^\s\[]{1,500}\[[^\]]{0,1000}\]|https?://\S+|&#?\w+;|\\\S)|[*_#]|::(?=\s)"
)
_TITLE = re.compile(r"(?m)^(?:=+ |\.[^\s.]).*\n")
_HEADER = re.compile(r"\A= .*\n((?:.+\n?)*)")  # the author and the revision


def asciidoc_roles(text: str, interrupt: Interrupt) -> Roles:
    roles = Roles(len(text))
    roles.set(0, len(text), Role.PROSE)
    for found in _INLINE.finditer(text):
        interrupt()
        roles.set(*found.span(), Role.LITERAL if found["literal"] else Role.MARK)
    spans = [found.span() for found in _OUTSIDE.finditer(text)] + [found.span(1) for found in _HEADER.finditer(text)]
    for start, end in [*spans, *((title.end() - 1, title.end()) for title in _TITLE.finditer(text))]:
        roles.set(start, end, Role.OUTSIDE)
    return roles
