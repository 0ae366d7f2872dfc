"""How a task is put to a served model: as a gap, as an answer that is begun for it, or as a plain request."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Literal

from lacuna.model.serving.protocols import Abilities, Ask
from lacuna.model.types import SamplingParams, Task

# Characters before a gap and after it, for each effort.
_SHOWN = ((1500, 500), (3000, 1000), (4000, 4000))
_CHARACTERS_PER_TOKEN = 2.5  # at least
_EXCERPT_LINES, _EXCERPT_WORDS = 2, 6
LONGEST_BLOCK = 6000  # characters
# Servers read a control token wherever one is spelt. This joiner breaks the spelling, and cannot be seen.
JOINER = "\u2060"
_CONTROL = re.compile(
    r"<(?=[|｜][^\s<>]{1,40}>|[^\s<>]{1,40}\|>|/?(?:s|think|tool_\w+|fim_\w+|file_sep|\w+_of_\w+|[be]os|PRE|SUF|MID|EOT)>)"
    r"|\[(?=/?(?:INST|SUFFIX|PREFIX|MIDDLE|SYSTEM_PROMPT|TOOL_\w+)\])"
)
_WANTED = {
    "word": "one word",
    "span": "a few words",
    "line": "exactly one line",
    "block": "one or more lines",
    "sentence": "one sentence",
}


@dataclass(frozen=True)
class Question:
    ask: Ask
    form: Literal["gap", "begun", "free"]
    begun: str = ""  # what stands before the gap in the answer; of an answer that is begun, the spaces held back
    has_joiners: bool = False


def question_for(task: Task, abilities: Abilities, params: SamplingParams) -> Question:
    turns = task.prompt.turns if task.prompt else ()
    begun = (task.prompt.text if task.prompt and turns else "") + task.opening
    if not turns:
        references, before, after = _shown(task, abilities, params)
        if task.language and abilities.fills_middle:
            return _question("gap", task, params, (), references + before + begun, after)
        turns, start = (_leading_up if abilities.takes_opening else _marked)(task, references, before, after)
        begun = start + begun
    elif begun.strip() and not abilities.takes_opening:
        turns = (*turns[:-1], f"{turns[-1]}\n\nBegin your answer with exactly this, and go on from there:\n\n{begun}")
    if abilities.takes_opening and begun.strip():
        # A space at the end belongs to the next token, and some templates drop it.
        sent = begun.rstrip()
        return _question("begun", task, params, turns, sent, begun=begun[len(sent) :])
    return _question("free", task, params, turns, begun=begun)


def longest_of(task: Task) -> int:
    return LONGEST_BLOCK if task.kind == "block" else task.longest


def trail_of(task: Task) -> str:
    """The first of the text after the gap, by which an answer is known to have arrived there."""
    return _start_of(task.after, task)


def _question(
    form: Literal["gap", "begun", "free"],
    task: Task,
    params: SamplingParams,
    turns: tuple[str, ...],
    text: str = "",
    after: str = "",
    begun: str = "",
) -> Question:
    texts = [text, after, *turns]
    text, after, *safe = (_CONTROL.sub(rf"\g<0>{JOINER}", each) for each in texts)
    most = int(longest_of(task) / _CHARACTERS_PER_TOKEN) + 16
    ask = Ask(text, tuple(safe), after, most, params.temperature, params.seed % 2**31)
    return Question(ask, form, begun, has_joiners=[text, after, *safe] != texts)


def _shown(task: Task, abilities: Abilities, params: SamplingParams) -> tuple[str, str, str]:
    """Other files, and both sides. At most two thirds of a small window are taken."""
    room = abilities.window * _CHARACTERS_PER_TOKEN * 2 / 3 if abilities.window else float("inf")
    most_before, most_after = (int(it * min(1, room / sum(_SHOWN[params.effort]))) for it in _SHOWN[params.effort])
    before, after = task.before[-most_before:], task.after[:most_after]
    if task.language:
        before = before.partition("\n")[2] or before if len(task.before) > most_before else before
        after = after.rpartition("\n")[0] or after if len(task.after) > most_after else after
    return task.references * (len(task.references + before + after) <= room), before, after


def _leading_up(task: Task, references: str, before: str, after: str) -> tuple[tuple[str], str]:
    """The text before the gap opens the answer, so that the model goes on in its voice."""
    fence = _fence(references + before + after)
    opener, closer = (f"{fence}{task.language}\n", f"\n{fence}") if task.language else ("<text>", "</text>")
    request = f"Other files:\n\n{opener}{references.rstrip()}{closer}\n\n" * bool(references)
    request += f"Write the {task.language + ' code' if task.language else 'text'}"
    if after.strip():
        request += f" that comes before this:\n\n{opener}{after.strip(chr(10))}{closer}\n\nIt has been begun for you"
    else:
        request += " that has been begun for you"
    return (f"{request}. Add {_wanted(task)}.{_manner(task)}",), opener + before


def _marked(task: Task, references: str, before: str, after: str) -> tuple[tuple[str], str]:
    """The answer repeats a little of each side, which settles its indentation and where it starts and ends."""
    whole = references + before + after
    mark = next(it for number in count() if (it := f"<GAP{number or ''}>") not in whole)
    fence, lead = _fence(whole), _start_of(before[::-1], task)[::-1]
    opener, closer = (f"{fence}{task.language}\n", f"\n{fence}") if task.language else ("<text>", "</text>")
    request = f"Other files:\n\n{opener}{references.rstrip()}{closer}\n\n" * bool(references)
    request += (
        f"{opener}{before}{mark}{after}{closer}\n\n"
        f"{mark} marks a gap, where {_wanted(task)} should stand.{_manner(task)} "
        "Reply with only this part, in the same form, with the gap filled and the rest as it is:\n\n"
        f"{opener}{lead}{mark}{_start_of(after, task)}{closer}"
    )
    return (request,), opener + lead


def _wanted(task: Task) -> str:
    if task.kind == "paragraph":
        return f"a passage of {task.count} sentences"
    if task.language and task.kind in ("span", "line") and (task.line_before + task.line_after).strip():
        return "the missing part of the line"
    return _WANTED["block" if task.kind == "again" else task.kind]


def _manner(task: Task) -> str:
    words = f" It must contain, in this order: {', '.join(task.words)}." * bool(task.words)
    words += f" Follow these notes: {task.notes.rstrip('.')}." * bool(task.notes)
    if task.language:
        return f"{words} Use only names that exist."
    lead = ", and lead into what follows without telling it" * bool(task.after.strip())
    return f"{words} Keep the author's voice{lead}."


def _start_of(text: str, task: Task) -> str:
    """Its first lines of code, or words of prose."""
    unit, most = (r"[^\n]{1,400}", _EXCERPT_LINES) if task.language else (r"\S{1,80}", _EXCERPT_WORDS)
    found = re.match(rf"(?:\s*+{unit}){{0,{most}}}", text)
    return found[0] if found else ""


def _fence(text: str) -> str:
    """Longer than any in the text, which could otherwise end its own quotation."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
