"""A version of the document as a module. It is run a statement at a time, so that each assertion is a check."""

import __future__

import ast
import contextlib
import importlib
import linecache
import sys
import warnings
from collections.abc import Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .steps import Step, own_steps, parsed, text_in, typed_steps
from .watch import Stopped, Watch

_TYPED = "<checks>"
_WAYS_TO_FILES = ("__file__", "resources", "pkgutil")
_EQUAL = "__lacuna_equal__"


class Document(Loader):
    """Whatever imports the document's name gets this version, and never the user's file."""

    def __init__(self, program: str, name: str, path: Path, is_package: bool, watch: Watch) -> None:
        self._program, self._name, self._path, self._is_package, self._watch = program, name, path, is_package, watch
        self._flags = 0

    @contextlib.contextmanager
    def loaded(self) -> Iterator[ModuleType | None]:
        self._path.write_text(self._program, encoding="utf-8")
        hidden = sys.modules.pop(self._name, None)
        sys.meta_path.insert(0, self)
        try:
            yield self._imported()
        finally:
            sys.meta_path.remove(self)
            sys.modules.pop(self._name, None)
            sys.modules.update({self._name: hidden} if hidden else {})
            linecache.cache.pop(str(self._path), None)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        spec = ModuleSpec(name, self, origin=str(self._path))
        spec.has_location = True
        if self._is_package and (real := PathFinder.find_spec(name, path)):
            spec.submodule_search_locations = real.submodule_search_locations
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[_EQUAL] = self._watch.equal
        with warnings.catch_warnings(action="ignore"):
            # Some errors are found only in the whole.
            whole = compile(self._program, str(self._path), "exec", dont_inherit=True)
        self._flags = whole.co_flags & __future__.annotations.compiler_flag
        tree = parsed(self._program)
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        self._watch.lines_that_look_beside = {node.lineno for node in names if node.id in _WAYS_TO_FILES}
        for step in own_steps(tree):
            # Alone, any string would be taken for the module's docstring.
            if text_in(step.node) is None or step.node is tree.body[0]:
                self._run(step, str(self._path), vars(module))

    def _imported(self) -> ModuleType | None:
        try:
            return importlib.import_module(self._name)
        except Stopped:
            raise
        except BaseException as error:
            self._watch.begin("the code", is_setup=True)
            version = ".".join(map(str, sys.version_info[:2]))
            reason = f"Python {version} cannot import the code, which {self._watch.account_of(error)}"
            self._watch.end("not run", self._watch.excuse(error) or reason)
            return None

    def run_typed(self, extra: str, names: dict[str, Any]) -> Iterator[str]:
        """Runs the checks that the user has added, and gives those that are doctests."""
        for step in typed_steps(parsed(extra)):
            # A pasted test imports what it tests, by a name that the document may not have here.
            imported = [alias.name for alias in step.node.names] if isinstance(step.node, ast.ImportFrom) else []
            is_own = all(getattr(names.get(name), "__module__", self._name) == self._name for name in imported)
            if (text := text_in(step.node)) is not None:
                yield text
            elif isinstance(step.node, ast.ImportFrom) and is_own and set(imported) <= names.keys():
                names.update({alias.asname: names[alias.name] for alias in step.node.names if alias.asname})
            else:
                self._run(step, _TYPED, names)

    def _run(self, step: Step, filename: str, names: dict[str, Any]) -> None:
        watch, line = self._watch, None if filename == _TYPED else step.node.lineno
        is_definition = isinstance(step.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        watch.begin(getattr(step.node, "name", "") if is_definition else step.label, line, is_setup=not step.is_check)
        try:
            code = self._compiled(step, filename)
            with watch.following():
                value = eval(code, names)
        except Stopped:
            raise
        except BaseException as error:
            excuse = watch.excuse(error)
            if step.is_check or (watch.frames_of(error) and not excuse and isinstance(error, Exception)):
                watch.fail(error)
            else:
                # Such as a script that reads its arguments.
                where = f"line {line}" if line else step.label
                is_import = isinstance(step.node, ast.Import | ast.ImportFrom) or is_definition
                watch.lose(excuse or f"{where} {watch.account_of(error)} outside any check", is_import=is_import)
        else:
            if step.is_check:
                watch.end(*(("failed", "gives False") if value is False else ("passed", "")))
            else:
                watch.share()

    def _compiled(self, step: Step, filename: str) -> CodeType:
        node = _BothSides().visit(step.node)
        is_call = step.is_check and isinstance(node, ast.Expr)
        tree = ast.fix_missing_locations(ast.Expression(node.value) if is_call else ast.Module([node], []))
        with warnings.catch_warnings(action="ignore"):
            code: CodeType = compile(tree, filename, "eval" if is_call else "exec", self._flags, dont_inherit=True)
        return code


class _BothSides(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        if not (isinstance(claim := node.test, ast.Compare) and [type(op) for op in claim.ops] == [ast.Eq]):
            return node
        call = ast.Call(ast.Name(_EQUAL, ast.Load()), [claim.left, *claim.comparators], [])
        return ast.copy_location(ast.Assert(ast.copy_location(call, claim), node.msg), node)
