"""The prose of Typst. All that a # starts is code, with any content that it is given."""

import re

from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt

_MARKUP = re.compile(
    r"(?P<outside>(?P<fence>`{3,})(?s:.*?)(?:(?P=fence)|\Z)|^ *(?:=+|[-+/]|\d+\.) )"
    r"|(?P<literal>\\.|`[^`]*`|\$(?:[^$\\]|\\.)*+\$?|https?://\S+|@[\w:.-]*\w)"
    r"|(?P<mark>//.*|/\*(?s:.*?)(?:\*/|\Z)|<[\w:.-]+>|[*_])"
    r"|(?P<code>#)",
    re.MULTILINE,
)
_STATEMENT = re.compile(r"(?:let|set|show|import|include|if|for|while|context)\b")
_IN_CODE = re.compile(r'\\.|`+[^`]*`+|"(?:[^"\\\n]|\\.)*"|[\w-]+|(?P<field>\.[^\W\d][\w-]*)|(?s:.)')
_HEADING = re.compile(r"(?m)^ *=+ .*\n")


def typst_roles(text: str, interrupt: Interrupt) -> Roles:
    roles, at = Roles(len(text)), 0
    roles.set(0, len(text), Role.PROSE)
    while found := _MARKUP.search(text, at):
        interrupt()
        is_statement = bool(found["code"] and _STATEMENT.match(text, found.end()))
        at = _end_of_code(text, found.end(), is_statement) if found["code"] else found.end()
        role = Role.OUTSIDE if found["outside"] or is_statement else Role.MARK if found["mark"] else Role.LITERAL
        roles.set(found.start(), at, role)
    for heading in _HEADING.finditer(text):
        roles.set(heading.end() - 1, heading.end(), Role.OUTSIDE)
    return roles


def _end_of_code(text: str, start: int, is_statement: bool) -> int:
    """A statement runs to the end of its line, and an expression for as long as its parts touch."""
    depth = 0
    for part in _IN_CODE.finditer(text, start):
        first = part[0][0]
        goes_on = first != "\n" if is_statement else first in "([{" or part.start() == start or bool(part["field"])
        if not (depth or goes_on):
            return part.start()
        depth = max(0, depth + (first in "([{") - (first in ")]}"))
    return len(text)
