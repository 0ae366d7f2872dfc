"""How a draft of code joins the lines around it: what could never run, what is said twice, what is left unfinished."""

import re
from itertools import pairwise

from lacuna.model.types import Task
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import unmatched_brackets

_LEAVES = re.compile(r" *(return|raise|throw|break|continue)\b(?!.* (if|unless) (?!.* else )).*(?<![\\,+|&?=-])")
_GOES_ON = re.compile(r" *(?!(case|default|function|yield|end)\b)\w(?!\w*:$)")
_NEAR_LINES = 12
_DEFINES = re.compile(r" *(async )?def ")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _sides(fill: str, task: Task) -> tuple[list[str], list[str], list[str]]:
    """The lines above, the draft's own, and those below."""
    above, below = task.before.removesuffix(task.line_before), task.after.removeprefix(task.line_after)
    return _lines(above), _lines(task.line_before + fill + task.line_after), _lines(below)


def unreachable_lines(fill: str, task: Task) -> int:
    above, own, below = _sides(fill, task)
    return sum(
        indent_width(line) == indent_width(following) and not unmatched_brackets(line)
        for line, following in pairwise([*above[-1:], *own, *below[:1]])
        if _LEAVES.fullmatch(line) and _GOES_ON.match(following)
    )


def repeated_lines(fill: str, task: Task) -> int:
    """A line beside its like, or two lines in a row that stand nearby already."""
    above, own, below = _sides(fill, task)
    doubled = sum(a == b and bool(re.search(r"\w", a)) for a, b in pairwise([*above[-1:], *own, *below[:1]]))
    pairs = [pair for pair in pairwise(own) if all(re.search(r"\w", line) for line in pair)]
    others = [*pairwise(above[-_NEAR_LINES:]), *pairwise(below[:_NEAR_LINES])]
    return doubled + sum(pair in others or pair in pairs[:at] for at, pair in enumerate(pairs))


def falls_off(fill: str, task: Task) -> bool:
    """Whether it ends a Python function that owes a value, and gives none."""
    above, own, below = _sides(fill, task)
    start = next((at for at in reversed(range(len(above))) if _holds(above[at], [*above[at + 1 :][-1:], *own])), None)
    if (
        task.language != "python"
        or start is None
        or not own
        or (below and indent_width(below[0]) > indent_width(above[start]))
    ):
        return False
    code = "\n".join([*above[start:], *own])
    owes = re.search(r"-> (?!None|NoReturn)|\b[Rr]eturns? +(?!None)\S", code) and not re.search(r"\byield\b", code)
    return bool(owes) and not any(re.match(r" *(return|raise)\b", line) for line in _last_statement(own))


def _holds(line: str, later: list[str]) -> bool:
    return bool(_DEFINES.match(line)) and all(indent_width(it) > indent_width(line) for it in later)


def _last_statement(lines: list[str]) -> list[str]:
    """With all the lines of its brackets."""
    start = next((at for at in reversed(range(len(lines))) if not unmatched_brackets("".join(lines[at:]))), 0)
    return lines[start:]
