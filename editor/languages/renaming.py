"""Renames a variable or a function by the syntax tree, where that surely leaves the code's meaning as it was."""

import re
from bisect import bisect_left
from collections import defaultdict

from tree_sitter import Node, QueryCursor

from lacuna.events import Edit
from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import walk
from lacuna.languages.outline import Outline, query_for
from lacuna.languages.record import Language
from lacuna.text.document import Spans, apply_edits

# A method may parse only inside a class.
_SURROUNDINGS = (("", ""), ("class _ {\n", "\n}"))
_REACHES_IN = (".", "?.", "&.", "::")
_SHORTHANDS = {"shorthand": "{old}: {new}", "projected": "{old} = {new}", "exported": "{new} as {old}"}


def renamed(code: str, language: Language, old: str, new: str) -> str | None:
    """None unless the code declares the name, and each use of the word outside comments is of what it declares."""
    if not language.names or any(_is_reserved(kind) for _, kind, _ in language.tokens(f"{new} ")):
        return None
    for head, tail in _SURROUNDINGS:
        outline = Outline(head + code + tail, language)
        if outline.root and not outline.root.has_error:
            text = _Renaming(outline, outline.root, old, new).result()
            return text and text[len(head) : len(text) - len(tail)]
    return None


def _is_reserved(kind: tuple[str, ...]) -> bool:
    return is_kind(kind, "Keyword") or is_kind(kind, "Operator") or is_kind(kind, "Pseudo")


class _Renaming:
    def __init__(self, outline: Outline, root: Node, old: str, new: str) -> None:
        self._outline, self._root, self._old, self._new = outline, root, old, new
        query = query_for(outline.language.grammar_for(outline.code), outline.language.names)
        self._captured = defaultdict(
            set[Node], {name: set(it) for name, it in QueryCursor(query).captures(root).items()}
        )

    def result(self) -> str | None:
        outline, captured = self._outline, self._captured
        candidates = captured["variable"].union(*(captured[it] for it in _SHORTHANDS)) - captured["other"]
        uses = {outline.span_of(it)[0]: it for it in candidates if it.text == self._old.encode()}
        uses, strings = dict(sorted(uses.items())), Spans(outline.spans("string"))
        if self._places_of(self._new) or list(uses) != self._places_of(self._old) or any(map(strings.cover, uses)):
            return None
        if not uses or any(map(self._is_member, uses.values())) or not self._are_declared(list(uses.values())):
            return None
        edits = [Edit(start, start + len(self._old), self._spelt(use), 1.0) for start, use in uses.items()]
        after = Outline(text := apply_edits(outline.code, edits), outline.language)
        return text if after.root and not after.root.has_error and self._is_alike(after.root) else None

    def _places_of(self, word: str) -> list[int]:
        """A word after a backslash is an escape."""
        comments = Spans(self._outline.spans("comment"))
        found = re.finditer(rf"(?<![\w\\]){re.escape(word)}(?!\w)", self._outline.code)
        return [it.start() for it in found if not comments.cover(it.start())]

    def _is_member(self, use: Node) -> bool:
        return (before := use.prev_sibling) is not None and before.type in _REACHES_IN

    def _are_declared(self, uses: list[Node]) -> bool:
        """Each in just one scope around it, and before it. A declaration's own value would mean an earlier one."""
        firsts: dict[Node, Node] = {}
        for use in uses:
            if declaration := self._declaration_of(use):
                is_hoisted, scopes = use in self._captured["hoisted"], self._scopes_around(use)
                # A function's name belongs to the scope around the function.
                is_own = is_hoisted and len(scopes) > 1 and self._outline.is_a(scopes[0], "function", "lambda")
                firsts.setdefault(scopes[is_own], use if is_hoisted else declaration)
        # Where functions and variables are named apart, a call is of no variable.
        has_function = not self._captured["hoisted"].isdisjoint(uses)
        if not (has_function or self._captured["callee"].isdisjoint(uses)):
            return False
        if not firsts.keys().isdisjoint(self._captured["members"]):
            return False
        starts = [use.start_byte for use in uses]
        for scope, first in firsts.items():
            start = first.start_byte if scope in self._captured["backwards"] else scope.start_byte
            if (
                first not in self._captured["hoisted"]
                and bisect_left(starts, first.end_byte) - bisect_left(starts, start) > 1
            ):
                return False
        return all(sum(scope in firsts for scope in self._scopes_around(use)) == 1 for use in uses)

    def _declaration_of(self, use: Node) -> Node | None:
        """All of it, with its value, or with the other parameters."""
        node = use
        while node not in self._captured["declared"] and node not in self._captured["hoisted"]:
            parent = node.parent
            if not parent or parent not in self._captured["pattern"] or node in self._captured["value"]:
                return None
            node = parent
        parent = node.parent
        body = parent and parent.child_by_field_name("body")
        # A loop's header ends where its body starts.
        return (body.prev_sibling if body else node if parent in self._captured["scope"] else parent) or node

    def _scopes_around(self, use: Node) -> list[Node]:
        scopes, node = [], use.parent
        while node and node != self._root:
            scopes += [node] * (node in self._captured["scope"] or node in self._captured["members"])
            node = node.parent
        return [*scopes, self._root]

    def _spelt(self, use: Node) -> str:
        form = next((form for name, form in _SHORTHANDS.items() if use in self._captured[name]), "{new}")
        return form.format(old=self._old, new=self._new)

    def _is_alike(self, root: Node) -> bool:
        """A capital makes a constant in some languages."""
        kinds = {it.type for it in walk(root) if it.text == self._new.encode() and not it.child_count}
        return kinds <= {it.type for it in self._captured["variable"]} | {"identifier"}
