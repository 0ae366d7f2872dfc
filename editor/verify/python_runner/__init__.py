"""Runs the checks of a Python program with doctest, unittest and pytest.

It imports nothing of Lacuna's, because it also runs alone: in a subprocess, and in the browser's Pyodide.
Requests and answers are JSON: the `Trial` and the `Report` of `examples.py`.
The server uses only `steps`, which runs nothing.
"""

import ast
import contextlib
import importlib
import io
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .document import Document
from .frameworks import run_doctests, run_tests
from .steps import has_pytest_tests, parsed
from .watch import Stopped, Watch

_MOST_MEMORY = 2 * 2**30


class _Nowhere(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


def prepare(request: str) -> None:
    """Imports the libraries that this trial needs, so that their time counts against no trial."""
    trial, names = json.loads(request), list[str]()
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        nodes = [node for part in ("program", "extra") for node in parsed(trial[part]).body]
        names += ["pytest"] * has_pytest_tests(nodes)
        names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    # The user's own modules are imported again for each version, since they may import it or keep state.
    own = {path.stem for folder in trial["folders"] for path in Path(folder).iterdir()}
    with _apart([]):
        for name in (name for name in names if name.partition(".")[0] not in own):
            with contextlib.suppress(BaseException):
                importlib.import_module(name)


def answer(request: str) -> str:
    trial, started = json.loads(request), time.monotonic()
    with _apart(trial["folders"]) as folder:
        path = folder / f"{trial['module'].rpartition('.')[2]}.py"
        watch = Watch(str(path), trial["most_steps"], trial["seconds"])
        document = Document(trial["program"], trial["module"], path, trial["is_package"], watch)
        with contextlib.suppress(Stopped), document.loaded() as module:
            if module:
                run_doctests(module, None, watch)
                for pasted in document.run_typed(trial["extra"], vars(module)):
                    run_doctests(module, pasted, watch)
                run_tests(module, watch, has_conftest=trial["has_conftest"])
        watch.finish()
    report = {"checks": watch.checks, "steps": watch.most_steps_taken, "ran_out": watch.ran_out}
    return json.dumps(report | {"seconds": time.monotonic() - started})


@contextlib.contextmanager
def _apart(folders: list[str]) -> Iterator[Path]:
    """In an empty folder, with no input and no output. Afterwards, what was imported from `folders` is forgotten."""
    streams, path, known = (sys.stdin, sys.stdout, sys.stderr), list(sys.path), set(sys.modules)
    environment, own = dict(os.environ), {entry.stem for each in folders for entry in Path(each).iterdir()}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True, dir=".") as name:
        folder = Path(name).resolve()
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _Nowhere(), _Nowhere()
        sys.path[:0] = folders
        try:
            with contextlib.chdir(folder):
                yield folder
        finally:
            sys.stdin, sys.stdout, sys.stderr = streams
            sys.path[:] = path
            os.environ.clear()
            os.environ.update(environment)
            for new in [new for new in sys.modules if new not in known and new.partition(".")[0] in own]:
                del sys.modules[new]


def serve() -> None:
    """A line in, a line out, on copies of the streams that the checked code does not know. The first prepares."""
    requests, answers = (os.fdopen(os.dup(number), mode) for number, mode in enumerate("rw"))
    for number in range(2):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_MOST_MEMORY // 32, _MOST_MEMORY // 32))
    prepare(next(requests))
    print("{}", file=answers, flush=True)
    for request in requests:
        print(answer(request), file=answers, flush=True)
