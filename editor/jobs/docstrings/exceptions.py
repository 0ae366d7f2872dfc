"""The exceptions that a function raises and does not catch itself."""

import builtins
import re
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from lacuna.languages.nodes import COMMENTS, text_of

_CLASS = r"(?:\w+\.)*_?[A-Z]\w*"
_HANDLERS = {"except_clause", "except_group_clause", "catch_clause"}
_BINDINGS = {"assignment", "variable_declarator", "assignment_expression"}
_CATCHES_ALL = {"BaseException", "Throwable"}


def escaping(function: Node, inside: Sequence[Node], bases: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`inside` is the function's own nodes, and `bases` those of each class in the file."""
    for declared in (child for child in function.children if child.type == "throws"):
        yield from (text_of(kind) for kind in declared.named_children if kind.type not in COMMENTS)
    for statement in (node for node in inside if node.type in ("raise_statement", "throw_statement")):
        around = list(_ancestors(statement, function))
        caught = {
            name for inner, outer in zip([statement, *around], around, strict=False) for name in _guards(inner, outer)
        }
        yield from (name for name in _raised(statement, around, inside) if caught.isdisjoint(_lineage(name, bases)))


def bases_of(definition: Node) -> list[str]:
    heritage = (
        child for child in definition.children if child.type in ("argument_list", "superclass", "class_heritage")
    )
    return [name for child in heritage for name in re.findall(_CLASS, text_of(child))]


def _ancestors(node: Node, function: Node) -> Iterator[Node]:
    while node.parent and node.parent != function:
        yield (node := node.parent)


def _raised(statement: Node, around: Sequence[Node], inside: Sequence[Node]) -> list[str]:
    raised = text_of(statement).partition(" ")[2]
    if made := _made(raised):
        return made
    if not (variable := re.fullmatch(r"(\w*)(?:\.with_traceback\(.*| from .*|;)?", raised)):
        return []
    name = variable[1]
    for handler in (node for node in around if node.type in _HANDLERS):
        if not name or re.search(rf"\b{name}\b", _heading(handler)):
            # What a handler of everything passes on is whatever its block raised.
            return [kind for kind in _handled(handler) if kind not in ("Exception", *_CATCHES_ALL)]
    bindings = (text_of(node) for node in inside if node.type in _BINDINGS and node.end_byte <= statement.start_byte)
    values = (re.fullmatch(rf"{name}(?::[^=]+)? ?= ?(.+)", binding) for binding in bindings)
    return [kind for value in values if value for kind in _made(value[1])]


def _made(expression: str) -> list[str]:
    """A name in capitals is an instance, and not its class."""
    found = re.match(rf"(?:new )?({_CLASS})(?![\w\[])", expression)
    return [found[1]] if found and (not found[1].isupper() or expression.startswith("(", found.end())) else []


def _guards(inner: Node, outer: Node) -> Iterator[str]:
    """What `outer` catches of all that leaves `inner`."""
    if outer.type.startswith("try_") and inner == outer.child_by_field_name("body"):
        for handler in (child for child in outer.children if child.type in _HANDLERS):
            if not _passes_on(handler):
                yield from _handled(handler) or _CATCHES_ALL
    elif outer.type == "with_statement":
        for listed in re.findall(r"\bsuppress\(([^)]*)", _heading(outer)):
            yield from re.findall(_CLASS, listed)


def _passes_on(handler: Node) -> bool:
    names = re.findall(r"\w+", _heading(handler))[-1:]
    again = re.compile(rf"\b(raise\s*$|(raise|throw) {''.join(names)}\b)", re.MULTILINE)
    return bool(again.search((handler.text or b"").decode()))


def _heading(clause: Node) -> str:
    return " ".join(
        text_of(child) for child in clause.children if "block" not in child.type and child.type not in COMMENTS
    )


def _handled(handler: Node) -> list[str]:
    return re.findall(rf"(?<![\w.]){_CLASS}", _heading(handler))


def _lineage(name: str, bases: Mapping[str, Sequence[str]]) -> set[str]:
    """It and the classes that it is known to derive from."""
    found, waiting = set(_CATCHES_ALL), [name]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            known = getattr(builtins, name, None)
            own = [each.__name__ for each in known.__mro__] if isinstance(known, type) else ["Exception"]
            waiting += bases.get(name, own)
    return found
