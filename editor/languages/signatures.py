"""What a function takes, and whether a call that was written for an earlier version of it still suits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from tree_sitter import Node

from lacuna.languages.nodes import text_of, walk
from lacuna.languages.outline import Match, part_of
from lacuna.languages.record import Language
from lacuna.languages.symbols.scopes import Source

_EMPTY = ("None", "null", "undefined", "nil")
_SELF = re.compile(r"(?:&\S* ?)?(?:mut )?(?:self|cls|this|void)\b(?! ?\*)")
_REST = re.compile(r"\*(?!\*)\w|(?:params|vararg) |[^=]*\.\.\.")
_COMPARES = {"is", "is not", "not", "or", "and", "==", "!=", "===", "!==", "!", "||", "&&", "??", "?.", "&.", "typeof"}
_ASSIGNS = {"=", "||=", "??="}
_LEAVES = re.compile(r"\b(?:return|raise|throw)\b")


@dataclass(frozen=True)
class Slot:
    name: str
    default: str = ""
    is_optional: bool = False
    by_position: bool = True
    by_keyword: bool = True


@dataclass(frozen=True)
class Signature:
    slots: tuple[Slot, ...]
    takes_rest: bool = False
    takes_any_keyword: bool = False
    is_async: bool = False

    @property
    def positional(self) -> list[str]:
        return [slot.name for slot in self.slots if slot.by_position]

    @property
    def required(self) -> list[str]:
        return [slot.name for slot in self.slots if not slot.is_optional]


@dataclass(frozen=True)
class Function:
    owners: tuple[str, ...]
    name: Node
    node: Node
    signature: Signature | None  # none for a type

    @property
    def key(self) -> tuple[str, ...]:
        return *self.owners, text_of(self.name)


@dataclass(frozen=True)
class Call:
    count: int  # of arguments by position
    keywords: tuple[str, ...] = ()
    unpacks: bool = False
    is_awaited: bool = False


def functions_in(source: Source) -> list[Function]:
    """With its types, in reading order."""
    names = {node: text_of(match["name"][0]) for node, match in source.outline.definitions}
    return [
        Function(
            tuple(names[it] for it in source.around(node.parent) if it in names)[::-1],
            match["name"][0],
            node,
            _signature(source, node, match) if "function" in match else None,
        )
        for node, match in source.outline.definitions
    ]


def _signature(source: Source, node: Node, match: Match) -> Signature:
    listed, lone = part_of(match, "parameters"), part_of(match, "parameter")
    slots, by_position, takes_rest, takes_any_keyword = list[Slot](), True, False, False
    for child in (it for it in (listed.named_children if listed else filter(None, [lone])) if not it.is_extra):
        text, names = text_of(child), [it for it in walk(child) if source.outline.is_a(it, "parameter")]
        if text == "/":
            slots = [Slot(it.name, it.default, it.is_optional, by_keyword=False) for it in slots]
        elif text.startswith("**"):
            takes_any_keyword = True
        elif text == "*" or (_REST.match(text) and not text.startswith(("{", "["))):
            by_position, takes_rest = False, text != "*"
        elif names and (slots or not _SELF.match(text)):
            default = next(filter(None, map(child.child_by_field_name, ("value", "right", "default_value"))), None)
            is_optional = bool(default) or source.outline.is_a(child, "optional")
            # Go names several with one type.
            own = child.children_by_field_name("name") or names[:1]
            slots += [Slot(text_of(it), text_of(default), is_optional, by_position) for it in own]
    return Signature(tuple(slots), takes_rest, takes_any_keyword, any(it.text == b"async" for it in node.children))


def call_of(source: Source, name: Node) -> tuple[Node, Call] | None:
    """Where the name is what is called."""
    for node in islice(source.around(name.parent), 3):
        listed = next(
            (it for it in node.children if it.type.endswith(("arguments", "argument_list")) and "type" not in it.type),
            None,
        )
        if listed:
            between = [it for it in node.children if name.end_byte <= it.start_byte < listed.start_byte]
            is_callee = listed.start_byte >= name.end_byte and all(
                "type_arg" in it.type for it in between if it.is_named
            )
            return (node, _call(source, node, listed)) if is_callee and node.type != "class_definition" else None
        if node.end_byte != name.end_byte:
            break
    return None


def _call(source: Source, node: Node, listed: Node) -> Call:
    given = [it for it in listed.named_children if not it.is_extra]
    spread = [it for it in given if re.search("splat|spread|variadic", it.type)]
    keywords = [text_of(key) for it in given for key in it.named_children[:1] if source.is_a(key, "keyword")]
    is_awaited = node.parent is not None and "await" in node.parent.type
    return Call(len(given) - len(spread) - len(keywords), tuple(keywords), bool(spread), is_awaited)


def fault_of(call: Call, old: Signature, new: Signature) -> str:
    """What is wrong with the call now, and was not before."""
    if new.is_async != old.is_async and call.is_awaited != new.is_async:
        return "the call is not awaited" if new.is_async else "the call is awaited"
    if (misfit := _misfit(call, new)) and misfit != _misfit(call, old):
        return misfit
    for before, now in zip(old.positional[: None if call.unpacks else call.count], new.positional, strict=False):
        if before != now and (before in (it.name for it in new.slots) or now in (it.name for it in old.slots)):
            return f"the call's argument for {before} now goes to {now}"
    is_needier = call.unpacks and len(new.required) > len(old.required)
    return f"the call may not give {new.required[-1]}" if is_needier else ""


def _misfit(call: Call, signature: Signature) -> str:
    if call.count > len(signature.positional) and not signature.takes_rest:
        return "the call gives too many arguments"
    known = {slot.name for slot in signature.slots if slot.by_keyword}
    if (unknown := [it for it in call.keywords if it not in known]) and not signature.takes_any_keyword:
        return f"the call gives {unknown[0]}, which is no parameter"
    missing = [it for it in signature.required if it not in (*signature.positional[: call.count], *call.keywords)]
    return f"the call does not give {missing[0]}" if missing and not call.unpacks else ""


def unready_parameters(old: str, new: str, language: Language) -> list[str]:
    """Why calls that leave out a new, optional parameter would not work as they did."""
    if not language.names:
        return []
    before, after = (Source(Path(), code, language) for code in (old, new))
    known = {it.key: {slot.name for slot in it.signature.slots} for it in functions_in(before) if it.signature}
    return [
        reason
        for function in functions_in(after)
        if function.signature and function.key in known
        for slot in function.signature.slots
        if slot.is_optional and slot.name not in known[function.key]
        for reason in islice(_faults_of(after, function, slot), 1)
    ]


def _faults_of(source: Source, function: Function, slot: Slot) -> Iterator[str]:
    uses = [it for it in source.named(slot.name) if source.is_variable(it) and source.scope_of(it) == function.node][1:]
    if slot.name.isidentifier() and all(map(_is_assigned, uses)):
        yield f"the new parameter {slot.name} is never read"
    if slot.default and slot.default not in _EMPTY:
        return
    tests = [it for it in uses if _is_tested(it)]
    for use in (it for it in uses if it not in tests and not _is_assigned(it) and not _is_handed_on(it, function)):
        holders = list(takewhile(lambda it: it != function.node, source.around(use)))
        conditions = [it for test in tests for it in _governed_by(source, test)]
        is_settled = any(_is_assigned(it) and it.parent and it.parent.end_byte <= use.start_byte for it in uses)
        has_left = any(it.end_byte <= use.start_byte and _LEAVES.search(text_of(it)) for it in conditions)
        if not (is_settled or has_left or set(holders).intersection(conditions)):
            shown = next((it for it in holders[1:] if "argument" not in it.type), use)
            yield f"{slot.name} is {slot.default or 'undefined'} in old calls, and reaches {text_of(shown)[:60]}"


def _is_assigned(use: Node) -> bool:
    mark = use.next_sibling
    return mark is not None and (mark.type in _ASSIGNS or (mark.type == "in" and "for" in (use.parent or use).type))


def _is_tested(use: Node) -> bool:
    parent = use.parent or use
    is_condition = text_of(use.prev_sibling) in ("if", "elif", "while") or text_of(use.next_sibling) == "?"
    is_bracketed = parent.type == "parenthesized_expression" and _is_tested(parent)
    is_asked = text_of(parent.prev_sibling) == "isinstance"
    return is_condition or is_bracketed or is_asked or any(text_of(it) in _COMPARES for it in parent.children)


def _governed_by(source: Source, test: Node) -> Iterator[Node]:
    """The expressions around a test, up to the statement that it decides."""
    for node in source.around(test.parent):
        if re.search("^(?:if|elif|while|conditional|ternary|boolean|binary)", node.type):
            yield node
        if node.type.endswith(("statement", "block")):
            return


def _is_handed_on(use: Node, function: Function) -> bool:
    """Whole: stored, given by keyword, or given to the function itself."""
    parent = use.parent or use
    is_recursive = text_of(parent.prev_sibling).rpartition(".")[2] == text_of(function.name)
    return is_recursive or text_of(use.prev_sibling) in ("=", ":") or "shorthand" in use.type
