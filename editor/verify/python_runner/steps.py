"""What a program's tree says of its checks. Nothing here runs it."""

import ast
import contextlib
import doctest
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ENTRY_POINTS = ("main", "unittest.main", "pytest.main", "doctest.testmod", "sys.exit", "exit")


@dataclass(frozen=True)
class Step:
    """A statement outside any function."""

    node: ast.stmt
    is_check: bool

    @property
    def label(self) -> str:
        return ast.unparse(self.node.test if isinstance(self.node, ast.Assert) else self.node).partition("\n")[0]


def parsed(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def own_steps(tree: ast.Module) -> list[Step]:
    """Without a script's closing call, which does its real work."""
    statements = list(_statements(tree))
    last = max((number for number, node in enumerate(statements) if _asserts(node)), default=-1)
    return [Step(node, _asserts(node)) for at, node in enumerate(statements) if at <= last or not _starts_work(node)]


def typed_steps(tree: ast.Module) -> Iterator[Step]:
    """Among the checks that the user adds, a comparison is an assertion, and so is a call: it must not give False."""
    for node in _statements(tree):
        claim = node.value if isinstance(node, ast.Expr) else None
        if isinstance(claim, ast.Compare | ast.BoolOp | ast.UnaryOp):
            yield Step(ast.copy_location(ast.Assert(claim), node), is_check=True)
        elif not _starts_work(node):
            yield Step(node, isinstance(claim, ast.Call) or _asserts(node))


def text_in(node: ast.stmt) -> str | None:
    """Of a statement that is only a string."""
    value = node.value if isinstance(node, ast.Expr) else None
    return value.value if isinstance(value, ast.Constant) and isinstance(value.value, str) else None


def has_pytest_tests(nodes: Iterable[ast.stmt]) -> bool:
    return any(
        (isinstance(node, _FUNCTIONS) and node.name.startswith("test"))
        or (isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases)
        for node in nodes
    )


def count_checks(program: str, extra: str) -> int:
    """As far as the text tells. A test with parameters counts once, though its runner makes several of it."""
    own, typed = parsed(program), parsed(extra)
    texts = [*_docstrings(own), *filter(None, map(text_in, typed.body))]
    steps = [*own_steps(own), *typed_steps(typed)]
    return sum(step.is_check for step in steps) + sum(map(_examples_in, texts)) + _tests_in(own) + _tests_in(typed)


def _statements(tree: ast.Module) -> Iterator[ast.stmt]:
    for node in tree.body:
        if isinstance(node, ast.If) and ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__"):
            yield from node.body if _asserts(node) else node.orelse
        else:
            yield node


def _asserts(node: ast.AST) -> bool:
    is_definition = isinstance(node, (*_FUNCTIONS, ast.ClassDef))
    return isinstance(node, ast.Assert) or (not is_definition and any(map(_asserts, ast.iter_child_nodes(node))))


def _starts_work(node: ast.stmt) -> bool:
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and ast.unparse(call.func) in _ENTRY_POINTS


def _members(node: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    """Also those that stand under an `if` or a `try`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
            yield child
        elif not isinstance(child, ast.expr):
            yield from _members(child)


def _docstrings(node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
    yield ast.get_docstring(node, clean=False) or ""
    for member in () if isinstance(node, _FUNCTIONS) else _members(node):
        yield from _docstrings(member)


def _examples_in(text: str) -> int:
    with contextlib.suppress(ValueError):
        return sum(not example.options.get(doctest.SKIP) for example in doctest.DocTestParser().get_examples(text))
    return 1


def _tests_in(node: ast.Module | ast.ClassDef) -> int:
    return sum(
        _tests_in(member) * bool(member.bases or member.name.startswith("Test"))
        if isinstance(member, ast.ClassDef)
        else member.name.startswith("test")
        for member in _members(node)
    )
