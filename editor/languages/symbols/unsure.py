"""Why a word that is not known to use a declaration may use it all the same. With no reason, it surely does not."""

import re
from functools import cached_property

from tree_sitter import Node

from lacuna.languages.nodes import text_of
from lacuna.languages.signatures import call_of
from lacuna.languages.symbols.by_name import bases_of
from lacuna.languages.symbols.family import MAKERS, Family
from lacuna.languages.symbols.meanings import Foreign, Meaning, Module, Symbol
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.values import is_built_in
from lacuna.text.document import Span

_STUBS = (".pyi", ".d.ts")


class Unsure:
    def __init__(self, family: Family) -> None:
        self._family, self._project, self._is_member = family, family.project, bool(family.owners)

    def of_string(self, source: Source, span: Span, node: Node) -> str:
        """As `getattr`, `mock.patch`, a type in quotes or a template would name it."""
        code, is_python = source.outline.code, source.language.name == "python"
        before, after = code[max(0, span[0] - 200) : span[0]], code[span[1] : span[1] + 200]
        is_whole = re.search(r"""["'`](?:[\w.]+[.:])?$""", before) and re.match(r"""(?:\.[\w.]+)?["'`]""", after)
        if source.is_module_path(node):
            is_named = False
        elif after.startswith("(") and not self._family.is_local:  # in an expected `repr`, or in code to evaluate
            is_named = True
        elif not source.language.modules:
            is_named = bool(is_whole) or before.endswith(("{", "$"))
        elif self._family.is_local:
            is_named = before.endswith(("{", "(")) and "locals()" in code
        elif self._is_member:
            is_named = bool(is_whole or re.search(r"\{\{[^{}]*\.$", before))
        elif is_python and (before.endswith((".", ":")) or code[span[0]].isupper() or source.path.stem == "__init__"):
            is_named = bool(is_whole) or any(it.type == "type" for it in source.around(node))
        elif is_python and re.search(r"(?:__all__|globals\(\)|__name__|__dict__|attr\(|patch\.object)[^=\n]*$", before):
            is_named = bool(is_whole)
        else:
            taken_from = node.parent and node.parent.prev_named_sibling
            is_named = bool(is_whole and taken_from and isinstance(self._project.value(source, taken_from), Module))
        return "it is in a string" * is_named

    def of_name(self, source: Source, node: Node, own: Symbol | None, reached: Meaning) -> str:
        """It has that meaning of its `own`, and `reached` that one, where either is known."""
        receiver, has_modules = source.receiver_of(node), bool(source.language.modules)
        if source.is_a(node, "keyword"):
            return "what is called is not known" * (not reached and self._may_call(source, node))
        if source.is_module_path(node) or (
            self._family.is_local and (receiver or source.is_a(node, "variable", "key"))
        ):
            return ""
        if own and (source.is_a(node, "field") or not receiver):
            return self._of_namesake(source, node, own)
        if reached is Foreign.VALUE and self._is_member and text_of(receiver) in map(text_of, source.all("narrowed")):
            return f"{text_of(receiver)[-40:]} may be of another type there"
        if receiver and (reached or source.is_a(receiver, "source") or source.is_a(node, "imported")):
            return "its module was not found" * (not (reached or self._is_member))
        if receiver:
            is_unsure = self._is_member or not has_modules or self._may_be_module(source, receiver)
            return f"the type of {text_of(receiver)[-40:]} is not known" * is_unsure
        if source.is_variable(node):
            is_other = has_modules and (self._is_member or is_built_in(self._family.name, source.language))
            return "its declaration was not found" * (not is_other)
        if source.is_a(node, "key"):
            return "it may be that member's key" * (self._is_member and (self._is_structural or not has_modules))
        return "it may mean something else here"

    @cached_property
    def is_only_member(self) -> bool:
        """Whether it is private, and the project declares no other of its name."""
        family, modules = self._family, self._project.language.modules
        return bool(modules and self._is_member and re.match(modules.private, family.name)) and all(
            any(it in family for it in self._project.meanings(source, node))
            for source in family.sources
            for node in source.named(family.name)
            if source.is_a(node, "field") or (source.is_a(node, "key", "hoisted") and not source.receiver_of(node))
        )

    @cached_property
    def is_only_function(self) -> bool:
        """Whether any file may call it, and no other file defines one of its name."""
        family = self._family
        places = [(own, it) for own in family.sources for it in own.declared(family.name).get(own.root, ())]
        return not (self._is_member or family.is_local) and all(
            own.is_a(it, "hoisted") and not own.is_a(it, "internal") and self._project.variable(own, it) in family
            for own, it in places
        )

    @cached_property
    def _is_structural(self) -> bool:
        return any(self._project.bodies(owner, "structural") for owner in self._family.owners)

    def _of_namesake(self, source: Source, node: Node, other: Symbol) -> str:
        declarations, has_modules = self._family.declarations, bool(source.language.modules)
        if self._family.taker_of(other) and any(own.is_a(it, "injected") for own, it in declarations):
            return "it may ask for the fixture"
        if self._project.is_local(other) or (
            has_modules and not (source.declaration_of(node) or source.is_a(node, "field"))
        ):
            return ""
        if isinstance(other.home, Symbol):
            is_loose = (
                self._may_derive(source, node)
                or self._is_structural
                or bool(self._project.bodies(other.home, "structural"))
            )
            return "its type may have to match" * (self._is_member and is_loose)
        is_stub = any(source.path == own.path.with_suffix(ending) for own, _ in declarations for ending in _STUBS)
        return "it may declare the same" * (not self._is_member and (is_stub or not has_modules))

    def _may_derive(self, source: Source, member: Node) -> bool:
        """Whether its type names one of ours as a base, which may be a namesake."""
        body = next((it for it in source.around(member) if source.is_a(it, "members")), None)
        words = bases_of(body) if body and not source.language.modules else []
        return any(owner.name in words or not (owner.name or source.language.modules) for owner in self._family.owners)

    def _may_be_module(self, source: Source, receiver: Node) -> bool:
        """Any module can be handed around, but only by code that names it."""
        paths = {own.path for own, _ in self._family.declarations if own is not source}
        symbol = self._project.callee(source, receiver)
        given = [own.declaration_of(node) for own, node in self._project.declarations(symbol)] if symbol else []
        words = {word for node in (receiver, *given) for word in re.findall(r"[\w-]+", text_of(node))}
        holder = self._project.value(source, receiver)
        return isinstance(holder, Module) or (not holder and any({it.stem, it.parent.name} & words for it in paths))

    def _may_call(self, source: Source, keyword: Node) -> bool:
        """Whether its call names what takes ours, if only to hand it to `partial`, or may pass its keywords on."""
        callee = source.beside(keyword, "keyword", "receiver")[0]
        names = [*re.findall(r"(\w+),", text_of(callee.parent)), *re.findall(r"\w+", text_of(callee))[-1:]]
        return not self._takers.isdisjoint(names) or self._is_unpacked_into

    @cached_property
    def _takers(self) -> set[str]:
        """The names by which a call gives it as a keyword."""
        project, takers = self._project, self._family.takers
        makers = (it.home for place in takers if text_of(place[1]) in MAKERS for it in project.meanings(*place))
        records = (owner for owner in self._family.owners if not project.functions(owner))
        return {text_of(name) for _, name in takers} | {it.name for it in (*makers, *records) if isinstance(it, Symbol)}

    @cached_property
    def _is_unpacked_into(self) -> bool:
        names = self._takers - {*MAKERS}
        places = ((own, it) for name in names for own in self._project.sources_with(name) for it in own.named(name))
        return any((found := call_of(*place)) and "**" in text_of(found[0]) for place in places)
