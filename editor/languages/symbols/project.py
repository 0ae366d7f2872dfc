"""What a name means across files: through imports, and through the types that the code states."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from pathlib import Path

from tree_sitter import Node

from lacuna.languages.detection import detect_language
from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import text_of
from lacuna.languages.record import Language
from lacuna.languages.symbols.modules import Texts
from lacuna.languages.symbols.scopes import Source, around

_DEEPEST = 40  # steps from a name to its type
_SELVES = ("self", "this", "$this", "Self")


@dataclass(frozen=True)
class Symbol:
    home: "Scope | Package | Symbol"  # the last is a member's type
    name: str  # none, for a type that has no name


@dataclass(frozen=True)
class Scope:
    path: Path
    node: Node | None  # none, for a name that the file has only for others


@dataclass(frozen=True)
class Package:
    folder: Path
    name: str


@dataclass(frozen=True)
class Module:
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Many:
    element: "Meaning"


class Foreign(Enum):
    NAME = "a name from outside the project, which may give anything when it is called"
    VALUE = "a value whose type is from outside the project"


Meaning = Symbol | Module | Many | Foreign | None  # None, where it is unknown
Place = tuple[Source, Node]


class Project:
    def __init__(self, path: Path, text: str, language: Language, others: Callable[[], Texts] = dict) -> None:
        """`others` gives the texts of the project's files, and is called only if one is needed."""
        self.path, self._own, self.language, self._others = path, text, language, others
        self._sources: dict[Path, Source] = {}
        self._values: dict[Hashable, Meaning] = {}
        self._depth = 0
        self.declarations = cache(self._declarations)
        self._module = cache(self._find_module)

    @cached_property
    def texts(self) -> Texts:
        return {**self._others(), self.path: self._own}

    def changed(self, texts: Texts, path: Path | None = None) -> "Project":
        """With these texts in place of its own, and with `path` as its own file. It parses no other again."""
        own = self.source(path or self.path)
        other = Project(own.path, texts.get(own.path, own.text), own.language, lambda: {**self.texts, **texts})
        other._sources = (
            {it: self._sources[it] for it in self._sources.keys() - texts.keys()} if texts else self._sources
        )
        return other

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            is_own = path == self.path
            text, language = (self._own, self.language) if is_own else (self.texts[path], _language_of(path.suffix))
            self._sources[path] = Source(path, text, language)
        return self._sources[path]

    def is_kin(self, path: Path) -> bool:
        return path == self.path or is_kin(path, self.language)

    def sources_with(self, word: str, folder: Path | None = None) -> list[Source]:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        paths = (path for path, text in self.texts.items() if word in text and folder in (None, path.parent))
        return [self.source(path) for path in paths if self.is_kin(path) and pattern.search(self.texts[path])]

    def variable(self, source: Source, node: Node) -> Symbol | None:
        """By the scopes around it. None, if nothing in the project declares it."""
        if not source.is_variable(node):
            return None
        if scope := source.scope_of(node):
            return Symbol(self._home(source, scope), text_of(node))
        own = Symbol(self._home(source, source.root), text_of(node))
        if isinstance(own.home, Package) and self.declarations(own):
            return own
        modules = source.language.modules
        found = self._by_wildcard(source, own.name, ()) if modules and not modules.needs_export else None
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
        owner = self.value(source, given[0]) if given else self._type_around(source, node)
        return Symbol(owner, text_of(node)) if isinstance(owner, Symbol) else None

    def meanings(self, source: Source, node: Node) -> list[Symbol]:
        """A shorthand has two."""
        found = self.variable(source, node), self.field(source, node), self.reached(source, node)
        return list(dict.fromkeys(self.origin(it) for it in found if isinstance(it, Symbol)))

    def origin(self, symbol: Symbol) -> Symbol:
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
        places = self.declarations(owner)
        return {text_of(it): self.value(own, it) for own, node in places for it in own.beside(node, "derived", "base")}

    def value(self, source: Source, node: Node) -> Meaning:
        """The type of an expression, or the one that it names. A function stands for what it returns."""
        return self._once((source.path, node), lambda: self._evaluated(source, node))

    def element(self, collection: Meaning) -> Meaning:
        if isinstance(collection, Symbol):
            places = self.declarations(collection)
            kinds = (self.value(own, it) for own, node in places for it in own.beside(node, "owner", "underlying"))
            collection = next(kinds, None)
        return collection.element if isinstance(collection, Many) else None

    def parameters(self, source: Source, function: Node, name: str) -> list[Symbol]:
        body = function.child_by_field_name("body")
        declared = source.declared(name).get(function, ())
        is_given = any(not body or it.end_byte <= body.start_byte for it in declared)
        return [Symbol(Scope(source.path, function), name)] * is_given

    def _evaluated(self, source: Source, node: Node) -> Meaning:
        if source.is_a(node, "source"):
            return self._module(text_of(node).strip("\"'`"), source.path)
        if source.is_a(node, "self", "parent") or (not source.language.modules and text_of(node) in _SELVES):
            return self._type_around(source, node)
        if node.child_count and source.is_a(node, "members", "derived"):
            return self._type_of(source, node)
        for step in ("same", "instance", "many", "element"):
            if inner := source.beside(node, "whole", step):
                return self._through(step, source, inner[0])
        if source.is_a(node, "foreign"):
            return Foreign.VALUE
        if inner := source.beside(node, "whole", "called"):
            return None if (found := self.value(source, inner[0])) is Foreign.NAME else found
        if last := node.named_children[-1:]:
            is_access = source.receiver_of(last[0]) or last[0].text == node.text
            return self.value(source, last[0]) if is_access else None
        return None if source.is_a(node, "vague") else self._of_name(source, node)

    def _of_name(self, source: Source, node: Node) -> Meaning:
        if not source.is_variable(node):
            return self._taken(source, node)
        found = self.variable(source, node)
        return self._once(found, lambda: self._held(found)) if found else self._unbound(source, text_of(node))

    def _through(self, step: str, source: Source, node: Node) -> Meaning:
        found = self.value(source, node)
        if step in ("each", "element"):
            return self.element(found)
        if step == "default_of":
            modules = [self.source(path) for path in found.paths] if isinstance(found, Module) else []
            return next((self.value(own, it) for own in modules for it in own.all("default")), None)
        found = Foreign.VALUE if found is Foreign.NAME and step in ("typed", "instance", "many") else found
        return Many(found) if step == "many" else found

    def _held(self, symbol: Symbol) -> Meaning:
        """Its declared type or, with none, the one on which all that it is given agrees."""
        places, found = self.declarations(symbol), set[Meaning]()
        if any(source.is_a(node, "owner") for source, node in places):
            return symbol
        if typed := [(source, it) for source, node in places for it in source.beside(node, "holder", "typed")]:
            found = {self._through("typed", *place) for place in typed}
        for source, node in () if typed else places:
            given = [
                (step, it) for step in ("held", "each", "default_of") for it in source.beside(node, "holder", step)
            ]
            if given:
                found |= {self._through(step, source, it) for step, it in given if not source.is_a(it, "nothing")}
            else:
                found.add(self._taken(source, node) if source.is_a(node, "member") else None)
        return found.pop() if len(found) == 1 else None

    def _taken(self, source: Source, node: Node) -> Meaning:
        """What a name holds that is imported, or taken out of an object."""
        found = self.reached(source, node)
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
        if not (modules := source.language.modules):
            return None
        for spec in source.all("package_at"):
            module, nickname = self.value(source, spec), source.beside(spec, "package_at", "nickname")
            clause = self.source(module.paths[0]).all("package") if isinstance(module, Module) else []
            if name in ([*map(text_of, nickname or clause)] or re.split(r"\W+", text_of(spec))):
                return module
        if modules.is_folder and not is_built_in(name, source.language):
            return Symbol(self._home(source, source.root), name)
        return Foreign.NAME

    def _parameter(self, callee: Symbol | None, name: str) -> Meaning:
        """A class with no constructor of its own may be given its fields by name."""
        if functions := self.functions(callee):
            return next((it for place in functions for it in self.parameters(*place, name)), None)
        return next(iter(self.members(callee, name)), None) if callee else None

    def _exported(self, module: Module, name: str, seen: tuple[Module, ...]) -> Meaning:
        for source in (
            self.source(path) for path in module.paths if name in self.texts[path] or len(module.paths) == 1
        ):
            modules = source.language.modules
            assert modules
            if modules.needs_export and (
                node := next((it for it in source.named(name) if source.is_a(it, "export")), None)
            ):
                if source.is_a(node, "member"):
                    holder = self.value(source, source.beside(node, "member", "receiver")[0])
                    return (
                        self._exported(holder, name, (*seen, module))
                        if isinstance(holder, Module) and holder not in seen
                        else None
                    )
                return self.variable(source, node) or Symbol(Scope(source.path, None), name)
            declared = source.declared(name).get(source.root, []) if not modules.needs_export else []
            # A package may import its own module.
            if any(
                not (source.is_a(it, "imported") and self.value(source, source.receiver_of(it) or it) == module)
                for it in declared
            ):
                return (
                    Symbol(self._home(source, source.root), name)
                    if name[0].isupper() or not modules.is_folder
                    else None
                )
            if found := self._by_wildcard(source, name, (*seen, module)):
                return found
            if source.path.name == "__init__.py" and isinstance(found := self._module(f".{name}", source.path), Module):
                return found
        return None

    def _by_wildcard(self, source: Source, name: str, seen: tuple[Module, ...]) -> Meaning:
        modules = (self.value(source, it) for it in reversed(source.all("wildcard")))
        found = (self._exported(it, name, seen) for it in modules if isinstance(it, Module) and it not in seen)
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
        found: list[Place] = []
        for source in sources:
            scopes = source.declared(symbol.name).items()
            found += [
                (source, it) for scope, nodes in scopes if self._home(source, scope) == symbol.home for it in nodes
            ]
            fields = source.named(symbol.name) if isinstance(symbol.home, Symbol) else ()
            found += [(source, it) for it in fields if self.field(source, it) == symbol]
        return found

    def _home(self, source: Source, scope: Node) -> "Scope | Package | Symbol":
        if source.is_a(scope, "members"):
            return self._type_of(source, scope)
        if scope == source.root and (modules := source.language.modules) and modules.is_folder:
            return Package(source.path.parent, "".join(map(text_of, source.all("package"))))
        return Scope(source.path, scope)

    def _type_of(self, source: Source, body: Node) -> Symbol:
        named = (self.variable(source, name) for name in source.beside(body, "members", "owner"))
        return next(named, None) or Symbol(Scope(source.path, body), "")

    def _type_around(self, source: Source, node: Node) -> Symbol | None:
        """An object's literal is that of its own keys and methods only."""
        for each in around(node):
            is_own = source.is_a(each, "selfless") or (each == node.parent and source.is_a(node, "field"))
            if is_own and each.parent and source.is_a(each.parent, "literal"):
                return self._type_of(source, each.parent)
            if source.is_a(each, "selfless", "members") and not source.is_a(each, "literal"):
                return self._type_of(source, each) if source.is_a(each, "members") else None
        return None


def is_kin(path: Path, language: Language) -> bool:
    """Whether it is code that can use the names of a file in that language."""
    other = _language_of(path.suffix)
    if language.modules:
        return other.modules is language.modules
    return other is language or {language.name, other.name} in ({"c", "cpp"}, {"java", "kotlin"})


def is_built_in(name: str, language: Language) -> bool:
    return any(is_kind(kind, "Builtin") or is_kind(kind, "Keyword") for _, kind, _ in language.tokens(f"{name} "))


@cache
def _language_of(suffix: str) -> Language:
    return detect_language("", f"a{suffix}")
