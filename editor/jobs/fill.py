"""Fills the gaps that the user chose: group by group, and block by block within a group."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from editor.document import apply_edits
from editor.events import Frame, Reply, Stats
from editor.jobs.blocks import Block, with_stub_body
from editor.jobs.draft import Draft, text_of
from editor.jobs.judge import document_penalty, earns_its_place, fill_penalty
from editor.jobs.window import Window
from editor.request import FillRequest
from model.denoiser import Denoiser
from model.frames import Outcome, Snapshot
from model.sampler import denoise

_NEAR_CHARACTERS = 300
_LARGEST_GROUP = 4


def fill(
    request: FillRequest, denoiser: Denoiser, interrupt: Callable[[], None] = lambda: None
) -> Iterator[Frame | Reply]:
    """Yields frames, and then the reply."""
    started = time.perf_counter()
    drafts = [Draft(gap, request.text[gap.start : gap.end]) for gap in request.gaps]
    steps = 0
    for group in _groups(drafts):
        window = Window(request.text, request.language, drafts, group)
        for draft in group:
            draft.begin(window.place(draft), window.layout, lambda text: len(denoiser.vocabulary.encode(text)))
        while blocks := _next_blocks(window, group):
            judge = partial(_penalty, window, blocks, request.language)
            earlier_steps = steps
            for event in denoise(denoiser, window.parts(blocks), request.settings, judge, interrupt):
                if isinstance(event, Snapshot):
                    steps = earlier_steps + event.passes
                    holes = dict(zip(blocks, event.holes, strict=True))
                    states = tuple(draft.state(blocks.get(draft), holes.get(draft, ())) for draft in group)
                    yield Frame(steps, event.phase, states)
                else:
                    _keep(event, window, blocks, request.language)
        yield Frame(steps, "done", tuple(draft.state() for draft in group))
    edits = tuple(edit for draft in drafts if (edit := draft.edit()))
    stats = Stats(steps, sum(draft.tokens for draft in drafts), round(time.perf_counter() - started, 3))
    yield Reply(apply_edits(request.text, edits), edits, stats)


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


def _penalty(window: Window, blocks: Mapping[Draft, Block], language: str, texts: tuple[str, ...]) -> float:
    penalty = 0.0
    whole_texts = {}
    for (draft, block), text in zip(blocks.items(), texts, strict=True):
        place = draft.inside(window.place(draft))
        penalty += fill_penalty(text, place.after_writing(block.lead))
        closed = with_stub_body(text, place) if block.may_open_body else text
        whole_texts[draft] = draft.written + block.lead + closed + block.trail + draft.trail
    return penalty + document_penalty(window.excerpt(whole_texts), language)


def _keep(outcomes: Sequence[Outcome], window: Window, blocks: Mapping[Draft, Block], language: str) -> None:
    for hole, (draft, block) in enumerate(blocks.items()):
        ranked = [(outcome.holes[hole], outcome.scores[hole]) for outcome in outcomes]
        if block.is_optional:
            line, score = text_of(ranked[0][0]), ranked[0][1]
            without = document_penalty(window.excerpt({draft: draft.stand_in}), language)
            gain = without - _penalty(window, {draft: block}, language, (line,))
            if not earns_its_place(line, score, gain, draft.inside(window.place(draft))):
                draft.is_done = True
                continue
        draft.add(block, ranked)
