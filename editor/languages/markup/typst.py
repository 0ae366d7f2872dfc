"""The prose of Typst. All that a # starts is code, with any content that it is given.

Its own parser is published only for Rust, so this follows its three modes. What is never closed is code to the end.
"""

import re

from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt

_ANYWHERE = r"(?P<raw>`+)|(?P<comment>//.*|/\*)"
_ESCAPE = r"\\(?:u\{\w*\}|\S)"
_STRING = r'(?P<string>"(?:[^"\\]|\\(?s:.))*+"?)'
_MARKUP = re.compile(
    rf"(?m)(?P<literal>{_ESCAPE}|https?://(?:[^\s\[\]()<>\"`]|\([^\s()]*\)|\[[^\s\[\]]*\])*|@[\w:.-]*\w)|{_ANYWHERE}"
    r"|(?P<item>^ *(?:=+|[-+/]|\d+\.) )|(?P<mark><[\w:.-]+>|[*_])|(?P<code>#)|(?P<math>\$)|(?P<open>\[)|(?P<close>\])"
)
_MATH = re.compile(rf"{_ESCAPE}|{_ANYWHERE}|{_STRING}|(?P<code>#)|(?P<close>\$)")
_CODE = re.compile(rf"{_ANYWHERE}|{_STRING}|(?P<math>\$)|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<end>[\n;])")
_INSIDE = {"[": (_MARKUP, "]"), "$": (_MATH, "$"), "(": (_CODE, ")"), "{": (_CODE, "}")}
_KEYWORD = re.compile(r"(?:context +)?(?:(?:(let|set|show|import|include|return)|(if|for|while))(?![\w-]))?")
_NAME, _FIELD = re.compile(r"[\w-]*"), re.compile(r"\.[^\W\d][\w-]*")
_NEXT_BRANCH = re.compile(r"\s*else\b| *(?=[\[{])")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_HEADING = re.compile(r"(?m)^ *=+ (.*)")


def typst_roles(text: str, interrupt: Interrupt) -> Roles:
    roles, at = Roles(len(text)), 0
    roles.set(0, len(text), Role.PROSE)
    while token := _MARKUP.search(text, at):
        interrupt()
        kind = token.lastgroup
        # Brackets in the text are only text, but for those that a reference is given.
        at = token.end() if kind in ("open", "close") else _end_of(text, token)
        at = _end_of_group(text, at) if token[0][0] == "@" and text.startswith("[", at) else at
        is_statement = kind == "code" and (keyword := _KEYWORD.match(text, token.end())) and keyword[0]
        if is_statement or kind == "item" or token[0].startswith("```"):
            roles.set(token.start(), at, Role.OUTSIDE)
        elif kind not in ("open", "close"):
            roles.set(token.start(), at, Role.MARK if kind in ("mark", "comment") else Role.LITERAL)
    for heading in _HEADING.finditer(text):
        if roles.of.find(Role.PROSE, *heading.span(1)) >= 0:
            roles.set(heading.end(), heading.end() + 1, Role.OUTSIDE)
            roles.headings.append(heading.span(1))
    return roles


def _end_of(text: str, token: re.Match[str]) -> int:
    """Of all that the token opens."""
    start, end = token.span()
    if token.lastgroup in ("open", "math"):
        return _end_of_group(text, start)
    if token.lastgroup == "code":
        return _end_of_expression(text, end)
    if token.lastgroup == "raw" and token[0] != "``":
        return closer + len(token[0]) if (closer := text.find(token[0], end)) >= 0 else len(text)
    if token[0] != "/*":
        return end
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        if not (depth := depth + (1 if mark[0] == "/*" else -1)):
            return mark.end()
    return len(text)


def _end_of_group(text: str, start: int) -> int:
    (mode, closer), at = _INSIDE[text[start]], start + 1
    while token := mode.search(text, at):
        if token.lastgroup == "close":
            return token.end() if token[0] == closer else len(text)
        at = _end_of(text, token)
    return len(text)


def _end_of_expression(text: str, start: int) -> int:
    """A statement ends with its line, a branch or a loop with its last block, and the rest where its parts do."""
    keyword = _KEYWORD.match(text, start)
    assert keyword
    at = keyword.end()
    if keyword.lastindex:
        while (token := _CODE.search(text, at)) and token.lastgroup not in ("end", "close"):
            at = _end_of(text, token)
            if keyword[2] and token[0] in "[{":
                if not (branch := _NEXT_BRANCH.match(text, at)):
                    return at
                at = branch.end()
        return token.start() if token else len(text)
    if (token := _CODE.match(text, at)) and token.lastgroup not in ("end", "close"):
        at = _end_of(text, token)
    elif name := _NAME.match(text, at):
        at = name.end()
    while (field := _FIELD.match(text, at)) or text.startswith(("(", "["), at):
        at = field.end() if field else _end_of_group(text, at)
    return at
