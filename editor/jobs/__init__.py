"""Every job, in the order of the page's buttons. Each picks its gaps and judges the candidates for them."""

from importlib import import_module

from lacuna.jobs.spec import JobSpec

# Each is the name of a module here that holds a JobSpec of the same name.
_NAMES = ("fill", "fix", "docstrings", "proofread", "rewrite")
JOBS: list[JobSpec] = [getattr(import_module(f"lacuna.jobs.{name}"), name) for name in _NAMES]
