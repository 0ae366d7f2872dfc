"""Which lines of the code a failure points at, each with the nats in its favour."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.culprits import callees_of, culprits_of, origins_of
from lacuna.languages.outline import Outline
from lacuna.text.document import Span, words_of
from lacuna.text.whitespace import line_at, lines_in
from lacuna.verify.reports import reported_lines, words_in
from lacuna.verify.verifier import Verdict

Clues = dict[Span, float]

_REPORTED_NATS = 3.0
_RAN_NATS = 3.0  # since a change to any other line can seldom matter
_RUN_NATS = 2.0
_LIKENESS_NATS = 1.5
_RAISED_NATS, _SOURCE_NATS, _NEAR_NATS = 3.5, 3.0, 1.5
_ABOVE_CHARACTERS = 500


def clues_in_report(report: str, outline: Outline, filename: str | None) -> Clues:
    """The lines that it names or, if there are none, the functions that it names and those that they call."""
    lines = list(lines_in(outline.code))
    named = {lines[number - 1]: _REPORTED_NATS for number in sorted(reported_lines(report, outline.code, filename))}
    return named or dict.fromkeys(mentioned_definitions(words_in(report), outline), 0.0)


def clues_in_crash(crash: Crash) -> Clues:
    """The line that raised, where its values came from, the conditions that led to it, and the lines just above."""
    code, culprits = crash.outline.code, culprits_of(crash)
    sources = list(origins_of(crash, [it.use for it in culprits] or [crash.head]))
    heads = [crash.head_of(statement) for statement in crash.statements[:-1]][-2:]
    above = (max(crash.function[0], crash.head[0] - _ABOVE_CHARACTERS), crash.head[1])
    # In a loop, a line further down may have run before.
    loops = [it for it in crash.statements if crash.text(it).startswith(("for", "while"))][-1:]
    callees = [it for span in (crash.marked, *sources) for it in callees_of(crash, span) if it != crash.function]
    stages = [
        (_NEAR_NATS / 2, [*crash.lines[-3:], *(it for it in callees[:2] if it[1] - it[0] < _ABOVE_CHARACTERS)]),
        (_NEAR_NATS, [above, *((crash.head[0], min(end, crash.head[1] + _ABOVE_CHARACTERS // 2)) for _, end in loops)]),
        (_SOURCE_NATS - 0.5, list(origins_of(crash, sources))),
        (_SOURCE_NATS, [*sources, *heads]),
        (
            _RAISED_NATS if crash.kind != "refused" else 0.0,
            [crash.head if crash.head[1] - crash.head[0] < 400 else crash.marked],
        ),
    ]
    return {
        line: nats
        for nats, spans in stages
        for a, b in spans
        for line in lines_in(code, a, a + len(code[a:b].rstrip()))
    }


def clues_in_run(verdict: Verdict, outline: Outline) -> Clues:
    """The lines that a failing check ran, and their constants.

    Those count most that no other ran, that raised, or that share rare words with the failure.
    """
    failed, passed, clues = verdict.having("failed"), verdict.having("passed", "misspelt"), Clues()
    words = words_in(" ".join(check.summary for check in failed))
    for number, line in enumerate(lines_in(outline.code), 1):
        if against := sum(number in check.lines for check in failed):
            share = against / (against + sum(number in check.lines for check in passed))
            is_named = (scope := outline.scope_at(line[0])) is not None and scope.name in words
            raised = max((number in check.raised_at) + 2 * (number in check.raised_at[-1:]) for check in failed)
            clues[line] = _RAN_NATS + _RUN_NATS * (share + raised / 2 + is_named / 4)
    for line, likeness in _likeness(outline, clues, " ".join(f"{it.summary} {it.output}" for it in failed[:1])).items():
        clues[line] += _LIKENESS_NATS * likeness
    used = {lexeme.text for line in clues for lexeme in outline.lexemes(line)}
    for start, end in outline.spans("assigned"):
        if outline.code[start:end] in used and (not (scope := outline.scope_at(start)) or scope.is_type):
            clues.setdefault(line_at(outline.code, start), _RAN_NATS + _RUN_NATS / 2)
    return clues


def _likeness(outline: Outline, lines: Iterable[Span], report: str) -> dict[Span, float]:
    """From 0 to 1, half for the line and half for its function. A word counts less the more of these have it."""
    wanted = _parts_of_names(report)
    own = {line: _parts_of_names(outline.code[slice(*line)]) & wanted for line in lines}
    functions: dict[Span, set[str]] = {}
    for line, words in own.items():
        name = scope.name if (scope := outline.scope_at(line[0])) else ""
        functions.setdefault(outline.function_around(line), _parts_of_names(name) & wanted).update(words)
    of_line, of_function = _rarity(own), _rarity(functions)
    return {line: (of_line[line] + of_function[outline.function_around(line)]) / 2 for line in own}


def _rarity(words: Mapping[Span, set[str]]) -> dict[Span, float]:
    counts = Counter(word for own in words.values() for word in own)
    sums = {span: math.fsum(1 / counts[word] for word in own) for span, own in words.items()}
    most = max([1.0, *sums.values()])
    return {span: value / most for span, value in sums.items()}


def _parts_of_names(text: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}", text)}


def mentioned_definitions(words: Iterable[str], outline: Outline) -> Iterator[Span]:
    """The first line of each, and of those that they mention."""
    scopes, waiting = defaultdict(list), sorted(words)
    for scope in outline.scopes:
        scopes[scope.name].append(scope.span)
    while waiting:
        for start, end in scopes.pop(waiting.pop(), ()):
            waiting += words_of(outline.code[start:end])
            yield line_at(outline.code, start)
