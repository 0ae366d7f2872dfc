"""Runs a document's checks in a subprocess, under limits on time and memory. The server never does this."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lacuna.languages import Language
from lacuna.languages.python import PYTHON
from lacuna.verify.examples import SPARE_SECONDS, USUAL_SECONDS, Examples, Report, Trial
from lacuna.verify.loose import loose_examples
from lacuna.verify.processes import kill_group
from lacuna.verify.project_copy import import_root

_REPORT = TypeAdapter(Report)
_START_SECONDS = 100
# The runner's folder leaves the path again, so that the checked code cannot import its neighbours by mistake.
_PYTHON = "import sys; sys.path.append(sys.argv.pop()); import python_runner; sys.path.pop(); python_runner.serve()"


class LocalExamples(Examples):
    """Loosely written examples count too. With the document's `path`, it can import what lies beside it."""

    def __init__(
        self, text: str, language: Language, seconds: float = USUAL_SECONDS, path: Path | None = None, extra: str = ""
    ) -> None:
        super().__init__(language, "\n".join([*loose_examples(text, language), extra]), seconds)
        self._place = _place_of(path.resolve(), language) if path else {}

    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        if self.language is PYTHON:
            command = [sys.executable, "-I", "-B", "-X", "utf8", "-c", _PYTHON, str(Path(__file__).parent)]
        elif node := shutil.which("node"):
            command = [node, "--max-old-space-size=1024", str(files("lacuna.assets") / "bundle" / "node-runner.cjs")]
        else:
            yield from [Report(obstacle="JavaScript needs Node.js, and there is no 'node' on the PATH")] * len(trials)
            return
        waiting = [replace(trial, **self._place) for trial in trials]
        while waiting:
            with _Runner(command) as runner:
                runner.report_on(waiting[0], _START_SECONDS)  # which only prepares
                if not runner.is_alive:
                    yield from [Report(obstacle="the process for checks could not start")] * len(waiting)
                    return
                while waiting and runner.is_alive:
                    yield runner.report_on(trial := waiting.pop(0), trial.seconds + SPARE_SECONDS)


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

    def __init__(self, command: list[str]) -> None:
        super().__init__()
        folder = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            start_new_session=True,
        )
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
