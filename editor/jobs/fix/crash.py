"""What a traceback says: the kind of error, and where in the code it arose."""

import re
from dataclasses import dataclass
from functools import cached_property

from lacuna.languages.outline import Lexeme, Outline
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width, line_at, lines_in
from lacuna.verify.reports import StackFrame, reported_frames, stack_in

# As the runtimes of Python, JavaScript, Java, C#, Go, Ruby and Rust word each. The first that matches counts.
_KINDS = {
    "endless": r"RecursionError|StackOverflow|call stack size|stack level too deep",
    "key": r"KeyError|KeyNotFound",
    "missing": r"NoneType|of (undefined|null)|undefined is not|NullPointer|NullReference|nil pointer|for nil|`None` v",
    "empty": r"\bempty\b|EmptyStack|StopIteration|NoSuchElement|expected \d+, got 0|contains no elements",
    "index": r"out of (range|bounds)|OutOf(Range|Bounds)",
    "zero": r"ZeroDivision|by zero|divided by 0",
    "unset": r"UnboundLocalError",
    "name": r"NameError|ReferenceError",
    "member": r"has no attribute|is not a function|undefined method",
    "arguments": r"unexpected keyword|required (positional|keyword)|positional arguments? but",
    "resized": r"changed size during|ConcurrentModification",
    "type": r"TypeError|ClassCast|Unknown format code|Cannot specify",
    "value": r"ValueError|FormatException",
}
_NEXT_ERROR = re.compile(r"(?m)^(?=Traceback \(most|Caused by: |_{3,} .* _{3,}$|During handling|The above exception)")
_ERROR = re.compile(
    r"(?m)^(?:E +|Exception in thread \S+ |Caused by: |Uncaught |Unhandled exception\. |\S+:\d+:in \S+: )?"
    r"((?:[\w.$]*(?:Error|Exception|StopIteration)|panic)(?::.*|$)|\S.* \(\w+Error\)$)|panicked at .*\n(.+)"
)
_AFTER_PYTHON_STACK = re.compile(r'(?m)^ +File ".*\n(?: .*\n)*([\w.]+(?::.*)?)$')
# A collection that refuses is no other code's fault.
_COLLECTION_FRAME = re.compile(r"(?m)^[ \t]+at (?:java|jdk|kotlin)\..*")
_LONGEST_ERROR = 300


@dataclass(frozen=True)
class Crash:
    outline: Outline
    error: str  # its type and its message
    lines: tuple[Span, ...]  # of the code, through which it came; the deepest last
    marked: Span  # the part of the last that failed, or all of it
    is_own: bool  # whether it arose there, and not in something that is called there

    @cached_property
    def kind(self) -> str:
        if self.is_own and self.lexemes and self.lexemes[0].text in ("raise", "throw", "panic", "assert"):
            return "refused"
        return next((kind for kind, words in _KINDS.items() if re.search(words, self.error)), "other")

    @property
    def error_type(self) -> str:
        return self.error.partition(":")[0].rpartition(".")[2]

    @cached_property
    def function(self) -> Span:
        """All of the code, outside any."""
        return scope.span if (scope := self.outline.scope_at(self.marked[0])) else (0, len(self.outline.code))

    @cached_property
    def statements(self) -> list[Span]:
        """Of its function, that hold the place. The innermost is last."""
        spans = self.outline.spans("statement")
        is_inside = self.outline.scope_at(self.marked[0]) is not None
        start = line_at(self.outline.code, self.function[0])[1] if is_inside else 0
        return [span for span in spans if start <= span[0] <= self.marked[0] < span[1]]

    @cached_property
    def head(self) -> Span:
        """The statement that failed, without any block of its own. In a later clause of one, the line."""
        head = self.head_of(self.statements[-1]) if self.statements else self.lines[-1]
        return head if self.marked[0] < head[1] else self.lines[-1]

    @cached_property
    def lexemes(self) -> list[Lexeme]:
        """Of the head, or of the marked part if that lies in a string, as between an f-string's braces."""
        (start, end), lexemes = self.marked, self.outline.lexemes(self.head)
        if not any(it.is_string and it.start < start and end < it.end for it in lexemes):
            return lexemes
        inner = Outline(self.outline.code[start:end], self.outline.language).lexemes()
        return [it._replace(start=it.start + start, end=it.end + start) for it in inner]

    @cached_property
    def entry(self) -> Span:
        """Empty, before the first statement of the function that is not its docstring."""
        outline, after = self.outline, line_at(self.outline.code, self.function[0])[1]
        starts = (it[0] for it in outline.spans("statement") if it[0] > after and not outline.wording.cover(it[0]))
        start = line_at(outline.code, min(next(starts, self.head[0]), self.head[0]))[0]
        return start, start

    def head_of(self, statement: Span) -> Span:
        inner = (start for start, _ in self.outline.spans("statement") if statement[0] < start < statement[1])
        return statement[0], next(inner, statement[1])

    def text(self, span: Span) -> str:
        return self.outline.code[slice(*span)]

    def number(self, span: Span) -> int:
        """Of the line on which it starts."""
        return self.outline.code.count("\n", 0, span[0]) + 1


def crash_in(report: str, outline: Outline, filename: str | None) -> Crash | None:
    """Of several errors, the last that the code did not raise on purpose, since such a one only passes another on."""
    lines, crashes = list(lines_in(outline.code)), []
    for part in _NEXT_ERROR.split(report.replace("\r\n", "\n")):
        if (frames := reported_frames(part, outline.code, filename)) and (error := _error_in(part)):
            own, deepest = tuple(lines[number - 1] for number, _ in frames), frames[-1][1]
            is_own = [deepest] == stack_in(_COLLECTION_FRAME.sub("", part))[-1:]
            crashes.append(Crash(outline, error, own, _marked(outline.code, own[-1], deepest), is_own))
    return max(reversed(crashes), key=lambda crash: crash.kind != "refused", default=None)


def _error_in(report: str) -> str:
    found = _AFTER_PYTHON_STACK.findall(report)[-1:] or ["".join(it) for it in _ERROR.findall(report)]
    return " ".join(found[0].split())[:_LONGEST_ERROR] if found else ""


def _marked(code: str, line: Span, frame: StackFrame) -> Span:
    start = line[0] + indent_width(code[slice(*line)])
    if not frame.marks or len(frame.marks) > len(frame.quoted):
        return start, line[1]
    return start + indent_width(frame.marks), start + len(frame.marks)
