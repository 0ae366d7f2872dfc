"""For languages whose imports are not read: a type or a module is found by its name, where only one has it."""

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from lacuna.languages.nodes import text_of
from lacuna.languages.symbols.meanings import Meaning, Module, Package, Symbol
from lacuna.languages.symbols.scopes import Source

if TYPE_CHECKING:
    from lacuna.languages.symbols.project import Project

_TYPE = re.compile(r"(?:[&*]|'\w+ |mut |const )*(\w+)(?:<.*>)?\??")
_MADE = re.compile(r"(?:new )?([A-Z]\w*)(?:(?:::|\.)new)?(?:<.*>)? ?[({][^(){}]*[)}]")
_CRATES = ("lib", "main")


def owner_of(body: Node) -> str:
    """The name of the type or module that has these members."""
    holders = filter(None, (body, body.parent))
    named = (
        it.child_by_field_name(field) for it in holders for field in ("name", "type") if "expression" not in it.type
    )
    return found[1] if (found := _TYPE.fullmatch(text_of(next(filter(None, named), None)))) else ""


def bases_of(body: Node) -> list[str]:
    """The names of what its type derives from, or implements."""
    whole = body if body.child_by_field_name("name") else body.parent or body
    parts = (text_of(it) for it in whole.children if re.search("super|base|extends|interface_c|delegation", it.type))
    header = " ".join([*parts, text_of(whole.child_by_field_name("trait"))])
    return re.findall(r"\b[A-Z]\w*", re.sub(r"<[^<>]*>|\(.*?\)", "", header))


def stated_type(name: Node) -> str:
    """Of a variable, or of what a function returns."""
    holders = [it for it in (name.parent, name.parent and name.parent.parent) if it]
    own = holders[: 1 + ("declarator" in holders[0].type)]
    stated = (it.child_by_field_name(field) for it in own for field in ("return_type", "returns", "type"))
    after = name.next_named_sibling if text_of(name.next_sibling) == ":" else None
    if (words := text_of(next(filter(None, stated), after))) not in ("", "var", "auto"):
        return found[1] if (found := _TYPE.fullmatch(words)) else ""
    return found[1] if (found := _MADE.fullmatch(text_of(holders[0].named_children[-1]))) else ""


def meaning_by_name(project: "Project", user: Source, name: str) -> Meaning:
    if not name:
        return None
    owning = (it for it in project.sources_with(name) if any(owner_of(body) == name for body in it.all("members")))
    folders = {source.path.parent for source in owning}
    if len(folders := folders & {user.path.parent} or folders) == 1:
        return Symbol(Package(folders.pop(), ""), name)
    if user.language.name != "rust":
        return None
    files = [path for path in project.texts if project.is_kin(path)]
    if name == "crate":
        own = [path for path in files if path.stem in _CRATES and path.parent in user.path.parents]
    else:
        own = [path for path in files if name == (path.parent.name if path.stem == "mod" else path.stem)]
    return Module(tuple(own)) if len(own) == 1 else None
