"""Every job, by the name of its route."""

from collections.abc import Callable

from lacuna.jobs.context import Events, JobContext
from lacuna.jobs.docstrings.job import add_docstrings
from lacuna.jobs.fill.job import fill
from lacuna.jobs.fix.job import fix
from lacuna.jobs.instruct import follow_instruction
from lacuna.jobs.proofread.job import proofread
from lacuna.jobs.rewrite import rewrite
from lacuna.jobs.spec import Request
from lacuna.languages.detection import PROSE
from lacuna.model.denoiser import Denoiser
from lacuna.model.errors import InputError
from lacuna.model.loading.catalog import SMALLEST_INSTRUCTED

_OTHERS = f"'lacuna models' lists those that can, such as --model {SMALLEST_INSTRUCTED}."
_JOBS = {"fill": fill, "fix": fix, "docstrings": add_docstrings, "proofread": proofread, "rewrite": rewrite}


def run_job(request: Request, denoiser: Denoiser, interrupt: Callable[[], None] = lambda: None) -> Events:
    """Yields frames, and then the reply."""
    if request.language != PROSE and not denoiser.vocabulary.spells_layout:
        raise InputError("This model cannot read line breaks or indentation, so it serves only prose; choose another.")
    if request.job in ("fix", "proofread") and not denoiser.has_masks:
        raise InputError(
            f"This model has no mask with which to score text, so it cannot {request.job}; "
            "rewrite with an instruction instead, or choose another model."
        )
    run = JobContext(request, denoiser, interrupt)
    if request.instruction and request.job == "rewrite":
        if denoiser.chat:
            return follow_instruction(run, denoiser.chat)
        if not run.source.text.strip():
            raise InputError(f"This model cannot write from an instruction alone; {_OTHERS}")
        run.notes.append(f"This model cannot follow instructions, so yours was only a hint; {_OTHERS}")
    return _JOBS[request.job](run)
