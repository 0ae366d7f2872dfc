"""Tells a repair that hides an error from one that removes its cause."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from lacuna.languages.nodes import text_of, walk
from lacuna.languages.outline import Outline
from lacuna.verify.verifier import Verdict

_EVERYTHING = {"Exception", "BaseException", "Throwable"}
_ANY = "*"


def swallows_more(old: Outline, new: Outline) -> bool:
    """Whether an error that left a statement would now be caught, and not raised again."""
    if not (old.root and new.root) or (old.root.has_error and not new.root.has_error):
        return False
    before, after = list(_catches(old)), list(_catches(new))
    known, caught = set(old.texts("statement")), _by_statement(old, before)
    gained = _by_statement(new, after) - caught
    return len({block.id for block, _ in after}) > len({block.id for block, _ in before}) or any(
        statement in known and (kind == _ANY or not caught[statement, _ANY]) for statement, kind in gained
    )


def replaces_what_error_names(old: Outline, new: Outline, before: Verdict) -> bool:
    """As `"port"` does for `KeyError: 'prot'`, and with no other change."""
    own, theirs = (outline.lexemes((0, len(outline.code))) for outline in (old, new))
    said = " ".join(check.said for check in before.having("failed"))
    return len(own) == len(theirs) and all(
        one.kind == other.kind and repr(one.text.strip("\"'")) in said
        for one, other in zip(own, theirs, strict=True)
        if one.text != other.text
    )


def _catches(outline: Outline) -> Iterator[tuple[Node, str]]:
    """Each guarded block, with each kind of error that ends there."""
    for match in (match for match in outline.matches if "guarded" in match):
        block = match["guarded"][0]
        if "suppressed" in match:
            yield from ((block, kind) for kind in _kinds(match["suppressed"]))
        for handler in block.parent.children if block.parent else ():
            if outline.is_a(handler, "handler") and not any(outline.is_a(node, "raise") for node in walk(handler)):
                yield from ((block, kind) for kind in _kinds(handler.named_children[:-1]))


def _kinds(heading: list[Node]) -> set[str]:
    words = (text_of(node) for part in heading for node in walk(part) if not node.child_count)
    kinds = {word for word in words if word[:1].isupper()}
    return kinds if kinds and kinds.isdisjoint(_EVERYTHING) else {_ANY}


def _by_statement(outline: Outline, catches: list[tuple[Node, str]]) -> Counter[tuple[str, str]]:
    return Counter(
        (text_of(node), kind) for block, kind in catches for node in walk(block) if outline.is_a(node, "statement")
    )
