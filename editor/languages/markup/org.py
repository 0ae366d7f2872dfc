"""The prose of Org: plain text, less its blocks, keywords, drawers and tables."""

import re

from lacuna.languages.markup.markdown import markdown_roles
from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt

_OUTSIDE = re.compile(
    r"(?ims)^ *(?:#\+begin_(?!quote|center|verse)(\w+).*?(?:^ *#\+end_\1|\Z)|:(?!end:)\w+: *$.*?(?:^ *:end:|\Z)"
    r"|\\begin\{.*?(?:^ *\\end\{[^\n]*|\Z)|[#:|][^\n]*)"
)
_LITERAL = re.compile(r"(?<![^\s(\"'])([=~])\S.{0,500}?\1(?!\w)|\bsrc_\w+(?:\[[^\]\n]*\])?\{[^}\n]*\}|(?<= ):[\w:@]+:")
_HEADING = re.compile(r"(?m)^\*+ (.*)")


def org_roles(text: str, interrupt: Interrupt) -> Roles:
    rest = _OUTSIDE.sub(lambda found: re.sub(".", " ", found[0]), text)
    roles = markdown_roles(rest, interrupt, is_plain=True)
    for found in _LITERAL.finditer(rest):
        roles.set(*found.span(), Role.LITERAL)
    for found in _OUTSIDE.finditer(text):
        roles.set(*found.span(), Role.OUTSIDE)
    roles.headings = [found.span(1) for found in _HEADING.finditer(rest)]
    return roles
