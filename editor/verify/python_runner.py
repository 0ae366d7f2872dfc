"""Finds the checks in a Python program, and runs them.

It imports only the standard library, because it also runs alone: as a script, and in the browser's Pyodide.
The server calls `steps_of`, which runs nothing.
"""

import ast
import contextlib
import doctest
import inspect
import io
import json
import math
import os
import sys
import time
import traceback
import unittest
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

_PROGRAM = "<document>"
_MOST_OUTPUT = 1_000_000
_MOST_MEMORY = 2 * 2**30
_LONGEST_MESSAGE = 300
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_JSON_WORDS = {"true": True, "false": False}


@dataclass(frozen=True)
class Step:
    """A statement to run. It is a check if it has a label."""

    node: ast.stmt
    label: str = ""
    is_own: bool = False  # whether its line numbers are the document's
    example: doctest.Example | None = None


class _StoppedError(BaseException):
    """Not an `Exception`, which the checked code might catch."""


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > _MOST_OUTPUT:
            raise _StoppedError("prints without end")
        return super().write(text)


def steps_of(program: str, extra: str) -> list[Step]:
    """The program's statements, its doctests and its test functions, and then the same of `extra`."""
    with warnings.catch_warnings(action="ignore"):
        own, more = ast.parse(program), ast.parse(extra)
    statements = list(_statements(own))
    # A script's last calls do its real work, which no check needs.
    last = max((number for number, node in enumerate(statements) if _asserts(node)), default=-1)
    needed = (node for number, node in enumerate(statements) if number <= last or not _is_only_run(node))
    return [
        *(Step(node, _label(node) * _asserts(node), is_own=True) for node in needed),
        *_doctests(own),
        *_tests(own),
        *(Step(node, _label(node) * (_asserts(node) or _is_claim(node))) for node in _statements(more)),
        *_doctests(more),
        *_tests(more),
    ]


def _statements(tree: ast.Module) -> Iterator[ast.stmt]:
    for node in tree.body:
        if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            yield from node.body if _asserts(node) else ()
        else:
            yield node


def _asserts(node: ast.AST) -> bool:
    is_definition = isinstance(node, (*_FUNCTIONS, ast.ClassDef))
    return isinstance(node, ast.Assert) or (not is_definition and any(map(_asserts, ast.iter_child_nodes(node))))


def _is_only_run(node: ast.stmt) -> bool:
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and ast.unparse(call.func) in ("main", "print", "unittest.main", "sys.exit")


def _is_claim(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Call)


def _label(node: ast.stmt) -> str:
    return ast.unparse(node.test if isinstance(node, ast.Assert) else node).partition("\n")[0]


def _doctests(tree: ast.Module) -> Iterator[Step]:
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))
    for text in (node.value for node in texts if isinstance(node, ast.Constant) and isinstance(node.value, str)):
        if ">>>" not in text:
            continue
        with contextlib.suppress(ValueError):
            for example in doctest.DocTestParser().get_examples(inspect.cleandoc(text)):
                with contextlib.suppress(SyntaxError, IndexError):
                    node = ast.parse(example.source).body[0]
                    is_check = example.want or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare))
                    if not example.options.get(doctest.SKIP):
                        yield Step(node, _label(node) if is_check else "", example=example)


def _tests(tree: ast.Module) -> Iterator[Step]:
    """Those that need no fixture."""
    for node in tree.body:
        members = node.body if isinstance(node, ast.ClassDef) and "Test" in ast.unparse(node).partition(":")[0] else []
        owner = node.name if isinstance(node, ast.ClassDef) else None
        for test in (each for each in (node, *members) if isinstance(each, ast.FunctionDef)):
            if test.name.startswith("test_") and len(test.args.args) == bool(owner) and not test.decorator_list:
                call = f"__run_method__({owner}, {test.name!r})" if owner else f"{test.name}()"
                yield Step(ast.parse(call).body[0], test.name)


def _run_method(owner: Any, name: str) -> None:
    if issubclass(owner, unittest.TestCase):
        owner(name).debug()
    else:
        getattr(instance := owner(), "setup_method", lambda: None)()
        getattr(instance, name)()


class _Run:
    def __init__(self, most_steps: int, seconds: float) -> None:
        self._most_steps, self._deadline = most_steps, time.monotonic() + seconds
        self.steps, self.ran_out = 0, False
        self.lines: set[int] = set()
        self.missing: list[str] = []
        sys.modules["document"] = module = ModuleType("document")  # dataclasses look their module up
        self._names: dict[str, Any] = module.__dict__
        self._names["__run_method__"] = _run_method

    def attempt(self, step: Step) -> str:
        """What went wrong, if anything did."""
        self.steps, self.lines = 0, set()
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _Output(), _Output()
        sys.settrace(self._enter)
        try:
            return self._outcome(step)
        except _StoppedError as stop:
            return str(stop)
        except BaseException as error:
            sys.settrace(None)
            if isinstance(error, ImportError):
                self.missing.append(error.name or "that it is part of")
            said = traceback.format_exception_only(error)[-1]
            if step.example and step.example.exc_msg and said.split(":")[0] in step.example.exc_msg:
                return ""
            return f"raises {said.strip()}"
        finally:
            sys.settrace(None)

    def _enter(self, frame: FrameType, event: str, _: object) -> Any:
        return self._count if frame.f_code.co_filename == _PROGRAM else None

    def _count(self, frame: FrameType, event: str, _: object) -> Any:
        self.steps += 1
        self.lines.add(frame.f_lineno)
        if self.steps > self._most_steps or time.monotonic() > self._deadline:
            self.ran_out = True
            raise _StoppedError("does not finish")
        return self._count

    def _outcome(self, step: Step) -> str:
        node, name = step.node, _PROGRAM if step.is_own else "<check>"
        claim = node.test if isinstance(node, ast.Assert) else node.value if isinstance(node, ast.Expr) else None
        if claim is None or not step.label:
            flags = getattr(self._names.get("annotations"), "compiler_flag", 0)  # of a __future__ import
            exec(compile(ast.Module([node], []), name, "exec", flags), self._names)
            return ""

        def value_of(expression: ast.expr) -> Any:
            return eval(compile(ast.Expression(expression), name, "eval"), self._names)

        if step.example and step.example.want:
            return self._beside(step.example, value_of(claim))
        if isinstance(claim, ast.Compare) and [type(op) for op in claim.ops] == [ast.Eq]:
            got, wanted = value_of(claim.left), value_of(claim.comparators[0])
            return "" if got == wanted else f"gives {got!r}, not {wanted!r}"
        got = value_of(claim)
        # A bare call is a check that nothing is raised.
        is_bare_call = isinstance(node, ast.Expr) and isinstance(claim, ast.Call)
        return "" if (got is not False if is_bare_call else got) else f"gives {got!r}"

    def _beside(self, example: doctest.Example, value: Any) -> str:
        """As doctest judges it, but a literal may be spelled another way."""
        printed = sys.stdout.getvalue()  # type: ignore[union-attr]
        got = printed + ("" if value is None else f"{value!r}\n")
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        if doctest.OutputChecker().check_output(example.want, got, flags):
            return ""
        for text in (example.want.strip(), example.want.partition("\n")[0].strip()):
            with contextlib.suppress(ValueError, SyntaxError):
                if _is_close(value, _JSON_WORDS[text] if text in _JSON_WORDS else ast.literal_eval(text)):
                    return ""
        return f"gives {got.strip() or None}, not {example.want.strip()}"


def _is_close(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, float) and isinstance(got, int | float):
        return math.isclose(got, wanted)
    return bool(got == wanted)


def answer(request: str) -> str:
    """Takes and gives JSON: the `Trial` and the `Report` of `examples.py`."""
    trial, streams = json.loads(request), (sys.stdin, sys.stdout, sys.stderr)
    run = _Run(trial["most_steps"], trial["seconds"])
    report: dict[str, Any] = {"passed": [], "lines": [], "failure": "", "steps": 0, "ran_out": False, "missing": []}
    try:
        for step in steps_of(trial["program"], trial["extra"]):
            problem = "was not run" if report["ran_out"] else run.attempt(step)
            report["ran_out"] = run.ran_out
            if problem and (step.label or report["ran_out"]) and not report["failure"]:
                report["failure"] = f"{step.label or _label(step.node)} {problem}"[:_LONGEST_MESSAGE]
            if step.label:
                report["passed"].append(not problem)
                report["lines"].append(sorted(filter(None, run.lines)))
                report["missing"] = run.missing if problem.startswith("raises") else report["missing"]
            report["steps"] = max(report["steps"], 0 if report["ran_out"] else run.steps)
    except (SyntaxError, ValueError, RecursionError) as error:
        report["failure"] = f"the code does not parse ({error})"
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
    return json.dumps(report)


def _serve(folders: list[str]) -> None:
    """A line in, a line out, on copies of the streams that the checked code does not know."""
    requests, answers = (os.fdopen(os.dup(number), mode) for number, mode in enumerate("rw"))
    for number in range(2):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_MOST_MEMORY // 32, _MOST_MEMORY // 32))
    sys.path[:0] = folders
    print(file=answers, flush=True)
    for request in requests:
        print(answer(request), file=answers, flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1:])
