"""The undocumented functions, methods and classes of a file, as its syntax tree gives them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from lacuna.languages.exceptions import Exceptions
from lacuna.languages.interface import interface_of
from lacuna.languages.nodes import text_of, walk
from lacuna.languages.outline import Match, Outline, part_of
from lacuna.languages.record import Definition, DocstringForm, Parameter
from lacuna.model.types import Interrupt
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

# A comment that governs the line after it.
_DIRECTIVE = re.compile(
    r"//(go:|export |nolint|line )|/[/*] *(@ts-(expect-error|ignore)|[\w-]+-(disable-next-line|ignore)\b"
    r"|(istanbul|c8|v8) ignore|tslint:disable-next-line|noinspection|\$Flow\w+|[@#]__\w+__)"
)
# A comment that a program reads, and that stays above a doc comment.
_PREAMBLE = re.compile(
    r"#!|# *(-\*-|(en)?coding[:=]|(frozen_string_literal|typed|warn_indent|shareable_constant_value|rubocop|vim?):"
    r"|shellcheck )"
)
# How C#, Rust and Kotlin let a keyword be a name, and what comes before JavaScript's rest.
_MARKED = re.compile(r"^(?:@|r#|\.\.\.)|`")
# Comments that must follow a Python signature.
_SIGNATURE_COMMENTS = re.compile(r"(?: *# *(?:type: *\(|pylint: *disable=).*\n)*")
_LINE_DIRECTIVE = re.compile(r"[^#\n]*# *(type:|noqa|pylint:|pyright:|pragma:|fmt:|nosec)")
# Its documentation is for whoever overrides it or, in a constructor, its header does the work.
_MAY_LACK_BODY = re.compile(r"(?i)abstract|not_?implemented|\bconstruct|__construct|\bvirtual\b")
_RAISING = re.compile(r"(?:raise|throw|panic)\b(?!.* (?:if|unless) )")
_LONGEST_INDENT = 400
_ENTRY = re.compile(r"[@:\\<](?:param|return)|^[ /#]*(?:Args|Arguments|Parameters|Returns):?$", re.MULTILINE)
_ENOUGH_SUMMARIES = 3


class Habits(NamedTuple):
    """Of a file's own documentation. With too little to tell, it lists entries and has no mood."""

    lists_entries: bool  # for parameters and results
    is_third_person: bool | None  # as "Returns" is, and "Return" is not


def habits_of(outline: Outline) -> Habits:
    own = [it.summary for it in interface_of(outline.code, outline.language) if it.summary and it.is_callable]
    if len(own) < _ENOUGH_SUMMARIES:
        return Habits(lists_entries=True, is_third_person=None)
    has_entry = any(map(_ENTRY.search, outline.texts("comment", "docstring")))
    return Habits(has_entry, 2 * sum(map(is_third_person, own)) > len(own))


def is_third_person(summary: str) -> bool:
    return (word := summary.split()[0]).endswith("s") and not word.endswith("ss")


def undocumented(outline: Outline, form: DocstringForm, interrupt: Interrupt = lambda: None) -> list[Definition]:
    code, offset, family, exceptions = outline.code, outline.offset, _Family(outline), Exceptions(outline)
    unit = cache(lambda: indented[1] if (indented := re.search(r"(?m)^\S.*:\n( +)", code)) else "    ")
    definitions = []
    for node, match in outline.definitions:
        interrupt()
        if _is_overload(node, family):
            continue
        owner, is_type = match.get("binding", [node])[0], "type" in match
        body, first = part_of(match, "body"), _first_of(owner, family)
        start, end = offset(first.start_byte), offset(node.end_byte)
        line_start = offset(first.start_byte - first.start_point.column)
        indent = " " * indent_width(code[line_start : min(start, line_start + _LONGEST_INDENT)].lstrip("\f"))
        # What such a grammar takes for a definition in the middle of a line, or in capitals, is a macro.
        is_macro = code[line_start:start].strip() or (text_of(match["name"][0]).isupper() and not is_type)
        if outline.language.is_lax and is_macro:
            continue
        if form.is_inside:
            statement = body and next((it for it in body.named_children if not outline.is_a(it, "comment")), None)
            colon = next((child for child in node.children if child.type == ":"), None)
            if statement is None or colon is None or outline.is_docstring(statement):
                continue
            if not (inner := _place_in_body(code, offset(colon.end_byte), offset(statement.start_byte), indent, unit)):
                continue
            place, indent, is_one_line = inner
        elif _has_doc_comment(first, form, family):
            continue
        else:
            start = offset(_with_directives(first, family).start_byte)
            place, is_one_line = (start, start), False
        inside = (
            list(walk(body, lambda it: outline.is_a(it, "function", "type", "lambda"))) if body and not is_type else []
        )
        result_type = (
            "" if is_type else text_of(part_of(match, "returned", "return_type", "result", "type")).removeprefix(": ")
        )
        definitions.append(
            Definition(
                name=text_of(match["name"][0]),
                span=(start, end),
                header_end=offset(body.start_byte) if body else end,
                place=place,
                indent=indent,
                is_one_line=is_one_line,
                parameters=(parameters := tuple(_parameters(match, outline))),
                gives=_gives(result_type, inside, outline),
                result_type=result_type,
                raises=tuple(dict.fromkeys(exceptions.escaping(node, inside))),
                stub="" if is_type or not body else _stub(code[start:end], body, parameters, outline),
            )
        )
    return definitions


class _Family:
    """Each named node's relatives. The tree's own methods search for them, in time that grows with the file."""

    def __init__(self, outline: Outline) -> None:
        assert outline.root
        self.is_a = outline.is_a
        self._parents: dict[int, Node] = {}
        self._previous: dict[int, Node] = {}
        self._kinds = Counter[tuple[int, str]]()
        for node in walk(outline.root):
            children = node.named_children
            self._parents.update((child.id, node) for child in children)
            self._previous.update((child.id, before) for before, child in pairwise(children))
            self._kinds.update((node.id, child.type) for child in children)

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node.id)

    def previous(self, node: Node) -> Node | None:
        """A grammar may put the comments above a body's first statement outside that body."""
        while node.id not in self._previous and (parent := self.parent(node)) and parent.start_byte == node.start_byte:
            node = parent
        return self._previous.get(node.id)

    def is_one_of_several(self, node: Node) -> bool:
        return self._kinds[self._parents[node.id].id, node.type] > 1


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _is_overload(node: Node, family: _Family) -> bool:
    """A stub that only lists one signature of a function after it. Without that, it is all that there is."""
    if not family.is_a(node, "overload") or _field(node, "body"):
        return family.is_a(node, "overload")
    name, later = text_of(_field(node, "name")), node.next_named_sibling
    while later and (family.is_a(later, "comment") or text_of(_field(later, "name")) == name):
        if _field(later, "body"):
            return True
        later = later.next_named_sibling
    return False


def _first_of(node: Node, family: _Family) -> Node:
    """Where a definition starts, with its `export`, its `const` and its attributes."""
    while (parent := family.parent(node)) and family.is_a(parent, "wrapper") and not family.is_one_of_several(node):
        node = parent
    while (above := family.previous(node)) and family.is_a(above, "attribute"):
        node = above
    return node


def _with_directives(node: Node, family: _Family) -> Node:
    while (above := family.previous(node)) and family.is_a(above, "comment") and _DIRECTIVE.match(text_of(above)):
        before = family.previous(above)
        if above.end_point.row < node.start_point.row - 1 or (before and before.end_point.row == above.start_point.row):
            break
        node = above
    return node


def _place_in_body(
    code: str, colon: int, statement: int, outer_indent: str, unit: Callable[[], str]
) -> tuple[Span, str, bool] | None:
    """None where what stands between the colon and the body does not parse, or a directive would leave its line."""
    if re.fullmatch(r"(?:[ \t]|\\\n)*", code[colon:statement]):
        return None if _LINE_DIRECTIVE.match(code, statement) else ((colon, statement), outer_indent + unit(), True)
    if not (next_line := code.find("\n", colon, statement) + 1):
        return None
    next_line = comments.end() if (comments := _SIGNATURE_COMMENTS.match(code, next_line)) else next_line
    # Python counts indentation from the last form feed.
    indent = re.split(r"[\n\f]", code[colon:statement])[-1]
    return (next_line, next_line), " " * len(indent), False


def _has_doc_comment(first: Node, form: DocstringForm, family: _Family) -> bool:
    if text_of(first).startswith("#[doc"):
        return True
    node = first
    while (above := family.previous(node)) and family.is_a(above, "comment"):
        # Across a blank line, a comment is about the file, except where the compiler attaches it anyway.
        if above.end_point.row < node.start_point.row - 1 and not form.crosses_blank_lines:
            return False
        if re.match(form.existing, text := text_of(above)) and not (_DIRECTIVE.match(text) or _PREAMBLE.match(text)):
            return True
        node = above
    return False


def _parameters(match: Match, outline: Outline) -> Iterator[Parameter]:
    listed, lone = part_of(match, "parameters"), part_of(match, "parameter")
    for index, child in enumerate(listed.named_children if listed else filter(None, [lone])):
        name = _MARKED.sub("", text_of(next((it for it in walk(child) if outline.is_a(it, "parameter")), None)))
        if name and not (index == 0 and name in ("self", "cls", "this", "mcs")):
            # A pattern that takes a value apart has no name.
            is_plain = name.lstrip("*").replace("$", "_").isidentifier()
            kind, default = text_of(_field(child, "type")), text_of(_field(child, "value", "right", "default_value"))
            is_optional = bool(default) or name.startswith("*") or outline.is_a(child, "optional")
            yield Parameter(name if is_plain else f"param{index}", kind, default, is_optional)


def _stub(text: str, body: Node, parameters: tuple[Parameter, ...], outline: Outline) -> str:
    # A grammar may wrap the block, and the statements in it.
    while len(body.named_children) == 1 and body.named_children[0].type in ("block", "statement_list"):
        body = body.named_children[0]
    statements = [text_of(it) for it in body.named_children if not outline.is_a(it, "comment")]
    if len(statements) > 1 or _MAY_LACK_BODY.search(text):
        return ""
    if statements not in ([], ["pass"]):
        return "raising" * bool(_RAISING.match(statements[0]))
    words = re.findall(r"[\w$]+", text)
    is_empty = text_of(body).startswith(("{", "pass")) and all(words.count(it.name) <= 1 for it in parameters)
    return "empty" * bool(is_empty and parameters)


def _gives(declared: str, inside: list[Node], outline: Outline) -> str:
    if any(outline.is_a(node, "yield") for node in inside):
        return "yields"
    if declared:
        return (
            ""
            if declared in ("None", "NoReturn", "void", "never", "()", "Promise<void>", "Unit", "Task")
            else "returns"
        )
    return "returns" if any(outline.is_a(node, "result") for node in inside) else ""
