"""How sound a piece of code is."""

import ast
import re
import textwrap
import warnings
from contextlib import suppress
from dataclasses import dataclass

import pyflakes.checker
import pyflakes.messages

from lacuna.languages import Language
from lacuna.languages.lexing import is_kind, is_wording
from lacuna.languages.nodes import error_count, is_unfinished, parse
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON, without_magics

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DOUBTED_SYNTAX = 2  # what an error counts for among the names, where the grammar may be wrong
_NAME_PROBLEMS = (pyflakes.messages.UndefinedName, pyflakes.messages.UndefinedLocal, pyflakes.messages.UnusedVariable)


@dataclass(frozen=True)
class Problems:
    """Counts that mean something only beside those of a near-identical text."""

    syntax: int
    names: int = 0  # undefined, never used or out of place; known only for Python
    idle: int = 0  # parameters and loop variables that are never read; likewise
    undefined: frozenset[str] = frozenset()  # likewise


def problems_in(code: str, language: Language) -> Problems:
    if language is PYTHON:
        return _python_problems(textwrap.dedent(code))
    if language.is_lax:
        errors = error_count(root := parse(code, language))
        doubts = errors + is_unfinished(root, language)
        return Problems(errors and stray_brackets(code, language), _DOUBTED_SYNTAX * doubts)
    if language.grammar:
        return Problems(error_count(parse(code, language)))
    return Problems(stray_brackets(code, language))


def stray_brackets(code: str, language: Language) -> int:
    """By the lexer, which newer syntax does not trouble."""
    tokens = language.tokens(code + "\n")
    bare = (text for _, kind, text in tokens if not is_kind(kind, "String") and not is_kind(kind, "Comment"))
    return unmatched_brackets("".join(bare))


def first_error(code: str, language: Language) -> int | None:
    """The offset of the first syntax error, in a language that has a parser here."""
    if language is PYTHON:
        try:
            python_tree(textwrap.dedent(code))
        except SyntaxError as error:
            # The grammar knows syntax that is newer than this Python, but is lax about indentation.
            if not isinstance(error, IndentationError) and not parse(code, language).has_error:
                return None
            lines = code.split("\n")[: error.lineno or 1]
            return sum(len(line) + 1 for line in lines[:-1]) + min(max((error.offset or 1) - 1, 0), len(lines[-1]))
        except (ValueError, RecursionError, MemoryError):
            pass
        return None
    if not language.grammar or not (node := parse(code, language)).has_error:
        return None
    if not all(parse(code, dialect).has_error for dialect in language.dialects):
        return None
    while damaged := next((child for child in node.children if child.has_error), None):
        node = damaged
    return len(code.encode()[: node.start_byte].decode())


class _WithoutIdlePrefixes(ast.NodeTransformer):
    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """An f-string with nothing to format is a plain one."""
        return node.values[0] if len(node.values) == 1 and isinstance(node.values[0], ast.Constant) else node


def meaning_of(code: str, language: Language) -> str:
    """The same for two texts that differ only in layout and comments."""
    if language is PYTHON:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.dump(_WithoutIdlePrefixes().visit(python_tree(textwrap.dedent(code))))
    tokens = ((kind, text) for _, kind, text in language.tokens(code + "\n") if not is_wording(kind))
    bare = "".join(text if is_kind(kind, "String") else text.strip() for kind, text in tokens)
    return bare.replace("'", '"').replace(";", "") if "script" in language.name else bare


def skeleton_of(code: str, language: Language, *, with_shape: bool) -> list[object]:
    """The code without its comments and docstrings. A tree's shape means little where the code does not parse."""
    if not (root := (outline := Outline(code, language)).root):
        return [meaning_of(code, language)]
    docstrings, nodes, found = set(outline.docstrings), [(root, 0)], list[object]()
    while nodes:
        node, depth = nodes.pop()
        if outline.is_a(node, "comment") or node.type == "line_continuation" or node in docstrings:
            continue
        nodes += [(child, depth + 1) for child in reversed(node.children)]
        if text := b"" if node.child_count or node.type in ("module", "block") else (node.text or b"").strip():
            found.append((node.type, depth, text) if with_shape else text)
    return found if with_shape else [b"".join(each for each in found if isinstance(each, bytes))]


def unmatched_brackets(text: str) -> int:
    expected: list[str] = []
    stray = 0
    for bracket in re.findall(r"[()\[\]{}]", text):
        if bracket in _CLOSERS:
            expected.append(_CLOSERS[bracket])
        elif expected and expected[-1] == bracket:
            expected.pop()
        else:
            stray += 1
    return stray + len(expected)


def python_tree(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError:
            if (plain := without_magics(code)) == code:
                raise
            return ast.parse(plain)


def _python_problems(code: str) -> Problems:
    # The compiler is stricter than the grammar, but stops at the first error.
    try:
        tree = python_tree(code)
        flaws = pyflakes.checker.Checker(tree).messages
    # pyflakes asserts that an import from `__future__` is not indented.
    except (AssertionError, SyntaxError, ValueError, RecursionError, MemoryError):
        return Problems(2 + error_count(parse(code, PYTHON)))
    names = len({flaw.message_args for flaw in flaws if isinstance(flaw, _NAME_PROBLEMS)})
    undefined = frozenset(str(it.message_args[0]) for it in flaws if isinstance(it, pyflakes.messages.UndefinedName))
    return Problems(0, names + 3 * _has_misplaced_statement(tree), _idle_names(tree), undefined)


def _has_misplaced_statement(tree: ast.Module) -> bool:
    """A stray `return` is no syntax error here, because a pasted fragment may lack the function around it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, RecursionError):
        return True
    return False


def _idle_names(tree: ast.Module) -> int:
    idle = 0
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        loops = [ast.walk(node.target) for node in nodes if isinstance(node, ast.For)]
        given = {node.arg for node in nodes if isinstance(node, ast.arg)}
        given |= {node.id for loop in loops for node in loop if isinstance(node, ast.Name)}
        idle += len(given - {"_", "self", "cls"} - {name.id for name in names if isinstance(name.ctx, ast.Load)})
    return idle
