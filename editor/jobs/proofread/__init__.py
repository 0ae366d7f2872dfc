"""Mends spelling and grammar with the smallest edits, a sentence at a time."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from lacuna.events import Edit, Events, Frame, GapState, Piece
from lacuna.jobs.context import JobContext
from lacuna.jobs.options import SelectionOptions
from lacuna.jobs.proofread.corrections import Correction, chosen, proposed, weighed
from lacuna.jobs.proofread.grammar import accepted, reviewed
from lacuna.jobs.prose import Prose
from lacuna.jobs.spec import job_spec
from lacuna.text.document import Span, smallest_edit
from lacuna.text.english import reads_as_english

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

_CONTEXT_CHARACTERS = 160


@job_spec("Proofread", "Mend spelling and grammar", shortcut="Alt+Shift+P", is_random=False)
def proofread(job: JobContext, options: SelectionOptions) -> Events:
    job.require_scores("proofread")
    prose = Prose(job)
    is_foreign = job.language.is_prose and not reads_as_english(job.original, job.original_selection[0])
    if is_foreign:
        job.notes.append("This text does not read as English, and only English can be proofread.")
    sentences = [] if is_foreign else prose.sentences()
    edits = []
    for sentence in job.each(sentences):
        yield job.frame("scan")
        edits += yield from _proofread(job, sentence, prose.free_words(sentence))
    if not edits and not is_foreign:
        job.notes.append("No mistake was found." if sentences else "There is no prose here to proofread.")
    yield job.reply(map(job.source.original_edit, edits))


def _proofread(job: JobContext, sentence: Span, words: Sequence[Span]) -> Generator[Frame, None, list[Edit]]:
    passage, margins = job.passage(sentence, _CONTEXT_CHARACTERS), job.model.calibration.proofread

    def edit(correction: Correction) -> Edit:
        start = sentence[0] + passage.offsets[correction.span[0]]
        return smallest_edit(
            start, passage.text_of(correction.span), correction.text, _score(correction.merit(margins))
        )

    def states(corrections: Sequence[Correction], state: Literal["noise", "settled"]) -> Iterator[GapState]:
        by_span = {correction.span: correction for correction in corrections}
        for _, correction in sorted(by_span.items()):
            change = edit(correction)
            yield job.state((change.start, change.end), (Piece(change.text, state, round(correction.p, 4)),))

    spans = [span for start, end in words if (span := passage.tokens_of(start - sentence[0], end - sentence[0]))]
    corrections = proposed(passage, spans, margins)
    yield job.frame("compare", states([c for c in corrections if c.nats is None or c.merit(margins) > 0], "noise"))
    corrections = chosen(weighed(passage, corrections), margins)
    if job.guide:
        return (yield from _with_guide(job, job.guide, sentence, list(map(edit, corrections)), words))
    job.tokens += len(corrections)
    yield job.frame("done", states(corrections, "settled"))
    return list(map(edit, corrections))


def _with_guide(
    job: JobContext, guide: "Guidance", sentence: Span, edits: Sequence[Edit], words: Sequence[Span]
) -> Generator[Frame, None, list[Edit]]:
    def moved(edit: Edit, by: int) -> Edit:
        return replace(edit, start=edit.start + by, end=edit.end + by)

    origin, margins = sentence[0], guide.calibration.proofread
    free = [(start - origin, end - origin) for start, end in words]
    review = reviewed(guide, job.source.text[slice(*sentence)], [moved(edit, -origin) for edit in edits], free)
    changes = accepted((yield from job.shown(review, partial(map, job.state, [sentence]))), margins)
    edits = [replace(moved(change.edit, origin), score=_score(change.merit(margins))) for change in changes]
    job.tokens += len(edits)
    pieces = (Piece(e.text, "settled", round(e.score, 4), by="guide" if e.origin == "guide" else None) for e in edits)
    yield job.frame("done", (job.state((e.start, e.end), (piece,)) for e, piece in zip(edits, pieces, strict=True)))
    return edits


def _score(merit: float) -> float:
    return round(max(1 - math.exp(-merit / 3) / 2, 0.0), 6)
