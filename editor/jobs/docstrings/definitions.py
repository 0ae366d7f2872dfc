"""The undocumented functions, methods and classes of a file, as its syntax tree gives them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from tree_sitter import Node

from lacuna.jobs.docstrings.exceptions import bases_of, escaping
from lacuna.languages import Language
from lacuna.languages.nodes import COMMENTS, FUNCTIONS, TYPES, UNNAMED, is_docstring, offsets_of, parse, text_of, walk
from lacuna.languages.record import Definition, DocstringForm, Parameter
from lacuna.model.types import Interrupt
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

_NAMEABLE = UNNAMED - {"lambda", "lambda_expression"}
_DOCUMENTABLE = FUNCTIONS | TYPES | _NAMEABLE
_NAMERS = {"variable_declarator", "field_definition", "public_field_definition", "assignment_expression"}
_DECLARATIONS = {"lexical_declaration", "variable_declaration", "type_declaration"}
_WRAPPERS = {"export_statement", "expression_statement", *_DECLARATIONS}
_ATTRIBUTES = {"attribute_item", "decorator"}
# A comment that governs the line after it.
_DIRECTIVE = re.compile(
    r"//(go:|export |nolint|line )|/[/*] *(@ts-(expect-error|ignore)|[\w-]+-(disable-next-line|ignore)\b"
    r"|(istanbul|c8|v8) ignore|tslint:disable-next-line|noinspection|\$Flow\w+|[@#]__\w+__)"
)
# Comments that must follow a Python signature.
_SIGNATURE_COMMENTS = re.compile(r"(?: *# *(?:type: *\(|pylint: *disable=).*\n)*")
_LINE_DIRECTIVE = re.compile(r"[^#\n]*# *(type:|noqa|pylint:|pyright:|pragma:|fmt:|nosec)")
_LONGEST_INDENT = 400


def undocumented(
    code: str, language: Language, form: DocstringForm, interrupt: Interrupt = lambda: None
) -> list[Definition]:
    offset, root = offsets_of(code), parse(code, language)
    family = _Family(root)
    found = [node for node in family.nodes if node.is_named and node.type in _DOCUMENTABLE]
    bases = {text_of(_field(node, "name")): bases_of(node) for node in found if node.type in TYPES}
    unit = cache(lambda: indented[1] if (indented := re.search(r"(?m)^\S.*:\n( +)", code)) else "    ")
    definitions = []
    for node in found:
        interrupt()
        owner = family.parent(node) if node.type in UNNAMED else node
        if not owner or (owner is not node and owner.type not in _NAMERS) or _is_overload(node, family):
            continue
        body, first = node.child_by_field_name("body"), _first_of(owner, family)
        start, end = offset(first.start_byte), offset(node.end_byte)
        line_start = offset(first.start_byte - first.start_point.column)
        indent = " " * indent_width(code[line_start : min(start, line_start + _LONGEST_INDENT)].lstrip("\f"))
        if form.is_inside:
            statement = body and next((child for child in body.named_children if child.type != "comment"), None)
            colon = next((child for child in node.children if child.type == ":"), None)
            if statement is None or colon is None or is_docstring(statement):
                continue
            if not (inner := _place_in_body(code, offset(colon.end_byte), offset(statement.start_byte), indent, unit)):
                continue
            place, indent, is_one_line = inner
        elif _has_doc_comment(first, form, family):
            continue
        else:
            start = offset(_with_directives(first, family).start_byte)
            place, is_one_line = (start, start), False
        inside = list(walk(body, into_definitions=False)) if body and node.type not in TYPES else []
        definitions.append(
            Definition(
                name=text_of(_field(owner, "name", "property", "left")),
                span=(start, end),
                header_end=offset(body.start_byte) if body else end,
                place=place,
                indent=indent,
                is_one_line=is_one_line,
                parameters=tuple(_parameters(node)),
                gives=_gives(node, inside),
                result_type=_result_type(node),
                raises=tuple(dict.fromkeys(escaping(node, inside, bases))),
            )
        )
    return definitions


class _Family:
    """Each named node's relatives. The tree's own methods search for them, in time that grows with the file."""

    def __init__(self, root: Node) -> None:
        self.nodes = [node for node in walk(root) if node.is_named]
        self._parents: dict[int, Node] = {}
        self._previous: dict[int, Node] = {}
        self._kinds = Counter[tuple[int, str]]()
        for node in self.nodes:
            children = node.named_children
            self._parents.update((child.id, node) for child in children)
            self._previous.update((child.id, before) for before, child in pairwise(children))
            self._kinds.update((node.id, child.type) for child in children)

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node.id)

    def previous(self, node: Node) -> Node | None:
        return self._previous.get(node.id)

    def is_one_of_several(self, node: Node) -> bool:
        return self._kinds[self._parents[node.id].id, node.type] > 1


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _is_overload(node: Node, family: _Family) -> bool:
    """A stub that only lists one signature of the function after it."""
    if (parent := family.parent(node)) and parent.type == "decorated_definition":
        return any(re.match(r"@(\w+\.)?overload\b", text_of(child)) for child in parent.children[:-1])
    return node.type == "method_signature" and bool(parent and parent.type == "class_body") and _is_implemented(node)


def _is_implemented(signature: Node) -> bool:
    name, node = text_of(_field(signature, "name")), signature.next_named_sibling
    while node and (node.type in COMMENTS or text_of(_field(node, "name")) == name):
        if node.type == "method_definition":
            return True
        node = node.next_named_sibling
    return False


def _first_of(node: Node, family: _Family) -> Node:
    """Where a definition starts, with its `export`, its `const` and its attributes."""
    while (parent := family.parent(node)) and parent.type in _WRAPPERS and not family.is_one_of_several(node):
        node = parent
    while (above := family.previous(node)) and above.type in _ATTRIBUTES:
        node = above
    return node


def _with_directives(node: Node, family: _Family) -> Node:
    while (above := family.previous(node)) and above.type in COMMENTS and _DIRECTIVE.match(text_of(above)):
        before = family.previous(above)
        if above.end_point.row < node.start_point.row - 1 or (before and before.end_point.row == above.start_point.row):
            break
        node = above
    return node


def _place_in_body(
    code: str, colon: int, statement: int, outer_indent: str, unit: Callable[[], str]
) -> tuple[Span, str, bool] | None:
    """None where what stands between the colon and the body does not parse, or a directive would leave its line."""
    if re.fullmatch(r"(?:[ \t]|\\\n)*", code[colon:statement]):
        return None if _LINE_DIRECTIVE.match(code, statement) else ((colon, statement), outer_indent + unit(), True)
    if not (next_line := code.find("\n", colon, statement) + 1):
        return None
    next_line = comments.end() if (comments := _SIGNATURE_COMMENTS.match(code, next_line)) else next_line
    # Python counts indentation from the last form feed.
    indent = re.split(r"[\n\f]", code[colon:statement])[-1]
    return (next_line, next_line), " " * len(indent), False


def _has_doc_comment(first: Node, form: DocstringForm, family: _Family) -> bool:
    if first.type in _ATTRIBUTES and text_of(first).startswith("#[doc"):
        return True
    node = first
    while (above := family.previous(node)) and above.type in COMMENTS:
        # Across a blank line, a comment is about the file, except where the compiler attaches it anyway.
        if above.end_point.row < node.start_point.row - 1 and not form.crosses_blank_lines:
            return False
        if re.match(form.existing, text_of(above)) and not _DIRECTIVE.match(text_of(above)):
            return True
        node = above
    return False


def _parameters(node: Node) -> Iterator[Parameter]:
    if lone := node.child_by_field_name("parameter"):
        yield Parameter(text_of(lone))
    listed = node.child_by_field_name("parameters")
    for index, child in enumerate(listed.named_children if listed else []):
        named = _field(child, "name", "pattern", "left")
        if child.type == "spread_parameter":
            named = child.named_children[-1]
        name = re.match(r"(?:mut |\.\.\.)?(\*{0,2}[\w$]+|(?=[{\[]))", text_of(named or child))
        is_receiver = name and index == 0 and name[1] in ("self", "cls", "this", "mcs")
        if name and not is_receiver and child.type not in COMMENTS | _ATTRIBUTES:
            yield Parameter(name[1] or f"param{index}", text_of(child.child_by_field_name("type")))


def _result_type(node: Node) -> str:
    return "" if node.type in TYPES else text_of(_field(node, "return_type", "result", "type")).removeprefix(": ")


def _gives(node: Node, inside: list[Node]) -> str:
    if any(inner.type in ("yield", "yield_expression") for inner in inside):
        return "yields"
    if declared := _result_type(node):
        return "" if declared in ("None", "NoReturn", "void", "never", "()", "Promise<void>") else "returns"
    is_expression = node.type == "arrow_function" and inside[0].type != "statement_block"
    returns = {text_of(inner) for inner in inside if inner.type == "return_statement"}
    return "returns" if is_expression or returns - {"return", "return;", "return None"} else ""
