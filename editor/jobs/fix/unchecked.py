"""The search with nothing to run: the models alone must tell which repair is real."""

import math
from collections.abc import Generator, Sequence

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.suspect import Suspect
from lacuna.jobs.scoring import Proposal

_ASKED_NATS = 3.0  # in favour of what the guide changes when it is told the fault


def ranked_repairs(
    job: JobContext, suspects: Sequence[Suspect], complaint: str
) -> Generator[Frame, None, list[Proposal]]:
    repairs = []
    for suspect in job.each(suspects, start=job.progress or 0.0):
        proposed = yield from suspect.propose()
        yield job.frame("compare")
        repairs += suspect.shortlist(proposed)
        if complaint and suspect is suspects[0]:
            asked = suspect.weighed(list(filter(suspect.is_sound, (yield from suspect.rewrite(complaint)))))
            for repair in asked:
                repair.score /= repair.score + (1 - repair.score) * math.exp(-_ASKED_NATS)
            repairs += asked
    return sorted(dict.fromkeys(repairs), key=lambda repair: -repair.score)
