"""The headings that links in their own document find by their words."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from urllib.parse import unquote

from lacuna.events import Edit
from lacuna.languages.markup.roles import Role, Roles
from lacuna.text.document import Span, Spans

_FRAGMENT = r"(?<![{#&])#(?:user-content-)?([\w%-][\w%.:'’-]*)"
# A fragment, and the forms that give a heading's own text. LaTeX, Typst and HTML link only to labels.
_LINKS = {
    "markdown": rf"\[\[[^\[\]#]*#([^\[\]|]+)|<#([^<>\n]+)>|{_FRAGMENT}|\[([^\[\]#]+)\](?![(:]|\[[^\]])",
    "restructuredtext": rf":(?:num)?ref:`(?:[^`<]*<)?(?:[^`:>]*:)?([^`>]+)|`([^`<]+)`_|<([^<>]+)_>`|{_FRAGMENT}",
    "asciidoc": rf"<<(?:[^<>,#]*#)?([^<>,]+)|xref:(?:[^\[\n#]*#)?([^\[\n]+)|{_FRAGMENT}",
    "org": r"\[\[(?:[^\[\]*]*\*)?([^\[\]]+)\]",
}
_NOT_IN_ANCHOR = re.compile(r"\{[^{}]*\}|:[\w+-]+:")  # attributes and emoji


class Anchors:
    """Each site spells an anchor in its own way, so only letters are compared."""

    def __init__(self, text: str, roles: Roles, markup: str) -> None:
        self._text, self._roles = text, roles
        found = re.finditer(_LINKS[markup], text) if markup in _LINKS and roles.headings else ()
        links = {it.span(it.lastindex or 0): _words(unquote(it[it.lastindex or 0])) for it in found}
        self._targets = {"".join(words) for words in links.values()} - {""}
        # An anchor may hold more than the heading's prose: the value of an attribute, say.
        spelt = {word for (start, _), words in links.items() if text[start - 1] != "[" for word in words}
        headings = {span: self._words_of(span) for span in roles.headings}
        self._counts = Counter("".join(words) for words in headings.values())
        linked = [
            span
            for span, words in headings.items()
            if "".join(words) in self._targets or (self._is_mixed(span) and spelt.issuperset(words))
        ]
        self._linked = Spans([*linked, *(span for span, words in links.items() if "".join(words) in self._counts)])
        self._headings = sorted(headings)

    def would_break(self, edit: Edit) -> bool:
        """A heading also takes a link from another by becoming like it."""
        if self._linked.cover(edit.start) or self._linked.cover(edit.end - 1):
            return True
        index = bisect_right(self._headings, edit.start, key=lambda span: span[0])
        if not index or self._headings[index - 1][1] < edit.end:
            return False
        start, end = self._headings[index - 1]
        new = "".join([*self._words_of((start, edit.start)), *_words(edit.text), *self._words_of((edit.end, end))])
        return new in self._targets and new in self._counts

    def _words_of(self, span: Span) -> list[str]:
        prose = "".join(self._text[slice(*run)] for run in self._roles.runs(Role.PROSE, within=span))
        return _words(_NOT_IN_ANCHOR.sub("", prose))

    def _is_mixed(self, span: Span) -> bool:
        is_prose = self._roles.of.count(Role.PROSE, *span) == span[1] - span[0]
        return not is_prose or bool(_NOT_IN_ANCHOR.search(self._text, *span))


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).lower()))
