"""The exceptions that a function raises and does not catch itself."""

import builtins
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from lacuna.languages.nodes import text_of, walk
from lacuna.languages.outline import Outline

_CATCHES_ALL = {"BaseException", "Throwable"}


class Exceptions:
    def __init__(self, outline: Outline) -> None:
        self._is_a, matches = outline.is_a, outline.matches
        self._bases = {text_of(it["derived"][0]): _classes_in(it["base"]) for it in matches if "base" in it}
        self._bindings = {it["binding"][0].id: (it["name"][0], it["value"][0]) for it in matches if "value" in it}
        self._suppressed = {it["guarded"][0].id: it["suppressed"] for it in matches if "suppressed" in it}

    def escaping(self, function: Node, inside: Sequence[Node]) -> Iterator[str]:
        """`inside` is the function's own nodes."""
        yield from _classes_in(child for child in function.children if self._is_a(child, "throws"))
        for statement in (node for node in inside if self._is_a(node, "raise")):
            around = list(_ancestors(statement, function))
            caught = {name for inner, outer in pairwise(around) for name in self._caught(inner, outer)}
            raised = self._raised(statement, around, inside)
            yield from (name for name in raised if caught.isdisjoint(self._lineage(name)))

    def _raised(self, statement: Node, around: Sequence[Node], inside: Sequence[Node]) -> list[str]:
        value = self._value_of(statement)
        if made := _class_made_by(value):
            return made
        name = text_of(value).partition(".with_traceback(")[0]
        for handler in (node for node in around if self._is_a(node, "handler")):
            if not name or name in _heading_words(handler):
                # What a handler of everything passes on is whatever its block raised.
                return [kind for kind in _handled(handler) if kind not in ("Exception", *_CATCHES_ALL)]
        earlier = (self._bindings.get(node.id) for node in inside if node.end_byte <= statement.start_byte)
        return [kind for own, given in filter(None, earlier) if text_of(own) == name for kind in _class_made_by(given)]

    def _caught(self, inner: Node, outer: Node) -> Iterator[str]:
        """What `outer` catches of all that leaves `inner`."""
        yield from _classes_in(self._suppressed.get(inner.id, ()))
        for handler in outer.children if self._is_a(inner, "guarded") else ():
            if self._is_a(handler, "handler"):
                again = (text_of(self._value_of(node)) for node in walk(handler) if self._is_a(node, "raise"))
                if {"", *_heading_words(handler)[-1:]}.isdisjoint(again):
                    yield from _handled(handler) or _CATCHES_ALL

    def _value_of(self, statement: Node) -> Node | None:
        return next((child for child in statement.named_children if not self._is_a(child, "comment")), None)

    def _lineage(self, name: str) -> set[str]:
        """It and the classes that it is known to derive from."""
        found, waiting = set(_CATCHES_ALL), [name]
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                known = getattr(builtins, name, None)
                own = [each.__name__ for each in known.__mro__] if isinstance(known, type) else ["Exception"]
                waiting += self._bases.get(name, own)
        return found


def _ancestors(node: Node, function: Node) -> Iterator[Node]:
    while node.parent and node.parent != function:
        yield (node := node.parent)


def _class_made_by(expression: Node | None) -> list[str]:
    """A name in capitals is an instance, and not its class."""
    path, bracket, _ = text_of(expression).removeprefix("new ").partition("(")
    parts = path.split(".")
    while parts and not _is_class(".".join(parts)):
        parts.pop()
    name = ".".join(parts)
    return [name] if name and (not name.isupper() or (bracket and name == path)) else []


def _is_class(text: str) -> bool:
    parts = text.split(".")
    return all(part.isidentifier() for part in parts) and parts[-1].removeprefix("_")[:1].isupper()


def _classes_in(nodes: Iterable[Node]) -> list[str]:
    return [name for it in nodes for name in ([text_of(it)] if _is_class(text_of(it)) else _classes_in(it.children))]


def _handled(handler: Node) -> list[str]:
    return _classes_in(handler.named_children[:-1])


def _heading_words(handler: Node) -> list[str]:
    nodes = (node for child in handler.named_children[:-1] for node in walk(child) if not node.child_count)
    return [text for text in map(text_of, nodes) if text.isidentifier()]
