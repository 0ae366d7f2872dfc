"""Repairs that mend the failing expression itself: another name, a conversion, a lookup, an argument or a bound."""

import builtins
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA

from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.culprits import Culprit, member_in, names_in, origins_of
from lacuna.jobs.fix.guards import Cure
from lacuna.jobs.fix.lexemes import trailers_in
from lacuna.languages.idioms import idioms_of
from lacuna.languages.python import PYTHON
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width, line_at
from lacuna.verify.remedies import remedies
from lacuna.verify.verifier import Check

_MOST_NAMES = 3
# What a list or a string is given, by habit, from other languages.
_FOREIGN = {"push": "append", "add": "append", "append": "add", "trim": "strip", "iteritems": "items"}
_BOUNDS = (
    (r"<=(?= *(?:len\(|[\w.]+\.(?:length|size|len|Length|Count)\b|\w+ *[:;)]))", "<"),
    (r"(?<=\)) *\+ *1(?=\))", ""),
    (r"(?<=\[)(len\([\w.]+\)|[\w.]+\.length)(?=\])", r"\1 - 1"),
    (r"(?<== )(len\([\w.]+\)|[\w.]+\.length)(?=;|$)", r"\1 - 1"),
)


def corrections(crash: Crash, culprits: Sequence[Culprit]) -> Iterator[Cure]:
    numbers = tuple(map(crash.number, crash.lines))
    for change in remedies(crash.outline, Check("", "failed", crash.error, crash.error, raised_at=numbers)):
        if change[2].startswith("import"):
            yield Cure("import", 0.9, [change])
        elif change[2].isidentifier():
            is_key = re.search(rf"""['"]{change[2]}['"]""", crash.outline.code) and len(change[2]) > 3
            yield Cure("spelling", 0.7 if is_key else 0.3 * (len(change[2]) > 3), [change])
        elif not re.search(r"\b(Base)?Exception\b", change[2]):
            yield Cure("wider handler", 0.2 if crash.is_own else 0.4, [change])
    if crash.kind == "resized":
        loops = (crash.head_of(it) for it in crash.statements[::-1] if crash.text(it).startswith("for"))
        if found := next(
            filter(None, (re.compile(r" in (.+):").search(crash.outline.code, *it) for it in loops)), None
        ):
            yield from _casts(crash, [found.span(1)], 0.85)
    if crash.kind == "arguments":
        yield from _arguments(crash)
    for culprit in culprits:
        if own := _BY_KIND.get(crash.kind):
            yield from own(crash, culprit)
        if crash.kind in ("type", "value", "member"):
            yield from _converted_already(crash, culprit)
    if crash.kind in ("type", "value", "member"):
        yield from _casts(crash, [it.value for it in culprits], 0.15 if crash.kind == "member" else 0.5)
    if (wanted := re.search(r"too many values to unpack \(expected (\d)", crash.error)) and crash.is_own:
        for found in re.compile(r"\.r?split\((['\"])[^'\"]+\1(?=\))").finditer(crash.outline.code, *crash.head):
            yield Cure("limit", 0.6, [(found.end(), found.end(), f", {int(wanted[1]) - 1}")])


def _names(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    name, outline = crash.text(culprit.value), crash.outline
    known = [it.text for it in outline.lexemes() if it.is_word] + dir(builtins) * (outline.language is PYTHON)
    yield from _nearest(crash, culprit.value, known)
    for owner in ("self", "this"):
        if re.search(rf"\b{owner}\.{name}\b|def {name}\({owner}\b", outline.code):
            yield Cure("own", 0.7, [(*culprit.value, f"{owner}.{name}")])


def _members(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    member, lexemes = member_in(crash), crash.outline.lexemes()
    span, value = (culprit.use[1] - len(member), culprit.use[1]), crash.text(culprit.value)
    own_type = getattr(builtins, found[1], None) if (found := re.search(r"'(\w+)' object", crash.error)) else None
    known = [it.text for before, it in pairwise(lexemes) if before.text in (".", "def")]
    # One that the code uses elsewhere too is hardly misspelt: it is the value that is of the wrong type.
    if own_type or known.count(member) < 2:
        yield from _nearest(crash, span, dir(own_type) if own_type else known)
    if own_type and hasattr(own_type, _FOREIGN.get(member, "")):
        yield Cure("foreign", 0.6, [(*span, _FOREIGN[member])])
    if own_type is dict:
        yield Cure("key", 0.5, [(culprit.value[1], span[1], f'["{member}"]')])
    if crash.outline.language is PYTHON and crash.outline.code[span[1] : span[1] + 1] != "(":
        yield Cure("lookup", 0.2, [(*culprit.use, f'getattr({value}, "{member}", None)')])


def _nearest(crash: Crash, span: Span, names: Iterable[str]) -> Iterator[Cure]:
    """What the runtime itself suggests, and names that are a slip or two away."""
    own = crash.text(span)
    distances = {name: OSA.distance(own.lower(), name.lower()) for name in names if name != own}
    near = sorted((it for it in distances if distances[it] <= 1 + len(own) // 9), key=distances.__getitem__)
    if found := list(dict.fromkeys([*re.findall(r"Did you mean:? '(\w+)'", crash.error), *near]))[:_MOST_NAMES]:
        yield Cure("spelling", 0.8 if len(own) > 3 else 0.3, [(*span, name) for name in found])


def _lookups(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    code, idioms, (start, end) = crash.outline.code, idioms_of(crash.outline.language), culprit.use
    value, key, rest = crash.text(culprit.value), culprit.part, code[end : crash.head[1]]
    if not idioms.lookup:
        return
    if code[end - 1] == ")":
        is_set = code[culprit.value[1] :].startswith(".remove")
        yield Cure("lookup", 0.4, [(start, end, f"{value}.discard({key})" if is_set else f"{value}.pop({key}, None)")])
    elif counted := re.match(r" *([-+])= *", rest):
        yield Cure("count", 0.7, [(end, end + counted.end(), f" = {value}.get({key}, 0) {counted[1]} ")])
    elif grown := re.match(r"\.(append|extend)|\.(add)|\[", rest):
        empty = "[]" if grown[1] else "set()" if grown[2] else "{}"
        yield Cure("lookup", 0.6 if grown.lastindex else 0.25, [(start, end, f"{value}.setdefault({key}, {empty})")])
    else:
        keys = [key, *(f"{key}, {it}" for it in (*idioms.empty_values[1:], key))]
        yield Cure("lookup", 0.45, [(start, end, value + idioms.lookup.format(it)) for it in keys])


def _bounds(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    """A loop or an index that goes one too far."""
    code, names = crash.outline.code, set(names_in(crash, (culprit.value[1], culprit.use[1])))
    heads = [it for it in map(crash.head_of, crash.statements[:-1]) if names & set(names_in(crash, it))]
    for start, end in dict.fromkeys([culprit.use, crash.head, *heads, *origins_of(crash, [culprit.use] * bool(names))]):
        for pattern, new in _BOUNDS:
            for found in re.compile(pattern, re.MULTILINE).finditer(code, start, end):
                yield Cure("bound", 0.55, [(*found.span(), found.expand(new))])
    if ahead := re.fullmatch(r"(\w+) *\+ *(\d+)", culprit.part):
        limit = re.compile(r"(?:len\([\w.]+\)|\.length|\.size\(\)|\bn)(?=\)+:| *[:;)])")
        for found in filter(None, (limit.search(code, *head) for head in heads)):
            yield Cure("bound", 0.55, [(found.end(), found.end(), f" - {ahead[2]}")])


def _first_values(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    name, code = crash.text(culprit.value), crash.outline.code
    targets = [span for span in crash.outline.spans("assigned") if crash.text(span) == name]
    first = min([culprit.value[0], *(start for start, _ in targets if start > crash.function[0])])
    statements = (it for it in crash.outline.spans("statement") if it[0] > line_at(code, crash.function[0])[1])
    if not (outermost := next((it for it in statements if it[0] <= first < it[1]), None)):
        return
    start = line_at(code, outermost[0])[0]
    indent, scope = " " * indent_width(code[start : outermost[1]]), crash.outline.scope_at(first)
    for outer in {crash.outline.scope_at(target[0]) for target in targets} & {None, scope and scope.outer}:
        yield Cure("outer", 0.75, [(start, start, f"{indent}{'nonlocal' if outer else 'global'} {name}\n")])
    values = idioms_of(crash.outline.language).empty_values
    yield Cure("first value", 0.55, [(start, start, f"{indent}{name} = {value}\n") for value in values])


def _casts(crash: Crash, spans: Sequence[Span], chance: float) -> Iterator[Cure]:
    code, casts = crash.outline.code, idioms_of(crash.outline.language).casts
    forms = dict.fromkeys(form for words, own in casts.items() if re.search(words, crash.error) for form in own)
    if crash.kind != "member" or hasattr(str, member_in(crash)):
        yield Cure("cast", chance, [(*span, form.format(crash.text(span))) for form in forms for span in spans])
    for _, end in spans if "not callable" in crash.error else ():
        if called := re.compile(r"\(([^()\n]*)\)").match(code, end):
            yield Cure("call", 0.25, [(*called.span(), f"[{called[1]}]" * bool(called[1]))])
    if "float" in crash.error:
        lines = [*spans, *origins_of(crash, spans)]
        slashes = [it for line in lines for it in crash.outline.lexemes(line) if it.text == "/"]
        yield from (Cure("whole", 0.7, [(it.start, it.end, "//")]) for it in slashes[:1])


def _converted_already(crash: Crash, culprit: Culprit) -> Iterator[Cure]:
    """The function has made a value of another type from it, and then uses the old one."""
    pattern = re.compile(rf"(?m)^ *(\w+) = \w+\({re.escape(name := crash.text(culprit.value))}\)$")
    for found in pattern.finditer(crash.outline.code, crash.function[0], crash.head[0]):
        yield from [Cure("converted", 0.6, [(*culprit.value, found[1])])] * (found[1] != name)


def _arguments(crash: Crash) -> Iterator[Cure]:
    lexemes, code, error = crash.lexemes, crash.outline.code, crash.error
    callee = found[1] if (found := re.search(r"(\w+)\(\) ", error)) else ""
    scopes = [it for it in crash.outline.scopes if it.name == callee]
    parameters = [
        it for it in crash.outline.spans("parameter") for own in scopes if own.span[0] < it[0] < own.header_end
    ]
    if unknown := re.search(r"keyword argument '(\w+)'", error):
        for lexeme in (it for it, after in pairwise(lexemes) if after.text == "="):
            yield from _nearest(crash, lexeme[:2], map(crash.text, parameters)) if lexeme.text == unknown[1] else ()
    elif wanted := re.findall(r"'(\w+)'", error):
        known = dict.fromkeys(names_in(crash, (crash.function[0], crash.head[0]))[::-1])
        own = [", ".join(next((it for it in known if it.endswith(f".{name}")), name) for name in wanted)]
        for _, opener, last in trailers_in(lexemes):
            if lexemes[opener].text == "(" and (lexemes[opener - 1].text == callee or callee == "__init__"):
                end, comma = lexemes[last - 1].end, ", " * (last > opener + 1 and lexemes[last - 1].text != ",")
                news = own + list(known)[: 2 * _MOST_NAMES] * (len(wanted) == 1)
                yield Cure("argument", 0.6, [(end, end, comma + it) for it in dict.fromkeys(news)])
    else:
        for scope in (it for it in scopes if it.outer and it.outer.is_type):
            if opening := re.compile(r"\((?!\s*(self|cls)\b)(?=(\))?)").match(code, code.index("(", scope.span[0])):
                yield Cure("self", 0.8, [(opening.end(), opening.end(), "self" + ", " * (not opening[2]))])


_BY_KIND = {"name": _names, "member": _members, "key": _lookups, "index": _bounds, "unset": _first_values}
