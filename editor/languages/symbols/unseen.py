"""Signs that a member is used by code that does not spell its name, or that is not in the project."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.meanings import Foreign, Symbol
from lacuna.languages.symbols.scopes import Source

_EMPTY_BASES = re.compile(r"\b(?:object|ABC|Generic|Protocol|NamedTuple|TypedDict)$")


def unseen_uses(family: Family) -> Iterator[tuple[Source, Node, str]]:
    project, name = family.project, family.name
    owners = {it for owner in family.owners for it in project.ancestry(owner)}
    for source in {source for owner in owners for source, _ in project.declarations(owner)}:
        searched = (it for it in source.all("searched") if project.value(source, it) in owners)
        yield from ((source, it, f"{name} may be looked up here by a name that is computed") for it in searched)
    declarations = sorted(family.declarations, key=lambda it: (it[0].path, it[1].start_byte))
    if declarations and (reason := _from_outside(family, owners)):
        yield *declarations[0], reason


def _from_outside(family: Family, owners: set[Symbol]) -> str:
    project, name, modules = family.project, family.name, family.project.language.modules
    if any(source.is_a(node, "overriding") for source, node in family.declarations):
        is_own = any(not source.is_a(node, "overriding") for source, node in family.declarations)
        return f"what {name} overrides was not renamed" * (not is_own)
    if project.language.name == "java" and any(source.path.stem == name for source, _ in family.declarations):
        return "its file needs the new name too"
    if not (modules and any(project.functions(it) for it in family.symbols) and owners):
        return ""
    if re.fullmatch(modules.implicit, name):
        return f"{name} is called by the language or its library"
    places = [(source, node) for source in family.sources for node in source.named(name) if source.receiver_of(node)]
    meanings = [project.reached(*place) for place in places]
    if modules.is_folder:
        is_shared = Foreign.VALUE in meanings and name[0].isupper()
        return f"an interface from outside the project may need {name}" * is_shared
    bases = (it for owner in owners for it, base in project.bases(owner).items() if not isinstance(base, Symbol))
    base = min((it for it in bases if not _EMPTY_BASES.search(it)), default="")
    is_needed = Foreign.VALUE in meanings or not any(it in family for it in meanings)
    return f"{base}, which was not read, may call {name}" * bool(base and is_needed)
