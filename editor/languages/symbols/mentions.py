"""Where a name stands outside code: in comments, and in files of other kinds."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lacuna.languages.symbols.change import Change
from lacuna.languages.symbols.family import Family
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source
from lacuna.languages.symbols.uses import Use
from lacuna.text.document import Span
from lacuna.text.whitespace import line_at

_COINED = re.compile(r"\w_|_\w|[a-z\d][A-Z]")  # and so no word of a sentence
_ENTRY = re.compile(r"(?:[@:\\]param (?:\{.*\} \[?)?|:type |name=\"|\$)$")
_COMPONENTS = (".vue", ".svelte", ".astro")
_MOST_NAMED = 5


def in_comments(family: Family, source: Source, sure: Sequence[Use]) -> Iterator[Span]:
    """Where they write the name as code. If the file has a namesake, only those around its declaration count."""
    code, own = source.outline.code, {it.span for it in sure if it.source is source}
    spans = [span for span, _ in source.places_of(family.name) if span not in own]
    is_only = not family.is_local and all(source.wording.cover(at) or source.strings.cover(at) for at, _ in spans)
    near = [_with_comments(source, node) for own, node in family.declarations if own is source]
    is_reached = any(it.is_member for it in sure)
    for start, end in spans:
        is_near = any(first <= start < last for first, last in near)
        if source.wording.cover(start) and (is_near or is_only):
            before, after = code[line_at(code, start)[0] : start], code[end : line_at(code, end)[1]]
            is_code = _is_code(before, family.name, after) or (is_near and _is_subject(family, before, after))
            if is_code and (is_reached or not before.endswith(".")):
                yield start, end


def _is_code(before: str, name: str, after: str) -> bool:
    is_path = re.search(r"://\S*$|/$", before) or re.match(r"/|\.[a-z]{1,3}\b(?!\()", after)
    is_quoted = before.count("`") % 2 or before.endswith("`") or re.match(r" *(>>>|\.\.\.) ", before)
    return bool(_COINED.search(name) or is_quoted or after.startswith("(")) and not is_path


def _is_subject(family: Family, before: str, after: str) -> bool:
    """Of a parameter's entry, or of a comment in Go."""
    if family.is_local:
        return bool(_ENTRY.search(before) or (re.match(r" ?[:(]", after) and not before.strip(" *")))
    return family.project.language.name == "go" and before.strip() == "//"


def _with_comments(source: Source, name: Node) -> Span:
    """The definition around a name, from the comments above it."""
    code, start = source.outline.code, source.outline.span_of(name)[0]
    scope = source.outline.scope_at(start)
    start, end = scope.span if scope else line_at(code, start)
    while start and (above := line_at(code, start - 1))[1] > above[0] and source.wording.cover(above[1] - 1):
        start = above[0]
    return start, end


def look_outside_code(project: Project, change: Change, old: str, new: str) -> None:
    """Nothing there is changed. What a program may read is left for the user, and documents are only named."""
    documents, pattern = dict[str, None](), re.compile(rf"(?<!\w){re.escape(old)}(?!\w)")
    for path, text in project.texts.items():
        is_program = text.startswith("#!") or (path.suffix in _COMPONENTS and project.language.name != "python")
        for found in pattern.finditer(text) if old in text and not project.is_kin(path) else ():
            is_entry_point = path.suffix in (".toml", ".cfg") and re.fullmatch(r"\w:", text[: found.start()][-2:])
            if is_program or is_entry_point:
                change.leave(path, found.span(), new, f"{old} was left, since the file is not read as code")
            elif _COINED.search(old) or text.startswith(("(", "`"), found.end()):
                documents[path.name] = None
    if names := list(documents):
        change.notes.append(
            f"{old} still stands in {', '.join(names[:_MOST_NAMED])}{', …' * (len(names) > _MOST_NAMED)}."
        )
