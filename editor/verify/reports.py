"""Reads what a test runner or a crash has printed."""

import re
from collections import defaultdict
from pathlib import PureWindowsPath
from typing import NamedTuple

_PYTHON_FRAME = re.compile(
    r'File "([^"]*)", line (\d+).*(?:\n( +)(?!File ")(\S.*)(?:\n\3( *[~^]+) *$)?)?', re.MULTILINE
)
_NOTEBOOK_FRAME = re.compile(r"(?m)^(?:Cell In|File (\S+):\d+).*\n(?:(?:  .*)?\n){0,20}?-+> *(\d+) (.*)")
_OTHER_FRAME = re.compile(r"((?<![^\s(])[^\s():]{1,500}\.\w+|\[eval\]|\[stdin\]|<anonymous>):(?:line )?(\d+)")
_DEEPEST_FIRST = re.compile(r"(?m)^[ \t]+(?:at|from) .*:(?:line )?\d|^goroutine \d")
_LIBRARY = re.compile(r"site-packages|dist-packages|node_modules|internal/|/lib/python|<frozen|/rustc/|/go/src/")
_TEST_FILE = re.compile(
    r"(?i)(^|[/\\])(tests?|__tests__|spec|test_[^/\\]*|conftest\.py)([/\\]|$)|[._](test|spec)\.\w+$"
)
# As pytest, unittest, Go and Cargo name one.
_FAILED_TEST = re.compile(
    r"(?m)^(?:(?:FAILED|ERROR|SUBFAILED.*?[\])](?= \S+\.py::)) \S+::(\w+(?:\[.*?\])?)|(?:FAIL|ERROR): (\w+) \("
    r"| *--- FAIL: (\S+)|test (\S+) \.\.\. FAILED)"
)
_LONGEST_GIST = 300


class StackFrame(NamedTuple):
    path: str
    line: int
    quoted: str = ""  # the line's text
    marks: str = ""  # under that text, where Python points at a part of it


def stack_in(report: str) -> list[StackFrame]:
    """The deepest last."""
    if python := _PYTHON_FRAME.findall(report):
        return [StackFrame(path, int(digits[:9]), quoted.strip(), marks) for path, digits, _, quoted, marks in python]
    if cells := _NOTEBOOK_FRAME.findall(report):
        return [StackFrame(path or "<cell>", int(digits[:9]), quoted.strip()) for path, digits, quoted in cells]
    frames = [StackFrame(path, int(digits[:9])) for path, digits in _OTHER_FRAME.findall(report)]
    return frames[::-1] if _DEEPEST_FIRST.search(report) else frames


def frames_in(report: str) -> list[tuple[str, int, str]]:
    """The file, the line's number and its text if that is quoted, outside libraries."""
    return [frame[:3] for frame in stack_in(report) if not _LIBRARY.search(frame.path)]


def reported_frames(report: str, code: str, filename: str | None = None) -> list[tuple[int, StackFrame]]:
    """Those that are in this code, each with the number of its line there. The deepest is last."""
    lines, by_text = code.split("\n"), defaultdict(list)
    for number, line in enumerate(lines, 1):
        by_text[line.strip()].append(number)
    frames = [frame for frame in stack_in(report) if not _LIBRARY.search(frame.path)]
    own = [frame for frame in frames if filename and names_file(frame.path, filename)]
    # Which of several files the code is, only its name can tell.
    sources = {frame.path for frame in frames if not is_test_file(frame.path)}
    found = []
    for frame in own or frames:
        is_nameless = frame.path.startswith(("<", "["))
        # A quoted line is surer than its number, since the code may be only a part of the file.
        if frame.quoted and (own or is_nameless or not filename):
            found += [(it, frame) for it in sorted(by_text[frame.quoted], key=lambda it: abs(it - frame.line))[:1]]
        elif (own or is_nameless or (not filename and sources == {frame.path})) and 1 <= frame.line <= len(lines):
            found.append((frame.line, frame))
    return found


def reported_lines(report: str, code: str, filename: str | None = None) -> list[int]:
    return [number for number, _ in reported_frames(report, code, filename)]


def names_file(path: str, filename: str) -> bool:
    """Either may lack the folders above it. A Windows path takes both kinds of slash."""
    one, other = ([part for part in PureWindowsPath(each).parts[::-1] if part != ".."] for each in (path, filename))
    return bool(one and other) and all(a == b for a, b in zip(one[:2], other[:2], strict=False))


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def words_in(report: str) -> set[str]:
    """A test is often named for what it tests, so that counts as a word too."""
    return {*re.findall(r"\w+", report), *re.findall(r"test_(\w+)", report)}


def failed_tests(report: str) -> list[str]:
    return list(dict.fromkeys("".join(names) for names in _FAILED_TEST.findall(report)))


def gist_of(report: str) -> str:
    """The lines that state the fault: the assertion, its values, and the error."""
    lines = [line.strip() for line in report.split("\n") if line.strip()]
    marked = [line[1:].strip() for line in lines if line.startswith(("E ", "> "))]
    stated = marked or [line for line in lines if "assert" in line.lower() or "Error" in line] or lines[-1:]
    return " ".join(dict.fromkeys(stated))[:_LONGEST_GIST]


def ending_of(report: str) -> str:
    """Its last words, to quote in a message."""
    return " ".join(" ".join(report.strip().split("\n")[-3:]).split())[-_LONGEST_GIST:].rstrip(".")


def is_same_report(one: str, other: str) -> bool:
    """Apart from times, addresses and other numbers."""
    return re.sub(r"0x\w+|[\d.]+", "", one) == re.sub(r"0x\w+|[\d.]+", "", other)
