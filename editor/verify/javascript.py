"""Turns a JavaScript document and its checks into the script that `assets/src/sandbox/javascript.ts` runs.

`__check(label, run)` is one check, and `__at(line)` counts a step, which stops an endless loop.
"""

import json
import re
from collections.abc import Iterator

from tree_sitter import Node

from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.nodes import parse

_Change = tuple[int, int, str]  # in bytes

_ASSERTS = re.compile(r"(console\.)?assert\b")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_TEST_NAME = re.compile(r"test(_|[A-Z])")


def script_for(program: str, extra: str) -> tuple[str, int]:
    """And the number of its checks."""
    parts = [_rewritten(program, is_document=True), _rewritten(extra, is_document=False)]
    return "\n;\n".join(text for text, _ in parts), sum(count for _, count in parts)


def _rewritten(code: str, *, is_document: bool) -> tuple[str, int]:
    root = parse(code, JAVASCRIPT)
    tests = [name for node in root.named_children if (name := _test_name(node))]
    changes, count = list(_steps(root)) if is_document else [], len(tests)
    for node in root.named_children:
        text, span = _text(node), (node.start_byte, node.end_byte)
        declaration = node.child_by_field_name("declaration")
        if node.type == "export_statement":
            changes.append((span[0], declaration.start_byte if declaration else span[1], ""))
        elif node.type == "import_statement":
            changes.append((*span, _required(text)))
        elif node.type == "hash_bang_line" or text.rstrip("();") in tests:
            changes.append((*span, ""))
        elif node.type == "expression_statement" and (not is_document or _ASSERTS.match(text)):
            changes.append((*span, _check(text, node.named_children[0])))
            count += 1
    data, pieces, position = code.encode(), [], 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        if start >= position:
            pieces += [data[position:start].decode(), new]
            position = end
    calls = (f"\n;__check({json.dumps(name)}, {name});" for name in tests)
    return "".join([*pieces, data[position:].decode(), *calls]), count


def _check(text: str, claim: Node) -> str:
    """Between values, `==` and `===` compare what arrays and objects hold."""
    operator, sides = claim.child_by_field_name("operator"), claim.named_children
    is_equality = claim.type == "binary_expression" and operator and operator.type in ("==", "===")
    body = f"__same({_text(sides[0])}, {_text(sides[-1])})" if is_equality else _text(claim)
    return f";__check({json.dumps(text.rstrip(';'))}, () => ({body}));"


def _steps(root: Node) -> Iterator[_Change]:
    nodes = [root]
    while nodes:
        nodes += (node := nodes.pop()).named_children
        for child in node.named_children if node.type == "statement_block" else ():
            if child.type != "comment" and not _text(child).startswith(("'use ", '"use ')):
                yield child.start_byte, child.start_byte, f";__at({child.start_point.row + 1});"
        body = node.child_by_field_name("body")
        step = f"__at({node.start_point.row + 1})"
        if body and node.type in _LOOPS and (body.type != "statement_block" or not body.named_children):
            yield from ((body.start_byte, body.start_byte, f"{{{step};"), (body.end_byte, body.end_byte, "}"))
        elif body and node.type == "arrow_function" and body.type != "statement_block":
            yield from ((body.start_byte, body.start_byte, f"({step}, "), (body.end_byte, body.end_byte, ")"))


def _test_name(node: Node) -> str | None:
    found = re.match(r"function +(\w+) *\(\)|(?:const|let|var) +(\w+) *= *(?:function *)?\(\)", _text(node))
    name = found and (found[1] or found[2])
    return name if name and _TEST_NAME.match(name) else None


def _required(statement: str) -> str:
    found = re.fullmatch(r"(?s)import\s*(?:\* as )?(.*?)\s*(?:from)?\s*(['\"][^'\"]*['\"]);?", statement)
    names, source = found.groups() if found else ("", '""')
    return f"const {names.replace(' as ', ': ')} = require({source});" if names else f"require({source});"


def _text(node: Node) -> str:
    return (node.text or b"").decode()
