"""A function written again from its noisy self, from its docstring or from what is said to be wrong with it."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lacuna.events import Edit, Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.scoring import Drafted, Proposal
from lacuna.jobs.writing import write, writers_for
from lacuna.model.types import Prompt, Task
from lacuna.text.changes import changed_lines
from lacuna.text.document import Span, shifted
from lacuna.text.whitespace import indent_width, line_at, lines_in
from lacuna.verify.checks import check_spans

_CHARACTERS_BEFORE = 1400
_LONGEST_BODY, _LONGEST_SERVED = 1200, 4000  # characters
TOLD_CHANCE = 0.5  # of a rewrite whose writer was told the fault, where no model here has weighed it


class Attempt(NamedTuple):
    """An earlier rewrite, and how the checks fail with it."""

    repair: Proposal
    failure: str


def is_served(job: JobContext) -> bool:
    """Whether a model on the user's server writes the rewrites. It is quick, and knows more than those here."""
    turns = writers_for(job, Task("", "", "again", job.language.name))
    return bool((served := job.model.served) and not served.has_failed and any(it.writer is served for it in turns))


def whole_body(job: JobContext, function: Span) -> Span | None:
    """Whole lines, without the docstring, if all of it may be written again."""
    outline, code, (first, last) = job.outline, job.source.text, job.selection
    if not (scope := outline.scope_at(function[0])) or scope.is_type or scope.span[0] != function[0]:
        return None
    own = [it for it in outline.spans("statement") if scope.header_end <= it[0] < function[1]]
    if not (own := [it for it in own if not outline.wording.cover(it[0])]):
        return None
    start, end = line_at(code, own[0][0])[0], line_at(code, max(end for _, end in own) - 1)[1]
    is_fit = not code[start : own[0][0]].strip() and end - start <= _longest(job)
    return (start, end) if is_fit and first <= start and end <= last else None


def rewrites(
    job: JobContext, function: Span, body: Span, request: str = "", attempt: Attempt | None = None
) -> Generator[Frame, None, list[Proposal]]:
    """The whole new body, and then each of its changes alone. With no request, the writer never sees the old one."""
    old = job.source.text[slice(*body)]
    if len(old) > _longest(job):
        return []
    before = job.around(body, _CHARACTERS_BEFORE)[0]
    prompt = Prompt(before if len(before) == body[0] else before.partition("\n")[2])
    if request:
        prompt = _conversation(job, function, body, request, attempt)
    depth = min(indent_width(line) for line in old.split("\n") if line.strip())
    # Where the draft leaves the body.
    ends = rf".*?(?=\n```|\n {{0,{depth - 1}}}\S)|(?= {{0,{depth - 1}}}\S)" if depth else r".*?(?=\n```|\n\n\n)"
    task = Task(*job.around(body), "again", job.language.name, old=old, prompt=prompt, ends=ends)
    task = replace(task, longest=len(old) * 3 // 2 + (800 if is_served(job) else 160))
    (ranked,) = yield from write(job, [task], partial(map, job.state, [body]))
    if not (draft := next((each.draft for each in ranked if each.draft.is_whole and each.text.strip()), None)):
        return []
    job.tokens += len(draft.pieces)
    checks = check_spans(job.outline)
    changes = dict.fromkeys(_reduced(body[0], old, draft.text.rstrip(), job.language.comment))
    return [
        Proposal(edits, "rewrite", drafted=(Drafted(body, draft.pieces),), score=TOLD_CHANCE)
        for edits in changes
        if not any(start < edit.end and edit.start < end for edit in edits for start, end in checks)
    ]


def request_to_mend(fault: str) -> str:
    return f"This code has a bug: {fault}\nFix the bug, and change nothing else."


def _longest(job: JobContext) -> int:
    return _LONGEST_SERVED if is_served(job) else _LONGEST_BODY


def _conversation(job: JobContext, function: Span, body: Span, request: str, attempt: Attempt | None) -> Prompt:
    code, fence = job.source.text, f"```{job.language.name}\n"
    head = code[function[0] : body[0]][-_CHARACTERS_BEFORE:]
    turns = [f"{fence}{head}{code[slice(*body)]}\n```\n\n{request}"]
    if is_served(job) and (above := job.around(function, _CHARACTERS_BEFORE)[0]).strip():
        turns[0] = f"The file so far:\n\n{fence}{above.rstrip()}\n```\n\nIt goes on:\n\n{turns[0]}"
    # The docstring is not written twice.
    lines = lines_in(code, body[0] - len(head), body[0])
    head = "".join(code[a : b + 1] for a, b in lines if not job.outline.wording.cover(a + indent_width(code[a:b])))
    opening = f"Here is the fixed code:\n\n{fence}{head}"
    if attempt:
        turns.append(f"{opening}{attempt.repair.applied_to(code, body)}\n```")
        turns.append(f"That is still wrong: {attempt.failure}\nFix that too.")
    return Prompt(opening, tuple(turns))


def _reduced(start: int, old: str, new: str, comment: str) -> Iterator[tuple[Edit, ...]]:
    """The user's comments stay, and the guide's go."""
    own = {line.strip() for line in old.split("\n")}
    lines = (line for line in new.split("\n") if line.strip() in own or not line.lstrip().startswith(comment))
    changes = changed_lines(old, "\n".join(lines), lambda line: not line.strip() or line.lstrip().startswith(comment))
    edits = shifted(list(changes), start)
    yield from (some for some in [edits, *((edit,) for edit in edits)] if some)
