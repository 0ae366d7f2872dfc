"""Every job, by the name of its route."""

from collections.abc import Callable

from editor.jobs.docstrings.job import add_docstrings
from editor.jobs.fill.job import fill
from editor.jobs.fix.job import fix
from editor.jobs.instruct import follow_instruction
from editor.jobs.proofread.job import proofread
from editor.jobs.rewrite import rewrite
from editor.jobs.run import Events, Run
from editor.languages import PROSE
from editor.request import Request
from model.catalog import SMALLEST_INSTRUCTED
from model.denoiser import Denoiser
from model.errors import InputError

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
    run = Run(request, denoiser, interrupt)
    if request.instruction and request.job == "rewrite":
        if denoiser.chat:
            return follow_instruction(run, denoiser.chat)
        if not run.source.text.strip():
            raise InputError(f"This model cannot write from an instruction alone; {_OTHERS}")
        run.notes.append(f"This model cannot follow instructions, so yours was only a hint; {_OTHERS}")
    return _JOBS[request.job](run)
