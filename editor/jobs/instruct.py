"""Writes a selection again as an instruction asks, with a model that follows instructions."""

import re
import textwrap
from functools import partial
from statistics import fmean

from lacuna.events import Events, fixed, text_of
from lacuna.jobs.context import JobContext
from lacuna.languages import Language
from lacuna.text.document import Span, smallest_edit

_TOKENS_FROM_NOTHING = 128
_FENCED = re.compile(r"(?ms)^```[\w+#-]*\n(.*?)\n?(?:^```|\Z)")


def follow_instruction(job: JobContext, instruction: str) -> Events:
    span = _without_margins(job.source.text, job.selection, is_code=not job.language.is_prose)
    old = job.source.text[slice(*span)]
    expected = job.model.count_tokens(old) or _TOKENS_FROM_NOTHING
    snapshots = job.model.answer(_message(instruction, old, job.language), expected, job.params)
    pieces, is_whole = yield from job.shown(snapshots, partial(map, job.state, [span]))
    job.tokens = len(pieces)
    written = text_of(pieces)
    new = _fitted(written, old, is_code=not job.language.is_prose)
    if not is_whole:
        job.notes.append("The model ran out of room before it finished, so the end is missing.")
    if new == old or not new.strip():
        job.notes.append("The model wrote nothing new; try other words or another seed.")
        yield job.frame("done")
        yield job.reply([])
        return
    if job.breaks_code(span, new):
        job.notes.append("The new code has a syntax error or an undefined name that the old did not; check it.")
    yield job.frame("done", [job.state(span, pieces if new == written else fixed(new))])
    score = round(fmean(piece.p for piece in pieces), 6)
    yield job.reply([job.source.original_edit(smallest_edit(span[0], old, new, score))])


def _without_margins(text: str, selection: Span, *, is_code: bool) -> Span:
    """The white space around a selection stays. Code takes in its indentation, to which its other lines relate."""
    chosen = text[slice(*selection)]
    if not chosen.strip():
        return selection[1], selection[1]
    start, end = selection[1] - len(chosen.lstrip()), selection[0] + len(chosen.rstrip())
    line_start = text.rfind("\n", 0, start) + 1
    return line_start if is_code and not text[line_start:start].strip() else start, end


def _message(instruction: str, old: str, language: Language) -> str:
    kind = "text" if language.is_prose else "code"
    if not old:
        return f"{instruction}\n\nAnswer with the {kind if language.is_prose else f'{language.name} code'} alone."
    quoted = old if language.is_prose else f"```{language.name}\n{textwrap.dedent(old)}\n```"
    return f"Change the {kind} below as follows: {instruction}\nAnswer with the changed {kind} alone.\n\n{quoted}"


def _fitted(written: str, old: str, *, is_code: bool) -> str:
    """Chat models fence their code and talk around it."""
    if "```" not in old and (fenced := _FENCED.search(written)) and (is_code or not old):
        written = fenced[1]
    if not is_code:
        return written.strip()
    margin = old[: len(old.partition("\n")[0]) - len(textwrap.dedent(old).partition("\n")[0])]
    return textwrap.indent(textwrap.dedent(written).strip("\n").rstrip(), margin)
