"""Writes a selection again as an instruction asks, with a model that follows instructions."""

import re
import textwrap
from statistics import fmean

from lacuna.events import GapState, fixed, text_of
from lacuna.jobs.context import Events, JobContext
from lacuna.languages.detection import PROSE
from lacuna.model.families.chat import Chat
from lacuna.model.sampling.answer import Answer, answer
from lacuna.text.document import Span, smallest_edit

_TOKENS_FROM_NOTHING = 128
_FENCED = re.compile(r"(?ms)^```[\w+#-]*\n(.*?)\n?(?:^```|\Z)")


def follow_instruction(run: JobContext, chat: Chat) -> Events:
    span = _without_margins(run.source.text, run.selection, is_code=run.request.language != PROSE)
    old = run.source.text[slice(*span)]
    expected = run.count_tokens(old) or _TOKENS_FROM_NOTHING
    for event in answer(run.denoiser, chat, _message(run, old), expected, run.request.settings, run.interrupt):
        if isinstance(event, Answer):
            break
        yield run.shown(event, [run.source.original_state(GapState(*span, event.holes[0]))])
    assert isinstance(event, Answer)
    run.tokens = len(event.pieces)
    written = text_of(event.pieces)
    new = _fitted(written, old, is_code=run.request.language != PROSE)
    if not event.is_whole:
        run.notes.append("The model ran out of room before it finished, so the end is missing.")
    if new == old or not new.strip():
        run.notes.append("The model wrote nothing new; try other words or another seed.")
        yield run.frame("done")
        yield run.reply([])
        return
    if run.breaks_code(span, new):
        run.notes.append("The new code has a syntax error or an undefined name that the old did not; check it.")
    yield run.frame(
        "done", [run.source.original_state(GapState(*span, event.pieces if new == written else fixed(new)))]
    )
    score = round(fmean(piece.p for piece in event.pieces), 6)
    yield run.reply([run.source.original_edit(smallest_edit(span[0], old, new, score))])


def _without_margins(text: str, selection: Span, *, is_code: bool) -> Span:
    """The white space around a selection stays. Code takes in its indentation, to which its other lines relate."""
    chosen = text[slice(*selection)]
    if not chosen.strip():
        return selection[1], selection[1]
    start, end = selection[1] - len(chosen.lstrip()), selection[0] + len(chosen.rstrip())
    line_start = text.rfind("\n", 0, start) + 1
    return line_start if is_code and not text[line_start:start].strip() else start, end


def _message(run: JobContext, old: str) -> str:
    instruction, language = run.request.instruction, run.request.language
    kind = "text" if language == PROSE else "code"
    if not old:
        return f"{instruction}\n\nAnswer with the {kind if language == PROSE else f'{language} code'} alone."
    quoted = old if language == PROSE else f"```{language}\n{textwrap.dedent(old)}\n```"
    return f"Change the {kind} below as follows: {instruction}\nAnswer with the changed {kind} alone.\n\n{quoted}"


def _fitted(written: str, old: str, *, is_code: bool) -> str:
    """Chat models fence their code and talk around it."""
    if "```" not in old and (fenced := _FENCED.search(written)) and (is_code or not old):
        written = fenced[1]
    if not is_code:
        return written.strip()
    margin = old[: len(old.partition("\n")[0]) - len(textwrap.dedent(old).partition("\n")[0])]
    return textwrap.indent(textwrap.dedent(written).strip("\n").rstrip(), margin)
