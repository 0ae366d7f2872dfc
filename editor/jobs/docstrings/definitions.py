"""The undocumented functions, methods and classes of a file, as its syntax tree gives them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lacuna.languages import Language
from lacuna.languages.record import Definition, DocstringForm, Parameter
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import parse

_FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration", "method_definition"),
    *("method_declaration", "constructor_declaration", "function_item", "function_signature_item"),
    *("method_signature", "abstract_method_signature"),
}
_TYPES = {
    *("class_definition", "class_declaration", "abstract_class_declaration", "interface_declaration"),
    *("enum_declaration", "record_declaration", "type_spec", "struct_item", "enum_item", "trait_item"),
}
_UNNAMED = {"arrow_function", "function_expression", "generator_function", "lambda", "lambda_expression"}
_NAMEABLE = _UNNAMED - {"lambda", "lambda_expression"}
_NAMERS = {"variable_declarator", "field_definition", "public_field_definition", "assignment_expression"}
_DECLARATIONS = {"lexical_declaration", "variable_declaration", "type_declaration"}
_WRAPPERS = {"export_statement", "expression_statement", *_DECLARATIONS}
_ATTRIBUTES = {"attribute_item", "decorator"}
_COMMENTS = {"comment", "line_comment", "block_comment"}


def undocumented(code: str, language: Language, form: DocstringForm) -> list[Definition]:
    encoded = code.encode()

    def offset(byte: int) -> int:
        return byte if len(encoded) == len(code) else len(encoded[:byte].decode())

    definitions = []
    for node in _walk(parse(code, language), into_definitions=True):
        owner = node.parent if node.type in _UNNAMED else node
        is_named = node.type in _FUNCTIONS | _TYPES or (node.type in _NAMEABLE and owner and owner.type in _NAMERS)
        if not (owner and is_named and node.is_named):
            continue
        body, first = node.child_by_field_name("body"), _first_of(owner)
        start, end = offset(first.start_byte), offset(node.end_byte)
        indent = " " * indent_width(code[code.rfind("\n", 0, start) + 1 : start + 1])
        place, is_one_line = (start, start), False
        if form.is_inside:
            statement = body and next((child for child in body.named_children if child.type != "comment"), None)
            colon = next((child for child in node.children if child.type == ":"), None)
            if statement is None or colon is None or _is_docstring(statement):
                continue
            found = _place_in_body(code, offset(colon.end_byte), offset(statement.start_byte), indent)
            if found is None:
                continue
            place, indent, is_one_line = found
        elif _has_doc_comment(first, form):
            continue
        inside = list(_walk(body, into_definitions=False)) if body and node.type not in _TYPES else []
        definitions.append(
            Definition(
                name=_text(_field(owner, "name", "property", "left")),
                span=(start, end),
                header_end=offset(body.start_byte) if body else end,
                place=place,
                indent=indent,
                is_one_line=is_one_line,
                parameters=tuple(_parameters(node)),
                gives=_gives(node, inside),
                result_type=_result_type(node),
                raises=tuple(dict.fromkeys(_raised(node, inside))),
            )
        )
    return definitions


def _walk(root: Node, *, into_definitions: bool) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        yield (node := nodes.pop())
        if into_definitions or node.type not in _FUNCTIONS | _TYPES | _UNNAMED:
            nodes += reversed(node.children)


def _text(node: Node | None) -> str:
    return " ".join((node.text or b"").decode().split()) if node else ""


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _first_of(node: Node) -> Node:
    """Where a definition starts, with its `export`, its `const` and its attributes."""
    while node.parent and node.parent.type in _WRAPPERS and not _is_one_of_several(node):
        node = node.parent
    while node.prev_named_sibling and node.prev_named_sibling.type in _ATTRIBUTES:
        node = node.prev_named_sibling
    return node


def _is_one_of_several(node: Node) -> bool:
    return sum(other.type == node.type for other in (node.parent.children if node.parent else [])) > 1


def _is_docstring(statement: Node) -> bool:
    while statement.type in ("expression_statement", "parenthesized_expression") and statement.named_child_count == 1:
        statement = statement.named_children[0]
    return statement.type in ("string", "concatenated_string") and not re.match(r"(?i)r?[fb]", _text(statement))


def _place_in_body(code: str, colon: int, statement: int, outer_indent: str) -> tuple[Span, str, bool] | None:
    """None where something that does not parse stands between the colon and the body."""
    if re.fullmatch(r"(?:[ \t]|\\\n)*", code[colon:statement]):
        unit = re.search(r"(?m)^\S.*:\n( +)", code)
        return (colon, statement), outer_indent + (unit[1] if unit else "    "), True
    next_line = code.find("\n", colon, statement) + 1
    if not next_line:
        return None
    return (next_line, next_line), " " * (statement - code.rfind("\n", 0, statement) - 1), False


def _has_doc_comment(first: Node, form: DocstringForm) -> bool:
    if first.type in _ATTRIBUTES and _text(first).startswith("#[doc"):
        return True
    node = first
    while (above := node.prev_named_sibling) and above.type in _COMMENTS:
        # Across a blank line, a comment is about the file, except where the compiler attaches it anyway.
        if above.end_point.row < node.start_point.row - 1 and not form.crosses_blank_lines:
            return False
        if re.match(form.existing, _text(above)):
            return True
        node = above
    return False


def _parameters(node: Node) -> Iterator[Parameter]:
    if lone := node.child_by_field_name("parameter"):
        yield Parameter(_text(lone))
    listed = node.child_by_field_name("parameters")
    for index, child in enumerate(listed.named_children if listed else []):
        named = _field(child, "name", "pattern", "left")
        if child.type == "spread_parameter":
            named = child.named_children[-1]
        name = re.match(r"(?:mut |\.\.\.)?(\*{0,2}[\w$]+|(?=[{\[]))", _text(named or child))
        is_receiver = name and index == 0 and name[1] in ("self", "cls", "this", "mcs")
        if name and not is_receiver and child.type not in _COMMENTS | _ATTRIBUTES:
            yield Parameter(name[1] or f"param{index}", _text(child.child_by_field_name("type")))


def _result_type(node: Node) -> str:
    return "" if node.type in _TYPES else _text(_field(node, "return_type", "result", "type")).removeprefix(": ")


def _gives(node: Node, inside: list[Node]) -> str:
    if any(inner.type in ("yield", "yield_expression") for inner in inside):
        return "yields"
    if declared := _result_type(node):
        return "" if declared in ("None", "NoReturn", "void", "never", "()", "Promise<void>") else "returns"
    is_expression = node.type == "arrow_function" and inside[0].type != "statement_block"
    returns = {_text(inner) for inner in inside if inner.type == "return_statement"}
    return "returns" if is_expression or returns - {"return", "return;", "return None"} else ""


def _raised(node: Node, inside: list[Node]) -> Iterator[str]:
    yield from (_text(kind) for child in node.children if child.type == "throws" for kind in child.named_children)
    for inner in inside:
        if inner.type in ("raise_statement", "throw_statement"):
            yield from re.findall(r"\A(?:raise|throw new) ((?:\w+\.)*_?[A-Z]\w*)", _text(inner))
