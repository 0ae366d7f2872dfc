"""Fills the gaps that the user chose: group by group, and block by block within a group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from lacuna.events import Events, Frame, GapState, Pieces, text_of
from lacuna.jobs.checking import checked_edits
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import beside_guide
from lacuna.jobs.fill.blocks import Block, with_stub_body
from lacuna.jobs.fill.filling import Filling
from lacuna.jobs.fill.guided import Brief, GuidedGap
from lacuna.jobs.fill.judge import document_penalty, earns_its_place, fill_penalty
from lacuna.jobs.fill.options import FillOptions
from lacuna.jobs.fill.references import References
from lacuna.jobs.fill.templates import Expansion
from lacuna.jobs.fill.window import Window
from lacuna.jobs.spec import job_spec
from lacuna.model.types import Outcome, Part, Reference

_NEAR_CHARACTERS = 300
_LARGEST_GROUP = 4


@job_spec("Fill", "Fill every gap", checked=checked_edits)
def fill(job: JobContext, options: FillOptions) -> Events:
    gaps = options.gaps_in(job.original)
    if job.language.is_prose:
        job.note_if_foreign(gaps[0].start)
    expansion = Expansion(job.original, gaps)
    fillings = [Filling(gap, expansion.text[gap.start : gap.end]) for gap in expansion.gaps]
    for window, group, brief in _begun(job, options, expansion, fillings):
        for frame in _write(job, window, group, brief):
            yield replace(frame, gaps=expansion.states(frame.gaps))
    yield job.reply(expansion.edits([edit for filling in fillings if (edit := filling.edit())]))


def read_ahead(job: JobContext, options: FillOptions) -> Events:
    """Has the models read what Fill would read first, and writes nothing."""
    expansion = Expansion(job.original, options.gaps_in(job.original))
    fillings = [Filling(gap, expansion.text[gap.start : gap.end]) for gap in expansion.gaps]
    for window, group, brief in islice(_begun(job, options, expansion, fillings), 1):
        guided = _guided(job, group)
        if guided:
            yield from (job.frame("context") for _ in GuidedGap(job, window, group, guided[0], brief).read_ahead())
        if not guided or _starts_alone(group):
            job.model.read_ahead(_parts(job, window, _next_blocks(window, group), brief))
    yield job.reply([])


def _begun(
    job: JobContext, options: FillOptions, expansion: Expansion, fillings: Sequence[Filling]
) -> Iterator[tuple[Window, list[Filling], Brief]]:
    """Each group, once those before it are written."""
    groups = _groups(fillings)
    wishes = " ".join(f"{options.notes or ''} {options.instruction or ''}".split())
    references = References(options.context or (), job.original, job.language)
    for group in job.each(groups) if len(groups) > 1 else groups:
        window = Window(expansion.text, job.language, fillings, group)
        brief = Brief(references.for_gap(window.place(group[0]), job.model.count_tokens), wishes)
        for filling in group:
            filling.begin(window.place(filling), window.style, job.model.count_tokens)
        yield window, group, brief


def _guided(job: JobContext, group: Sequence[Filling]) -> list[Filling]:
    """A gap of so many tokens, and a decoding from the left, ask for the denoiser's own work."""
    return [each for each in group if job.guide and each.plan.kind != "tokens" and job.params.reveal == "confidence"]


def _starts_alone(group: Sequence[Filling]) -> bool:
    """Whether the denoiser goes first: neighbours share its canvas so that they agree, and it pins words."""
    return len(group) > 1 or bool(group[0].plan.words)


def _write(job: JobContext, window: Window, group: Sequence[Filling], brief: Brief) -> Iterator[Frame]:
    earlier_tokens, guided = job.tokens, _guided(job, group)
    if _starts_alone(group):
        once = [each for each in guided if not each.plan.words]
        yield from _denoise(job, window, group, brief, once, earlier_tokens)
    for filling in guided:
        yield from GuidedGap(job, window, group, filling, brief).write()
    # Without a guide, and where the loop wrote nothing usable.
    yield from _denoise(job, window, group, brief, [], earlier_tokens)
    for filling in group:
        if window.language.is_prose and filling.plan.kind not in ("tokens", "word"):
            filling.close_quotations(window.place(filling))
    job.tokens = earlier_tokens + sum(filling.tokens for filling in group)
    yield job.frame("done", (filling.state() for filling in group))


def _parts(job: JobContext, window: Window, blocks: Mapping[Filling, Block], brief: Brief) -> list[Part]:
    return [*job.with_hint(window.parts(blocks), brief.wishes), Reference(brief.references)]


def _denoise(
    job: JobContext,
    window: Window,
    group: Sequence[Filling],
    brief: Brief,
    once: Sequence[Filling],
    earlier_tokens: int,
) -> Iterator[Frame]:
    """Block by block, until each gap is done or, for those in `once`, begun."""
    params = beside_guide(job.params) if len(once) == len(group) else job.params
    while blocks := _next_blocks(window, [each for each in group if not (each in once and each.versions())]):
        judge = partial(_penalty, window, blocks)
        parts = _parts(job, window, blocks, brief)
        outcomes = yield from job.shown(job.model.infill(parts, params, judge), partial(_states, group, blocks))
        _keep(outcomes, window, blocks)
        job.tokens = earlier_tokens + sum(filling.tokens for filling in group)


def _states(group: Sequence[Filling], blocks: Mapping[Filling, Block], gaps: Sequence[Pieces]) -> list[GapState]:
    pieces = dict(zip(blocks, gaps, strict=True))
    return [filling.state(blocks.get(filling), pieces.get(filling, ())) for filling in group]


def _groups(fillings: Sequence[Filling]) -> list[list[Filling]]:
    """Gaps near each other share a canvas, so that they agree. Later groups see the earlier ones' fills."""
    groups: list[list[Filling]] = []
    for filling in fillings:
        if (
            groups
            and len(groups[-1]) < _LARGEST_GROUP
            and filling.gap.start - groups[-1][-1].gap.end <= _NEAR_CHARACTERS
        ):
            groups[-1].append(filling)
        else:
            groups.append([filling])
    return groups


def _next_blocks(window: Window, group: Sequence[Filling]) -> dict[Filling, Block]:
    blocks = {}
    for filling in group:
        if not filling.is_done and (block := filling.next_block(window.place(filling))):
            blocks[filling] = block
        else:
            filling.is_done = True
    return blocks


def _penalty(window: Window, blocks: Mapping[Filling, Block], texts: tuple[str, ...]) -> float:
    penalty = 0.0
    whole_texts = {}
    for (filling, block), text in zip(blocks.items(), texts, strict=True):
        place = filling.inside(window.place(filling))
        penalty += fill_penalty(text, place.after_writing(block.lead))
        closed = with_stub_body(text, place) if block.may_open_body else text
        whole_texts[filling] = filling.written + block.lead + closed + block.trail + filling.trail
    return penalty + document_penalty(window.excerpt(whole_texts), window.language)


def _keep(outcomes: Sequence[Outcome], window: Window, blocks: Mapping[Filling, Block]) -> None:
    for gap, (filling, block) in enumerate(blocks.items()):
        ranked = [(outcome.gaps[gap], outcome.scores[gap]) for outcome in outcomes]
        if block.is_optional:
            line, score = text_of(ranked[0][0]), ranked[0][1]
            without = document_penalty(window.excerpt({filling: filling.stand_in}), window.language)
            gain = without - _penalty(window, {filling: block}, (line,))
            if not earns_its_place(line, score, gain, filling.inside(window.place(filling))):
                filling.is_done = True
                continue
        filling.add(block, ranked)
