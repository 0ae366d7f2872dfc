"""The type of an expression, as far as the code states it or plainly makes it."""

import re
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from tree_sitter import Node

from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import text_of
from lacuna.languages.record import Language
from lacuna.languages.symbols.by_name import meaning_by_name, stated_type
from lacuna.languages.symbols.meanings import Foreign, Many, Meaning, Module, Symbol
from lacuna.languages.symbols.scopes import Source

if TYPE_CHECKING:
    from lacuna.languages.symbols.project import Project

_DEEPEST = 40  # steps from a name to its type
_SELVES = ("self", "this", "$this", "Self")
_GIVEN = ("held", "each", "entered", "default_of")


class Values:
    def __init__(self, project: "Project") -> None:
        self._project, self._depth = project, 0
        self._values: dict[Hashable, Meaning] = {}

    def of(self, source: Source, node: Node) -> Meaning:
        """The type of an expression, or the one that it names. A function stands for what it returns."""
        return self._once((source.path, node), lambda: self._evaluated(source, node))

    def element(self, collection: Meaning) -> Meaning:
        if isinstance(collection, Symbol):
            places = self._project.declarations(collection)
            kinds = (self.of(own, it) for own, node in places for it in own.beside(node, "owner", "underlying"))
            collection = next(kinds, None)
        return collection.element if isinstance(collection, Many) else None

    def _evaluated(self, source: Source, node: Node) -> Meaning:
        if source.is_a(node, "source"):
            return self._project.module(text_of(node).strip("\"'`"), source.path)
        if source.is_a(node, "self", "parent") or (not source.language.modules and text_of(node) in _SELVES):
            return self.type_around(source, node)
        if node.child_count and source.is_a(node, "members", "derived"):
            return self._project.type_of(source, node)
        for step in ("same", "instance", "many", "element"):
            if inner := source.beside(node, "whole", step):
                return self._through(step, source, inner[0])
        if source.is_a(node, "foreign"):
            return Foreign.VALUE
        if inner := source.beside(node, "whole", "called"):
            return None if (found := self.of(source, inner[0])) is Foreign.NAME else found
        if node.named_children and not source.language.modules and (found := self._of_plain_whole(source, node)):
            return found
        if last := node.named_children[-1:]:
            is_access = source.receiver_of(last[0]) or last[0].text == node.text
            return self.of(source, last[0]) if is_access else None
        return None if source.is_a(node, "vague") else self._of_name(source, node)

    def _of_name(self, source: Source, node: Node) -> Meaning:
        if not source.language.modules:
            return self._of_plain_name(source, node)
        if not source.is_variable(node):
            return self._taken(source, node)
        found = self._project.variable(source, node)
        return self._once(found, lambda: self._held(found)) if found else self._unbound(source, text_of(node))

    def _of_plain_whole(self, source: Source, node: Node) -> Meaning:
        """A cast, a new object, a call, or one of those in brackets."""
        field = "type" if re.search("cast|creation", node.type) else "name" if "invocation" in node.type else "function"
        inner = node.named_children[0] if "parenthesized" in node.type else node.child_by_field_name(field)
        return self.of(source, inner) if inner else None

    def _of_plain_name(self, source: Source, node: Node) -> Meaning:
        """In a language whose imports are not read."""
        found = self._project.variable(source, node) or self._project.reached(source, node)
        places = self._project.declarations(found) if isinstance(found, Symbol) else []
        is_type = all(own.is_a(it, "hoisted") and not own.function_named(it) for own, it in places)
        names = {text_of(node)} if is_type else {stated_type(it) for _, it in places}
        return meaning_by_name(self._project, source, names.pop()) if len(names) == 1 else None

    def _through(self, step: str, source: Source, node: Node) -> Meaning:
        found = self.of(source, node)
        if step in ("each", "element"):
            return self.element(found)
        if step == "entered" and isinstance(found, Symbol):
            methods = (it for name in ("__enter__", "__aenter__") for it in self._project.members(found, name))
            return next(map(self._held, methods), None)
        if step == "entered":
            return self.element(found)
        if step == "default_of":
            modules = [self._project.source(path) for path in found.paths] if isinstance(found, Module) else []
            return next((self.of(own, it) for own in modules for it in own.all("default")), None)
        found = Foreign.VALUE if found is Foreign.NAME and step in ("typed", "instance", "many") else found
        return Many(found) if step == "many" else found

    def _held(self, symbol: Symbol) -> Meaning:
        """Its declared type or, with none, the one on which all that it is given agrees."""
        places, found = self._project.declarations(symbol), set[Meaning]()
        if any(source.is_a(node, "owner") for source, node in places):
            return symbol
        if typed := [(source, it) for source, node in places for it in source.beside(node, "holder", "typed")]:
            found = {self._through("typed", *place) for place in typed}
        for source, node in () if typed else places:
            given = [(step, it) for step in _GIVEN for it in source.beside(node, "holder", step)]
            if given:
                found |= {self._through(step, source, it) for step, it in given if not source.is_a(it, "nothing")}
            else:
                found.add(self._taken(source, node) if source.is_a(node, "member") else None)
        return found.pop() if len(found) == 1 else None

    def _taken(self, source: Source, node: Node) -> Meaning:
        """What a name holds that is imported, or taken out of an object."""
        found = self._project.reached(source, node)
        if not isinstance(found, Symbol):
            return None if found is Foreign.VALUE else found
        return self._once(found, lambda: self._held(found))

    def _once(self, key: Hashable, evaluate: Callable[[], Meaning]) -> Meaning:
        """What depends on itself is unknown."""
        if key not in self._values and self._depth < _DEEPEST:
            self._values[key], self._depth = None, self._depth + 1
            self._values[key], self._depth = evaluate(), self._depth - 1
        return self._values.get(key)

    def _unbound(self, source: Source, name: str) -> Meaning:
        """A built-in, or in Go an imported package or a name in a file that is not at hand."""
        for spec in source.all("package_at"):
            module, nickname = self.of(source, spec), source.beside(spec, "package_at", "nickname")
            clause = self._project.source(module.paths[0]).all("package") if isinstance(module, Module) else []
            if name in ([*map(text_of, nickname or clause)] or re.split(r"\W+", text_of(spec))):
                return module
        if (modules := source.language.modules) and modules.is_folder and not is_built_in(name, source.language):
            return Symbol(self._project.home(source, source.root), name)
        return Foreign.NAME

    def type_around(self, source: Source, node: Node) -> Symbol | None:
        """An object's literal is that of its own keys and methods only."""
        for each in source.around(node):
            is_own = source.is_a(each, "selfless") or (each == node.parent and source.is_a(node, "field"))
            if is_own and each.parent and source.is_a(each.parent, "literal"):
                return self._project.type_of(source, each.parent)
            if source.is_a(each, "selfless", "members") and not source.is_a(each, "literal"):
                return self._project.type_of(source, each) if source.is_a(each, "members") else None
        return None


def is_built_in(name: str, language: Language) -> bool:
    return any(is_kind(kind, "Builtin") or is_kind(kind, "Keyword") for _, kind, _ in language.tokens(f"{name} "))
