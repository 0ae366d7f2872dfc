"""How sound a piece of code is."""

import ast
import importlib
import re
import textwrap
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import pyflakes.checker
import pyflakes.messages
from pygments.lexers import get_lexer_by_name
from tree_sitter import Language, Node, Parser

from lacuna.languages.outline import is_kind, is_wording

_GRAMMARS = {
    "python": ("tree_sitter_python", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "jsx": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "go": ("tree_sitter_go", "language"),
    "rust": ("tree_sitter_rust", "language"),
    "java": ("tree_sitter_java", "language"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NAME_PROBLEMS = (pyflakes.messages.UndefinedName, pyflakes.messages.UndefinedLocal, pyflakes.messages.UnusedVariable)


@dataclass(frozen=True)
class Problems:
    """Counts that mean something only beside those of a near-identical text."""

    syntax: int
    names: int = 0  # undefined, never used or out of place; known only for Python
    idle: int = 0  # parameters and loop variables that are never read; likewise


def problems_in(code: str, language: str) -> Problems:
    if language == "python":
        return _python_problems(textwrap.dedent(code))
    if language in _GRAMMARS:
        return Problems(_grammar_errors(code, language))
    tokens = get_lexer_by_name(language).get_tokens(code)
    bare = (text for kind, text in tokens if not is_kind(kind, "String") and not is_kind(kind, "Comment"))
    return Problems(unmatched_brackets("".join(bare)))


def parse(code: str, language: str) -> Node:
    """Its offsets count UTF-8 bytes."""
    return Parser(_grammar(language)).parse(code.encode()).root_node


def first_error(code: str, language: str) -> int | None:
    """The offset of the first syntax error, in a language that has a parser here."""
    if language == "python":
        try:
            _python_tree(textwrap.dedent(code))
        except SyntaxError as error:
            # The grammar knows syntax that is newer than this Python, but is lax about indentation.
            if not isinstance(error, IndentationError) and not parse(code, language).has_error:
                return None
            lines = code.split("\n")[: error.lineno or 1]
            return sum(len(line) + 1 for line in lines[:-1]) + min(max((error.offset or 1) - 1, 0), len(lines[-1]))
        except (ValueError, RecursionError, MemoryError):
            pass
        return None
    if language not in _GRAMMARS or not (node := parse(code, language)).has_error:
        return None
    # The dialect may only have been guessed.
    if "script" in language and not all(parse(code, other).has_error for other in ("typescript", "tsx")):
        return None
    while damaged := next((child for child in node.children if child.has_error), None):
        node = damaged
    return len(code.encode()[: node.start_byte].decode())


def meaning_of(code: str, language: str) -> str:
    """The same for two texts that differ only in layout and comments."""
    if language == "python":
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.dump(_python_tree(textwrap.dedent(code)))
    tokens = (token for token in get_lexer_by_name(language).get_tokens(code) if not is_wording(token[0]))
    bare = "".join(text if is_kind(kind, "String") else text.strip() for kind, text in tokens)
    return bare.replace("'", '"').replace(";", "") if "script" in language else bare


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


def _python_tree(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def _python_problems(code: str) -> Problems:
    # The compiler is stricter than the grammar, but stops at the first error.
    try:
        tree = _python_tree(code)
        flaws = pyflakes.checker.Checker(tree).messages
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Problems(2 + _grammar_errors(code, "python"))
    names = len({flaw.message_args for flaw in flaws if isinstance(flaw, _NAME_PROBLEMS)})
    return Problems(0, names + 3 * _has_misplaced_statement(code), _idle_names(tree))


def _has_misplaced_statement(code: str) -> bool:
    """A stray `return` is no syntax error here, because a pasted fragment may lack the function around it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)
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


def _grammar_errors(code: str, language: str) -> int:
    errors = 0
    nodes = [parse(code, language)]
    while nodes:
        node = nodes.pop()
        damaged = [child for child in node.children if child.has_error]
        errors += node.is_error or (node.has_error and not damaged)
        nodes += damaged
    return errors


@cache
def _grammar(language: str) -> Language:
    module, function = _GRAMMARS[language]
    return Language(getattr(importlib.import_module(module), function)())
