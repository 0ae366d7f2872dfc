"""Runs a document's checks in a subprocess, under limits on time, memory and output. The server never does this."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lacuna.languages import Language
from lacuna.languages.python import PYTHON
from lacuna.verify import python_runner
from lacuna.verify.examples import SPARE_SECONDS, USUAL_SECONDS, Examples, Report, Trial
from lacuna.verify.loose import loose_examples
from lacuna.verify.processes import kill_group

_REPORT = TypeAdapter(Report)


class LocalExamples(Examples):
    """Loosely written examples count too. What the code imports is also looked for in `folder`."""

    def __init__(
        self, text: str, language: Language, seconds: float = USUAL_SECONDS, folder: Path | None = None, extra: str = ""
    ) -> None:
        super().__init__(language, "\n".join([*loose_examples(text, language), extra]), seconds)
        self._folders = [str(folder.resolve())] if folder else []

    def _run(self, trials: Sequence[Trial]) -> Iterator[Report]:
        if self.language is PYTHON:
            command = [sys.executable, "-I", "-B", "-X", "utf8", python_runner.__file__]
        elif node := shutil.which("node"):
            command = [node, "--max-old-space-size=1024", str(files("lacuna.assets") / "bundle" / "node-runner.cjs")]
        else:
            yield from [Report(obstacle="JavaScript needs Node.js, and there is no 'node' on the PATH")] * len(trials)
            return
        waiting = list(trials)
        while waiting:
            with _Runner([*command, *self._folders]) as runner:
                while waiting and runner.is_alive:
                    yield runner.report_on(waiting.pop(0))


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
        self._answer()  # it is ready, so its start counts against no trial

    def report_on(self, trial: Trial) -> Report:
        assert self._process.stdin
        timer = threading.Timer(trial.seconds + SPARE_SECONDS, self._stop)
        timer.daemon = True
        timer.start()
        try:
            self._process.stdin.write(json.dumps(asdict(trial)).encode() + b"\n")
            self._process.stdin.flush()
            return _REPORT.validate_json(self._answer())
        except (OSError, ValidationError):
            self.is_alive = False
            return Report(ran_out=True) if self._ran_out else Report(failure="the code ends its own process")
        finally:
            timer.cancel()

    def _answer(self) -> bytes:
        assert self._process.stdout
        return self._process.stdout.readline(2**24)

    def _stop(self) -> None:
        self.is_alive, self._ran_out = False, True
        kill_group(self._process)

    def _end(self) -> None:
        kill_group(self._process)
        with suppress(OSError), self._process:
            pass
