"""What the grammars' trees have in common."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

import tree_sitter
from tree_sitter import Node

from lacuna.languages.record import Language

FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration", "method_definition"),
    *("method_declaration", "constructor_declaration", "function_item", "function_signature_item"),
    *("method_signature", "abstract_method_signature"),
}
TYPES = {
    *("class_definition", "class_declaration", "abstract_class_declaration", "interface_declaration"),
    *("enum_declaration", "record_declaration", "type_spec", "struct_item", "enum_item", "trait_item"),
}
UNNAMED = {"arrow_function", "function_expression", "generator_function", "lambda", "lambda_expression"}
COMMENTS = {"comment", "line_comment", "block_comment"}
_DEFINITIONS = FUNCTIONS | TYPES | UNNAMED


def parse(code: str, language: Language) -> Node:
    """Its offsets count UTF-8 bytes."""
    assert language.grammar
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar()))
    if (root := parser.parse(code.encode()).root_node).has_error and (older := in_older_syntax(code, language)) != code:
        return min(root, parser.parse(older.encode()).root_node, key=error_count)
    return root


def in_older_syntax(code: str, language: Language) -> str:
    """With the same offsets."""

    def blanked(found: re.Match[str]) -> str:
        start, end = (edge - found.start() for edge in found.span(1))
        return found[0][:start] + re.sub(r"[!-~]", " ", found[1]) + found[0][end:]

    for pattern in language.newer_syntax:
        code = re.sub(pattern, blanked, code, flags=re.MULTILINE)
    return code


def error_count(root: Node) -> int:
    errors, nodes = 0, [root]
    while nodes:
        node = nodes.pop()
        damaged = [child for child in node.children if child.has_error]
        errors += node.is_error or (node.has_error and not damaged)
        nodes += damaged
    return errors


def walk(root: Node, *, into_definitions: bool = True) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        yield (node := nodes.pop())
        if into_definitions or node.type not in _DEFINITIONS:
            nodes += reversed(node.children)


def text_of(node: Node | None) -> str:
    """On one line."""
    return " ".join((node.text or b"").decode().split()) if node else ""


def is_docstring(statement: Node) -> bool:
    while statement.type in ("expression_statement", "parenthesized_expression") and statement.named_child_count == 1:
        statement = statement.named_children[0]
    return statement.type in ("string", "concatenated_string") and not re.match(r"(?i)r?[fbt]", text_of(statement))


def docstrings_in(root: Node) -> Iterator[Node]:
    """Python's."""
    bodies = (node.child_by_field_name("body") for node in walk(root) if node.type.endswith("_definition"))
    for body in (body for body in (root, *bodies) if body and body.type in ("module", "block")):
        first = next((child for child in body.named_children if child.type != "comment"), None)
        yield from [first] if first and is_docstring(first) else []


def offsets_of(code: str) -> Callable[[int], int]:
    """From a tree's offsets, which count bytes, to the code's."""
    wide = list(re.finditer(r"[^\x00-\x7f]", code))
    extra = [0, *accumulate(len(found[0].encode()) - 1 for found in wide)]
    starts = [found.start() + before for found, before in zip(wide, extra, strict=False)]
    return lambda byte: byte - extra[bisect_left(starts, byte)]
