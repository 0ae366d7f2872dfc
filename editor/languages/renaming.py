"""Gives a declaration another name, with every use that surely is one. What may be one is left, and listed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from lacuna.errors import InputError
from lacuna.events import Edit, Flag
from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import error_count
from lacuna.languages.symbols.change import Change, line_of
from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.project import Place, Project, Scope, Symbol
from lacuna.languages.symbols.scopes import Source, around
from lacuna.languages.symbols.uses import Use, lookups_of, uses_of
from lacuna.text.document import Span, apply_edits
from lacuna.text.whitespace import line_at

_NAME = r"`?([#$]?[^\W\d][\w$]*)(?:\(\))?`?"
_KIND = r"(variable|parameter|argument|function|method|class|type|interface|struct|constant|field|attribute|property)"
_REQUEST = re.compile(
    rf"(?i:(?:please )?(?:rename|change the name of) (?:the |this )?(?:{_KIND} )?"
    rf"(?:(?:it|this) |{_NAME} (?:{_KIND} )?)??)"
    rf"(?i:to|as|into|->) {_NAME}(?i: everywhere)?\.?"
)
_STYLE = re.compile(r"(?i)(?:snake|camel|pascal|upper|lower)_?case")
_COINED = re.compile(r"\w_|_\w|[a-z\d][A-Z]")  # and so no word of a sentence
_COMPONENTS = (".vue", ".svelte", ".astro")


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
    old, new = request.old or _selected(source, selection, request.kind), request.new
    if source.language.name in ("php", "bash"):
        old, new = old.removeprefix("$"), new.removeprefix("$")
    if not old or not (symbols := _meant(project, source, selection, old, request.kind)) or old == new:
        return None
    if any(_is_reserved(kind) for _, kind, _ in source.language.tokens(f"{new} ")):
        raise InputError(f"{new} is a reserved word, so nothing was renamed; choose another name.")
    uses = uses_of(family := Family(project, symbols))
    sure, doubted = [it for it in uses if not it.doubt], [it for it in uses if it.doubt]
    # A model sees all of a local name's scope, and may know what the rule does not.
    is_unseen = family.is_local and any(family.holds(it.source, it.node) for it in doubted)
    if not sure or is_unseen or any((it.source, it.node) in family.declarations for it in doubted):
        return None
    change = Change()
    for use in sure:
        start, end = use.source.original_span(use.span)
        change.edits.setdefault(use.source.path, []).append(Edit(start, end, _spelt(use, old, new, is_alone), 1.0))
    _require_same_meaning(family, sure, change.edits, new)
    for source in dict.fromkeys(use.source for use in sure):
        change.add(
            source.path, [Edit(*source.original_span(span), new, 1.0) for span in _mentions(family, source, sure)]
        )
    for use in doubted:
        reason = f"{old} was left, since {use.doubt}"
        change.add(use.source.path, flags=[Flag(*use.source.original_span(use.span), new, 0.5, "name", reason)])
    for source, node in lookups_of(family):
        reason, span = f"{old} may be looked up here by a name that is computed", source.span_of(node)
        change.add(source.path, flags=[Flag(*span, source.text[slice(*span)], 0.5, "name", reason)])
    places, files = sum(map(len, change.edits.values())), len(change.edits)
    change.notes += [
        f"Renamed {old} to {new} in {places} place{'s' * (places > 1)}{f' of {files} files' * (files > 1)}."
    ]
    change.notes += _caveats(family)
    if not family.is_local:
        _look_outside_code(project, change, old, new)
    return change


def _look_outside_code(project: Project, change: Change, old: str, new: str) -> None:
    documents = []
    for path, text in project.texts.items():
        if old not in text or project.is_kin(path):
            continue
        is_program = text.startswith("#!") or (path.suffix in _COMPONENTS and project.language.name != "python")
        for found in re.finditer(rf"(?<!\w){re.escape(old)}(?!\w)", text):
            before, after = text[max(0, found.start() - 2) : found.start()], text[found.end() :][:1]
            if is_program or (path.suffix in (".toml", ".cfg") and re.fullmatch(r"\w:", before)):
                change.add(
                    path,
                    flags=[
                        Flag(*found.span(), new, 0.5, "name", f"{old} was left, since the file is not read as code")
                    ],
                )
            elif _COINED.search(old) or after in ("(", "`"):
                documents.append(path.name)
    if names := list(dict.fromkeys(documents)):
        change.notes.append(f"{old} still stands in {', '.join(names[:5])}{', …' * (len(names) > 5)}.")


def _is_reserved(kind: tuple[str, ...]) -> bool:
    return (
        (is_kind(kind, "Keyword") and not is_kind(kind, "Type")) or is_kind(kind, "Operator") or is_kind(kind, "Pseudo")
    )


def _selected(source: Source, selection: Span, kind: str) -> str:
    """The name that is all of the selection, or that of the one definition that starts in it or holds it."""
    if re.fullmatch(r"[#$]?\w+", word := source.text[slice(*selection)].strip()):
        return word
    if kind in ("variable", "parameter", "argument", "constant", "field", "attribute", "property"):
        return ""
    is_type = kind in ("class", "type", "interface", "struct")
    scopes = [it for it in source.outline.scopes if not kind or it.is_type == is_type]
    spans = {it: source.original_span(it.span) for it in scopes}
    inside = [
        it
        for it in scopes
        if selection[0] <= spans[it][1]
        and spans[it][0] < selection[1]
        and selection[0] < source.original_span((it.header_end,) * 2)[0]
    ]
    outermost = [it.name for it in inside if it.outer not in inside]
    holding = [it.name for it in scopes if kind and spans[it][0] <= selection[0] < spans[it][1]]
    return outermost[0] if len(set(outermost)) == 1 else holding[-1] if holding and not outermost else ""


def _meant(project: Project, source: Source, selection: Span, name: str, kind: str) -> list[Symbol]:
    """What the selection declares under that name, or else what it uses, or else what the file does."""
    nodes = [it for it in source.named(name) if not source.is_a(it, "other")]
    chosen = [it for it in nodes if selection[0] <= source.span_of(it)[0] < selection[1]] or nodes
    declaring = [it for it in chosen if source.declaration_of(it) or source.is_a(it, "field")]
    found = {it: node for node in reversed(declaring or chosen) for it in project.meanings(source, node)[:1]}
    homes = {it: it.home.node for it in found if isinstance(it.home, Scope) and it.home.node != source.root}
    wide = [it for it in found if it not in homes]
    members = [it for it in wide if isinstance(it.home, Symbol)]
    # `self.n = n` gives a member the name of a parameter, which is the one that is meant.
    is_assigned = all(source.is_a(found[it], "field") and source.receiver_of(found[it]) for it in wide)
    if kind in ("method", "field", "attribute", "property"):
        wide = members or wide
    elif homes and (is_assigned or kind in ("parameter", "argument")):
        wide = []
    else:
        wide = [it for it in wide if it not in members] or wide
    if len(wide) > 1 and not Family(project, wide[:1]).symbols.issuperset(wide):
        lines = sorted(line_of(source.text, source.span_of(found[it])[0]) for it in wide)
        raise InputError(f"Lines {lines[0]} and {lines[1]} each have their own {name}; select the one to rename.")
    symbols = wide or list(homes)
    return symbols if source.language.modules else _with_namesakes(project, source, symbols)


def _with_namesakes(project: Project, source: Source, symbols: list[Symbol]) -> list[Symbol]:
    """Where an assignment may be to a variable further out, those inside and around one are renamed with it."""
    places = [node for it in symbols if isinstance(it.home, Scope) for _, node in project.declarations(it)]
    if not places or any(source.is_a(it, "hoisted") for it in places):
        return symbols
    declared = source.declared(symbols[0].name)
    scopes = [it for it, own in declared.items() if not (source.is_a(it, "members") or source.is_a(own[0], "hoisted"))]
    outer = {it for node in places for it in around(node) if it in scopes}
    return [Symbol(Scope(source.path, it), symbols[0].name) for it in scopes if outer.intersection(around(it))]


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
        shift = 0
        for edit, use in zip(own, (it for it in sure if it.source.path == path), strict=True):
            wanted[
                path,
                edit.start
                + shift
                + (
                    0
                    if edit.text.startswith(f"{new} ") or edit.text.startswith(f"{new}:")
                    else len(edit.text) - len(new)
                ),
            ] = use
            shift += len(edit.text) - (edit.end - edit.start)
        if error_count(after.source(path).root) > error_count(project.source(path).root):
            raise InputError(
                f"The code would not parse with {new} as that name, so nothing was renamed; choose another."
            )
    declared = {(source.path, node) for source, node in family.declarations}
    starts = {place for place, use in wanted.items() if (place[0], use.node) in declared}
    places: list[Place] = [(after.source(path), it) for path in edits for it in after.source(path).named(new)]
    symbols = [
        it for own, node in places if (own.path, own.span_of(node)[0]) in starts for it in after.meanings(own, node)[:1]
    ]
    now = [it for it in uses_of(Family(after, symbols)) if not it.doubt] if symbols else []
    found = {(it.source.path, it.source.original_span(it.span)[0]) for it in now}
    for path, offset in sorted(found - wanted.keys()) or sorted(wanted.keys() - found):
        where = f"line {line_of(after.source(path).text, offset)}" + f" of {path.name}" * (path != project.path)
        cause = "is in use already" if (path, offset) in found else "would mean something else"
        raise InputError(f"{new} {cause} on {where}, so nothing was renamed; choose another name.")


def _mentions(family: Family, source: Source, sure: Sequence[Use]) -> Iterator[Span]:
    """Where comments write the name as code. If the file has a namesake, only those around its declaration count."""
    code, name, own = source.outline.code, family.name, {it.span for it in sure if it.source is source}
    places = [(span, node) for span, node in source.places_of(name) if span not in own]
    is_only = all(source.wording.cover(span[0]) or source.strings.cover(span[0]) for span, _ in places)
    near = [_with_comments(source, node) for own, node in family.declarations if own is source]
    for (start, end), _ in places:
        is_near = any(first <= start < last for first, last in near)
        if not source.wording.cover(start) or not (is_near or (is_only and not family.is_local)):
            continue
        before, after = code[line_at(code, start)[0] : start], code[end : line_at(code, end)[1]]
        is_quoted = before.count("`") % 2 or before.endswith("`") or re.match(r" *(>>>|\.\.\.) ", before)
        is_entry = re.search(r"(?:[@:\\]param (?:\{.*\} \[?)?|:type |name=\"|\$)$", before) or (
            re.match(r" ?[:(]", after) and not before.strip(" *")
        )
        is_subject = source.language.name == "go" and before.strip() == "//" and not family.is_local
        is_reached = before.endswith(".") and not any(it.is_member for it in sure)
        is_path = re.search(r"://\S*$|/$", before) or re.match(r"/|\.[a-z]{1,3}\b(?!\()", after)
        is_code = (
            _COINED.search(name)
            or is_quoted
            or after.startswith("(")
            or (is_near and (is_subject or (is_entry and family.is_local)))
        )
        if is_code and not is_reached and not is_path:
            yield start, end


def _with_comments(source: Source, name: Node) -> Span:
    """The definition around a name, from the comments above it."""
    code, start = source.outline.code, source.outline.span_of(name)[0]
    scope = source.outline.scope_at(start)
    start, end = scope.span if scope else line_at(code, start)
    while start and (above := line_at(code, start - 1))[1] > above[0] and source.wording.cover(above[1] - 1):
        start = above[0]
    return start, end


def _caveats(family: Family) -> Iterator[str]:
    """A class from elsewhere may call the method by its old name."""
    project = family.project
    for member in (it for it in family.symbols if isinstance(it.home, Symbol) and project.functions(it)):
        assert isinstance(member.home, Symbol)
        bases = {words: it for each in project.ancestry(member.home) for words, it in project.bases(each).items()}
        foreign = [words for words, it in bases.items() if not isinstance(it, Symbol)]
        for words in (it for it in foreign if not re.search(r"\b(object|ABC|Generic|Protocol)$", it)):
            yield f"{member.home.name} derives from {words}, which was not read; check that it has no {family.name}."
            return


def declares(project: Project, name: str) -> bool:
    """Whether the project's own file defines the name for others to use."""
    if not project.language.names:
        return False
    source = project.source(project.path)
    own = [
        it
        for scope, nodes in source.declared(name).items()
        if scope == source.root or source.is_a(scope, "members")
        for it in nodes
    ]
    fields = [it for it in source.named(name) if source.is_a(it, "field") and not source.receiver_of(it)]
    return any(not source.is_a(it, "imported") for it in (*own, *fields))
