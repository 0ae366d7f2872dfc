"""Names in other languages, by the scopes and the declared types in their trees."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from lacuna.languages.nodes import text_of, walk
from lacuna.languages.outline import Outline
from lacuna.languages.symbols.meanings import Symbol
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.values import is_built_in
from lacuna.text.document import words_of
from lacuna.verify.names.brief import brief_sides
from lacuna.verify.names.findings import Findings, MissingName, ProjectFile

_FOLDER = Path(*"/" + "_" * 12)  # deep enough for a relative name to climb
_SCRIPT_GLOBALS = """
    [A-Z_$].* arguments undefined globalThis window self document navigator location history console process module
    exports require global fetch crypto performance caches alert confirm prompt atob btoa structuredClone queueMicrotask
    (set|clear)(Timeout|Interval|Immediate) (request|cancel)(AnimationFrame|IdleCallback) (local|session)Storage
    indexedDB customElements getComputedStyle matchMedia (add|remove)EventListener postMessage parse(Int|Float)
    is(NaN|Finite) (en|de)codeURI(Component)? eval describe it test expect jest vi (before|after)(Each|All)?
"""
# Patterns of the names that code may use without declaring them. In any other language there are too many to know.
_GLOBALS = {
    **dict.fromkeys(("javascript", "typescript", "jsx", "tsx"), _SCRIPT_GLOBALS),
    "go": "_ any comparable append cap clear close complex copy delete imag len make max min new panic print(ln)? real "
    "recover",
    "java": "[A-Z].* toString equals hashCode getClass clone notify(All)? wait values valueOf ordinal name",
    "rust": "[A-Z_].* drop size_of(_val)? align_of(_val)?",
}
# Where one of these stands, names come from elsewhere without being spelt out.
_BRINGS_NAMES = {
    "java": r"\bextends\b|\bimplements\b|\bimport static .*\*|new \w.*\) ?\{",
    "rust": r"::\*",
    "go": r'\. "',
}
_OF_ANY_OBJECT = {"constructor", "prototype", "name", "toString", "valueOf", "hasOwnProperty", "call", "apply", "bind"}


class TreeNames:
    def __init__(self, outline: Outline, place: int, files: Sequence[ProjectFile], filename: str | None) -> None:
        self._outline, self._place, self._language = outline, place, outline.language
        self._path = _placed(filename or f"document.{self._language.extension or self._language.name}")
        self._texts = {_placed(file.name): file.text for file in files}
        self._project = Project(self._path, outline.code, self._language, lambda: self._texts)

    def check(self, new: str) -> Findings:
        if self._language.name not in _GLOBALS:
            return Findings()
        before, after = self._brief
        # Each version takes over the other files that the last has parsed.
        self._project = project = self._project.changed({self._path: before + new + after})
        source, found = project.source(self._path), list[MissingName]()
        if source.root.has_error:
            return Findings()

        def is_elsewhere(node: Node) -> bool:
            start, end = source.span_of(node)
            return end <= len(before) or start >= len(before) + len(new)

        for node in walk(source.root, is_elsewhere):
            if not node.child_count and not is_elsewhere(node) and text_of(node).isidentifier():
                found += self._missing(source, node, source.span_of(node)[0] - len(before))
        return Findings(found)

    def _missing(self, source: Source, node: Node, start: int) -> Iterator[MissingName]:
        name, project = text_of(node), self._project
        if receiver := source.receiver_of(node):
            owner = project.value(source, receiver) if self._language.modules else None
            if isinstance(owner, Symbol) and not self._may_have(owner, name) and not source.is_a(node, "maybe_key"):
                yield MissingName(name, start, "member", owner.name, self._members(owner))
        elif source.is_variable(node) and not project.variable(source, node) and not self._may_be_global(name):
            imported = words_of(" ".join(source.outline.texts("import")))
            if name not in imported and text_of(node.next_sibling) not in ("::", "!"):
                yield MissingName(name, start, existing=tuple(self._words))

    def _may_have(self, owner: Symbol, name: str) -> bool:
        project = self._project
        if project.members(owner, name) or name in _OF_ANY_OBJECT or not owner.name:
            return True
        for each in project.ancestry(owner):
            bodies = self._bodies(each)
            # An index signature allows any name, and a value of an interface may have been narrowed to another type.
            if not bodies or any(re.search(r"\[\w+: \w+\]", text_of(body)) for body in bodies):
                return True
            if not all(isinstance(base, Symbol) for base in project.bases(each).values()):
                return True
        code = self._outline.code
        return bool(re.search(rf"\.{name} *[|?]*=(?!=)|\binstanceof\b.*\.{name}\b|['\"]{name}['\"] in\b", code))

    def _bodies(self, owner: Symbol) -> list[Node]:
        places = self._project.declarations(owner)
        return [body for source, node in places for body in source.beside(node, "owner", "members")]

    def _members(self, owner: Symbol) -> tuple[str, ...]:
        """Of the words in the files that declare it."""
        places = (place for each in self._project.ancestry(owner) for place in self._project.declarations(each))
        sources = dict.fromkeys(source for source, _ in places)
        named = {text_of(it) for source in sources for it in source.all("field")}
        return tuple(sorted(name for name in named if self._project.members(owner, name)))

    def _may_be_global(self, name: str) -> bool:
        language, code = self._language, self._outline.code
        if re.fullmatch("|".join(_GLOBALS[language.name].split()), name) or is_built_in(name, language):
            return True
        if re.search(_BRINGS_NAMES.get(language.name, "(?!)"), code):
            return True
        # What the document uses and never declares, it has from somewhere.
        return name in self._words and not (language.modules and self._whole.declared(name))

    @cached_property
    def _brief(self) -> tuple[str, str]:
        return brief_sides(self._outline, self._place, "{}")

    @cached_property
    def _whole(self) -> Source:
        return Source(self._path, self._outline.code, self._language)

    @cached_property
    def _words(self) -> dict[str, None]:
        return dict.fromkeys(filter(str.isidentifier, words_of(self._outline.code)))


def _placed(filename: str) -> Path:
    return Path(os.path.normpath(_FOLDER / filename))
