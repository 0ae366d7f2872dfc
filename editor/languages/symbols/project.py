"""Which declaration a name means, across a project's files."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from tree_sitter import Node

from lacuna.languages.detection import detect_language
from lacuna.languages.nodes import text_of
from lacuna.languages.record import Language
from lacuna.languages.symbols.by_name import bases_of, meaning_by_name, owner_of
from lacuna.languages.symbols.meanings import Foreign, Meaning, Module, Package, Place, Scope, Symbol
from lacuna.languages.symbols.modules import Texts
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.values import Values
from lacuna.model.privacy import private_cache


class Project:
    def __init__(
        self,
        path: Path,
        text: str,
        language: Language,
        others: Callable[[], Texts] = dict,
        interrupt: Callable[[], None] = lambda: None,
    ) -> None:
        """`others` gives the texts of the project's files, and is called only if one is needed."""
        self.path, self._own, self.language, self._others = path, text, language, others
        self.interrupt = interrupt
        self._sources: dict[Path, Source] = {}
        self._values = Values(self)
        self.value, self.element = self._values.of, self._values.element
        self.declarations = cache(self._declarations)
        self.module, self.origin = cache(self._find_module), cache(self._origin)
        self._variables, self._fields = cache(self._variables_named), cache(self._fields_named)

    @cached_property
    def texts(self) -> Texts:
        return {**self._others(), self.path: self._own}

    def changed(self, texts: Texts, path: Path | None = None) -> "Project":
        """With these texts in place of its own, and with `path` as its own file. It parses no other again."""
        own = self.source(path or self.path)
        other = Project(
            own.path, texts.get(own.path, own.text), own.language, lambda: {**self.texts, **texts}, self.interrupt
        )
        other._sources = (
            {it: self._sources[it] for it in self._sources.keys() - texts.keys()} if texts else self._sources
        )
        return other

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            is_own = path == self.path
            self._sources[path] = Source(path, self._own, self.language) if is_own else _other(path, self.texts[path])
        return self._sources[path]

    def is_kin(self, path: Path) -> bool:
        return path == self.path or is_kin(path, self.language)

    def sources_with(self, word: str, folder: Path | None = None) -> list[Source]:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        paths = (path for path, text in self.texts.items() if word in text and folder in (None, path.parent))
        return [self.source(path) for path in paths if self.is_kin(path) and pattern.search(self.texts[path])]

    def variable(self, source: Source, node: Node) -> Symbol | None:
        """By the scopes around it. None, if nothing in the project declares it."""
        self.interrupt()
        if not source.is_variable(node):
            return None
        if scope := source.scope_of(node):
            return Symbol(self.home(source, scope), text_of(node))
        own = Symbol(self.home(source, source.root), text_of(node))
        if isinstance(own.home, Package) and self.declarations(own):
            return own
        modules = source.language.modules
        found = self._by_wildcard(source, own.name, ()) if not (modules and modules.needs_export) else None
        return found if isinstance(found, Symbol) else None

    def reached(self, source: Source, node: Node) -> Meaning:
        """As a member, a module's name or a keyword argument."""
        name, receiver = text_of(node), source.receiver_of(node)
        if callee := source.beside(node, "keyword", "receiver"):
            return self._parameter(self.callee(source, callee[0]), name)
        if not receiver:
            return None
        holder = self.value(source, receiver)
        if isinstance(holder, Symbol):
            return next(iter(self.members(holder, name, is_own=not source.is_a(receiver, "parent"))), None)
        if isinstance(holder, Module):
            return self._exported(holder, name, ())
        return holder and (Foreign.NAME if holder is Foreign.NAME else Foreign.VALUE)

    def field(self, source: Source, node: Node) -> Symbol | None:
        """The member that it declares, where no scope does."""
        if not source.is_a(node, "field"):
            return None
        given = source.beside(node, "field", "receiver")
        owner = self.value(source, given[0]) if given else self._values.type_around(source, node)
        return Symbol(owner, text_of(node)) if isinstance(owner, Symbol) else None

    def meanings(self, source: Source, node: Node) -> list[Symbol]:
        """A shorthand has two."""
        found = self.variable(source, node), self.field(source, node), self.reached(source, node)
        return list(dict.fromkeys(self.origin(it) for it in found if isinstance(it, Symbol)))

    def _origin(self, symbol: Symbol) -> Symbol:
        """Where it is defined, if it is imported under its own name."""
        seen = [symbol]
        while True:
            places = self.declarations(seen[-1])
            found = (self.reached(source, node) for source, node in places if source.is_a(node, "imported"))
            if not (further := next((it for it in found if isinstance(it, Symbol) and it not in seen), None)):
                return seen[-1]
            seen.append(further)

    def callee(self, source: Source, node: Node) -> Symbol | None:
        """What an expression such as `a.b` names, under whichever name it was imported."""
        while node.named_child_count:
            last = node.named_children[-1]
            if not (node.named_child_count == 1 and node.text == last.text) and not source.receiver_of(last):
                return None
            node = last
        found = self.variable(source, node) or self.reached(source, node)
        if not isinstance(found, Symbol):
            return None
        places = self.declarations(found := self.origin(found))
        others = [
            (own, it) for own, name in places for it in own.beside(name, "holder", "held") if own.is_a(it, "member")
        ]
        return self.callee(*others[0]) if len(places) == len(others) == 1 and others[0][1] != node else found

    def functions(self, symbol: Symbol | None) -> list[Place]:
        """The definitions that a call of it runs."""
        makers = [it for name in ("__init__", "constructor") for it in self.members(symbol, name)[:1]] if symbol else []
        places = (place for each in makers or filter(None, [symbol]) for place in self.declarations(each))
        return [(source, found) for source, node in places if (found := source.function_named(node))]

    def members(self, owner: Symbol, name: str, *, is_own: bool = True) -> list[Symbol]:
        """The type's, and then those that it overrides."""
        return [it for each in self.ancestry(owner)[not is_own :] if self.declarations(it := Symbol(each, name))]

    def ancestry(self, owner: Symbol) -> list[Symbol]:
        found = [owner]
        for each in found:
            found += [
                it for it in dict.fromkeys(self.bases(each).values()) if isinstance(it, Symbol) and it not in found
            ]
        return found

    def bodies(self, owner: Symbol, capture: str) -> list[Place]:
        """Those of a type that have the capture."""
        places = self.declarations(owner)
        bodies = ((source, it) for source, node in places for it in [node, *source.beside(node, "owner", "members")])
        return [(source, it) for source, it in bodies if source.is_a(it, capture)]

    def is_local(self, symbol: Symbol) -> bool:
        home = symbol.home
        return isinstance(home, Scope) and home.node not in (None, self.source(home.path).root)

    def bases(self, owner: Symbol) -> dict[str, Meaning]:
        if not self.language.modules and isinstance(owner.home, Package):
            bodies = (
                (own, it) for own in self.sources_with(owner.name, owner.home.folder) for it in own.all("members")
            )
            names = ((own, name) for own, it in bodies if owner_of(it) == owner.name for name in bases_of(it))
            return {name: meaning_by_name(self, own, name) for own, name in names}
        places = self.declarations(owner)
        return {text_of(it): self.value(own, it) for own, node in places for it in own.beside(node, "derived", "base")}

    def parameters(self, source: Source, function: Node, name: str) -> list[Symbol]:
        body = function.child_by_field_name("body")
        declared = source.declared(name).get(function, ())
        is_given = any(not body or it.end_byte <= body.start_byte for it in declared)
        return [Symbol(Scope(source.path, function), name)] * is_given

    def _parameter(self, callee: Symbol | None, name: str) -> Meaning:
        """A class with no constructor of its own may be given its fields by name."""
        if functions := self.functions(callee):
            return next((it for place in functions for it in self.parameters(*place, name)), None)
        return next(iter(self.members(callee, name)), None) if callee else None

    def _exported(self, module: Module, name: str, seen: tuple[Module, ...]) -> Meaning:
        paths = (path for path in module.paths if name in self.texts[path] or len(module.paths) == 1)
        found = (self._offered(self.source(path), name, (*seen, module)) for path in paths if module not in seen)
        return next(filter(None, found), None)

    def _offered(self, source: Source, name: str, seen: tuple[Module, ...]) -> Meaning:
        """By one file of the last module that is `seen`."""
        modules = source.language.modules
        if modules and modules.needs_export:
            if not (node := next((it for it in source.named(name) if source.is_a(it, "export")), None)):
                return self._by_wildcard(source, name, seen)
            if receiver := source.receiver_of(node) if source.is_a(node, "member") else None:
                holder = self.value(source, receiver)
                return self._exported(holder, name, seen) if isinstance(holder, Module) else None
            return self.variable(source, node) or Symbol(Scope(source.path, None), name)
        # A package may import its own module.
        origins = (
            source.is_a(it, "imported") and source.receiver_of(it) for it in source.declared(name).get(source.root, ())
        )
        if any(not it or self.value(source, it) != seen[-1] for it in origins):
            is_hidden = modules and modules.is_folder and not name[0].isupper()
            return None if is_hidden else Symbol(self.home(source, source.root), name)
        inner = self.module(f".{name}", source.path) if source.path.name == "__init__.py" else None
        return self._by_wildcard(source, name, seen) or inner

    def _by_wildcard(self, source: Source, name: str, seen: tuple[Module, ...]) -> Meaning:
        modules = (self.value(source, it) for it in reversed(source.all("wildcard")))
        found = (self._exported(it, name, seen) for it in modules if isinstance(it, Module))
        return next(filter(None, found), None)

    def _find_module(self, words: str, importer: Path) -> Meaning:
        modules = self.source(importer).language.modules
        paths = modules.find(words, importer, self.texts) if modules else None
        return None if paths is None else Module(tuple(paths)) if paths else Foreign.NAME

    def _declarations(self, symbol: Symbol) -> list[Place]:
        home = symbol.home
        while isinstance(home, Symbol):
            home = home.home
        if isinstance(home, Scope) and not symbol.name:
            return [(self.source(home.path), home.node)] if home.node else []
        sources = [self.source(home.path)] if isinstance(home, Scope) else self.sources_with(symbol.name, home.folder)
        indexes = [self._variables, *[self._fields] * isinstance(symbol.home, Symbol)]
        return [(own, it) for own in sources for index in indexes for it in index(own, symbol.name).get(symbol, ())]

    def _variables_named(self, source: Source, name: str) -> dict[Symbol | None, list[Node]]:
        found = defaultdict[Symbol | None, list[Node]](list)
        for scope, nodes in source.declared(name).items():
            found[Symbol(self.home(source, scope), name)] += nodes
        return found

    def _fields_named(self, source: Source, name: str) -> dict[Symbol | None, list[Node]]:
        found = defaultdict[Symbol | None, list[Node]](list)
        for node in source.named(name):
            found[self.field(source, node)].append(node)
        return found

    def home(self, source: Source, scope: Node) -> Scope | Package | Symbol:
        if source.is_a(scope, "members"):
            return self.type_of(source, scope)
        if scope == source.root and (modules := source.language.modules) and modules.is_folder:
            return Package(source.path.parent, "".join(map(text_of, source.all("package"))))
        return Scope(source.path, scope)

    def type_of(self, source: Source, body: Node) -> Symbol:
        named = (self.variable(source, name) for name in source.beside(body, "members", "owner"))
        if not source.language.modules and (name := owner_of(body)):
            return Symbol(Package(source.path.parent, ""), name)
        return next(named, None) or Symbol(Scope(source.path, body), "")


def is_kin(path: Path, language: Language) -> bool:
    """Whether it is code that can use the names of a file in that language."""
    other = _language_of(path.suffix)
    if language.modules:
        return other.modules is language.modules
    return other is language or {language.name, other.name} in ({"c", "cpp"}, {"java", "kotlin"})


@cache
def _language_of(suffix: str) -> Language:
    return detect_language("", f"a{suffix}")


@private_cache(16)
def _other(path: Path, text: str) -> Source:
    """While one file is edited, those beside it stay as they are."""
    return Source(path, text, _language_of(path.suffix))
