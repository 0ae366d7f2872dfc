"""The prose of HTML."""

from contextlib import suppress
from html.parser import HTMLParser

from lacuna.languages.markup.roles import Role, Roles, line_starts

LITERAL_TAGS = {"code", "kbd", "samp", "var", "tt", "math", "c"}  # the last is C#'s
_CLOSED_TAGS = {"script", "style", "pre", "textarea", "svg", "template"}
_INLINE_TAGS = {
    *("a", "abbr", "b", "cite", "del", "dfn", "em", "i", "ins", "mark", "q", "s", "small", "span", "strong"),
    *("sub", "sup", "time", "u", *LITERAL_TAGS),
}
_EMPTY_TAGS = {"br", "hr", "img", "input", "link", "meta"}


def html_roles(text: str) -> Roles:
    reader = _Reader(text)
    # The parser asserts on some malformed declarations. What follows one is passed over.
    with suppress(AssertionError):
        reader.feed(text)
        reader.close()
        reader.begin(Role.OUTSIDE)
    return reader.roles


class _Reader(HTMLParser):
    """The parser says only where each part starts, so a part gets its role when the next begins."""

    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self.roles, self._lines = Roles(len(text)), line_starts(text)
        self._start, self._role = 0, Role.OUTSIDE
        self._shield, self._depth = "", 0  # the open element that holds no prose, and how often it is open

    def begin(self, role: Role) -> None:
        line, column = self.getpos()
        offset = self._lines[line - 1] + column
        self.roles.set(self._start, offset, self._role)
        self._start, self._role = offset, role

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._begin_tag(tag)
        is_shield = tag in LITERAL_TAGS | _CLOSED_TAGS or (("translate", "no") in attrs and tag not in _EMPTY_TAGS)
        if is_shield and not self._depth:
            self._shield = tag
        self._depth += tag == self._shield

    def handle_endtag(self, tag: str) -> None:
        self._begin_tag(tag)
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
        self.begin(Role.MARK if tag in _INLINE_TAGS else Role.OUTSIDE)

    def _inside(self, role: Role) -> Role:
        return role if not self._shield else Role.LITERAL if self._shield in _INLINE_TAGS else Role.OUTSIDE
