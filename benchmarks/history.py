"""Small bugs from the history of real packages, each mended with the test that its own fix brought.

python -m benchmarks.history benchmarks/history.jsonl --clones FOLDER
python -m benchmarks.history benchmarks/history.jsonl --clones FOLDER --gather OWNER/NAME...

The folder holds a clone of each repository, as OWNER/NAME. Their tests run with your rights, in this Python.
"""

import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.bugs import mended
from benchmarks.harness import Bench, Row, options, share
from lacuna.jobs.fix import fix
from lacuna.text.files import read_file
from lacuna.verify.command import CommandVerifier
from lacuna.verify.reports import is_test_file

_SPEAKS_OF_BUG = re.compile(r"(?i)\b(fix|bug)")
_MOST_LINES = 3  # that a fix adds, and that it removes
_MOST_EACH = 4  # bugs from one repository
_SINCE = "2017-01-01"
_TEST_SECONDS, _SUITE_SECONDS = 60, 300
_PYTEST = (
    f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=src:. {shlex.quote(sys.executable)} -m pytest -q -o addopts= "
    "-W ignore -p no:cacheprovider"
)


def main() -> None:
    parser = options(__doc__, rows=30)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=math.inf, help="after which a search is stopped")
    parser.add_argument("--gather", nargs="+", metavar="REPOSITORY", help="write the list of bugs from these")
    bench = Bench(arguments := parser.parse_args())
    if arguments.gather:
        sources: list[Iterator[Row]] = [islice(_bugs_of(arguments.clones, it), _MOST_EACH) for it in arguments.gather]
        _gather(arguments.data, sources, arguments.rows)
        return
    results = []
    for row in bench.rows:
        result = bench.result(_attempt, row["commit"], row)
        results.append(result | bench.result(_suite, f"suite {row['commit']}", row, result))
        print(row["repository"], row["commit"][:8], f"{result['seconds']:.0f} s", result["edits"], flush=True)
    print(f"mended                  {share(results, 'edits')}")
    print(f"passes the whole suite  {share(results, 'passes_suite')}")
    for name, own in {"all": results, "those mended": [each for each in results if each["edits"]]}.items():
        print(f"median of {name}: {median([each['seconds'] for each in own] or [0]):.0f} s")


def _gather(path: Path, sources: list[Iterator[Row]], count: int) -> None:
    """One from each repository in turn, the newest first."""
    rows: list[Row] = []
    while sources and len(rows) < count:
        if row := next(source := sources.pop(0), None):
            rows.append(row)
            sources.append(source)
            path.write_text("".join(json.dumps(each) + "\n" for each in rows), encoding="utf-8")


def _bugs_of(clones: Path, repository: str) -> Iterator[Row]:
    """A commit that speaks of a fix, changes a few lines in one place of one source file, and makes a test pass."""
    clone = clones / repository
    log = _git(clone, "log", "--no-merges", f"--since={_SINCE}", "--numstat", "--no-renames", "--format=%x00%H%n%B%x01")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        (commit, _, message), changes = entry.partition("\1")[0].partition("\n"), entry.partition("\1")[2]
        files = {name: sizes for *sizes, name in (line.split("\t") for line in changes.split("\n") if ".py" in line)}
        tests = [name for name in files if name.endswith(".py") and _is_test(name)]
        sources = [name for name in files if name.endswith(".py") and not _is_test(name)]
        if not (_SPEAKS_OF_BUG.search(message) and tests and len(sources) == 1):
            continue
        if max(map(int, files[sources[0]])) > _MOST_LINES:
            continue
        if _git(clone, "diff", f"{commit}^", commit, "--", sources[0]).count(b"\n@@ ") != 1:
            continue
        row = {"repository": repository, "commit": commit, "file": sources[0]}
        with _checkout(clones, row) as folder:
            passing = _passing(folder, tests, _TEST_SECONDS)
            _undo_fix(clones, row, folder)
            # None passes if the bug hangs or stops the import, and then no test is its own.
            still = _passing(folder, tests, _TEST_SECONDS) if passing else set()
        if still and (own := sorted({name.partition("[")[0] for name in passing - still})):
            yield row | {"tests": own}


def _is_test(name: str) -> bool:
    return is_test_file(name) or Path(name).name.startswith("test")


def _attempt(bench: Bench, row: Row) -> Row:
    """Fix is given the file and the command, and no place in the file."""
    with _checkout(bench.arguments.clones, row) as folder:
        _undo_fix(bench.arguments.clones, row, folder)
        text = (file := read_file(str(folder / row["file"]))).decoded.text
        verifier = CommandVerifier(file, f"{_PYTEST} {shlex.join(row['tests'])}", _TEST_SECONDS, lambda _: None, folder)
        request = fix.request(text, fix.options(), filename=row["file"])
        _ = bench.denoiser, bench.guide  # loaded before the clock starts
        started = time.perf_counter()
        _, reply = mended(bench, request, verifier, bench.arguments.seconds)
        return {
            "seconds": time.perf_counter() - started,
            "edits": [(text[edit.start : edit.end], edit.text) for edit in reply.edits],
            "text": reply.text if reply.edits else None,
            "notes": reply.notes,
        }


def _suite(bench: Bench, row: Row, result: Row) -> Row:
    """Whether every test that passes with the package's own fix passes with this one."""
    if not result["edits"]:
        return {"passes_suite": False}
    with _checkout(bench.arguments.clones, row) as folder:
        words = sorted({Path(test.partition("::")[0]).parent.as_posix() for test in row["tests"]})
        wanted = _passing(folder, words, _SUITE_SECONDS)
        (folder / row["file"]).write_bytes(read_file(str(folder / row["file"])).encode(result["text"]))
        lost = wanted - _passing(folder, words, _SUITE_SECONDS)
    return {"passes_suite": bool(wanted) and not lost, "tests": len(wanted), "lost": sorted(lost)}


def _passing(folder: Path, words: list[str], seconds: float) -> set[str]:
    # Click's own options leave out its stress tests, which take many minutes.
    command = (
        f"exec env PYTHONDONTWRITEBYTECODE=1 {_PYTEST} -rp --tb=no --continue-on-collection-errors -m 'not stress'"
    )
    with suppress(subprocess.TimeoutExpired):
        line = f"{command} {shlex.join(words)}"
        done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, timeout=seconds, check=False)
        return set(re.findall(r"(?m)^PASSED (.+)", done.stdout.decode(errors="replace")))
    return set()


@contextmanager
def _checkout(clones: Path, row: Row) -> Iterator[Path]:
    """With no history, in which the fix could be found."""
    with tempfile.TemporaryDirectory() as folder:
        archive = _git(clones / row["repository"], "archive", row["commit"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def _undo_fix(clones: Path, row: Row, folder: Path) -> None:
    (folder / row["file"]).write_bytes(_git(clones / row["repository"], "show", f"{row['commit']}^:{row['file']}"))


def _git(clone: Path, *words: str) -> bytes:
    return subprocess.run(["git", "-C", str(clone), *words], capture_output=True, check=False).stdout


if __name__ == "__main__":
    main()
