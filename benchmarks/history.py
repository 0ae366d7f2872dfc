"""Small bugs from the history of real packages, each mended with the test that its own fix brought.

python -m benchmarks.history benchmarks/history.jsonl --clones FOLDER
python -m benchmarks.history benchmarks/history.jsonl --clones FOLDER --gather OWNER/NAME...

The folder holds a clone of each repository, as OWNER/NAME. Their tests run with your rights, in this Python.
"""

import json
import math
import shlex
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.bugs import mended
from benchmarks.commits import PYTEST, checkout, passing, small_fixes, undo_fix
from benchmarks.harness import Bench, Row, options, share
from lacuna.jobs.fix import fix
from lacuna.text.files import read_file
from lacuna.verify.command import CommandVerifier

_SPEAKS_OF_BUG = r"(?i)\b(fix|bug)"
_MOST_LINES = 3  # that a fix adds, and that it removes
_MOST_EACH = 4  # bugs from one repository
_TEST_SECONDS, _SUITE_SECONDS = 60, 300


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
    for row, tests in small_fixes(clones, repository, _SPEAKS_OF_BUG, _MOST_LINES):
        with checkout(clones, row) as folder:
            fixed = passing(folder, tests, _TEST_SECONDS)
            undo_fix(clones, row, folder)
            # None passes if the bug hangs or stops the import, and then no test is its own.
            still = passing(folder, tests, _TEST_SECONDS) if fixed else set()
        if still and (own := sorted({name.partition("[")[0] for name in fixed - still})):
            yield row | {"tests": own}


def _attempt(bench: Bench, row: Row) -> Row:
    """Fix is given the file and the command, and no place in the file."""
    with checkout(bench.arguments.clones, row) as folder:
        undo_fix(bench.arguments.clones, row, folder)
        text = (file := read_file(str(folder / row["file"]))).decoded.text
        verifier = CommandVerifier(file, f"{PYTEST} {shlex.join(row['tests'])}", _TEST_SECONDS, lambda _: None, folder)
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
    with checkout(bench.arguments.clones, row) as folder:
        words = sorted({Path(test.partition("::")[0]).parent.as_posix() for test in row["tests"]})
        wanted = passing(folder, words, _SUITE_SECONDS)
        (folder / row["file"]).write_bytes(read_file(str(folder / row["file"])).encode(result["text"]))
        lost = wanted - passing(folder, words, _SUITE_SECONDS)
    return {"passes_suite": bool(wanted) and not lost, "tests": len(wanted), "lost": sorted(lost)}


if __name__ == "__main__":
    main()
