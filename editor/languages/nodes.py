"""What the grammars' trees have in common."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

import tree_sitter
from tree_sitter import Node

from lacuna.languages.record import Language


def parse(code: str, language: Language) -> Node:
    """Its offsets count UTF-8 bytes."""
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar_for(code)()))
    code = language.for_grammar(code)
    if (root := parser.parse(code.encode()).root_node).has_error and (older := in_older_syntax(code, language)) != code:
        return min(root, parser.parse(older.encode()).root_node, key=error_count)
    return root


def in_older_syntax(code: str, language: Language) -> str:
    """With the same offsets."""

    def blanked(found: re.Match[str]) -> str:
        start, end = (edge - found.start() for edge in found.span(1))
        return found[0][:start] + re.sub(r"[!-~]", " ", found[1]) + found[0][end:]

    for pattern in language.newer_syntax:
        code = re.sub(pattern, blanked, code, flags=re.MULTILINE)
    return code


def error_count(root: Node) -> int:
    errors, nodes = 0, [root]
    while nodes:
        node = nodes.pop()
        damaged = [child for child in node.children if child.has_error]
        errors += node.is_error or (node.has_error and not damaged)
        nodes += damaged
    return errors


def is_unfinished(root: Node, language: Language) -> bool:
    parts = [child for child in root.children if not child.is_extra] if language.terminator else []
    return bool(parts) and not text_of(parts[-1]).endswith(language.terminator)


def walk(root: Node, stops_at: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        yield (node := nodes.pop())
        if not stops_at(node):
            nodes += reversed(node.children)


def text_of(node: Node | None) -> str:
    """On one line."""
    return " ".join((node.text or b"").decode().split()) if node else ""


def offsets_of(code: str) -> Callable[[int], int]:
    """From a tree's offsets, which count bytes, to the code's."""
    wide = list(re.finditer(r"[^\x00-\x7f]", code))
    extra = [0, *accumulate(len(found[0].encode()) - 1 for found in wide)]
    starts = [found.start() + before for found, before in zip(wide, extra, strict=False)]
    return lambda byte: byte - extra[bisect_left(starts, byte)]
