"""What a file offers to others: its definitions' headers, with the first line of what documents each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from lacuna.languages.nodes import COMMENTS, FUNCTIONS, TYPES, UNNAMED, is_docstring, parse, text_of
from lacuna.languages.record import Language

_BINDINGS = {"assignment", "variable_declarator", "const_spec", "const_item", "type_alias_declaration"}
_AROUND_DEFINITIONS = {
    *("module", "program", "source_file", "export_statement", "decorated_definition", "expression_statement"),
    *("lexical_declaration", "const_declaration", "type_declaration", "impl_item", "declaration_list"),
    *("block", "class_body", "interface_body"),
}
_LONGEST_HEADER, _LONGEST_SUMMARY, _LONGEST_BINDING = 240, 100, 80


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    owner: "Entry | None" = None  # a method's class
    is_callable: bool = True


@lru_cache(64)
def interface_of(code: str, language: Language) -> tuple[Entry, ...]:
    return tuple(_entries(parse(code, language), language, None)) if language.grammar else ()


def _entries(parent: Node, language: Language, owner: Entry | None) -> Iterator[Entry]:
    above: list[Node] = []
    for node in parent.named_children:
        if node.type in COMMENTS:
            above = [*above, node] if above and above[-1].end_point.row >= node.start_point.row - 1 else [node]
        else:
            yield from _entries_of(node, above, language, owner)
            above = []


def _entries_of(node: Node, comments: list[Node], language: Language, owner: Entry | None) -> Iterator[Entry]:
    if node.type in _AROUND_DEFINITIONS:
        if node.type in ("impl_item", "declaration_list"):
            yield from _entries(node, language, owner)
        else:
            for child in node.named_children:
                yield from _entries_of(child, comments, language, owner)
        return
    name = text_of(node.child_by_field_name("name") or node.child_by_field_name("left"))
    if not name.isidentifier() or node.type not in FUNCTIONS | TYPES | _BINDINGS:
        return
    value = node.child_by_field_name("value")
    body = (value if value and value.type in UNNAMED else node).child_by_field_name("body")
    text = _described(node, body, comments, language, "    " * bool(owner))
    yield (entry := Entry(name, text, owner, node.type not in _BINDINGS or bool(body)))
    if body and node.type in TYPES and not owner:
        yield from _entries(body, language, entry)


def _described(node: Node, body: Node | None, comments: list[Node], language: Language, indent: str) -> str:
    header = (node.text or b"")[: body.start_byte - node.start_byte if body else None].decode()
    header = re.sub(r"(?<=\() |,? (?=\))", "", " ".join(re.sub(r"(?m)\s(#|//) .*", "", header).split()))
    longest = _LONGEST_HEADER if body else _LONGEST_BINDING
    header = indent + (header if len(header) <= longest else f"{header[:longest]}...")
    if language.docstring and language.docstring.is_inside:
        first = body.named_children[0] if body and body.named_children else None
        summary = _summary(first) if first and is_docstring(first) else ""
        return f'{header}\n{indent}    """{summary}"""' if summary else header + " ..." * (node.type in FUNCTIONS)
    summary = _summary(comments[0]) if comments else ""
    return f"{indent}{language.comment} {summary}\n" * bool(summary) + header + " { ... }" * bool(body)


def _summary(node: Node) -> str:
    lines = (
        line.strip(" \"'/*!") for line in re.sub(r"\A[rRuU](?=[\"'])", "", (node.text or b"").decode()).split("\n")
    )
    return re.sub(r"(?<=\.) .*", "", next(filter(None, lines), ""))[:_LONGEST_SUMMARY]
