from pydantic import Field

from lacuna.events import Edit
from lacuna.jobs.options import Options
from lacuna.jobs.spec import job_spec
from lacuna.jobs.writing import write
from lacuna.model.types import Task


class NameOptions(Options):
    most_tokens: int = Field(default=1, ge=1, description="The length of the name.")


@job_spec("Name it", "Put a name before the text", is_random=False)
def name(job, options: NameOptions):
    task = Task("", f": {job.source.text}", "span", pieces=(None,) * options.most_tokens)
    ((best, *_),) = yield from write(job, [task], lambda gaps: [job.state((0, 0), gaps[0])])
    job.tokens = len(best.pieces)
    yield job.reply([Edit(0, 0, f"{best.text}: ", best.score)])
