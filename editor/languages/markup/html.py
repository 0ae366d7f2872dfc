"""The prose of HTML."""

import re
from contextlib import suppress
from html.parser import HTMLParser

from lacuna.languages.markup.extensions import PROSE_CONTAINERS, inline_extensions, template_blocks
from lacuna.languages.markup.roles import Role, Roles, line_starts
from lacuna.text.document import Spans

_LITERAL_TAGS = {"code", "kbd", "samp", "var", "tt", "math", "c"}  # the last is C#'s
_CODE_TAGS = {"script", "style", "pre", "textarea", "svg", "template", "xmp", "plaintext", "listing", *_LITERAL_TAGS}
_INLINE_TAGS = {
    *("a", "abbr", "b", "cite", "del", "dfn", "em", "i", "ins", "mark", "q", "s", "small", "span", "strong"),
    *("sub", "sup", "time", "u", "font", "big", "bdi"),
}
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PROSE_TAGS = {
    *("html", "head", "title", "body", "main", "header", "footer", "nav", "section", "article", "div", "p", "center"),
    *("ul", "ol", "li", "dl", "dt", "dd", "menu", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    *("figure", "figcaption", "summary", "dialog", "form", "fieldset", "legend", "label", "button", "hgroup"),
    *("address", "noscript", "picture", "video", "audio", "search", "select", "optgroup", "option"),
    *(
        "remarks",
        "returns",
        "value",
        "param",
        "typeparam",
        "exception",
        "para",
        "see",
        "list",
        "item",
        "description",
    ),  # C#'s
    *(*_INLINE_TAGS, *_HEADING_TAGS, *PROSE_CONTAINERS),
}
_EMPTY_TAGS = {"br", "hr", "img", "input", "link", "meta", "source", "wbr", "col", "area", "base", "track"}
# Scripts and style sheets find code, diagrams and formulas by these.
_CODE_CLASS = re.compile(
    r"(?:^| )(?:notranslate|mermaid|math|katex|highlight|code|sourceCode|literal|language-\S+)(?: |$)"
)
_CLOSER = re.compile(r"</([^\s<>]+)")


def html_roles(text: str) -> Roles:
    roles = element_roles(text)
    set_extensions(roles, text)
    return roles


def element_roles(text: str) -> Roles:
    """Only an element that is known to hold prose is read, or one that is never closed and so holds nothing."""
    reader = _Reader(text)
    # The parser asserts on some malformed declarations. What follows one is passed over.
    with suppress(AssertionError):
        reader.feed(text)
        reader.close()
        reader.begin(Role.OUTSIDE)
    return reader.roles


def set_extensions(roles: Roles, text: str) -> None:
    for span in inline_extensions(text):
        for run in list(roles.runs(Role.PROSE, within=span)):
            roles.set(*run, Role.LITERAL)
    for span in Spans(template_blocks(text)):
        roles.set(*span, Role.OUTSIDE)


def last_closers(text: str) -> dict[str, int]:
    """Where each kind of element is last closed."""
    return {found[1].lower(): found.start() for found in _CLOSER.finditer(text)}


class _Reader(HTMLParser):
    """The parser says only where each part starts, so a part gets its role when the next begins."""

    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self.roles, self._lines = Roles(len(text)), line_starts(text)
        self._start, self._role = 0, Role.OUTSIDE
        self._shield, self._depth = "", 0  # the open element that holds no prose, and how often it is open
        self._closers, self._heading = last_closers(text), 0

    def begin(self, role: Role) -> None:
        line, column = self.getpos()
        offset = self._lines[line - 1] + column
        self.roles.set(self._start, offset, self._role)
        self._start, self._role = offset, role

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._begin_tag(tag)
        self._heading = self._start if tag in _HEADING_TAGS else self._heading
        given, is_closed = dict(attrs), self._closers.get(tag, -1) > self._start
        is_marked = given.get("translate") == "no" or _CODE_CLASS.search(given.get("class") or "")
        # A form sends the text of an option that has no value.
        is_data = (tag not in _PROSE_TAGS and is_closed) or (tag == "option" and is_closed and "value" not in given)
        if (tag in _CODE_TAGS or is_data or is_marked) and tag not in _EMPTY_TAGS and not self._depth:
            self._shield = tag
        self._depth += tag == self._shield

    def handle_endtag(self, tag: str) -> None:
        self._begin_tag(tag)
        self.roles.headings += [(self._heading, self._start)] * (tag in _HEADING_TAGS)
        self._heading = self._start if tag in _HEADING_TAGS else self._heading
        self._depth -= tag == self._shield
        self._shield = self._shield if self._depth else ""

    def handle_data(self, data: str) -> None:
        self.begin(self._inside(Role.PROSE))

    def handle_entityref(self, name: str) -> None:
        self.begin(self._inside(Role.LITERAL))

    def handle_comment(self, data: str) -> None:
        self.begin(Role.OUTSIDE)

    handle_charref = handle_entityref
    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def _begin_tag(self, tag: str) -> None:
        self.begin(Role.MARK if tag in _INLINE_TAGS or tag in _LITERAL_TAGS else Role.OUTSIDE)

    def _inside(self, role: Role) -> Role:
        is_inline = self._shield in _INLINE_TAGS or self._shield in _LITERAL_TAGS
        return role if not self._shield else Role.LITERAL if is_inline else Role.OUTSIDE
