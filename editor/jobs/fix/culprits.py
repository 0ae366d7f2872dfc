"""The values on a failing line that its error may be about, and where they came from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.lexemes import operands_in, trailers_in, variables_in
from lacuna.text.document import Span
from lacuna.text.whitespace import line_at

_MOST_CULPRITS = 3
_MOST_ELSEWHERE = 3  # places outside the function that give one value
_MEMBER = re.compile(
    r"no attribute '(\w+)'|\((?:reading|setting) '(\w+)'|(\w+) is not a function|undefined method [`'](\w+)"
    r'|Cannot (?:invoke|read field) "(?:[\w.$]+\.)?(\w+)'
)
_NAME = re.compile(r"(?:name|variable|method) [`'](\w+)'|(\w+) is not defined")
_TAKERS = ("pop", "popleft", "popitem", "reduce", "remove", "removeFirst", "removeLast", "getFirst", "getLast", "next")


@dataclass(frozen=True)
class Culprit:
    value: Span
    use: Span  # the expression that fails with it
    part: str = ""  # the member, the key or the index that is asked of it


def culprits_of(crash: Crash) -> list[Culprit]:
    """The likeliest first. Where the traceback marks a part of the line, they are in that part."""
    found = list(_of_kind(crash)) if crash.is_own else []
    # Of an error in something that is called, only these kinds say what is wrong with an argument.
    is_told = crash.kind in ("missing", "type", "value") or (
        crash.kind == "empty" and "StopIteration" not in crash.error
    )
    if not found and (is_told or (crash.is_own and crash.kind == "empty")):
        found = _operands(crash)
    start, end = crash.marked
    if end == crash.lines[-1][1] and not crash.text((crash.lines[-1][0], start)).strip():
        end = max(end, crash.head[1])
    inside = [it for it in found if it.use[0] < end and start < it.use[1] <= end]
    exact = [it for it in inside if it.use == (start, end)]
    return list({crash.text(it.value): it for it in reversed(exact or inside)}.values())[::-1][:_MOST_CULPRITS]


def member_in(crash: Crash) -> str:
    return "".join(found.groups("")) if (found := _MEMBER.search(crash.error)) else ""


def _of_kind(crash: Crash) -> Iterator[Culprit]:
    lexemes, kind, error = crash.lexemes, crash.kind, crash.error
    if kind in ("name", "unset"):
        name = "".join(found.groups("")) if (found := _NAME.search(error)) else ""
        yield from (Culprit(it[:2], it[:2]) for it in lexemes if it.text == name)
    elif kind == "zero":
        operands = dict(operands_in(lexemes))
        for at in (at + 1 for at, it in enumerate(lexemes) if it.text.rstrip("=") in ("/", "//", "%")):
            if at in operands and not lexemes[at].is_number:
                span = lexemes[at].start, lexemes[operands[at]].end
                yield Culprit(span, span)
    elif member := member_in(crash):
        yield from (it for it in _trailed(crash, "[" if member.isdigit() else ".") if it.part == member)
    elif kind in ("key", "index") or "not subscriptable" in error:
        subscripts = [it for it in _trailed(crash, "[") if ":" not in it.part or kind not in ("key", "index")]
        subscripts += _keyed_calls(crash) if kind in ("key", "index") else ()
        named = [it for it in subscripts if kind == "key" and it.part.strip("'\"") == error.split(": ")[-1].strip("'")]
        yield from named or (it for it in subscripts if kind != "key" or it.part[:1] not in "'\"")
    elif "not callable" in error:
        yield from _trailed(crash, "(")
    elif kind == "empty":
        yield from (it for it in _trailed(crash, ".") if it.part in _TAKERS)
    elif "nil pointer" in error or "Null" in error:
        yield from _trailed(crash, ".")


def _trailed(crash: Crash, mark: str) -> Iterator[Culprit]:
    """The values that this mark follows."""
    lexemes = crash.lexemes
    for first, opener, last in trailers_in(lexemes):
        if lexemes[opener].text == mark:
            start, inner = lexemes[first].start, (lexemes[opener].end, lexemes[last].start)
            part = lexemes[last].text if mark == "." else crash.text(inner).strip()
            yield Culprit((start, lexemes[opener - 1].end), (start, lexemes[last].end), part)


def _keyed_calls(crash: Crash) -> Iterator[Culprit]:
    methods = {it.use: it for it in _trailed(crash, ".") if it.part in ("pop", "remove", "get", "charAt")}
    for call in (it for it in _trailed(crash, "(") if it.value in methods and it.part):
        yield Culprit(methods[call.value].value, call.use, call.part)


def _operands(crash: Crash) -> list[Culprit]:
    """Every value that is read, with those that the statement itself makes last."""
    lexemes, variables = crash.lexemes, set(variables_in(crash.lexemes))
    texts = [*(it.text for it in lexemes), ""]
    looped = {texts[at + 1] for at, text in enumerate(texts) if text == "for"}
    spans = [
        (lexemes[first].start, lexemes[last].end)
        for first, last in operands_in(lexemes)
        if texts[last + 1] != "=" and texts[first - 1] != "for" and not variables.isdisjoint(lexemes[first : last + 1])
        if lexemes[first].kind == "identifier" and (last > first or lexemes[first] in variables)
        if not (crash.kind == "empty" and not looped.isdisjoint(texts[first : last + 1]))
        if texts[first - 2 : first] not in (["map", "("], ["filter", "("])
    ]
    is_whole = {span: span[0] <= crash.marked[0] and crash.marked[1] <= span[1] for span in spans}
    ordered = sorted(spans, key=lambda span: crash.text(span).endswith(")"))
    return [Culprit(span, span) for span in ordered if not is_whole[span] or "not iterable" in crash.error]


def names_in(crash: Crash, span: Span) -> list[str]:
    """The variables, of which the object's own have their owner before them."""
    code, lexemes = crash.outline.code, crash.outline.lexemes(span) or crash.lexemes
    owned = {it: lexemes[at - 2] for at, it in enumerate(lexemes) if at > 1 and lexemes[at - 1].text == "."}
    return list(dict.fromkeys(code[owned.get(it, it).start : it.end] for it in variables_in(lexemes)))


def assignments_of(crash: Crash, name: str, before: int) -> list[Span]:
    """The lines that give it its value: the last two in the function, or else a few from anywhere."""
    code, start = crash.outline.code, crash.function[0]
    targets = [span for span in crash.outline.spans("assigned") if name in re.split(r"[\s,()]+", crash.text(span))]
    heads = (crash.head_of(statement) for statement in crash.statements)
    bound = rf"\b(?:for\b(?:(?!\b(?:in|of)\b)[^=:\n])*?(?<![\w.])|as ){re.escape(name)}\b"
    targets += [head for head in heads if re.search(bound, crash.text(head))]
    if own := sorted(span for span in targets if start <= span[0] < before):
        return [line_at(code, span[0]) for span in own[-2:]]
    if name in parameters_of(crash):
        return []
    shared = (span for span in targets if "." in name or not (it := crash.outline.scope_at(span[0])) or it.is_type)
    return [line_at(code, span[0]) for span in sorted(shared, key=lambda it: abs(it[0] - before))[:_MOST_ELSEWHERE]]


def parameters_of(crash: Crash) -> list[str]:
    outline, scope = crash.outline, crash.outline.scope_at(crash.marked[0])
    own = (span for span in outline.spans("parameter") if scope and scope.span[0] <= span[0] < scope.header_end)
    return [crash.text(span).lstrip("*") for span in own]


def origins_of(crash: Crash, spans: Iterable[Span]) -> Iterator[Span]:
    """The lines that the values in these spans came from: an assignment, the caller, or a function that is called."""
    outline = crash.outline
    for span in spans:
        for name in names_in(crash, span):
            lines = assignments_of(crash, name, line_at(outline.code, span[0])[0])
            yield from lines[::-1] or (crash.lines[-2:-1] if name in parameters_of(crash) else ())


def callees_of(crash: Crash, span: Span) -> Iterator[Span]:
    """The functions of this code that are called in the span."""
    called = {crash.text(call) for call in crash.outline.spans("call") if span[0] <= call[0] < span[1]}
    yield from (it.span for it in crash.outline.scopes if it.name in called and not it.is_type)
