"""The search with nothing to run: the models alone must tell which repair is real."""

import math
from collections.abc import Generator, Sequence
from itertools import chain

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.clues import Clues
from lacuna.jobs.fix.rewrites import is_served, request_to_mend, rewrites
from lacuna.jobs.fix.search import doubted_spots, find_suspects, is_long, places_for
from lacuna.jobs.fix.suspect import Suspect
from lacuna.jobs.scoring import Proposal
from lacuna.verify.syntax import meaning_of

_LEAST_BEST, _LEAST_CHANCE = 0.05, 0.02  # without which nothing is offered; and of each suggestion
_ASKED_NATS = 3.0  # in favour of what the guide changes when it is told the fault
_KNOWN_BUG_NATS = math.log(2)  # since a score supposes that half of all programs have none
_LONG_NATS = -1.0  # since among many places, some look wrong by chance
_USUAL_DOUBT, _SECONDING_WEIGHT, _MOST_SECONDED = 4.0, 0.5, 5.0
_OWN_GUESS = 3.0  # of a token that has an eighth of the denoiser's belief, though it sees another
_UNTOLD_CHANCE = 0.3  # of what a served model changes when it is only asked to look
_MOST_UNTOLD_EDITS = 2  # beyond which it has written the code in its own way
_LOOK = "If this code has a bug, fix it, and change nothing else. If it has none, repeat it exactly."


def ranked_repairs(job: JobContext, clues: Clues, complaint: str) -> Generator[Frame, None, list[Proposal]]:
    is_skimmed = is_long(job) and not clues
    if is_skimmed:
        suspects = yield from doubted_spots(job, guide=job.guide and job.model.quick_guide)
    else:
        suspects = yield from find_suspects(job, clues, chain(*places_for(job, clues)), guide=job.guide)
    found: dict[Suspect, list[Proposal]] = {}
    for suspect in job.each(suspects, start=job.progress or 0.0):
        found[suspect] = yield from slips_in(job, suspect)
    if is_skimmed:
        suspects.sort(key=lambda it: -max((repair.score for repair in found[it]), default=0.0))
        # The larger guide has the last word on the likeliest spot.
        if suspects and (larger := suspects[0].read_by(job.guide)) is not suspects[0]:
            found[suspects[0]] = yield from slips_in(job, larger)
        for repair in chain(*found.values()):
            repair.score = raised_by(repair.score, _LONG_NATS + seconding(repair))
    repairs = list(chain(*found.values()))
    for repair in repairs if clues or complaint else ():
        repair.score = raised_by(repair.score, _KNOWN_BUG_NATS)
    if suspects and (complaint or is_served(job)):
        repairs += yield from told_repairs(job, suspects[0], complaint)
    return merged(job, repairs)


def slips_in(job: JobContext, suspect: Suspect) -> Generator[Frame, None, list[Proposal]]:
    proposed = yield from suspect.propose()
    yield job.frame("compare")
    return suspect.shortlist(proposed)


def told_repairs(job: JobContext, suspect: Suspect, fault: str) -> Generator[Frame, None, list[Proposal]]:
    """What a writer that follows instructions makes of the function. The models here do not judge a served one."""
    if not (place := suspect.body(fault)):
        return []
    repairs = yield from rewrites(job, *place, request_to_mend(fault) if fault else _LOOK)
    if not is_served(job):
        weighed = suspect.weighed(list(filter(suspect.is_sound, suspect.adopted(repairs))))
        for repair in weighed:
            repair.score = raised_by(repair.score, _ASKED_NATS)
        return weighed
    code, (function, body) = job.source.text, place
    for repair in repairs[:1]:
        old, new = (meaning_of(it, job.language) for it in (code[slice(*function)], repair.applied_to(code, function)))
        is_small = fault or len(repair.edits) <= _MOST_UNTOLD_EDITS
        if old != new and is_small and not job.breaks_code(body, repair.applied_to(code, body)):
            repair.score = repair.score if fault else _UNTOLD_CHANCE
            return [repair]
    return []


def merged(job: JobContext, repairs: list[Proposal]) -> list[Proposal]:
    """The best first. One that was thought of in two ways is right if either is."""
    code, versions = job.source.text, dict[str, Proposal]()
    for repair in sorted(dict.fromkeys(repairs), key=lambda it: -it.score):
        if (known := versions.setdefault(repair.applied_to(code), repair)).kind != repair.kind:
            known.score = 1 - (1 - known.score) * (1 - repair.score)
    return sorted(versions.values(), key=lambda it: -it.score)


def count_offered(chances: Sequence[float]) -> int:
    """How many of these, which fall, have a real chance."""
    return sum(chance >= _LEAST_CHANCE and chances[0] >= _LEAST_BEST for chance in chances)


def seconding(slip: Proposal) -> float:
    """In nats. A guide's weights were fitted on puzzles, and it takes much of a real package's own ways for slips.

    The denoiser has seen both sides of them, and doubts few.
    """
    nats = _SECONDING_WEIGHT * (math.expm1(slip.features["doubt"]) - _USUAL_DOUBT)
    is_own_guess = slip.features["denoiser_new"] > _OWN_GUESS
    return min(nats + _SECONDING_WEIGHT, _MOST_SECONDED) if is_own_guess else min(nats, _SECONDING_WEIGHT)


def raised_by(chance: float, nats: float) -> float:
    return chance / (chance + (1 - chance) * math.exp(-nats))
