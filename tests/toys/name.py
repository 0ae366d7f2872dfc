from pydantic import Field

from lacuna.events import Edit
from lacuna.jobs.options import Options
from lacuna.jobs.spec import job_spec
from lacuna.model.types import Blank


class NameOptions(Options):
    most_tokens: int = Field(default=1, ge=1, description="The length of the name.")


@job_spec("Name it", "Put a name before the text", is_random=False)
def name(job, options: NameOptions):
    word = Blank("tokens", is_prose=True, count=options.most_tokens)
    snapshots = job.model.infill([word, f": {job.source.text}"], job.params, lambda texts: 0.0)
    best, *_ = yield from job.shown(snapshots, lambda gaps: [job.state((0, 0), gaps[0])])
    job.tokens = len(best.gaps[0])
    yield job.reply([Edit(0, 0, "".join(piece.text for piece in best.gaps[0]) + ": ", best.scores[0])])
