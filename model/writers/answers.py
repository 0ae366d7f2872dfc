"""Where the draft lies in a served model's answer: after thoughts, chatter and repeats, and before its close."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lacuna.model.types import DESCRIPTIONS, Task
from lacuna.model.writers.questions import JOINER, Question, longest_of, trail_of

_THOUGHTS = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>\s*|\Z)", re.DOTALL)
_FENCE = re.compile(r"(?m)^`{3,}[^`\n]*\n")
_OPENER = re.compile(rf"{_FENCE.pattern}|<text>")
# One line that announces the answer, in whatever language.
_ANNOUNCEMENT = re.compile(r"\s*[^\n]{1,200}:[ *]*\n\s*\n")
_HALF_CLOSER = re.compile(r"</(?:text|tex|te|t)?\s*\Z")
_TELLING_CHARACTERS = 12  # of a line, from which it is not found by chance


class Start(NamedTuple):
    offset: int
    is_certain: bool  # otherwise more of the answer may move it


def start_of(answer: str, question: Question, task: Task) -> Start:
    if question.form == "gap":
        return Start(0, True)
    start = found.end() if (found := _THOUGHTS.match(answer)) else 0
    if question.form == "begun":
        # A server may send the opening back first.
        sent = question.ask.text.replace(JOINER, "")
        if sent.startswith(answer[start:]):
            return Start(len(answer), False)
        start += len(sent) * answer.startswith(sent, start)
        return Start(_after_spaces(answer, start, question.begun), True)
    begun, lead = question.begun, _OPENER.split(question.begun, maxsplit=1)[-1]
    opener = _OPENER.search(begun)
    # A fence or a tag is the text's own unless one was asked for, or it wraps the whole answer.
    pattern = _FENCE if task.language or (opener and opener[0] != "<text>") else re.compile("<text>")
    opened = pattern.search(answer, start) if opener or task.language else None
    if not (opened or task.old.lstrip().startswith("```")):
        is_own = _ANNOUNCEMENT.match(task.old) or _ANNOUNCEMENT.match(lead)
        start = said.end() if (said := _ANNOUNCEMENT.match(answer, start)) and not is_own else start
        opened = _FENCE.match(answer, start)
    start, spaces = opened.end() if opened else start, lead[len(lead.rstrip()) :]
    if not lead.strip():
        return Start(_after_spaces(answer, start, lead if task.language else ""), bool(opened))
    if echo := _loosely(lead).search(answer, start):
        return Start(_after_spaces(answer, echo.end(), spaces), True)
    starts = (it.start() for it in re.finditer(r"(?m)^ *\S" if task.language or "\n" in lead else r"\S+", lead))
    echoes = (re.compile(rf"\s*{_loosely(lead[at:]).pattern}").match(answer, start) for at in starts)
    last = lead.strip().rpartition("\n")[2].strip()
    later = _loosely(last).search(answer, start) if len(last) >= _TELLING_CHARACTERS or not last[0].isalnum() else None
    if echo := next(filter(None, echoes), None) or (later if task.prompt or len(last) >= _TELLING_CHARACTERS else None):
        return Start(_after_spaces(answer, echo.end(), spaces), False)
    return Start(_after_spaces(answer, start, spaces, is_repeated=False), False)


def without_refused_lines(text: str, task: Task) -> int:
    """The offset of the draft's own text, which a model may put on a new line, or under a comment."""
    start = len(text) - len(text.lstrip()) if task.kind in DESCRIPTIONS else 0
    while task.kind == "line" and not task.line_before.strip() and re.match(task.refuses, text[start:]):
        if text.startswith("```", start) or not (end := text.find("\n", start) + 1):
            break
        start = end
    return start


def ends_of(text: str, task: Task, *, is_over: bool) -> list[int] | None:
    """Where the draft may end, the likeliest first. None while more of the answer could change that."""
    # A model may stop in the middle of its closing tag.
    text = _HALF_CLOSER.sub("", text) if is_over else text
    closer = re.search(r"(?:\A|\n)```" if task.language else "</text>", text)
    is_own_form = bool(task.prompt and task.prompt.turns)
    usual = re.match(task.ends, text + "\n" * is_over, re.DOTALL)
    if is_own_form:
        return [min(usual.end(), len(text))] if usual else [len(text.rstrip())] if is_over else None
    is_over = is_over or bool(closer)
    text = text[: closer.start()] if closer else text
    arrival = _arrival(trail_of(task), text, task)
    if task.language and task.kind in ("block", "again"):
        return _ends_of_block(text, task, arrival, is_over=is_over)
    usual = usual if usual and usual.end() <= len(text) else None
    # A few words are over only once they arrive, or could not be few any more.
    is_open = not task.language and task.kind == "span" and not re.search(r"\S.*(?:\n|[.!?] \S+ \S+ )", text)
    if not (is_over or arrival is not None or (usual and not is_open)):
        return None
    # It has passed over the gap.
    if (
        task.kind == "line"
        and text.partition("\n")[0].rstrip() == trail_of(task).strip("\n").partition("\n")[0].rstrip()
    ):
        return []
    goes_on = not task.language and task.kind == "span" and task.line_after[:2].strip().islower()
    # It has ended the sentence, and nothing joins it to what follows.
    if goes_on and arrival is None and re.search(r"[.!?](?:\s|\Z)", text):
        return []
    whole = len(text) if is_over and (is_open or not usual) else usual.end() if usual else len(text)
    ends = [arrival] if arrival is not None and (arrival <= whole or not (task.language or task.is_passage)) else []
    return ends or [*_overlaps(text[:whole], task), whole]


def is_too_long(text: str, task: Task) -> bool:
    return len(text) > longest_of(task) + len(trail_of(task))


def _ends_of_block(text: str, task: Task, arrival: int | None, *, is_over: bool) -> list[int] | None:
    """A closing bracket or a `return` may also be the block's own, so the parser is left to choose."""
    is_inside = (task.line_before + text.lstrip("\n")).startswith(" ")
    leaves = re.search(r"\n(?=[\w@])", text) if is_inside else None
    is_telling = len("".join(trail_of(task).split())) >= _TELLING_CHARACTERS
    if not (is_over or leaves or (arrival is not None and is_telling)):
        return None
    text = text[: leaves.start()] if leaves and (arrival is None or arrival > leaves.start()) else text
    following = _arrival(trail_of(task).strip("\n").partition("\n")[0], text, task)
    arrivals = [at for at in (arrival, following) if at is not None and at <= len(text)]
    if arrival is not None and is_telling and not text[:arrival].strip():
        return []
    lines = [found.end() for found in re.finditer(r"(?m)\S *$", text)]
    return [*arrivals, *reversed(lines)]


def _arrival(trail: str, text: str, task: Task) -> int | None:
    """In code, whole lines must agree, with their indentation."""
    if not trail.strip():
        return None
    if task.language:
        lines = r" *\n\s*?".join(re.escape(line.rstrip()) for line in trail.split("\n") if line.strip())
        pattern = (r"(?:\A|\s*\n)" if not task.line_after.strip() else "") + lines + r"(?= *(?:\n|\Z))"
    else:
        pattern = r"\s*" * trail[:1].isspace() + r"(?<!\w)" * trail[:1].isalnum() + _loosely(trail).pattern
    return found.start() if (found := re.search(pattern, text)) else None


def _overlaps(text: str, task: Task) -> Iterator[int]:
    """Where its end is the start of the rest of the gap's line."""
    rest, text = task.line_after, text.rstrip()
    for at in range(max(1, len(text) - len(rest)), len(text)):
        is_whole_word = not (text[at - 1].isalnum() and text[at].isalnum())
        if rest.startswith(text[at:]) and is_whole_word and not (text[-1] + rest[len(text) - at :][:1]).isalnum():
            yield at
    if rest.strip() and text.endswith(rest.strip()):
        yield len(text) - len(rest.strip())


def _after_spaces(answer: str, start: int, spaces: str, *, is_repeated: bool = True) -> int:
    """Past the answer's own version of the white space that ends the text before the gap."""
    if "\n" in spaces or not is_repeated:
        # What it adds to the line above is no part of the gap.
        found = re.compile(r"[^\n]*\n(?: *\n)*" if is_repeated else r"(?: *\n)*").match(answer, start)
        start = found.end() if found else start
    indent = len(spaces.rpartition("\n")[2])
    return start + min(indent, len(answer[start:]) - len(answer[start:].lstrip(" ")))


def _loosely(text: str) -> re.Pattern[str]:
    """The same words, however they are spaced and whichever way their quotation marks curl."""
    words = (re.sub("['’]", "['’]", re.sub('["“”]', '["“”]', re.escape(word))) for word in text.split())
    return re.compile(r"\s*+".join(words))
