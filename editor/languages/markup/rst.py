"""The prose of reStructuredText."""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document

from lacuna.languages.markup.roles import Role, Roles, line_starts
from lacuna.model.types import Interrupt


def rst_roles(text: str, interrupt: Interrupt) -> Roles:
    roles, starts, lines = Roles(len(text)), line_starts(text), text.split("\n")
    document = _parsed(text)
    for node in _passages(document):
        interrupt()
        own = node.rawsource.split("\n")
        # A title has the number of its underline, and what follows a directive's name that of the next line.
        numbers = (
            [node.line - 1, node.line - 2][isinstance(node, nodes.title) :] if node.line and node.rawsource else []
        )
        if (first := next((n for n in numbers if _columns(own, lines, n)), None)) is None:
            continue
        columns = _columns(own, lines, first)
        # A link finds a title by its text.
        if isinstance(node, nodes.title) and nodes.fully_normalize_name(node.astext()) in document.refnames:
            continue
        places = [starts[first + number] + column for number, column in enumerate(columns)]
        span = (places[0], places[-1] + len(own[-1]))
        if _is_in_table(node):
            # The lines of one cell lie among those of its neighbours.
            roles.rigid[span] = range(1)
        else:
            roles.set(*span, Role.MARK)
        if isinstance(node, nodes.title):
            roles.headings.append(span)
            roles.rigid[span] = range(-len(own[0]), len(lines[first + 1].strip()) - len(own[0]) + 1)
        for line, place in zip(own, places, strict=True):
            roles.set(place, place + len(line), Role.PROSE)
        _set_inline(roles, text, span, node)
    return roles


def _columns(own: list[str], lines: list[str], first: int) -> list[int]:
    """Empty unless the paragraph stands on these lines."""
    columns = [theirs.rfind(line) for line, theirs in zip(own, lines[first : first + len(own)], strict=False)]
    return columns if len(columns) == len(own) and -1 not in columns else []


def _parsed(text: str) -> nodes.document:
    settings = get_default_settings(Parser)
    # A document must not make Lacuna read a file or an address.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    Parser().parse(text, document := new_document("", settings))
    return document


def _passages(parent: nodes.Element) -> Iterator[nodes.Element]:
    """Paragraphs and titles. A listing that lacks its blank line is parsed as a quotation or a definition."""
    above = None
    for node in (child for child in parent.children if isinstance(child, nodes.Element)):
        is_metadata = isinstance(node, nodes.field_list) and isinstance(parent, nodes.document) and above is None
        follows_fault = isinstance(above, nodes.system_message) and isinstance(node, nodes.block_quote)
        is_listing = isinstance(node, nodes.definition_list_item) and node.children[0].astext().endswith("::")
        if isinstance(node, nodes.paragraph | nodes.title):
            yield node
        elif not (is_metadata or follows_fault or is_listing or isinstance(node, nodes.system_message)):
            yield from _passages(node)
        above = node


def _is_in_table(node: nodes.Element) -> bool:
    return node.parent is not None and (isinstance(node.parent, nodes.entry) or _is_in_table(node.parent))


def _set_inline(roles: Roles, text: str, span: tuple[int, int], paragraph: nodes.Element) -> None:
    children = {child.rawsource: child for child in paragraph.children if isinstance(child, nodes.Element)}
    for source, child in sorted(children.items(), key=lambda item: (item[0][:1] != "*", not item[0].strip("`"))):
        for found in re.compile(r"[\s|]+".join(map(re.escape, source.split()))).finditer(text, *span):
            if isinstance(child, nodes.emphasis | nodes.strong) and source.startswith("*"):
                width = 1 + isinstance(child, nodes.strong)
                roles.set(found.start(), found.start() + width, Role.MARK)
                roles.set(found.end() - width, found.end(), Role.MARK)
            else:
                # Code or a role that is never closed may run to the paragraph's end.
                is_open = not source.strip("`") and roles.of[found.start()] == Role.PROSE
                roles.set(found.start(), span[1] if is_open else found.end(), Role.LITERAL)
