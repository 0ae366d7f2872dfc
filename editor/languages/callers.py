"""What edits to some definitions mean for the code that uses them: it follows a new name, and is checked against a
new signature."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rapidfuzz import fuzz
from tree_sitter import Node

from lacuna.errors import InputError
from lacuna.events import Edit
from lacuna.languages.nodes import text_of, walk
from lacuna.languages.renaming import Request, renaming
from lacuna.languages.signatures import Call, Function, Signature, call_of, fault_of, functions_in
from lacuna.languages.symbols.change import Change
from lacuna.languages.symbols.family import MAKERS, Family
from lacuna.languages.symbols.meanings import Symbol
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.uses import Use, uses_of
from lacuna.text.document import Span, apply_edits

_ALIKE = 60  # percent, from which a definition with another name is the old one
_MOST_NODES = 1000


def following(project: Project, edits: Sequence[Edit]) -> Change:
    """What must go with these edits of the project's own file. They are not among its own."""
    change = Change()
    if not (edits and project.language.names):
        return change
    source = project.source(project.path)
    after = Source(project.path, apply_edits(source.text, edits), project.language)

    def is_free(path: Path, span: Span) -> bool:
        taken = [*(edits if path == project.path else ()), *change.edits.get(path, ())]
        return not any(it.start < span[1] and span[0] < it.end for it in taken)

    pairs, renamed = list(_paired(source, after)), set[Node]()
    for name, request in (it for old, new in pairs if new for it in _renames(source, old, new)):
        with suppress(InputError):  # its uses are then listed, as those of what has gone
            if found := renaming(project, source.span_of(name), request):
                renamed.add(name)
                for path, own in found.edits.items():
                    change.add(path, [it for it in own if is_free(path, (it.start, it.end))])
                for path, flags in found.left.items():
                    change.add(path, flags=[it for it in flags if is_free(path, (it.start, it.end))])
    for old, new in pairs:
        is_gone = not new or (text_of(new.name) != text_of(old.name) and old.name not in renamed)
        for use, fault in _faults(project, source, old, None if is_gone else new, renamed):
            span, path = use.source.original_span(use.span), use.source.path
            # A call whose arguments the edits have rewritten is taken to suit.
            call = None if is_gone else call_of(use.source, use.node)
            start, end = (span[1], use.source.span_of(call[0])[1]) if call else span
            if path != project.path or not any(it.start < end and start < it.end for it in edits):
                change.leave(path, span, use.source.text[slice(*span)], fault)
    return change


def _paired(before: Source, after: Source) -> Iterator[tuple[Function, Function | None]]:
    """Each old definition, with what has become of it. Overloads are passed over."""
    olds, news = functions_in(before), functions_in(after)
    counts, by_key = Counter(it.key for it in olds), {it.key: it for it in news}
    fresh = defaultdict[tuple[str, ...], list[Function]](list)
    for new in (it for it in news if it.key not in counts):
        fresh[new.owners].append(new)
    moved: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
    for old in olds:
        if (owners := moved.get(old.owners)) is None:
            continue
        if not (now := by_key.get((*owners, text_of(old.name)))):
            shape = _shape(before, old)
            likeness = {it: fuzz.ratio(shape, _shape(after, it)) for it in fresh[owners]}
            if now := max((it for it in likeness if likeness[it] >= _ALIKE), key=likeness.__getitem__, default=None):
                fresh[owners].remove(now)
        moved |= {old.key: now.key} if now else {}
        if counts[old.key] == 1:
            yield old, now


def _shape(source: Source, function: Function) -> list[str]:
    """The start of its body, without its wording, and with a blank for each name that it declares itself."""
    outline, body = source.outline, function.node.child_by_field_name("body") or function.node
    nodes = islice(walk(body, lambda it: outline.is_a(it, "comment", "docstring")), _MOST_NODES)
    words = [it for it in nodes if not (it.child_count or outline.is_a(it, "comment", "docstring"))]
    own = {
        text_of(it)
        for it in islice(walk(function.node), _MOST_NODES)
        if not it.child_count and source.declaration_of(it)
    }
    return ["" if text_of(it) in own else text_of(it) for it in words]


def _renames(source: Source, old: Function, new: Function) -> Iterator[tuple[Node, Request]]:
    if text_of(old.name) != text_of(new.name):
        yield old.name, Request(text_of(old.name), text_of(new.name))
    before, after = ([slot.name for slot in it.signature.slots] if it.signature else [] for it in (old, new))
    for name, other in zip(before, after, strict=True) if len(before) == len(after) else ():
        if name not in after and other not in before:
            yield from ((it, Request(name, other, "parameter")) for it in source.declared(name).get(old.node, ())[:1])


def _faults(
    project: Project, source: Source, old: Function, new: Function | None, renamed: set[Node]
) -> Iterator[tuple[Use, str]]:
    if new and (old.signature == new.signature or not (old.signature and new.signature)):
        return
    if not (own := project.meanings(source, old.name)[:1]):
        return
    name = text_of(old.name)
    if name in MAKERS and isinstance(owner := own[0].home, Symbol):
        own.append(owner)
    for symbol in own:
        for use in uses_of(Family(project, [symbol])):
            is_own = use.source is source and old.node.start_byte <= use.node.start_byte < old.node.end_byte
            meant = project.meanings(use.source, use.node)
            if use.source.is_a(use.node, "field", "hoisted") or (
                symbol not in meant and (name in MAKERS or not use.doubt)
            ):
                continue
            if not new:
                fault = "" if is_own or name in MAKERS else f"{name} is gone"
            else:
                assert old.signature
                assert new.signature
                followed = {text_of(it) for it in renamed if source.scope_of(it) == old.node}
                fault = _fault_at(use, old.signature, new.signature, followed, is_type=symbol is not own[0])
            if fault:
                yield use, f"{fault}, if it is this {name}" if use.doubt else fault


def _fault_at(use: Use, old: Signature, new: Signature, followed: set[str], *, is_type: bool) -> str:
    if found := call_of(use.source, use.node):
        names = {a.name: b.name for a, b in zip(old.slots, new.slots, strict=False) if a.name in followed}
        call = found[1]
        return fault_of(
            Call(call.count, tuple(names.get(it, it) for it in call.keywords), call.unpacks, call.is_awaited), old, new
        )
    holder = use.node.parent.parent if use.source.receiver_of(use.node) and use.node.parent else use.node.parent
    is_handed_on = holder is not None and any(word in holder.type for word in ("argument", "decorator"))
    is_needier = len(new.required) > len(old.required)
    return (
        f"what it is handed to may not give {new.required[-1]}" if is_handed_on and is_needier and not is_type else ""
    )
