"""Fills the gaps that the user chose: group by group, and block by block within a group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from lacuna.events import Events, Frame, GapState, Pieces, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.fill.blocks import Block, with_stub_body
from lacuna.jobs.fill.draft import Draft
from lacuna.jobs.fill.judge import document_penalty, earns_its_place, fill_penalty
from lacuna.jobs.fill.options import FillOptions
from lacuna.jobs.fill.templates import Expansion
from lacuna.jobs.fill.window import Window
from lacuna.jobs.spec import job_spec
from lacuna.model.types import Outcome

_NEAR_CHARACTERS = 300
_LARGEST_GROUP = 4


@job_spec("Fill", "Fill every gap")
def fill(job: JobContext, options: FillOptions, preamble: str = "") -> Events:
    """The model may read `preamble` before the document."""
    gaps = options.gaps_in(job.original)
    if job.language.is_prose:
        job.note_if_foreign(gaps[0].start)
    expansion = Expansion(job.original, gaps)
    drafts = [Draft(gap, expansion.text[gap.start : gap.end]) for gap in expansion.gaps]
    groups = _groups(drafts)
    for group in job.each(groups) if len(groups) > 1 else groups:
        window = Window(expansion.text, job.language, drafts, group)
        for frame in _write(job, window, group, preamble, options.instruction):
            yield replace(frame, gaps=expansion.states(frame.gaps))
    yield job.reply(expansion.edits([edit for draft in drafts if (edit := draft.edit())]))


def _write(job: JobContext, window: Window, group: Sequence[Draft], preamble: str, hint: str | None) -> Iterator[Frame]:
    for draft in group:
        draft.begin(window.place(draft), window.style, job.model.count_tokens)
    earlier_tokens = job.tokens
    while blocks := _next_blocks(window, group):
        judge = partial(_penalty, window, blocks)
        parts = job.with_hint([preamble, *window.parts(blocks)], hint)
        outcomes = yield from job.shown(job.model.infill(parts, job.params, judge), partial(_states, group, blocks))
        _keep(outcomes, window, blocks)
        job.tokens = earlier_tokens + sum(draft.tokens for draft in group)
    yield job.frame("done", (draft.state() for draft in group))


def _states(group: Sequence[Draft], blocks: Mapping[Draft, Block], gaps: Sequence[Pieces]) -> list[GapState]:
    pieces = dict(zip(blocks, gaps, strict=True))
    return [draft.state(blocks.get(draft), pieces.get(draft, ())) for draft in group]


def _groups(drafts: Sequence[Draft]) -> list[list[Draft]]:
    """Gaps near each other share a canvas, so that they agree. Later groups see the earlier ones' fills."""
    groups: list[list[Draft]] = []
    for draft in drafts:
        if groups and len(groups[-1]) < _LARGEST_GROUP and draft.gap.start - groups[-1][-1].gap.end <= _NEAR_CHARACTERS:
            groups[-1].append(draft)
        else:
            groups.append([draft])
    return groups


def _next_blocks(window: Window, group: Sequence[Draft]) -> dict[Draft, Block]:
    blocks = {}
    for draft in group:
        if not draft.is_done and (block := draft.next_block(window.place(draft))):
            blocks[draft] = block
        else:
            draft.is_done = True
    return blocks


def _penalty(window: Window, blocks: Mapping[Draft, Block], texts: tuple[str, ...]) -> float:
    penalty = 0.0
    whole_texts = {}
    for (draft, block), text in zip(blocks.items(), texts, strict=True):
        place = draft.inside(window.place(draft))
        penalty += fill_penalty(text, place.after_writing(block.lead))
        closed = with_stub_body(text, place) if block.may_open_body else text
        whole_texts[draft] = draft.written + block.lead + closed + block.trail + draft.trail
    return penalty + document_penalty(window.excerpt(whole_texts), window.language)


def _keep(outcomes: Sequence[Outcome], window: Window, blocks: Mapping[Draft, Block]) -> None:
    for gap, (draft, block) in enumerate(blocks.items()):
        ranked = [(outcome.gaps[gap], outcome.scores[gap]) for outcome in outcomes]
        if block.is_optional:
            line, score = text_of(ranked[0][0]), ranked[0][1]
            without = document_penalty(window.excerpt({draft: draft.stand_in}), window.language)
            gain = without - _penalty(window, {draft: block}, (line,))
            if not earns_its_place(line, score, gain, draft.inside(window.place(draft))):
                draft.is_done = True
                continue
        draft.add(block, ranked)
