"""The prose of Markdown, and of plain text, in which people write its backticks, links and lists too."""

import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from lacuna.languages.markup.extensions import markdown_blocks
from lacuna.languages.markup.html import element_roles, last_closers, set_extensions
from lacuna.languages.markup.roles import Role, Roles, line_starts
from lacuna.model.types import Interrupt
from lacuna.text.document import Span, Spans

_Rule = Callable[[StateInline, bool], bool]
_Part = tuple[int, int, Role | None]  # with none for a tag of HTML
# A session at a prompt, MDX's imports, and the directives of documentation generators.
_NOT_PROSE = re.compile(r" *(>>> |\$ |:::|!!! |\.\. |import .* from ['\"]|export (const|default) )")


def markdown_roles(text: str, interrupt: Interrupt, *, is_plain: bool = False) -> Roles:
    """Plain text has no indented code and no maths."""
    parser, roles, lines = _parser(is_plain), Roles(len(text)), line_starts(text)
    references: dict[str, object] = {}
    position, previous, html, tags, code = 0, "", list[Span](), list[Span](), list[Span]()
    # At its usual limit on nested blocks, the parser would pass over the rest of the document without a word.
    for token in _parser(is_plain, maxNesting=sys.maxsize).parse(text, references):
        start, end = (lines[number] for number in token.map or (0, 0))
        if token.type == "fence":
            code.append((start, end))
        elif token.type == "html_block":
            html.append((start, end - text.endswith("\n", start, end)))
        elif token.type == "inline" and token.content and not _NOT_PROSE.match(text, start):
            interrupt()
            # The parser gives a paragraph without what starts each line.
            own, places = [line.strip() for line in token.content.split("\n")], []
            for line in own:
                if (found := text.find(line, max(start, position), end)) < 0:
                    break
                places.append(found)
                position = found + len(line)
            else:
                tags += _set_paragraph(roles, own, places, _parts("\n".join(own), parser, references))
                roles.headings += [(places[0], position)] * (previous == "heading_open")
        previous = token.type
    _set_html(roles, text, html, tags)
    # An extension's mark opens nothing where it is only quoted.
    code += [span for span in roles.runs(Role.LITERAL) if text[span[0]] == "`"]
    unquoted = _blanked(text, code)
    set_extensions(roles, unquoted)
    for span in Spans(markdown_blocks(unquoted)):
        roles.set(*span, Role.OUTSIDE)
    return roles


def _set_html(roles: Roles, text: str, blocks: list[Span], tags: list[Span]) -> None:
    """An element goes on over blank lines. A tag in a sentence that nothing closes is a placeholder, as <name> is."""
    closers = last_closers(_blanked(text, [*blocks, *tags], keeps_them=True))
    names = ((span, re.match(r"</?([^\s/>]+)", text[slice(*span)])) for span in tags)
    closed = [span for span, name in names if name and closers.get(name[1].lower(), -1) >= span[0]]
    elements = element_roles(_blanked(text, [*blocks, *closed], keeps_them=True))
    for start, end in list(roles.runs(Role.PROSE)):
        roles.of[start:end] = elements.of[start:end]
    for start, end in blocks:
        roles.of[start:end] = elements.of[start:end]
    roles.headings += elements.headings


def _blanked(text: str, spans: list[Span], *, keeps_them: bool = False) -> str:
    """With spaces in place of the spans, or else of all the rest."""
    edges = [0, *(edge for span in Spans(spans) for edge in span), len(text)]
    parts = (text[start:end] for start, end in pairwise(edges))
    return "".join(part if number % 2 == keeps_them else re.sub(".", " ", part) for number, part in enumerate(parts))


def _set_paragraph(roles: Roles, lines: list[str], places: list[int], parts: Iterator[_Part]) -> list[Span]:
    """Gives the places of its tags."""
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def placed(offset: int) -> int:
        number = bisect_right(starts, offset, hi=len(lines)) - 1
        return places[number] + offset - starts[number]

    roles.set(places[0], places[-1] + len(lines[-1]), Role.MARK)
    for line, place in zip(lines, places, strict=True):
        roles.set(place, place + len(line), Role.PROSE)
    tags = []
    for start, end, role in parts:
        roles.set(placed(start), placed(end), role or Role.MARK)
        tags += [(placed(start), placed(end))] * (role is None)
    return tags


def _parts(content: str, parser: MarkdownIt, references: dict[str, object]) -> Iterator[_Part]:
    """All that is not prose, the inner before the outer."""
    seen: list[tuple[str, int, int, list[Token]]] = []
    parser.inline.parse(content, parser, references | {"content": content, "seen": seen}, [])
    for rule, start, end, tokens in seen:
        if rule == "emphasis":
            # Each mark has a token, which stays text unless it has found its partner.
            paired = (at for at, it in enumerate(tokens[start - end :], start) if it.type != "text" or not it.content)
            yield from ((at, at + 1, Role.MARK) for at in paired)
        elif rule == "html_inline":
            yield start, end, None
        else:
            yield start, end, Role.MARK if rule in ("image", "link_mark") else Role.LITERAL


@cache
def _parser(is_plain: bool, **options: int) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable("table").use(front_matter_plugin)
    if is_plain:
        parser.disable("code")
    else:
        parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.core.ruler.disable(["inline", "text_join"])
    parser.inline.ruler2.disable("fragments_join")
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name not in ("text", "newline"):
            rules.at(name, _recording(name, rule))
    return parser


def _recording(name: str, rule: _Rule) -> _Rule:
    """The parser's tokens have no offsets, so each rule notes what it takes."""

    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if silent or state.src is not state.env["content"]:
            return True
        # A link that names no target is found by its own text, which therefore cannot change.
        if name == "link" and state.pos - (label_end := parseLinkLabel(state, start)) > len("][]"):
            state.env["seen"] += [("link_mark", start, start + 1, []), ("link_mark", label_end, state.pos, [])]
        else:
            state.env["seen"].append((name, start, state.pos, state.tokens[count:]))
        return True

    return recording
