"""The declarations that must keep one name: a method and its overrides, say."""

from collections.abc import Iterable, Iterator
from itertools import product

from tree_sitter import Node

from lacuna.languages.nodes import text_of
from lacuna.languages.symbols.meanings import Place, Scope, Symbol
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source

MAKERS = ("__init__", "constructor")


class Family:
    def __init__(self, project: Project, symbols: Iterable[Symbol]) -> None:
        """Of these symbols, which have one name."""
        self.project, self.symbols = project, set(symbols)
        self.name = next(iter(self.symbols)).name
        # The names of the functions whose parameter it is, where a call can name one.
        self.takers = [*filter(None, map(self.taker_of, self.symbols))] * ("@keyword" in project.language.names)
        self._add(set(self._parameters()))
        while more := set(self._members()) - self.symbols:
            self._add(more)

    def _add(self, symbols: set[Symbol]) -> None:
        project = self.project
        self.symbols |= symbols
        self.is_local = all(map(project.is_local, self.symbols))
        self.owners = [it.home for it in self.symbols if isinstance(it.home, Symbol)]  # the types whose member it is
        self.declarations = [place for symbol in self.symbols for place in project.declarations(symbol)]
        # Those that may use it.
        self.sources = (
            [project.source(project.path)] if self.is_local and not self.takers else project.sources_with(self.name)
        )

    def __contains__(self, meaning: object) -> bool:
        if not isinstance(meaning, Symbol):
            return False
        return meaning in self.symbols or (not self.is_local and self.project.origin(meaning) in self.symbols)

    def holds(self, source: Source, node: Node) -> bool:
        """Whether it lies in a local one's scope, as a macro's text may."""
        scopes = (Symbol(Scope(source.path, it), self.name) for it in source.around(node))
        return source.is_a(node, "macro") or not self.symbols.isdisjoint(scopes)

    def taker_of(self, symbol: Symbol) -> Place | None:
        if not (isinstance(home := symbol.home, Scope) and home.node):
            return None
        source, name = self.project.source(home.path), home.node.child_by_field_name("name")
        return (source, name) if name and self.project.parameters(source, home.node, symbol.name) else None

    def _parameters(self) -> Iterator[Symbol]:
        """A call by keyword may reach any override, and any overload."""
        project = self.project
        for source, name in self.takers:
            own = project.meanings(source, name)
            for symbol in Family(project, own).symbols if own and text_of(name) not in MAKERS else own:
                yield from (it for place in project.functions(symbol) for it in project.parameters(*place, self.name))

    def _members(self) -> Iterator[Symbol]:
        project, is_local = self.project, self.is_local
        for source, node in ((own, it) for own in self.sources for it in own.named(self.name)):
            is_declared = not is_local and source.declaration_of(node) and not source.is_a(node, "member")
            if not (is_declared or (source.is_a(node, "field") and (source.is_variable(node) or not is_local))):
                continue
            own = project.meanings(source, node)
            owners = [it.home for it in own if isinstance(it.home, Symbol)]
            own += [it for owner in owners for it in project.members(owner, self.name)]
            pairs = product(owners, self.owners if "@satisfied" in project.language.names else ())
            if self.symbols.intersection(own) or any(self._satisfies(a, b) or self._satisfies(b, a) for a, b in pairs):
                yield from own

    def _satisfies(self, owner: Symbol, interface: Symbol) -> bool:
        """By its methods alone, as in Go."""
        return any(
            all(self.project.members(owner, text_of(it)) for it in source.all("field") if body in source.around(it))
            for source, body in self.project.bodies(interface, "satisfied")
        )
