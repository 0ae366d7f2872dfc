"""Jedi, over texts in memory and its own stubs of the standard library.

Left to itself it starts the project's interpreter, imports compiled modules, and reads whatever folder a text adds to
`sys.path`. Here every import is answered from its caches, so none of that is reached. Those are not its public API,
which is why its version is pinned.
"""

import sys
import weakref
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any
from uuid import uuid4

from jedi import InterpreterEnvironment, Project
from jedi.inference import InferenceState
from jedi.inference.base_value import NO_VALUES, ValueSet
from jedi.inference.gradual.typeshed import try_to_load_stub_cached
from jedi.inference.value import ModuleValue
from parso.cache import parser_cache
from parso.grammar import load_grammar
from parso.utils import split_lines

from lacuna.model.privacy import private_cache
from lacuna.verify.names.findings import ProjectFile

_Dotted = tuple[str, ...]
_ABOVE = ("",) * 12  # folders of unknown name above a file, for its relative imports to climb
_GRAMMAR = load_grammar(version="3.13")
_STUBS = sys.stdlib_module_names | {"_typeshed", "typing_extensions"}


class Modules:
    def __init__(self, files: Sequence[ProjectFile], filename: str | None) -> None:
        self._filename = filename or "document.py"
        self._files = [file for file in files if file.name.endswith((".py", ".pyi"))]
        # Under this key parso keeps the last version, and parses again only what differs from it.
        self._key = Path(uuid4().hex)
        weakref.finalize(self, _forget, self._key)

    def document(self, code: str) -> Any:
        """Jedi's value for it, which serves until the next is asked for."""
        state = InferenceState(Project("/", sys_path=[], smart_sys_path=False), InterpreterEnvironment())
        state.do_dynamic_params_search = False  # one caller's argument is not a parameter's type
        state.module_cache, state.stub_module_cache = _Imports(state, self._files), _Stubs(state)
        tree = _GRAMMAR.parse(code, diff_cache=True, path=self._key)
        return _Module(state, tree, ProjectFile(self._filename, code))


class _Module(ModuleValue):  # type: ignore[misc]
    def __init__(self, state: Any, tree: Any, file: ProjectFile) -> None:
        names, is_package = _ABOVE + _dotted(file.name), PurePath(file.name).stem == "__init__"
        super().__init__(state, tree, split_lines(file.text, keepends=True), None, names, is_package)

    def py__path__(self) -> list[str]:
        return []


class _Imports:
    """In place of Jedi's cache of source modules."""

    def __init__(self, state: Any, files: Sequence[ProjectFile]) -> None:
        self._state, self._files = state, files
        self._values: dict[ProjectFile, Any] = {}
        self._builtins = None  # the one module that Jedi takes from this interpreter

    def add(self, names: _Dotted, values: Any) -> None:
        self._builtins = values

    def get(self, names: _Dotted) -> Any:
        if not names or names[0] in _STUBS:
            return self._builtins if names == ("builtins",) else NO_VALUES
        own = tuple(filter(None, names))
        file = next((it for it in self._files if own and _ends_alike(own, _dotted(it.name))), None)
        if not file and (names[0] == "" or any(own[-1] in _dotted(it.name)[:-1] for it in self._files)):
            file = ProjectFile("/".join([*own, "__init__.py"]), "")
        if file and file not in self._values:
            self._values[file] = ValueSet([_Module(self._state, _parsed(file.text), file)])
        return self._values[file] if file else NO_VALUES


class _Stubs(dict[_Dotted, Any]):
    """In place of its cache of stubs."""

    def __init__(self, state: Any) -> None:
        self._state = state

    def __missing__(self, names: _Dotted) -> None:
        if names and names[0] in _STUBS:
            raise KeyError(names)

    def get(self, names: _Dotted, _: None = None, /) -> Any:  # type: ignore[override]
        if names == ("builtins",):
            return self._state.builtins_module
        return try_to_load_stub_cached(self._state, names, NO_VALUES, parent_module_value=None, sys_path=[])


def _dotted(filename: str) -> _Dotted:
    path = PurePath(filename.replace("\\", "/"))
    return tuple(part for part in (*path.parent.parts, path.stem) if part.isidentifier() and part != "__init__")


def _ends_alike(names: _Dotted, others: _Dotted) -> bool:
    """Neither an import nor a file's name need start at the project's root."""
    return bool(others) and all(a == b for a, b in zip(reversed(names), reversed(others), strict=False))


@private_cache(64)
def _parsed(code: str) -> Any:
    return _GRAMMAR.parse(code)


def _forget(key: Path) -> None:
    for trees in parser_cache.values():
        trees.pop(key, None)
