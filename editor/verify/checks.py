"""What a repair may not do to pass: change a check, or delete code on which the checks are silent."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.outline import Outline, Scope
from lacuna.text.document import Span, Spans, words_of
from lacuna.text.whitespace import indent_width, line_at, lines_in
from lacuna.verify.javascript import is_check
from lacuna.verify.verifier import Verdict

_ASSERTION = re.compile(r"\s*((console\.|self\.|debug_|static_)?assert(\b|[_A-Z])|expect\()")
_TEST_NAME = re.compile(r"[tT]est[_A-Z\d]|(setUp|tearDown)Module")
_TEST_MARKS = {"test", "Test", "ParameterizedTest", "fixture", "pytest"}


def check_spans(outline: Outline) -> list[Span]:
    """Doctests, assertions and tests, with the statements that serve only them."""
    code = outline.code
    lines = (line for line in lines_in(code) if _ASSERTION.match(code, *line))
    assertions = [outline.statement_on(line) for line in lines if not outline.wording.cover(line[1] - 1)]
    doctests = [(start, end) for start, end in outline.wording if ">>>" in code[start:end]]
    tests = [_with_marks(outline, scope.span) for scope in outline.scopes if _is_test(outline, scope, assertions)]
    # A loop or a block that asserts is a check as a whole.
    outer = [start for start, _ in assertions if not outline.scope_at(start)]
    tests += [span for span in _outermost(outline) if any(span[0] <= start < span[1] for start in outer)]
    if outline.root and outline.language.name in {it.name for it in (JAVASCRIPT, *JAVASCRIPT.dialects)}:
        tests += [outline.span_of(node) for node in outline.root.named_children if is_check(node)]
    return [*doctests, *assertions, *tests, *_set_up(outline, Spans(tests))]


def deletes_unchecked_code(old: str, new: str, before: Verdict) -> bool:
    """Whether a line goes that no check ran, or at which the error arose: to delete that only silences it."""
    own, theirs = ([line.strip() for line in text.split("\n")] for text in (old, new))
    raised = {check.raised_at[-1] for check in before.checks if check.raised_at}
    # A statement that calls the code and fails with it is as good as a check.
    callers = {check.line for check in before.having("failed") if check.is_setup}
    reached = before.lines if before.knows_lines else range(len(own) + 1)
    for _, first, last, new_first, new_last in SequenceMatcher(None, own, theirs, autojunk=False).get_opcodes():
        written = sum(map(_does_something, theirs[new_first:new_last]))
        gone = [
            at + 1
            for at in range(first, last)
            if _does_something(own[at]) and theirs.count(own[at]) < own.count(own[at])
        ]
        if callers.intersection(gone):
            return True
        if len(gone) > written and any(n not in reached or (n in raised and not written) for n in gone):
            return True
    return False


def _does_something(line: str) -> bool:
    return any(word.isidentifier() and word not in ("else", "pass") for word in words_of(line)) and not line.startswith(
        ("#", "//")
    )


def _is_test(outline: Outline, scope: Scope, assertions: list[Span]) -> bool:
    (start, end), code = scope.span, outline.code
    marks = words_of(code[_with_marks(outline, scope.span)[0] : start])
    is_case = scope.is_type and any(word.endswith("TestCase") for word in words_of(code[start : scope.header_end]))
    # Where nothing runs outside a function, the assertions stand in this one.
    is_harness = scope.name.startswith(("main", "test")) and any(start <= first < end for first, _ in assertions)
    return bool(_TEST_NAME.match(scope.name) or is_case or is_harness or _TEST_MARKS.intersection(marks))


def _with_marks(outline: Outline, span: Span) -> Span:
    """With the decorators or attributes above it, which may hold its cases."""
    start = span[0]
    for first, last in reversed(outline.spans("attribute")):
        if last <= start and not outline.code[last:start].strip():
            start = first
    return start, span[1]


def _outermost(outline: Outline) -> Iterator[Span]:
    reach = 0
    for start, end in outline.spans("statement"):
        if start >= reach:
            yield start - indent_width(outline.code[slice(*line_at(outline.code, start))]), (reach := end)


def _set_up(outline: Outline, tests: Spans) -> Iterator[Span]:
    """Statements outside functions that use a name which the tests read, and the code under test does not."""
    tested = [scope.span for scope in outline.scopes if not tests.cover(scope.span[1] - 1)]
    if not tested:
        return
    assigned = {outline.code[start:end] for start, end in outline.spans("assigned") if not outline.scope_at(start)}
    private = assigned - {lexeme.text for span in tested for lexeme in outline.lexemes(span)}
    wanted = private & {lexeme.text for span in tests for lexeme in outline.lexemes(span)}
    for span in reversed(list(_outermost(outline))):
        if (names := {lexeme.text for lexeme in outline.lexemes(span)}) & wanted:
            wanted |= names & private
            yield span
