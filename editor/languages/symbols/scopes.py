"""One file's names, and the scope that declares each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from tree_sitter import Node, QueryCursor

from lacuna.languages.nodes import text_of
from lacuna.languages.outline import Match, Outline, query_for
from lacuna.languages.record import Language
from lacuna.text.document import Span, Spans
from lacuna.text.normalized import NormalizedText

_REACHES_IN = (b".", b"?.", b"&.", b"::", b"->", b"?->")
_NONE = set[str]()
IN_CLASS = ("class _ {\n", "\n}")  # a method may parse only there


class Source:
    def __init__(self, path: Path, text: str, language: Language) -> None:
        self.path, self.text, self.language = path, text, language
        self._normal, self._head = NormalizedText(text, prefers_tabs=False), 0
        self.outline = Outline(self._normal.text, language)
        if self.root.has_error:
            inside = Outline(self._normal.text.join(IN_CLASS), language)
            if inside.root and not inside.root.has_error:
                self.outline, self._head = inside, len(IN_CLASS[0])
        self._captured = defaultdict[str, set[Node]](set)
        self._captures: dict[Node | None, set[str]] = {}
        self._matches = defaultdict[tuple[str, Node], list[Match]](list)
        for _, match in QueryCursor(query_for(language.grammar_for(text), language.names)).matches(self.root):
            for capture, (node, *_) in match.items():
                self._captured[capture].add(node)
                self._captures.setdefault(node, set()).add(capture)
                self._matches[capture, node] += [match] * (len(match) > 1)
        self._parent_of = cache(lambda node: node.parent)  # which the tree searches for from its root
        self._named: dict[str, list[Node]] = {}
        self._declared: dict[str, dict[Node, list[Node]]] = {}

    @property
    def root(self) -> Node:
        assert self.outline.root
        return self.outline.root

    def is_a(self, node: Node | None, *captures: str) -> bool:
        return not self._captures.get(node, _NONE).isdisjoint(captures)

    def all(self, capture: str) -> list[Node]:
        return sorted(self._captured[capture], key=lambda node: node.start_byte)

    def beside(self, node: Node, own: str, other: str) -> list[Node]:
        """What the patterns that capture the node as `own` capture as `other`."""
        return [match[other][0] for match in self._matches.get((own, node), ()) if other in match]

    def original_span(self, span: Span) -> Span:
        return self._normal.original_span((span[0] - self._head, span[1] - self._head))

    def span_of(self, node: Node) -> Span:
        """In the file's own text."""
        return self.original_span(self.outline.span_of(node))

    def places_of(self, word: str) -> Iterator[tuple[Span, Node]]:
        """Wherever the word stands, in the outline's offsets and with the smallest node there."""
        code, at, byte = self.outline.code, 0, 0
        # After a backslash, it is an escape. A search is quick only if the word comes first.
        for found in re.finditer(rf"{re.escape(word)}(?!\w)(?<![\w\\]{re.escape(word)})", code):
            at, byte = found.start(), byte + len(code[at : found.start()].encode())
            node = self.root.descendant_for_byte_range(byte, byte + len(word.encode()))
            yield found.span(), node or self.root

    def named(self, name: str) -> list[Node]:
        if name not in self._named:
            self._named[name] = [node for _, node in self.places_of(name) if node.text == name.encode()]
        return self._named[name]

    @cached_property
    def wording(self) -> Spans:
        return Spans([*self.outline.wording, *map(self.outline.span_of, self._captured["prose"])])

    @cached_property
    def strings(self) -> Spans:
        return Spans(self.outline.spans("string"))

    def receiver_of(self, node: Node) -> Node | None:
        """What a name is taken from: the `a` of `a.b`, or an import's module."""
        if given := self.beside(node, "member", "receiver"):
            return given[0]
        mark = node.prev_sibling
        before = mark.prev_sibling if mark and mark.text in _REACHES_IN else None
        while before and before.is_extra:
            before = before.prev_sibling
        return before

    def is_variable(self, node: Node) -> bool:
        """Whether the scopes around it say what it means."""
        if not self.is_a(node, "variable") or self.is_a(node, "key", "keyword"):
            return False
        return self.is_a(node, "member") or not (self.receiver_of(node) or self.is_module_path(node))

    def is_module_path(self, node: Node) -> bool:
        return not self.is_a(node, "declared") and any(self.is_a(it, "source") for it in self.around(node))

    def scope_of(self, node: Node) -> Node | None:
        """The one that declares this variable, if any in the file does."""
        name = text_of(node)
        if self.declaration_of(node) and (own := self._home_of(node)):
            return own
        for depth, scope in enumerate(self.scopes_around(node)):
            if (name, scope, "global") in self._marked:
                return self.root if self.root in self.declared(name) else None
            declared = self.declared(name).get(scope, ())
            if not (depth and self.is_a(scope, "closed")) and any(self._sees(node, it, scope) for it in declared):
                return scope
        return None

    def declared(self, name: str) -> dict[Node, list[Node]]:
        """The nodes that declare it, by their scope."""
        if name not in self._declared:
            self._declared[name] = found = dict[Node, list[Node]]()
            for node in self.named(name):
                if self.declaration_of(node) and (home := self._home_of(node)):
                    found.setdefault(home, []).append(node)
        return self._declared[name]

    def declaration_of(self, name: Node) -> Node | None:
        """All of it, with its value, or with the other parameters."""
        node = name
        while not self.is_a(node, "declared", "hoisted"):
            if not (node.parent and self.is_a(node.parent, "pattern")) or self.is_a(node, "value"):
                return None
            node = node.parent
        if not self.is_variable(name) or (self.is_a(name, "constant") and not self.is_a(name, "hoisted")):
            return None
        parent = node.parent or node
        # A loop's header ends where its body starts.
        if body := parent.child_by_field_name("body"):
            return body.prev_sibling or node
        return (parent.child_by_field_name("value") or node) if self.is_a(parent, "scope") else parent

    def scopes_around(self, node: Node) -> Iterator[Node]:
        """From the innermost to the file's. A function's body is one with its parameters."""
        is_outside = False
        for each in self.around(node):
            is_body = each.type.endswith("block") and self.is_function(self._parent_of(each))
            if each == self.root or (self.is_a(each, "scope", "members") and not is_body and each != node):
                if each == self.root or not is_outside:
                    yield each
                is_outside = False
            is_outside |= self.is_a(each, "outside")

    def around(self, node: Node | None) -> Iterator[Node]:
        """The node, and each that holds it."""
        while node:
            yield node
            node = self._parent_of(node)

    def is_function(self, node: Node | None) -> bool:
        return self.outline.is_a(node, "function", "lambda")

    def function_named(self, name: Node) -> Node | None:
        """The function that a declaration gives this name."""
        return self._functions.get(name)

    @cached_property
    def _functions(self) -> dict[Node, Node]:
        return {match["name"][0]: node for node, match in self.outline.definitions if "function" in match}

    def _home_of(self, node: Node) -> Node | None:
        """The scope that a declaration adds to. None, if it only assigns to one further out."""
        scopes = list(self.scopes_around(node))
        if self.is_a(node, "hoisted") and len(scopes) > 1 and self._is_name_of(node, scopes[0]):
            del scopes[0]
        patterns = takewhile(lambda it: it == node or self.is_a(it, "pattern"), self.around(node))
        if any(self.is_a(it, "lifted") for it in patterns):
            scopes = [*filter(self.is_function, scopes), self.root]
        if (text_of(node), scopes[0], "nonlocal") in self._marked:
            return None
        return self.root if (text_of(node), scopes[0], "global") in self._marked else scopes[0]

    def _is_name_of(self, node: Node, scope: Node) -> bool:
        body = scope.child_by_field_name("body") if self.is_function(scope) else None
        return node.end_byte <= body.start_byte if body else node.parent == scope

    @cached_property
    def _marked(self) -> set[tuple[str, Node, str]]:
        kinds = ("global", "nonlocal")
        return {(text_of(it), next(self.scopes_around(it)), kind) for kind in kinds for it in self._captured[kind]}

    def _sees(self, use: Node, declared: Node, scope: Node) -> bool:
        if self.is_a(declared, "hoisted"):
            return True
        # Where functions and variables are named apart, a call is of no variable.
        if self.is_a(use, "callee"):
            return False
        if scope == self.root or self.is_a(scope, "members") or self.is_a(self.root, "throughout"):
            return True
        return use.start_byte >= (self.declaration_of(declared) or declared).end_byte
