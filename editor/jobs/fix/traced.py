"""The search with a traceback and nothing to run: what the error calls for, and slips where its values came from."""

import math
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from lacuna.events import Frame, fixed
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.clues import Clues, clues_in_crash
from lacuna.jobs.fix.corrections import corrections
from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.culprits import Culprit, culprits_of
from lacuna.jobs.fix.guards import Cure, Guards
from lacuna.jobs.fix.reading import Reading
from lacuna.jobs.fix.rewrites import is_served
from lacuna.jobs.fix.search import suspects_among
from lacuna.jobs.fix.unchecked import merged, raised_by, seconding, told_repairs
from lacuna.jobs.scoring import Proposal
from lacuna.jobs.writing import write
from lacuna.model.types import Task
from lacuna.text.whitespace import line_at
from lacuna.verify.checks import check_spans

_SUSPECTS = (1, 2, 4)  # for each effort
_MOST_BODIES = 2
_GAIN_WEIGHT, _NATS_PER_RIVAL = 0.4, 0.5
_ELSEWHERE = 0.5  # of a cure's chance, where the error arose in something that the line calls
_SLIP_NATS = -3.0  # for one on a line that the crash says nothing of
_BESIDE_NATS = -2.0
_OUTCOME, _SAME_OUTCOME = re.compile(r"\b(?:return|else) (.+?);?\n?\Z"), 0.5
_WEIGHED_CHARACTERS = 1200


def traced_repairs(job: JobContext, crash: Crash, complaint: str) -> Generator[Frame, None, list[Proposal]]:
    clues = clues_in_crash(crash)
    suspects = yield from suspects_among(job, clues, _SUSPECTS[job.params.effort])
    repairs = yield from _weighed_cures(job, crash)
    for suspect in job.each(suspects, start=job.progress or 0.0):
        reader = suspect if suspect is suspects[0] or not job.guide else suspect.read_by(job.model.quick_guide)
        proposed = yield from reader.propose()
        yield job.frame("compare")
        for slip in reader.shortlist(it for it in proposed if not _only_silences(crash, it)):
            slip.score = raised_by(slip.score, _SLIP_NATS + _favour(crash, clues, slip) + seconding(slip))
            repairs.append(slip)
    # A guide here takes long over a rewrite, and seldom adds to the rules.
    if suspects and (complaint or is_served(job) or job.params.effort > 1):
        where = " and then ".join(f"`{crash.text(line).strip()}`" for line in crash.lines[-2:])
        repairs += yield from told_repairs(
            job, suspects[0], f"{complaint} It fails with {crash.error}, at {where}".strip()
        )
    return merged(job, repairs)


def plain_cures(job: JobContext, crash: Crash) -> list[Proposal]:
    """With no model's help, for checks to choose among. The likeliest first."""
    found = []
    # A handler would pass any check that only asks for no error.
    for cure in (it for it in _cures(crash, culprits_of(crash), ()) if it.form != "handler"):
        found += _shared(cure, rivals := _sound(job, cure), [0.0] * len(rivals))
    return sorted(found, key=lambda repair: -repair.score)


def _weighed_cures(job: JobContext, crash: Crash) -> Generator[Frame, None, list[Proposal]]:
    culprits = culprits_of(crash)
    bodies = yield from _bodies(job, crash, culprits)
    groups = [(cure, _sound(job, cure)) for cure in _cures(crash, culprits, bodies)]
    near = [
        repair
        for _, rivals in groups
        for repair in rivals * (len(rivals) > 1)
        if abs(repair.span[0] - crash.head[0]) < _WEIGHED_CHARACTERS
    ]
    gains: dict[Proposal, float] = {}
    if near and job.guide and (guide := job.model.quick_guide):
        yield job.frame("compare")
        code, last = job.source.text, max(crash.head[1], *(it.span[1] for it in near))
        span = line_at(code, min(it.span[0] for it in near))[0], line_at(code, min(len(code), last + 80))[1]
        gains = dict(zip(near, Reading(job, guide, span).gains(near), strict=True))
    cures = [it for cure, rivals in groups for it in _shared(cure, rivals, [gains.get(it, 0.0) for it in rivals])]
    # Five ways to give None in place of the error are one suggestion.
    endings = Counter[str]()
    for cure in sorted(cures, key=lambda it: -it.score):
        if found := _OUTCOME.search(cure.text):
            cure.score *= _SAME_OUTCOME ** endings[found[1]]
            endings[found[1]] += 1
    return cures


def _cures(crash: Crash, culprits: Sequence[Culprit], bodies: Sequence[str]) -> Iterator[Cure]:
    yield from corrections(crash, culprits)
    guards, weight = Guards(crash), 1.0 if crash.is_own else _ELSEWHERE
    for number, culprit in enumerate(culprits):
        share = weight * (0.4 if crash.kind == "type" else 1.0) / math.sqrt(len(culprits) + 2 * number)
        yield from (cure._replace(chance=cure.chance * share) for cure in guards.cures(culprit, bodies))
    if crash.kind == "endless":
        yield from (Cure("base case", 0.3, [(*crash.entry, f"{body}\n")]) for body in bodies)
    yield from guards.handlers(bodies)


def _bodies(job: JobContext, crash: Crash, culprits: Sequence[Culprit]) -> Generator[Frame, None, list[str]]:
    """What the function should do in place of failing is for a model to say. For a recursion, that is a whole case."""
    is_block = crash.kind == "endless"
    if not (opening := (crash.entry, "", "\n") if is_block else Guards(crash).opening(culprits)):
        return []
    span, head, tail = opening
    if not job.selection[0] <= span[0] <= span[1] <= job.selection[1]:
        return []
    (before, after), lead = job.around(span), head.rstrip(" ")
    task = Task(before + lead, tail + after, "block" if is_block else "line", job.language.name)
    (ranked,) = yield from write(job, [task], lambda gaps: [job.state(span, fixed(lead) + gaps[0] + fixed(tail))])
    job.tokens += sum(len(it.pieces) for it in ranked[:1])
    texts = [it.text.rstrip() for it in ranked if it.is_sound and it.draft.is_whole and it.text.strip()]
    if not is_block:
        texts = [it.strip() for it in texts if it.startswith(head[len(lead) :]) and not it.endswith((":", "{", "("))]
    return texts[:_MOST_BODIES]


def _sound(job: JobContext, cure: Cure) -> list[Proposal]:
    (first, last), checks = job.selection, check_spans(job.outline)
    return [
        Proposal.of(cure.form, (start, end, text))
        for start, end, text in dict.fromkeys(cure.rivals)
        if first <= start <= end <= last and not any(a < end and start < b for a, b in checks)
        if not job.breaks_code((start, end), text)
    ]


def _shared(cure: Cure, rivals: list[Proposal], gains: Sequence[float]) -> list[Proposal]:
    """Rivals share the chance of their form."""
    merits = [_GAIN_WEIGHT * gain - _NATS_PER_RIVAL * number for number, gain in enumerate(gains)]
    odds = [math.exp(merit - max(merits)) for merit in merits]
    for repair, own in zip(rivals, odds, strict=True):
        repair.score = cure.chance * own / sum(odds)
    return rivals


def _favour(crash: Crash, clues: Clues, slip: Proposal) -> float:
    """A change to the failing statement that leaves the failing expression as it is seldom helps."""
    uses = [it.use for it in culprits_of(crash)] or [crash.marked]
    is_beside = crash.head[0] <= slip.span[0] < crash.head[1] and all(slip.span[0] > end for _, end in uses)
    return max(clues.get(line_at(crash.outline.code, it.end), 0.0) for it in slip.edits) + _BESIDE_NATS * is_beside


def _only_silences(crash: Crash, slip: Proposal) -> bool:
    """Whether it deletes the statement that failed."""
    return len(slip.edits) == 1 and not slip.text and slip.span[0] <= crash.head[0] and crash.marked[1] <= slip.span[1]
