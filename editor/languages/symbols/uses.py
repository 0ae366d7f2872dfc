"""Every place at which a project uses a declaration, and every place at which it may."""

from dataclasses import dataclass

from tree_sitter import Node

from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.meanings import Foreign, Many, Meaning, Symbol
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.unsure import Unsure
from lacuna.text.document import Span


@dataclass(frozen=True)
class Use:
    source: Source
    span: Span  # in its outline
    node: Node
    doubt: str = ""  # why it may be a use, where that is not sure
    is_variable: bool = False  # a shorthand may be a use as this alone,
    is_member: bool = False  # or as this
    is_inferred: bool = False  # from there being no other of its name


def uses_of(family: Family) -> list[Use]:
    """Outside comments, by file and in reading order."""
    unsure = Unsure(family)
    places = ((source, *place) for source in family.sources for place in source.places_of(family.name))
    return [use for place in places if (use := _use_at(family, unsure, *place))]


def _use_at(family: Family, unsure: Unsure, source: Source, span: Span, node: Node) -> Use | None:
    is_name = node.text == family.name.encode() and (source.is_variable(node) or "string" not in node.type)
    is_text = not (is_name and source.is_a(node, "variable"))
    if family.is_local and not (family.holds(source, node) or source.is_a(node, "keyword")):
        return None
    if is_text and source.wording.cover(span[0]):
        return None
    if any(it.is_error for it in source.around(node)):
        doubt = "the code around it does not parse"
    elif is_name:
        return _named_use(family, unsure, source, span, node)
    elif source.strings.cover(span[0]):
        doubt = unsure.of_string(source, span, node)
    else:
        doubt = "it is in code that is not read" * (not source.is_a(node, "variable", "key"))
    return Use(source, span, node, doubt) if doubt else None


def _named_use(family: Family, unsure: Unsure, source: Source, span: Span, node: Node) -> Use | None:
    project = family.project
    variable, field = project.variable(source, node), project.field(source, node)
    is_beside_point = family.is_local and not source.is_a(node, "keyword", "maybe_key")
    reached: Meaning = Foreign.VALUE if is_beside_point else project.reached(source, node)
    is_variable, is_member = variable in family, reached in family or field in family
    if source.is_a(node, "maybe_key"):
        holder = project.value(source, source.receiver_of(node) or node)
        if isinstance(holder, Many) or project.element(holder):
            return Use(source, span, node, is_variable=True) if is_variable else None
        if isinstance(reached, Symbol):
            return Use(source, span, node, is_member=True) if is_member else None
        is_unsure = is_variable or (family.owners and not reached)
        return Use(source, span, node, "it may be a field's name or a key") if is_unsure else None
    if source.is_a(node, "other") and (is_variable or not (family.is_local and source.receiver_of(node))):
        return Use(source, span, node, "it may mean something else here")
    if is_variable or is_member:
        return Use(source, span, node, is_variable=is_variable, is_member=is_member)
    if not (doubt := unsure.of_name(source, node, field or variable, reached)):
        return None
    if source.receiver_of(node) and not field and reached is None and unsure.is_only_member:
        return Use(source, span, node, is_member=True, is_inferred=True)
    if source.is_variable(node) and not variable and source.is_a(source.root, "linked") and unsure.is_only_function:
        return Use(source, span, node, is_variable=True)
    return Use(source, span, node, doubt)
