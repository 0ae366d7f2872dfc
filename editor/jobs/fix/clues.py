"""Which lines of the code a failure points at, each with the nats in its favour."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lacuna.languages.outline import Outline
from lacuna.text.document import Span, words_of
from lacuna.text.whitespace import line_at, lines_in
from lacuna.verify.reports import reported_lines, words_in
from lacuna.verify.verifier import Verdict

Clues = dict[Span, float]

_REPORTED_NATS = 3.0
_RUN_NATS = 2.0


def clues_in_report(report: str, outline: Outline, filename: str | None) -> Clues:
    """The lines that it names or, if there are none, the functions that it names and those that they call."""
    lines = list(lines_in(outline.code))
    named = {lines[number - 1]: _REPORTED_NATS for number in sorted(reported_lines(report, outline.code, filename))}
    return named or dict.fromkeys(mentioned_definitions(words_in(report), outline), 0.0)


def clues_in_run(verdict: Verdict, outline: Outline) -> Clues:
    """The lines that a failing check ran, and their constants.

    Those count most that no other ran, that raised, or whose function the failure names.
    """
    failed, passed, clues = verdict.having("failed"), verdict.having("passed", "misspelt"), Clues()
    words = words_in(" ".join(check.summary for check in failed))
    for number, line in enumerate(lines_in(outline.code), 1):
        if against := sum(number in check.lines for check in failed):
            share = against / (against + sum(number in check.lines for check in passed))
            is_named = (scope := outline.scope_at(line[0])) is not None and scope.name in words
            clues[line] = _RUN_NATS * (share + any(number in check.raised_at for check in failed) / 2 + is_named / 4)
    used = {lexeme.text for line in clues for lexeme in outline.lexemes(line)}
    for start, end in outline.spans("assigned"):
        if outline.code[start:end] in used and (not (scope := outline.scope_at(start)) or scope.is_type):
            clues.setdefault(line_at(outline.code, start), _RUN_NATS / 2)
    return clues


def mentioned_definitions(words: Iterable[str], outline: Outline) -> Iterator[Span]:
    """The first line of each, and of those that they mention."""
    scopes, waiting = defaultdict(list), sorted(words)
    for scope in outline.scopes:
        scopes[scope.name].append(scope.span)
    while waiting:
        for start, end in scopes.pop(waiting.pop(), ()):
            waiting += words_of(outline.code[start:end])
            yield line_at(outline.code, start)
