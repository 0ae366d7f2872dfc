"""Gives a declaration another name, with every use that surely is one. What may be one is left, and listed."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lacuna.errors import InputError
from lacuna.events import Edit
from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import error_count
from lacuna.languages.symbols.change import Change, line_of
from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.meant import selected_name, symbols_meant
from lacuna.languages.symbols.mentions import in_comments, look_outside_code
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.unseen import unseen_uses
from lacuna.languages.symbols.uses import Use, uses_of
from lacuna.text.document import Span, apply_edits

_NAME = r"`?([#$]?[^\W\d][\w$]*)(?:\(\))?`?"
_KIND = r"(variable|parameter|argument|function|method|class|type|interface|struct|constant|field|attribute|property)"
_REQUEST = re.compile(
    rf"(?i:(?:please )?(?:rename|change the name of) (?:the |this )?(?:{_KIND} )?"
    rf"(?:(?:it|this) |{_NAME} (?:{_KIND} )?)??)"
    rf"(?i:to|as|into|->) {_NAME}(?i: everywhere)?\.?"
)
_STYLE = re.compile(r"(?i)(?:snake|camel|pascal|upper|lower)_?case")


class Request(NamedTuple):
    old: str  # none, for the definition that is selected
    new: str
    kind: str = ""


def request_in(instruction: str) -> Request | None:
    found = _REQUEST.fullmatch(" ".join(re.sub(r"[\"'“”‘’]", "`", instruction).split()))
    if not found or _STYLE.fullmatch(found[4]):
        return None
    return Request(found[2] or "", found[4], (found[1] or found[3] or "").lower())


def renaming(project: Project, selection: Span, request: Request, *, is_alone: bool = False) -> Change | None:
    """None where no rule can do it. A file that `is_alone` keeps the names of its export lists."""
    if not project.language.names:
        return None
    source = project.source(project.path)
    old, new = request.old or selected_name(source, selection, request.kind), request.new
    if source.language.name in ("php", "bash"):
        old, new = old.removeprefix("$"), new.removeprefix("$")
    if not old or not (symbols := symbols_meant(project, source, selection, old, request.kind)) or old == new:
        return None
    if any(_is_reserved(kind) for _, kind, _ in source.language.tokens(f"{new} ")):
        raise InputError(f"{new} is a reserved word, so nothing was renamed; choose another name.")
    uses = uses_of(family := Family(project, symbols))
    sure, doubted = [it for it in uses if not it.doubt], [it for it in uses if it.doubt]
    # A model sees all of a local name's scope, and may know what the rule does not.
    is_unseen = family.is_local and any(family.holds(it.source, it.node) for it in doubted)
    if not sure or is_unseen or not {*family.declarations}.isdisjoint((it.source, it.node) for it in doubted):
        return None
    change = Change()
    for use in sure:
        start, end = use.source.original_span(use.span)
        change.edits.setdefault(use.source.path, []).append(Edit(start, end, _spelt(use, old, new, is_alone), 1.0))
    _require_same_meaning(family, sure, change.edits, new)
    for source in dict.fromkeys(use.source for use in sure):
        spans = map(source.original_span, in_comments(family, source, sure))
        change.add(source.path, [Edit(*span, new, 1.0) for span in spans])
    places, files = sum(map(len, change.edits.values())), len(change.edits)
    change.notes += [
        f"Renamed {old} to {new} in {places} place{'s' * (places > 1)}{f' of {files} files' * (files > 1)}."
    ]
    for use in doubted:
        change.leave(use.source.path, use.source.original_span(use.span), new, f"{old} was left, since {use.doubt}")
    for source, node, reason in unseen_uses(family):
        change.leave(source.path, span := source.span_of(node), source.text[slice(*span)], reason)
    if not family.is_local:
        look_outside_code(project, change, old, new)
    return change


def _is_reserved(kind: tuple[str, ...]) -> bool:
    return any(is_kind(kind, it) for it in ("Keyword", "Operator", "Pseudo")) and not is_kind(kind, "Type")


def _spelt(use: Use, old: str, new: str, is_alone: bool) -> str:
    """A name that is also a key, or another file's, keeps the half that is not renamed."""
    source, node = use.source, use.node
    if source.is_a(node, "shorthand", "imported", "projected") and use.is_variable != use.is_member:
        key, variable = (old, new) if use.is_variable else (new, old)
        if source.is_a(node, "export") and not is_alone:
            return new
        mark = ": " if source.is_a(node, "shorthand") else " as " if source.is_a(node, "imported") else " = "
        return key + mark + variable
    return f"{new} as {old}" if is_alone and source.is_a(node, "exported") else new


def _require_same_meaning(family: Family, sure: Sequence[Use], edits: Mapping[Path, Sequence[Edit]], new: str) -> None:
    """The names are resolved again: the new one must mean the declaration at each edit, and nowhere else."""
    project = family.project
    after = project.changed({path: apply_edits(project.source(path).text, own) for path, own in edits.items()})
    wanted: dict[tuple[Path, int], Use] = {}
    for path, own in edits.items():
        if error_count(after.source(path).root) > error_count(project.source(path).root):
            raise InputError(f"The code would not parse with the name {new}, so nothing was renamed; choose another.")
        shift = 0
        for edit, use in zip(own, (it for it in sure if it.source.path == path), strict=True):
            is_first = edit.text.startswith((f"{new} ", f"{new}:"))
            wanted[path, edit.start + shift + (0 if is_first else len(edit.text) - len(new))] = use
            shift += len(edit.text) - (edit.end - edit.start)
    declared = set(family.declarations)
    starts = {place for place, use in wanted.items() if (use.source, use.node) in declared}
    places = ((after.source(path), it) for path in edits for it in after.source(path).named(new))
    symbols = [
        it for own, at in places if (own.path, own.span_of(at)[0]) in starts for it in after.meanings(own, at)[:1]
    ]
    now = [it for it in uses_of(Family(after, symbols)) if not it.doubt] if symbols else []
    found = {(it.source.path, it.source.original_span(it.span)[0]) for it in now}
    found |= {place for place, use in wanted.items() if use.is_inferred}
    for path, offset in sorted(found - wanted.keys()) or sorted(wanted.keys() - found):
        where = f"line {line_of(after.source(path).text, offset)}" + f" of {path.name}" * (path != project.path)
        cause = "is in use already" if (path, offset) in found else "would mean something else"
        raise InputError(f"{new} {cause} on {where}, so nothing was renamed; choose another name.")
