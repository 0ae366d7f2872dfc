"""A function written again from its noisy self, from its docstring or from what is said to be wrong with it."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

from lacuna.events import Edit, Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.scoring import Drafted, Proposal
from lacuna.jobs.writing import write
from lacuna.model.types import Prompt, Task
from lacuna.text.changes import changed_lines
from lacuna.text.document import Span, shifted
from lacuna.text.whitespace import indent_width, lines_in

_CHARACTERS_BEFORE = 1400
_LONGEST_BODY = 1200  # characters


def rewrites(
    job: JobContext, function: Span, body: Span, complaint: str = ""
) -> Generator[Frame, None, list[Proposal]]:
    """The whole new body, and then each of its changes alone. With no complaint, the writer never sees the old one."""
    code, old = job.source.text, job.source.text[slice(*body)]
    if len(old) > _LONGEST_BODY:
        return []
    before = job.around(body, _CHARACTERS_BEFORE)[0]
    prompt = Prompt(before if len(before) == body[0] else before.partition("\n")[2])
    if complaint:
        name, head = job.language.name, code[function[0] : body[0]][-_CHARACTERS_BEFORE:]
        request = (
            f"```{name}\n{head}{old}\n```\n\nThis code has a bug: {complaint}\nFix the bug, and change nothing else."
        )
        # The docstring is not written twice.
        lines = lines_in(code, body[0] - len(head), body[0])
        head = "".join(code[a : b + 1] for a, b in lines if not job.outline.wording.cover(a + indent_width(code[a:b])))
        prompt = Prompt(f"Here is the fixed code:\n\n```{name}\n{head}", (request,))
    depth = min(indent_width(line) for line in old.split("\n") if line.strip())
    # Where the draft leaves the body.
    ends = rf".*?(?=\n```|\n {{0,{depth - 1}}}\S)|(?= {{0,{depth - 1}}}\S)" if depth else r".*?(?=\n```|\n\n\n)"
    task = Task(*job.around(body), "again", job.language.name, old=old, prompt=prompt, ends=ends)
    task = replace(task, longest=len(old) * 3 // 2 + 160)
    (ranked,) = yield from write(job, [task], partial(map, job.state, [body]))
    if not (draft := next((each.draft for each in ranked if each.draft.is_whole and each.text.strip()), None)):
        return []
    job.tokens += len(draft.pieces)
    changes = _reduced(body[0], old, draft.text.rstrip(), job.language.comment)
    return [Proposal(edits, "rewrite", drafted=(Drafted(body, draft.pieces),)) for edits in changes]


def _reduced(start: int, old: str, new: str, comment: str) -> Iterator[tuple[Edit, ...]]:
    """The user's comments stay, and the guide's go."""
    own = {line.strip() for line in old.split("\n")}
    lines = (line for line in new.split("\n") if line.strip() in own or not line.lstrip().startswith(comment))
    changes = changed_lines(old, "\n".join(lines), lambda line: not line.strip() or line.lstrip().startswith(comment))
    edits = shifted(list(changes), start)
    yield from (some for some in [edits, *((edit,) for edit in edits)] if some)
