"""The one sentence that says what is wrong."""

import re
from collections.abc import Sequence

from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.culprits import Culprit, assignments_of, member_in, names_in, parameters_of
from lacuna.jobs.scoring import Proposal
from lacuna.languages.idioms import idioms_of
from lacuna.text.whitespace import line_at

_LONGEST_QUOTE = 120
_STATES = {
    "missing": "{value} is {null}",
    "empty": "{value} is empty",
    "index": "the index {part} is out of range for {value}",
    "key": "{value} has no key {part}",
    "zero": "{value} is zero",
    "unset": "{value} has not been given a value on this path",
    "name": "{value} is not defined",
    "member": "{value} {is_of_type}has no {part}",
}


def about_crash(crash: Crash, culprits: Sequence[Culprit]) -> str:
    """It says only what follows from the traceback and the code."""
    line, error = crash.number(crash.marked), _quoted(crash.error)
    marked = _quoted(
        crash.text((crash.marked[0], min(crash.marked[1], max([crash.marked[0], *(it.end for it in crash.lexemes)]))))
    )
    if crash.kind == "endless":
        return f"The calls through line {line} never end: nothing stops the recursion for this input."
    if crash.kind == "refused":
        heads = [crash.head_of(statement) for statement in crash.statements[-2:-1]]
        where = "".join(f", under {_quoted(crash.text(it))} on line {crash.number(it)}" for it in heads)
        return f"Line {line} raises {error}{where}."
    if not crash.is_own:
        return f"The call {marked} on line {line} fails with {error}."
    if not culprits or crash.kind not in _STATES:
        return f"{marked} on line {line} fails with {error}."
    states = ", or ".join(dict.fromkeys(_state(crash, culprit) for culprit in culprits))
    return f"Line {line} fails because {states}{_origin(crash, culprits[0]) * (len(culprits) == 1)}."


def _state(crash: Crash, culprit: Culprit) -> str:
    kind = "empty" if crash.kind == "index" and culprit.part in ("0", "-1") else crash.kind
    if kind == "index" and culprit.part.isdigit():
        return f"{_quoted(crash.text(culprit.value))} is too short for the index {culprit.part}"
    own_type = re.search(r"'([\w.]+)' object", crash.error)
    part = crash.error.partition(": ")[2] if kind == "key" else member_in(crash) if kind == "member" else ""
    return _STATES[kind].format(
        value=_quoted(crash.text(culprit.value)),
        part=_quoted(part or culprit.part),
        null="undefined"
        if re.search("of undefined|undefined is", crash.error)
        else idioms_of(crash.outline.language).null,
        is_of_type=f"is of type `{own_type[1]}`, which " if own_type else "",
    )


def _origin(crash: Crash, culprit: Culprit) -> str:
    if crash.kind in ("name", "unset") or names_in(crash, culprit.value) != [name := crash.text(culprit.value)]:
        return ""
    if lines := sorted({crash.number(line) for line in assignments_of(crash, name, crash.head[0])}):
        return f"; it is set on line {' or '.join(map(str, lines))}"
    callers = crash.lines[-2:-1] if name in parameters_of(crash) else ()
    return "".join(f"; it comes from the call on line {crash.number(line)}" for line in callers)


def about_repair(code: str, repair: Proposal) -> str:
    """Such as "line 4: `>` should be `>=`"."""
    start, end = line_at(code, repair.span[0])[0], line_at(code, repair.span[1])[1]
    old, new = code[start:end], repair.applied_to(code, (start, end))
    olds, news = old.split("\n"), new.split("\n")
    gone, come = ([line for line in own if line not in other] for own, other in ((olds, news), (news, olds)))
    first = next((at for at, pair in enumerate(zip(olds, news, strict=False)) if pair[0] != pair[1]), len(olds))
    where = f"line {code.count(chr(10), 0, start) + first + 1}"
    if sorted(map(str.strip, olds)) == sorted(map(str.strip, news)):
        return f"{where}: a statement is in the wrong place"
    if not (gone and come):
        return f"{where}: {_quoted(' '.join(gone + come) or new)} {'should go' if gone else 'is missing'}"
    own, theirs = " ".join(gone).split(), " ".join(come).split()
    while min(len(own), len(theirs)) > 1 and (own[0] == theirs[0] or own[-1] == theirs[-1]):
        rest = slice(1, None) if own[0] == theirs[0] else slice(-1)
        own, theirs = own[rest], theirs[rest]
    return f"{where}: {_quoted(' '.join(own))} should be {_quoted(' '.join(theirs))}"


def _quoted(code: str) -> str:
    line = " ".join(code.split())
    return f"`{line[:_LONGEST_QUOTE]}{'…' * (len(line) > _LONGEST_QUOTE)}`"
