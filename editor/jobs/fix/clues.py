"""Which lines of the code a failure points at, each with the nats in its favour."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PureWindowsPath

from lacuna.languages.outline import Outline
from lacuna.text.document import Span, words_of
from lacuna.text.whitespace import line_at, lines_in
from lacuna.verify.verifier import Verdict

Clues = dict[Span, float]

_PYTHON_FRAME = re.compile(r'File "([^"]*)", line (\d+).*(?:\n +(?!File ")(\S.*))?')
_OTHER_FRAME = re.compile(r"((?<![^\s(])[^\s():]{1,500}\.\w+|\[eval\]|\[stdin\]|<anonymous>):(\d+)")
_LIBRARY = re.compile(r"site-packages|dist-packages|node_modules|internal/|/lib/python|<frozen|/rustc/|/go/src/")
_TEST_FILE = re.compile(
    r"(?i)(^|[/\\])(tests?|__tests__|spec|test_[^/\\]*|conftest\.py)([/\\]|$)|[._](test|spec)\.\w+$"
)
_REPORTED_NATS = 3.0
_RUN_NATS = 2.0


def clues_in_report(report: str, outline: Outline, filename: str | None) -> Clues:
    """The lines that it names or, if there are none, the functions that it names and those that they call."""
    return dict.fromkeys(reported_lines(report, outline.code, filename), _REPORTED_NATS) or dict.fromkeys(
        mentioned_definitions(report, outline), 0.0
    )


def clues_in_run(verdict: Verdict, outline: Outline) -> Clues:
    """The lines that a failing check ran, and the constants that they use. Those that no other ran count most."""
    code = outline.code
    lines, runs = list(lines_in(code)), list(zip(verdict.passed, map(set, verdict.lines), strict=False))
    clues = {}
    for number in set().union(*(run for passed, run in runs if not passed)) & set(range(1, len(lines) + 1)):
        outcomes = [passed for passed, run in runs if number in run]
        clues[lines[number - 1]] = _RUN_NATS * outcomes.count(False) / len(outcomes)
    used = {lexeme.text for line in clues if outline.scope_at(line[0]) for lexeme in outline.lexemes(line)}
    for start, end in outline.spans("assigned"):
        if code[start:end] in used and not outline.scope_at(start):
            clues[line_at(code, start)] = _RUN_NATS / 2
    return clues


def reported_lines(report: str, code: str, filename: str | None = None) -> list[Span]:
    lines = list(lines_in(code))
    by_text = defaultdict(list)
    for number, span in enumerate(lines, 1):
        by_text[code[slice(*span)].strip()].append(number)
    frames = frames_in(report)
    own = [frame for frame in frames if filename and names_file(frame[0], filename)]
    # Which of several files the code is, only its name can tell.
    sources = {path for path, _, _ in frames if not is_test_file(path)}
    numbers = []
    for path, number, quoted in own or frames:
        is_nameless = path.startswith(("<", "["))
        # A quoted line is surer than its number, since the code may be only a part of the file.
        if quoted and (own or is_nameless or not filename):
            numbers += sorted(by_text[quoted], key=lambda found: abs(found - number))[:1]
        elif (own or is_nameless or (not filename and sources == {path})) and 1 <= number <= len(lines):
            numbers.append(number)
    return sorted({lines[number - 1] for number in numbers})


def frames_in(report: str) -> list[tuple[str, int, str]]:
    """The file, the line's number and its text if that is quoted, outside libraries."""
    frames = _PYTHON_FRAME.findall(report) or [(*frame, "") for frame in _OTHER_FRAME.findall(report)]
    return [(path, int(digits[:9]), quoted.strip()) for path, digits, quoted in frames if not _LIBRARY.search(path)]


def names_file(path: str, filename: str) -> bool:
    """Either may lack the folders above it. A Windows path takes both kinds of slash."""
    one, other = ([part for part in PureWindowsPath(each).parts[::-1] if part != ".."] for each in (path, filename))
    return bool(one and other) and all(a == b for a, b in zip(one[:2], other[:2], strict=False))


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def mentioned_definitions(report: str, outline: Outline) -> Iterator[Span]:
    """The first line of each."""
    scopes = defaultdict(list)
    for scope in outline.scopes:
        scopes[scope.name].append(scope.span)
    # A test is often named for what it tests.
    texts = [report + report.replace("test_", " ")]
    while texts:
        for start, end in (span for word in sorted(set(words_of(texts.pop()))) for span in scopes.pop(word, ())):
            texts.append(outline.code[start:end])
            yield line_at(outline.code, start)
