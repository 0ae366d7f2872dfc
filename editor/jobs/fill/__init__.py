"""Fills the gaps that the user chose, group by group."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from lacuna.events import Events, Frame, GapState, Pieces, fixed
from lacuna.jobs.checking import checked_edits
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import beside_guide
from lacuna.jobs.fill.filling import Filling
from lacuna.jobs.fill.guided import Brief, GuidedGap
from lacuna.jobs.fill.judge import document_penalty, fill_penalty
from lacuna.jobs.fill.options import FillOptions
from lacuna.jobs.fill.quotes import closing
from lacuna.jobs.fill.ranking import winner_features
from lacuna.jobs.fill.references import References
from lacuna.jobs.fill.templates import Expansion
from lacuna.jobs.fill.window import Window
from lacuna.jobs.scoring import Scorer, with_rivals
from lacuna.jobs.spec import job_spec
from lacuna.model.types import Blank, Part, Reference, SamplingParams

_NEAR_CHARACTERS = 300
_LARGEST_GROUP = 4


@job_spec("Fill", "Fill every gap", keeps="parsing", checked=checked_edits)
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
            job.model.read_ahead(_parts(job, window, _first_blanks(group, guided), brief))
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
            filling.begin(window.place(filling), window.style)
        yield window, group, brief


def _guided(job: JobContext, group: Sequence[Filling]) -> list[Filling]:
    """A gap of so many tokens, and a decoding from the left, ask for the denoiser's own work."""
    return [each for each in group if job.guide and each.blank.kind != "tokens" and job.params.reveal == "confidence"]


def _starts_alone(group: Sequence[Filling]) -> bool:
    """Whether the denoiser goes first: neighbours share its canvas so that they agree, and it pins words."""
    return len(group) > 1 or bool(group[0].blank.words)


def _first_blanks(group: Sequence[Filling], guided: Sequence[Filling]) -> dict[Filling, Blank]:
    """Of a long gap that the loop will write, its neighbours need only a beginning."""
    long = [each for each in guided if each.blank.kind in ("block", "paragraph") and not each.blank.words]
    return {each: replace(each.blank, count=1, former="") if each in long else each.blank for each in group}


def _write(job: JobContext, window: Window, group: Sequence[Filling], brief: Brief) -> Iterator[Frame]:
    guided = _guided(job, group)
    if _starts_alone(group):
        is_hurried = len(guided) == len(group) and not group[0].blank.words
        params = beside_guide(job.params) if is_hurried else job.params
        yield from _denoise(job, window, group, _first_blanks(group, guided), brief, params)
    for filling in guided:
        yield from GuidedGap(job, window, group, filling, brief).write()
    # Without a guide, and where the loop wrote nothing usable.
    if rest := {each: each.blank for each in group if not each.is_done}:
        yield from _denoise(job, window, group, rest, brief, job.params)
    for filling in group:
        job.tokens += len(filling.fills[0].pieces)
        if job.language.is_prose and filling.blank.kind not in ("tokens", "word"):
            place = filling.within_margins(window.place(filling))
            filling.offer((it.pieces + fixed(closing(it.text, place)), it.score) for it in filling.fills)
        elif not (job.language.is_prose or filling.is_ranked):
            _calibrate(filling, Scorer(job.model.calibration.score))
    yield job.frame("done", (filling.state() for filling in group))


def _parts(job: JobContext, window: Window, blanks: Mapping[Filling, Blank], brief: Brief) -> list[Part]:
    return [*job.with_hint(window.parts(blanks), brief.wishes), Reference(brief.references)]


def _denoise(
    job: JobContext,
    window: Window,
    group: Sequence[Filling],
    blanks: Mapping[Filling, Blank],
    brief: Brief,
    params: SamplingParams,
) -> Iterator[Frame]:
    places = [each.within_margins(window.place(each)) for each in blanks]

    def penalty(texts: tuple[str, ...]) -> float:
        excerpt = window.excerpt(dict(zip(blanks, texts, strict=True)))
        return sum(map(fill_penalty, texts, places)) + document_penalty(excerpt, job.language)

    def states(gaps: Sequence[Pieces]) -> Iterator[GapState]:
        return map(Filling.state, group, map(dict(zip(blanks, gaps, strict=True)).get, group))

    outcomes = yield from job.shown(job.model.infill(_parts(job, window, blanks, brief), params, penalty), states)
    for gap, (filling, blank) in enumerate(blanks.items()):
        filling.offer((outcome.gaps[gap], outcome.scores[gap]) for outcome in outcomes)
        filling.is_done = blank == filling.blank


def _calibrate(filling: Filling, scorer: Scorer) -> None:
    """The denoiser's own scores are far too high to be read as chances."""
    best, sureness = filling.fills[0], [max(fill.score, 1e-9) for fill in filling.fills]
    shares = [each / sum(sureness) for each in sureness]
    features = winner_features({}, shares[0], best.text) | {"log_sureness": math.log(sureness[0])}
    chances = with_rivals(scorer.chance(features | {"log_tokens": math.log(len(best.pieces))}), shares)
    filling.offer(zip((fill.pieces for fill in filling.fills), chances, strict=True))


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
