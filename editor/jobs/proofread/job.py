"""Goes through the selection a sentence at a time."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator, Sequence
from typing import Literal

from lacuna.events import Frame, GapState
from lacuna.jobs.context import Events, JobContext
from lacuna.jobs.proofread.corrections import Correction, chosen, proposed, weighed
from lacuna.jobs.prose import Prose
from lacuna.languages.detection import PROSE
from lacuna.model.passage import Passage
from lacuna.model.sampling.resample import TokenSpan
from lacuna.model.types import Piece
from lacuna.text.document import Edit, Span, smallest_edit
from lacuna.text.english import reads_as_english

_CONTEXT_CHARACTERS = 160


def proofread(run: JobContext) -> Events:
    prose = Prose(run)
    is_foreign = run.request.language == PROSE and not reads_as_english(run.request.text, run.request.selection[0])
    if is_foreign:
        run.notes.append("This text does not read as English, and only English can be proofread.")
    sentences = [] if is_foreign else prose.sentences()
    edits = []
    for number, sentence in enumerate(sentences):
        run.progress = round(number / len(sentences), 3)
        yield run.frame("scan")
        edits += yield from _proofread(run, sentence, prose.free_words(sentence))
    if not edits and not is_foreign:
        run.notes.append("No mistake was found." if sentences else "There is no prose here to proofread.")
    yield run.reply(map(run.source.original_edit, edits))


def _proofread(run: JobContext, sentence: Span, words: Sequence[Span]) -> Generator[Frame, None, list[Edit]]:
    with run.reviewing(sentence, _CONTEXT_CHARACTERS) as passage:

        def edit(correction: Correction) -> Edit:
            start, score = sentence[0] + passage.offsets[correction.span[0]], 1 - math.exp(-correction.merit / 3) / 2
            return smallest_edit(start, passage.text_of(correction.span), correction.text, round(max(score, 0.0), 6))

        def states(corrections: Sequence[Correction], state: Literal["noise", "settled"]) -> Iterator[GapState]:
            by_span = {correction.span: correction for correction in corrections}
            for _, correction in sorted(by_span.items()):
                change = edit(correction)
                pieces = (Piece(change.text, state, round(correction.p, 4)),)
                yield run.source.original_state(GapState(change.start, change.end, pieces))

        spans = [span for start, end in words if (span := _tokens_of(passage, start - sentence[0], end - sentence[0]))]
        corrections = proposed(passage, spans) if spans else []
        yield run.frame("compare", states([c for c in corrections if c.nats is None or c.merit > 0], "noise"))
        corrections = chosen(weighed(passage, corrections))
        run.tokens += len(corrections)
        yield run.frame("done", states(corrections, "settled"))
        return list(map(edit, corrections))


def _tokens_of(passage: Passage, start: int, end: int) -> TokenSpan | None:
    """None for a word that shares a token with something else."""
    span = (bisect_right(passage.offsets, start) - 1, bisect_left(passage.offsets, end))
    return span if passage.text_of(span).removeprefix(" ") == passage.text[start:end] else None
