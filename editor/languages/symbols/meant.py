"""Which declaration a user means, by a name and a selection."""

import re

from lacuna.errors import InputError
from lacuna.languages.symbols.change import line_of
from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.meanings import Scope, Symbol
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source
from lacuna.text.document import Span


def selected_name(source: Source, selection: Span, kind: str) -> str:
    """The name that is all of the selection, or that of the one definition that starts in it or holds it."""
    if re.fullmatch(r"[#$]?\w+", word := source.text[slice(*selection)].strip()):
        return word
    if kind in ("variable", "parameter", "argument", "constant", "field", "attribute", "property"):
        return ""
    is_type = kind in ("class", "type", "interface", "struct")
    scopes = [it for it in source.outline.scopes if not kind or it.is_type == is_type]
    spans = {it: source.original_span(it.span) for it in scopes}
    inside = [
        it
        for it in scopes
        if selection[0] <= spans[it][1]
        and spans[it][0] < selection[1]
        and selection[0] < source.original_span((it.header_end,) * 2)[0]
    ]
    outermost = [it.name for it in inside if it.outer not in inside]
    holding = [it.name for it in scopes if kind and spans[it][0] <= selection[0] < spans[it][1]]
    return outermost[0] if len(set(outermost)) == 1 else holding[-1] if holding and not outermost else ""


def symbols_meant(project: Project, source: Source, selection: Span, name: str, kind: str) -> list[Symbol]:
    """What the selection declares under that name, or else what it uses, or else what the file does."""
    nodes = [it for it in source.named(name) if not source.is_a(it, "other")]
    chosen = [it for it in nodes if selection[0] <= source.span_of(it)[0] < selection[1]] or nodes
    declaring = [it for it in chosen if source.declaration_of(it) or source.is_a(it, "field")]
    found = {it: node for node in reversed(declaring or chosen) for it in project.meanings(source, node)[:1]}
    homes = {it: it.home.node for it in found if isinstance(it.home, Scope) and it.home.node != source.root}
    wide = [it for it in found if it not in homes]
    members = [it for it in wide if isinstance(it.home, Symbol)]
    # `self.n = n` gives a member the name of a parameter, which is the one that is meant.
    is_assigned = all(source.is_a(found[it], "field") and source.receiver_of(found[it]) for it in wide)
    if kind in ("method", "field", "attribute", "property"):
        wide = members or wide
    elif homes and (is_assigned or kind in ("parameter", "argument")):
        wide = []
    else:
        wide = [it for it in wide if it not in members] or wide
    if len(wide) > 1 and not Family(project, wide[:1]).symbols.issuperset(wide):
        lines = sorted(line_of(source.text, source.span_of(found[it])[0]) for it in wide)
        raise InputError(f"Lines {lines[0]} and {lines[1]} each have their own {name}; select the one to rename.")
    symbols = wide or list(homes)
    return symbols if source.language.modules else _with_namesakes(project, source, symbols)


def _with_namesakes(project: Project, source: Source, symbols: list[Symbol]) -> list[Symbol]:
    """Where an assignment may be to a variable further out, those inside and around one are renamed with it."""
    places = [node for it in symbols if isinstance(it.home, Scope) for _, node in project.declarations(it)]
    if not places or any(source.is_a(it, "hoisted") for it in places):
        return symbols
    declared = source.declared(symbols[0].name)
    scopes = [it for it, own in declared.items() if not (source.is_a(it, "members") or source.is_a(own[0], "hoisted"))]
    outer = {it for node in places for it in source.around(node) if it in scopes}
    return [Symbol(Scope(source.path, it), symbols[0].name) for it in scopes if outer.intersection(source.around(it))]


def declares(project: Project, name: str) -> bool:
    """Whether the project's own file defines the name for others to use."""
    if not project.language.names:
        return False
    source = project.source(project.path)
    own = [
        it
        for scope, nodes in source.declared(name).items()
        if scope == source.root or source.is_a(scope, "members")
        for it in nodes
    ]
    fields = [it for it in source.named(name) if source.is_a(it, "field") and not source.receiver_of(it)]
    return any(not source.is_a(it, "imported") for it in (*own, *fields))
