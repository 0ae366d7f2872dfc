"""What a Python function's own code says of a parameter, its result or an exception, where the guide is unsure."""

import ast
import builtins
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress

from lacuna.languages.record import Definition
from lacuna.verify.syntax import python_tree

_LONGEST_QUOTE = 64


def fact_about(entry: Definition, code: str) -> str:
    """`entry` has one thing to describe. Empty if the code has nothing short to say of it."""
    with suppress(SyntaxError, ValueError, RecursionError):
        function = python_tree(textwrap.dedent(code)).body[0]
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            if entry.parameters:
                return _use(entry.parameters[0].name.lstrip("*"), nodes)
            return _cause(entry.raises[0], nodes) if entry.raises else _result(entry.gives, nodes)
    return ""


def _use(name: str, nodes: list[ast.AST]) -> str:
    def is_it(node: ast.AST) -> bool:
        node = node.value if isinstance(node, ast.Starred | ast.keyword) else node
        return isinstance(node, ast.Name) and node.id == name

    if any(isinstance(node, ast.Name) and is_it(node) and isinstance(node.ctx, ast.Store) for node in nodes):
        return ""
    stored = [node.targets[0] for node in nodes if isinstance(node, ast.Assign) and is_it(node.value)]
    calls = [node.func for node in nodes if isinstance(node, ast.Call) and any(map(is_it, node.args + node.keywords))]
    calls = [callee for callee in calls if ast.unparse(callee) not in vars(builtins)]
    uses = [node for node in nodes if isinstance(node, ast.expr) and any(map(is_it, ast.iter_child_nodes(node)))]
    return _quoting("Kept as", stored[:1]) or _quoting("Passed to", calls[:1]) or _quoting("Used in", uses[:1])


def _result(gives: str, nodes: list[ast.AST]) -> str:
    kind = ast.Return if gives == "returns" else ast.Yield
    if any(isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.YieldFrom) for node in nodes):
        return ""
    values = [node.value for node in nodes if isinstance(node, ast.Return | ast.Yield) and isinstance(node, kind)]
    return _quoting("The value of", [value or ast.Constant(None) for value in values])


def _cause(error: str, nodes: list[ast.AST]) -> str:
    """Only where every `raise` stands directly under an `if`."""
    raises = [node for node in nodes if isinstance(node, ast.Raise)]
    own = [node for node in raises if re.match(rf"raise {re.escape(error)}\b", ast.unparse(node))] or raises
    tests = [node.test for node in nodes if isinstance(node, ast.If) and any(each in node.body for each in own)]
    return _quoting("If", tests) if len(tests) == len(own) else ""


def _quoting(lead: str, nodes: Iterable[ast.AST]) -> str:
    quoted = " or ".join(f"`{text}`" for text in dict.fromkeys(map(ast.unparse, nodes)))
    # A colon would be read as the end of a type, and the others could end or escape the docstring.
    return f"{lead} {quoted}" if 0 < len(quoted) <= _LONGEST_QUOTE and not re.search(r'["\\:\n]', quoted) else ""
