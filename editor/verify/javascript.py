"""Turns a JavaScript document and its checks into the script that `assets/src/sandbox/javascript.ts` runs.

`__step(place, run)` runs one statement, and `__at(line)` counts a step, which stops an endless loop.
"""

import json
import re
from collections.abc import Iterator

from tree_sitter import Node

from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.nodes import parse, walk

_Change = tuple[int, int, str]  # in bytes

_ASSERTS = re.compile(r"(console\.assert|assert|expect)\b")
_DECLARES_TEST = re.compile(r"(test|it|describe|suite)\b")
_TEST_NAME = re.compile(r"test(_|[A-Z])")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
# These declare nothing but a `var`, so they can run inside a function of their own.
_PLAIN = ("expression_statement", "if_statement", "try_statement", "statement_block", *_LOOPS)


def script_for(program: str, extra: str) -> tuple[str, int]:
    """And the number of its checks, as far as the text tells."""
    (own, count), (typed, more) = _rewritten(program, is_document=True), _rewritten(extra, is_document=False)
    return f"{own}\n;{{{typed}\n}}", count + more


def is_check(statement: Node) -> bool:
    """Whether a statement outside any function asserts, declares a test, or defines one."""
    if statement.type not in _PLAIN:
        return bool(_test_name(statement))
    return any(_calls(node, _ASSERTS) or _calls(node, _DECLARES_TEST) for node in walk(statement))


def _rewritten(code: str, *, is_document: bool) -> tuple[str, int]:
    root = parse(code, JAVASCRIPT)
    tests = {name: node for node in root.named_children if (name := _test_name(node))}
    changes, imports = _steps(root) if is_document else [], []
    count = len(tests) + sum(_calls(node, _DECLARES_TEST) and not _is_part(node) for node in walk(root))
    for node in root.named_children:
        text, span = _text(node), (node.start_byte, node.end_byte)
        if not is_document and _imports_neighbour(node):
            changes.append((*span, ""))  # a pasted test imports the document, whose names it has already
        elif node.type == "export_statement":
            kept = node.child_by_field_name("declaration") or node.child_by_field_name("value")
            is_value = bool(node.child_by_field_name("value"))
            changes.append((span[0], kept.start_byte if kept else span[1], "exports.default = " * is_value))
        elif node.type == "import_statement":
            changes.append((*span, ""))
            imports.append(_required(node))
        elif node.type == "hash_bang_line" or text.rstrip("();") in tests:
            changes.append((*span, ""))
        elif node.type in _PLAIN and not _stays_bare(node):
            is_claim = not is_document and node.type == "expression_statement"
            counts = is_claim or any(_calls(each, _ASSERTS) for each in walk(node))
            changes += _as_step(node, is_document=is_document, counts=counts)
            count += counts
    data, pieces, position = code.encode(), [], 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        if start >= position:
            pieces += [data[position:start].decode(), new]
            position = end
    calls = (f"\n;await __step({_place(node, name, is_document)}, {name});" for name, node in tests.items())
    is_module = is_document and any(node.type.endswith("port_statement") for node in root.named_children)
    return "".join(['"use strict";' * is_module, *imports, *pieces, data[position:].decode(), *calls]), count


def _stays_bare(statement: Node) -> bool:
    """A directive, a `var` that later statements may read, or a test that its framework runs."""
    is_directive = statement.type == "expression_statement" and statement.named_children[0].type == "string"
    has_var = any(node.type == "var" for node in _outside_functions(statement))
    hooks = re.compile(r"(before|after)(All|Each)?\Z")
    return (
        is_directive or has_var or any(_calls(node, _DECLARES_TEST) or _calls(node, hooks) for node in walk(statement))
    )


def _as_step(statement: Node, *, is_document: bool, counts: bool) -> Iterator[_Change]:
    """Only a statement that may wait is waited for, so that promises settle in the order that they would."""
    label = _text(statement).partition("\n")[0].rstrip(";")
    has_await = any(node.type == "await" for node in _outside_functions(statement))
    opening = (
        f";{'await ' * (has_await or counts)}__step({_place(statement, label, is_document, is_setup=not counts)}, "
    )
    opening += "async " * has_await + "() => "
    start, end = statement.start_byte, statement.end_byte
    if statement.type != "expression_statement" or not counts:
        yield from ((start, start, f"{opening}{{"), (end, end, "\n});"))
        return
    claim = statement.named_children[0]
    operator, sides = claim.child_by_field_name("operator"), claim.named_children
    if not is_document and claim.type == "binary_expression" and operator and operator.type in ("==", "==="):
        yield start, end, f"{opening}__same({_text(sides[0])}, {_text(sides[-1])}));"
    else:
        yield from ((start, start, f"{opening}("), (claim.end_byte, claim.end_byte, "));"))


def _place(node: Node, label: str, is_document: bool, *, is_setup: bool = False) -> str:
    return json.dumps({"label": label, "line": node.start_point.row + 1 if is_document else None, "isSetup": is_setup})


def _steps(root: Node) -> list[_Change]:
    openings, closings = list[_Change](), list[_Change]()
    for node in walk(root):
        for child in node.named_children if node.type in ("statement_block", "switch_case", "switch_default") else ():
            is_statement = child.type.endswith(("statement", "declaration"))
            if is_statement and not _text(child).startswith(("'use ", '"use ')):
                openings.append((child.start_byte, child.start_byte, f";__at({child.start_point.row + 1});"))
        body = node.child_by_field_name("body")
        step = f"__at({node.start_point.row + 1})"
        if body and node.type in _LOOPS and (body.type != "statement_block" or not body.named_children):
            openings.append((body.start_byte, body.start_byte, f"{{{step};"))
            closings.append((body.end_byte, body.end_byte, "}"))
        elif body and node.type == "arrow_function" and body.type != "statement_block":
            openings.append((body.start_byte, body.start_byte, f"({step}, "))
            closings.append((body.end_byte, body.end_byte, ")"))
    # Where two end together, the inner one closes first.
    return closings[::-1] + openings


def _calls(node: Node, name: re.Pattern[str]) -> bool:
    """Such as `test(...)`, `test.each(rows)(...)` or `assert.equal(...)`. A test is given its body."""
    if node.type != "call_expression" or not name.match(_text(node.child_by_field_name("function"))):
        return False
    arguments = node.child_by_field_name("arguments")
    return name is _ASSERTS or bool(arguments and any(each.type in _FUNCTIONS for each in arguments.named_children))


def _is_part(call: Node) -> bool:
    return _text(call).startswith(("describe", "suite"))


def _test_name(node: Node) -> str | None:
    """Of a function that takes nothing, and is named like `testSum`."""
    is_variable = node.type in ("lexical_declaration", "variable_declaration")
    named = node.named_children[0] if is_variable else node
    function = named.child_by_field_name("value") if is_variable else node
    parameters = function.child_by_field_name("parameters") if function and function.type in _FUNCTIONS else None
    name = _text(named.child_by_field_name("name"))
    return name if parameters and not parameters.named_children and _TEST_NAME.match(name) else None


def _imports_neighbour(statement: Node) -> bool:
    sources = [statement.child_by_field_name("source")] + [
        node.child_by_field_name("arguments")
        for node in _outside_functions(statement)
        if node.type == "call_expression" and _text(node.child_by_field_name("function")) == "require"
    ]
    return any(_text(source).lstrip("('\"").startswith(".") for source in sources)


def _required(statement: Node) -> str:
    module = f"require({_text(statement.child_by_field_name('source'))})"
    bindings = [f"{module};"]
    for part in (
        part for clause in statement.named_children if clause.type == "import_clause" for part in clause.named_children
    ):
        if part.type == "identifier":
            bindings.append(f"const {_text(part)} = __default({module});")
        elif part.type == "namespace_import":
            bindings.append(f"const {_text(part.named_children[0])} = {module};")
        elif part.type == "named_imports":
            pairs = (
                ": ".join(map(_text, each.named_children)) for each in part.named_children if each.type != "comment"
            )
            bindings.append(f"const {{{', '.join(pairs)}}} = {module};")
    return "".join(bindings)


def _outside_functions(root: Node) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        yield (node := nodes.pop())
        nodes += () if node.type in (*_FUNCTIONS, "method_definition") else node.children


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
