"""Runs a document's checks in a subprocess, under limits on time and memory. The server never does this."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from lacuna.errors import InputError
from lacuna.languages import Language
from lacuna.languages.python import PYTHON
from lacuna.verify import kernel
from lacuna.verify.examples import SPARE_SECONDS, USUAL_SECONDS, Examples, Report, Trial
from lacuna.verify.fence import Fence, remove
from lacuna.verify.inventory import project_of
from lacuna.verify.loose import loose_examples
from lacuna.verify.processes import kill_group
from lacuna.verify.project_copy import ProjectCopy, import_root
from lacuna.verify.verifier import Check

_REPORT = TypeAdapter(Report)
_START_SECONDS = 100
# The runner's folder leaves the path again, so that the checked code cannot import its neighbours by mistake.
_PYTHON = (
    "import runpy, sys; runpy.run_path(sys.argv.pop()); "
    "sys.path.append(sys.argv.pop()); import python_runner; sys.path.pop(); python_runner.serve()"
)


class LocalExamples(Examples):
    """Loosely written examples count too. With the document's `path`, it can import what lies beside it."""

    def __init__(
        self, text: str, language: Language, seconds: float = USUAL_SECONDS, path: Path | None = None, extra: str = ""
    ) -> None:
        super().__init__(language, "\n".join([*loose_examples(text, language), extra]), seconds)
        self._path = path and path.resolve()
        self._place = _place_of(self._path, language) if self._path else {}
        self._copy: ProjectCopy | None = None  # few checks write beside their modules, so it is made when one tries to

    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        waiting = list(trials)
        try:
            # Nothing would stop Node.js there.
            is_unfenced = self.language is not PYTHON and not kernel.can_refuse_writes()
            if is_unfenced and any("require(" in trial.program for trial in trials):
                self._move_to_copy()
            while waiting:
                yield from self._run_in_one_process(waiting)
        except InputError as error:
            yield from [Report(obstacle=str(error).rstrip("."))] * len(waiting)

    def _run_in_one_process(self, waiting: list[Trial]) -> Iterator[Report]:
        """Takes trials from the list for as long as the process lasts."""
        fence = self._copy.fence if self._copy else self._fence
        environment = self._copy.environment() if self._copy else os.environ
        with _Runner(self._command(fence), fence, environment) as runner:
            runner.report_on(replace(waiting[0], **self._place), _START_SECONDS)  # which only prepares
            if not runner.is_alive:
                raise InputError("the process for checks could not start")
            while waiting and runner.is_alive:
                if self._copy:
                    self._copy.reset()
                report = runner.report_on(replace(waiting[0], **self._place), waiting[0].seconds + SPARE_SECONDS)
                refused = [fence.refusal_in(f"{it.said}\n{it.output}", fence.temporary) for it in report.checks]
                if (any(refused) or fence.refused_to_python) and self._move_to_copy():
                    return
                del waiting[0]
                yield replace(report, checks=tuple(map(_excused, report.checks, refused)))

    def _command(self, fence: Fence) -> list[str]:
        if self.language is PYTHON:
            places = (Path(__file__).parent, fence.python_folder / "sitecustomize.py")
            return [sys.executable, "-I", "-B", "-X", "utf8", "-c", _PYTHON, *map(str, places)]
        if node := shutil.which("node"):
            return [node, "--max-old-space-size=1024", str(files("lacuna.assets") / "bundle" / "node-runner.cjs")]
        raise InputError("JavaScript needs Node.js, and there is no 'node' on the PATH")

    @cached_property
    def _fence(self) -> Fence:
        """Without a copy, nothing is known of where the project's links lead. So nearly everything is closed."""
        projects = [project_of(self._path)] if self._path else []
        usual = (Path(tempfile.gettempdir()), Path("/tmp"), user_cache_path())
        rules = {it: True for it in map(Path.resolve, usual) if not any(own.is_relative_to(it) for own in projects)}
        (fence := Fence()).set_rules(rules | dict.fromkeys(projects, False))
        return fence

    def _move_to_copy(self) -> bool:
        if self._copy or not self._path:
            return False
        self._copy = ProjectCopy([self._path, *map(Path, self._place["folders"])])
        self._place["folders"] = tuple(str(self._copy.of(Path(folder))) for folder in self._place["folders"])
        return True


def _excused(check: Check, refused: Path | None) -> Check:
    if not refused or check.state == "passed":
        return check
    return replace(check, state="not run", said=f"the code writes to {refused}, which checks may not change")


def _place_of(path: Path, language: Language) -> dict[str, Any]:
    if language is not PYTHON:
        return {"folders": (str(path.parent),)}
    root, is_package = import_root(path), path.name == "__init__.py"
    names = [*path.parent.relative_to(root).parts, *[path.stem.replace(".", "_")] * (not is_package)]
    return {
        "folders": (str(root),),
        "module": ".".join(names).replace("__main__", "main_"),
        "is_package": is_package,
        "has_conftest": any((folder / "conftest.py").is_file() for folder in path.parents),
    }


class _Runner(ExitStack):
    """One process, in an empty folder, for as many trials as it survives."""

    def __init__(self, command: list[str], fence: Fence, environment: Mapping[str, str]) -> None:
        super().__init__()
        self.callback(remove, folder := Path(tempfile.mkdtemp(dir=fence.temporary)))
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = fence.start(command, environment, cwd=folder, **streams)
        self.push(lambda *_: self._end())
        self.is_alive, self._ran_out = True, False

    def report_on(self, trial: Trial, seconds: float) -> Report:
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        timer = threading.Timer(seconds, self._stop)
        timer.daemon = True
        timer.start()
        try:
            self._process.stdin.write(json.dumps(asdict(trial)).encode() + b"\n")
            self._process.stdin.flush()
            return _REPORT.validate_json(self._process.stdout.readline(2**24))
        except (OSError, ValidationError):
            self.is_alive = False
            return Report(ran_out=True) if self._ran_out else Report(obstacle="the code ends its own process")
        finally:
            timer.cancel()

    def _stop(self) -> None:
        self.is_alive, self._ran_out = False, True
        kill_group(self._process)

    def _end(self) -> None:
        kill_group(self._process)
        with suppress(OSError), self._process:
            pass
