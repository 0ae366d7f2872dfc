"""Every job, in the order of the page's buttons. Each picks its gaps and judges the candidates for them."""

from typing import Any

from lacuna.jobs.docstrings.job import DOCSTRINGS
from lacuna.jobs.fill.job import FILL
from lacuna.jobs.fix.job import FIX
from lacuna.jobs.proofread.job import PROOFREAD
from lacuna.jobs.rewrite import REWRITE
from lacuna.jobs.spec import JobSpec

JOBS: list[JobSpec[Any]] = [FILL, FIX, DOCSTRINGS, PROOFREAD, REWRITE]
