"""The parts of a piece of code, by its language's query: definitions, statements, comments, strings and names."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, Query, QueryCursor

from lacuna.languages.lexing import lexed
from lacuna.languages.nodes import offsets_of, parse, text_of
from lacuna.languages.record import Language
from lacuna.model.privacy import private_cache
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import indent_width, line_at

Match = dict[str, list[Node]]  # the nodes of one pattern, by their captures


class Lexeme(NamedTuple):
    start: int
    end: int
    text: str
    kind: str = ""  # "identifier", "number" or "string", where it is one

    @property
    def is_word(self) -> bool:
        """A name, other than an object's for itself."""
        return self.kind == "identifier" and self.text not in ("self", "this")

    @property
    def is_number(self) -> bool:
        """A plain decimal one."""
        return self.kind == "number" and self.text.replace(".", "", 1).isdecimal()

    @property
    def is_string(self) -> bool:
        return self.kind == "string"


@dataclass(frozen=True)
class Scope:
    """A named function or type."""

    name: str
    span: Span  # from the start of its first line
    header_end: int  # where its body starts
    is_type: bool
    outer: "Scope | None"


class Outline:
    def __init__(self, code: str, language: Language, within: Span | None = None) -> None:
        """With `within`, it knows only the parts that touch that span, and is quick however long the code is."""
        self.code, self.language, self.offset = code, language, offsets_of(code)
        self.root, self._within = parse(code, language) if language.grammar else None, within
        self._lexed = [] if self.root or language.is_prose else list(lexed(code, language))

    @cached_property
    def matches(self) -> list[Match]:
        """Late, since the query takes several times as long as the parse, and some want only the tree."""
        if not self.root:
            return []
        cursor = QueryCursor(query_for(self.language.grammar_for(self.code), self.language.query))
        if self._within:
            cursor.set_byte_range(*(len(self.code[:edge].encode()) for edge in self._within))
        return [match for _, match in cursor.matches(self.root)]

    def is_a(self, node: Node | None, *captures: str) -> bool:
        return node is not None and any(node.id in self._nodes[capture] for capture in captures)

    def span_of(self, node: Node) -> Span:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def spans(self, *captures: str) -> list[Span]:
        """In reading order."""
        found = [self.span_of(node) for capture in captures for node in self._nodes[capture].values()]
        return sorted(found + [span for span, capture in self._lexed if capture in captures])

    def texts(self, *captures: str) -> list[str]:
        return [self.code[start:end] for start, end in self.spans(*captures)]

    def is_docstring(self, statement: Node) -> bool:
        """Whether it would be one as the first of a body."""
        while statement.named_child_count == 1 and not self.is_a(statement, "docstring"):
            statement = statement.named_children[0]
        return self.is_a(statement, "docstring")

    @cached_property
    def docstrings(self) -> list[Node]:
        """The statements that document the file and its definitions."""
        bodies = [
            node.child_by_field_name("body") for kind in ("function", "type") for node in self._nodes[kind].values()
        ]
        firsts = (
            next((it for it in body.named_children if not self.is_a(it, "comment")), None)
            for body in (self.root, *bodies)
            if body
        )
        return [first for first in firsts if first and self.is_docstring(first)]

    @cached_property
    def wording(self) -> Spans:
        """Comments and docstrings."""
        return Spans((a, a + len(self.code[a:b].rstrip("\n"))) for a, b in self.spans("comment", "docstring"))

    @cached_property
    def calls(self) -> dict[str, list[Span]]:
        """By the name that is called."""
        found = defaultdict(list)
        for span in self.spans("call"):
            found[self.code[slice(*span)]].append(span)
        return dict(found)

    @cached_property
    def definitions(self) -> list[tuple[Node, Match]]:
        """Of functions and types, in reading order. Of several matches for one, the fullest counts."""
        found = {node: match for match in sorted(self.matches, key=len) for node in _defined(match)}
        return sorted(found.items(), key=lambda pair: pair[0].start_byte)

    @cached_property
    def scopes(self) -> list[Scope]:
        """In reading order, and so each after the one that holds it."""
        scopes: list[Scope] = []
        for start, _, end, name, header_end, is_type in sorted(self._extents()):
            outer = scopes[-1] if scopes else None
            while outer and outer.span[1] < end:
                outer = outer.outer
            scopes.append(Scope(name, (start, end), header_end, is_type, outer))
        return scopes

    def scope_at(self, offset: int) -> Scope | None:
        """The innermost."""
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.span[0])
        scope = self.scopes[index - 1] if index else None
        while scope and scope.span[1] < offset:
            scope = scope.outer
        return scope

    def function_around(self, line: Span) -> Span:
        """Whole lines. A line in no function or type is alone."""
        scope = self.scope_at(line[0])
        return (scope.span[0], line_at(self.code, scope.span[1])[1]) if scope else line

    def is_header(self, line: Span) -> bool:
        """Whether a definition starts on it."""
        return (scope := self.scope_at(line[0])) is not None and scope.span[0] == line_at(self.code, line[0])[0]

    def statement_on(self, line: Span) -> Span:
        """The whole lines of the one that starts there. With none, the line and those that are deeper."""
        depth = indent_width(self.code[slice(*line)])
        if end := self._statement_ends.get(line[0] + depth):
            return line[0], line_at(self.code, end - 1)[1]
        end = at = line[1]
        while at < len(self.code):
            text = self.code[at + 1 : (at := line_at(self.code, at + 1)[1])]
            if text.strip() and indent_width(text) + text.lstrip().startswith((")", "]", "}")) <= depth:
                break
            end = at if text.strip() else end
        return line[0], end

    def lexemes(self, span: Span | None = None) -> list[Lexeme]:
        """Those that lie in the span, apart from comments. A string is one."""
        start, end = span or (0, len(self.code))
        first = bisect_left(self._lexemes, start, key=lambda lexeme: lexeme.start)
        return self._lexemes[first : bisect_right(self._lexemes, end, first, key=lambda lexeme: lexeme.end)]

    @cached_property
    def _nodes(self) -> dict[str, dict[int, Node]]:
        found = defaultdict[str, dict[int, Node]](dict)
        for match in self.matches:
            for capture, nodes in match.items():
                found[capture].update((node.id, node) for node in nodes)
        return found

    @cached_property
    def _lexemes(self) -> list[Lexeme]:
        found = [(span, "identifier" if kind == "name" else kind) for span, kind in self._lexed if kind != "comment"]
        nodes = [self.root] if self.root else []
        while nodes:
            node = nodes.pop()
            kind = next((it for it in ("comment", "string", "number", "identifier") if node.id in self._nodes[it]), "")
            if node.child_count and not kind:
                nodes += reversed(node.children)
            elif kind != "comment":
                found.append((self.span_of(node), kind))
        return [Lexeme(a, b, self.code[a:b], kind) for (a, b), kind in found if self.code[a:b].strip()]

    @cached_property
    def _statement_ends(self) -> dict[int, int]:
        return dict(self.spans("statement"))

    def _extents(self) -> Iterator[tuple[int, int, int, str, int, bool]]:
        for node, match in self.definitions:
            start, end = self.span_of(match.get("binding", [node])[0])
            header_end = self.offset(body.start_byte) if (body := part_of(match, "body")) else end
            yield line_at(self.code, start)[0], -end, end, text_of(match["name"][0]), header_end, "type" in match
        # A lexer marks the name of a call too, which no deeper lines follow.
        for span in (span for span, capture in self._lexed if capture == "name"):
            if (end := self.statement_on(line := line_at(self.code, span[0]))[1]) > line[1]:
                yield line[0], -end, end, self.code[slice(*span)], line[1], False


def part_of(match: Match, capture: str, *fields: str) -> Node | None:
    """A definition's body, say: what the query captured, or else the node's field of that name or of one of these."""
    own = (node.child_by_field_name(name) for node in _defined(match) for name in (capture, *fields))
    return next(filter(None, [*match.get(capture, ()), *own]), None)


def _defined(match: Match) -> list[Node]:
    return match.get("function") or match.get("type") or []


@private_cache(4)
def outline_of(code: str, language: Language) -> Outline:
    return Outline(code, language)


@cache
def query_for(grammar: Callable[[], object], source: str) -> Query:
    return Query(tree_sitter.Language(grammar()), source)
