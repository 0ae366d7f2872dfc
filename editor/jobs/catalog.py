"""Every job, by the name of its route."""

from collections.abc import Callable

from editor.jobs.docstrings.job import add_docstrings
from editor.jobs.fill.job import fill
from editor.jobs.fix.job import fix
from editor.jobs.proofread.job import proofread
from editor.jobs.rewrite import rewrite
from editor.jobs.run import Events, Run
from editor.languages import PROSE
from editor.request import Request
from model.denoiser import Denoiser
from model.errors import InputError

_JOBS = {"fill": fill, "fix": fix, "docstrings": add_docstrings, "proofread": proofread, "rewrite": rewrite}


def run_job(request: Request, denoiser: Denoiser, interrupt: Callable[[], None] = lambda: None) -> Events:
    """Yields frames, and then the reply."""
    if request.language != PROSE and not denoiser.vocabulary.spells_layout:
        raise InputError("This model cannot read line breaks or indentation, so it serves only prose; choose another.")
    return _JOBS[request.job](Run(request, denoiser, interrupt))
