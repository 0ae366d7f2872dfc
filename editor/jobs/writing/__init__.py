"""The seam between jobs and models: a job hands over tasks, and gets frames and then ranked drafts."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lacuna.events import Frame, GapState, Pieces, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.writing.naming import Beyond, wanted_openings
from lacuna.jobs.writing.ranking import Ranked, Ranking, Turn
from lacuna.model.types import DESCRIPTIONS, Draft, SamplingParams, Snapshot, Task, Writer

States = Callable[[Sequence[Pieces]], Iterable[GapState]]  # places each task's pieces in the document

# For each effort: the chance of being right from which the next writer is not asked.
_SURE_ALONE = (0.75, 0.75, 0.9)
_SURE_ONCE_READ = (0.6, 0.6, 0.9)
_SURE_WITH_QUICK_GUIDE = (0.0, 0.0, 0.8)
_MOST_OPENINGS = 2
_SURE_TOKEN = 0.8
_VARIED = 0.7  # the temperature of a served model's second draft


def writers_for(job: JobContext, task: Task) -> list[Turn]:
    """In the order in which they are asked. None, if no model that is at hand can do the task."""
    model, local = job.model, _local_writers(job, task)
    if not model.served:
        return local
    served = Turn(model.served, model.calibration, sure=0.0)
    if task.kind == "again":
        return [served, *local]
    is_quick = model.ends_gaps and not (job.params.effort or task.kind in DESCRIPTIONS)
    if is_quick or task.pieces or job.params.reveal != "confidence":
        return local
    # It is asked again where its draft is of no use, and on Thorough for a second one. A guide only stands in for it.
    first = served._replace(sure=math.inf) if job.params.effort > 1 else served
    guides = (turn for turn in local if turn.writer is not model.diffusion)
    return [Turn(model.diffusion, model.calibration), first, served._replace(varies=True), *guides]


def _local_writers(job: JobContext, task: Task) -> list[Turn]:
    model, effort = job.model, job.params.effort
    denoiser = Turn(model.diffusion, model.calibration)
    if task.kind == "again":
        if task.request and model.follows_instructions:
            return [denoiser]
        guide = job.guide
        return [Turn(guide, guide.calibration)] if guide and (guide.follows_instructions or not task.request) else []
    is_quick = model.ends_gaps and not (effort or task.kind in DESCRIPTIONS)
    if is_quick or task.pieces or job.params.reveal != "confidence" or not (job.guide and model.quick_guide):
        return [denoiser]
    quick, large = (Turn(it, it.calibration) for it in (model.quick_guide, job.guide if effort else model.quick_guide))
    if task.kind in DESCRIPTIONS:
        return [large]
    if task.is_passage:
        if model.ends_gaps and task.kind == "sentence":
            return [denoiser, large]
        # A guide that knows the ending may rush to it in every draft. The denoiser loses the thread, so it comes last.
        return [large._replace(sure=0.0), large._replace(sure=0.0, is_told=False), denoiser]
    denoiser = denoiser._replace(sure=_SURE_ALONE[effort] if model.ends_gaps else math.inf)
    if not task.language or task.kind == "block":
        return [denoiser, large]
    turns = [denoiser, *[quick._replace(sure=_SURE_ONCE_READ[effort], only_reads=True)] * model.ends_gaps]
    return [*turns, quick._replace(sure=_SURE_WITH_QUICK_GUIDE[effort]), *[large] * (large.writer is not quick.writer)]


def write(
    job: JobContext,
    tasks: Sequence[Task],
    states: States,
    params: SamplingParams | None = None,
    beyond: Beyond | None = None,
) -> Generator[Frame, None, list[list[Ranked]]]:
    """Gives the drafts for each task, the best first. Several tasks are neighbours, and share the first canvas.

    With what lies `beyond` them, drafts of code are held to the names that exist.
    """
    params, plans = params or job.params, [writers_for(job, task) for task in tasks]
    shown, results, drafted = list[Pieces]([()] * len(tasks)), [], None
    served = job.model.served
    # Where both would use this CPU, each would only slow the other.
    is_apart = served and not (served.is_here and job.model.is_on_cpu)
    if served and is_apart and len(tasks) == 1 and any(turn.writer is served for turn in plans[0]):
        served.begin(_among(tasks, shown, 0), params)
    # A writer that cannot see past a gap writes neighbours together only where the job gives them one prompt.
    if all(turns and turns[0].writer is plans[0][0].writer for turns in plans):
        first = plans[0][0].writer
        if first.author == "denoiser" or (tasks[0].prompt and first is not served):
            drafted = yield from job.shown(first.write(tasks, params), states)
            shown = _agreeing(job, tasks, drafted)
    for number, turns in enumerate(plans):
        task = _among(tasks, shown, number)
        ranking, ranked = Ranking(task, job.language, params, None if task.is_passage else beyond), list[Ranked]()
        for turn in turns:
            if drafted and turn is turns[0]:
                drafts = drafted[number]
            elif served and turn.writer is served:
                shown[number] = ranked[0].pieces if ranked else ()
                drafts = yield from _served_drafts(job, turn, task, params, states, shown, number)
                if not ranking.can_use(drafts):
                    continue
            elif turn.only_reads:
                yield job.frame("rank", states(shown))
                drafts = []
            else:
                told = task if turn.is_told else replace(task, request="")
                wanted = wanted_openings([it.draft for it in ranked], task, ranking.names) if ranking.names else []
                writing = _drafts(turn.writer, told, [*wanted, *_openings(task, ranked)], params)
                drafts = yield from job.shown(writing, partial(_in_place, states, shown, number))
                for opening in wanted[: _MOST_OPENINGS * (job.model.ends_gaps and task.kind == "line")]:
                    writing = _going_on(job.model.diffusion, task, opening, params)
                    drafts += yield from job.shown(writing, partial(_in_place, states, shown, number))
            if (ranked := ranking.with_drafts(turn, drafts)) and ranked[0].is_sound and ranked[0].score >= turn.sure:
                break
        shown[number] = ranked[0].pieces if ranked else ()
        results.append(ranked)
    return results


def read_ahead(job: JobContext, tasks: Sequence[Task]) -> Iterator[Frame]:
    """Has each writer that may well be asked read what it would read first."""
    for turn in writers_for(job, tasks[0]):
        turn.writer.read_ahead(tasks, job.params)
        yield job.frame("context")
        if not turn.sure:
            break


def _served_drafts(
    job: JobContext, turn: Turn, task: Task, params: SamplingParams, states: States, shown: list[Pieces], number: int
) -> Generator[Frame, None, list[Draft]]:
    """What is on show stays until its first words come."""
    if not (served := job.model.served) or served.has_failed or (served.is_out_of_context and turn.varies):
        return []
    yield job.frame("served", states(shown) if any(shown) else ())
    if turn.varies:
        params = replace(params, seed=params.seed + 1, temperature=max(params.temperature, _VARIED))
    (drafts,) = yield from job.shown(served.write([task], params), partial(_in_place, states, shown, number))
    job.notes += map(str, served.troubles)
    return drafts


def _openings(task: Task, ranked: Sequence[Ranked]) -> list[Pieces]:
    """How the denoiser's best lines start, as far as it was sure. It can see a name that only later lines use."""
    found: dict[str, Pieces] = {}
    for each in (
        it for it in ranked if task.language and not task.line_before.strip() and "by_denoiser" in it.features
    ):
        first = next((at for at, piece in enumerate(each.pieces) if piece.text.strip()), 0)
        end = next((at for at, piece in enumerate(each.pieces) if at > first and piece.p < _SURE_TOKEN), 0)
        if end and "\n" not in (text := text_of(each.pieces[:end])):
            found.setdefault(text, each.pieces[:end])
    return list(found.values())[:_MOST_OPENINGS]


def _drafts(
    writer: Writer, task: Task, openings: Sequence[Pieces], params: SamplingParams
) -> Generator[Snapshot, None, list[Draft]]:
    """From nothing, and on from each opening."""
    drafted = yield from writer.write([task, *(replace(task, opening=text_of(it)) for it in openings)], params)
    return [
        replace(it, pieces=own + it.pieces)
        for own, drafts in zip([(), *openings], drafted, strict=True)
        for it in drafts
    ]


def _going_on(
    denoiser: Writer, task: Task, opening: Pieces, params: SamplingParams
) -> Generator[Snapshot, None, list[Draft]]:
    """The denoiser's best, whose canvas holds the opening too. It did not choose that, so it has yet to weigh them."""
    (drafts,) = yield from denoiser.write([replace(task, opening=text_of(opening))], params)
    return [replace(it, log_probability=None) for it in drafts[:_MOST_OPENINGS]]


def _agreeing(job: JobContext, tasks: Sequence[Task], drafted: Sequence[Sequence[Draft]]) -> list[Pieces]:
    """Of the drafts that were written together, those with the fewest faults beside each other."""
    if len(tasks) == 1 or tasks[0].prompt or not all(drafted):
        return [own[0].pieces if own else () for own in drafted]
    rows = [[own[min(at, len(own) - 1)] for own in drafted] for at in range(max(map(len, drafted)))]

    def merit(row: Sequence[Draft]) -> float:
        ranking = Ranking(_among(tasks, [draft.pieces for draft in row], 0), job.language, job.params)
        return sum(draft.log_probability or 0.0 for draft in row) - ranking.penalty(row[0].text)

    return [draft.pieces for draft in max(rows, key=merit)]


def _among(tasks: Sequence[Task], fills: Sequence[Pieces], number: int) -> Task:
    """One of the tasks, with these fills in its neighbours' gaps."""
    texts = [text for task, own in zip(tasks, fills, strict=True) for text in (task.follows or "", text_of(own) or "x")]
    before, after = "".join(texts[1 : 2 * number + 1]), "".join(texts[2 * number + 2 :])
    return replace(tasks[number], before=tasks[0].before + before, after=after + tasks[-1].after, follows=None)


def _in_place(states: States, shown: Sequence[Pieces], number: int, gaps: Sequence[Pieces]) -> Iterable[GapState]:
    return states([*shown[:number], gaps[0], *shown[number + 1 :]])
