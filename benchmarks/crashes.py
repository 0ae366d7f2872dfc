"""Crashes from the history of real packages. Fix is given the file and the traceback, and runs nothing.

python -m benchmarks.crashes benchmarks/crashes.jsonl --clones FOLDER
python -m benchmarks.crashes benchmarks/crashes.jsonl --clones FOLDER --gather OWNER/NAME...

The folder holds a clone of each repository, as OWNER/NAME. Their tests run with your rights, in this Python.
"""

import json
import re
import time
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

from benchmarks.commits import changed_tests, checkout, passing, pytest_output, small_fixes, undo_fix
from benchmarks.harness import Bench, Row, options, share
from lacuna.text.files import read_file

_SPEAKS_OF_BUG = r"(?i)\b(fix|bug|crash|handle)|error|exception"
_MOST_LINES = 6  # that a fix adds, and that it removes
_NEAR_LINES = 3
_TEST_SECONDS = 20
_TRACEBACK = re.compile(r"(?m)^Traceback \(most recent call last\):\n(?:  .*\n)+(\S.*)")
_RUNNER_FRAME = re.compile(r'(?m)^  File ".*/(?:_pytest|pluggy|unittest)/.*\n(?:    .*\n)*')


def main() -> None:
    parser = options(__doc__, rows=100)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--gather", nargs="+", metavar="REPOSITORY", help="write the list of crashes from these")
    bench = Bench(arguments := parser.parse_args())
    if arguments.gather:
        with arguments.data.open("w", encoding="utf-8") as file:
            for row in (row for name in arguments.gather for row in _crashes_of(arguments.clones, name)):
                print(json.dumps(row), file=file, flush=True)
        return
    results = [bench.result(_attempt, row["commit"], row) for row in bench.rows]
    for field in ("first_is_near", "first_mends", "one_of_five_mends"):
        print(f"{field.replace('_', ' '):20}{share(results, field)}")
    print(f"median {median(result['seconds'] for result in results):.1f} s")


def _crashes_of(clones: Path, repository: str) -> Iterator[Row]:
    """Without its fix, a commit's own test dies of an error that is no failed assertion, and that passes its file."""
    for row, files in small_fixes(clones, repository, _SPEAKS_OF_BUG, _MOST_LINES):
        if not (tests := list(changed_tests(clones, row, files))):
            continue
        with checkout(clones, row) as folder:
            fixed = (folder / row["file"]).read_bytes()
            undo_fix(clones, row, folder)
            if not _traceback(folder, row | {"tests": tests}):
                continue
            still = passing(folder, tests, _TEST_SECONDS)
            (folder / row["file"]).write_bytes(fixed)
            own = sorted({name.partition("[")[0] for name in passing(folder, tests, _TEST_SECONDS) - still})
            undo_fix(clones, row, folder)
            if own and _traceback(folder, row | {"tests": own}):
                yield row | {"tests": own}


def _traceback(folder: Path, row: Row) -> str:
    """As Python prints it, without the runner's own frames."""
    for found in _TRACEBACK.finditer(pytest_output(folder, ["--tb=native", *row["tests"]], _TEST_SECONDS)):
        if f'{row["file"]}", line' in found[0] and not found[1].startswith(("AssertionError", "Failed")):
            return _RUNNER_FRAME.sub("", found[0]).replace(str(folder.resolve()), "/project")
    return ""


def case_of(clones: Path, row: Row) -> Row:
    """The code, its traceback, and the lines that the package's own fix changes or stands between."""
    with checkout(clones, row) as folder:
        fixed = read_file(str(folder / row["file"])).decoded.text
        undo_fix(clones, row, folder)
        code = read_file(str(folder / row["file"])).decoded.text
        return {"code": code, "traceback": _traceback(folder, row), "lines": changed_lines(code, fixed)}


def changed_lines(old: str, new: str) -> list[int]:
    changes = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False).get_opcodes()
    return [line for kind, first, end, _, _ in changes if kind != "equal" for line in range(first, max(end, first + 1))]


def mending(clones: Path, row: Row, versions: list[str]) -> list[bool]:
    """Whether the commit's tests pass with each, as they do with its own fix."""
    with checkout(clones, row) as folder:
        wanted, file, found = passing(folder, row["tests"], _TEST_SECONDS), read_file(str(folder / row["file"])), []
        for version in versions:
            (folder / row["file"]).write_bytes(file.encode(version))
            found.append(bool(wanted) and wanted <= passing(folder, row["tests"], _TEST_SECONDS))
    return found


def is_near(case: Row, version: str) -> bool:
    return any(abs(own - line) <= _NEAR_LINES for own in changed_lines(case["code"], version) for line in case["lines"])


def _attempt(bench: Bench, row: Row) -> Row:
    code = (case := case_of(bench.arguments.clones, row))["code"]
    _ = bench.denoiser, bench.guide  # loaded before the clock starts
    started = time.perf_counter()
    reply = bench.reply("fix", code, filename=row["file"], traceback=case["traceback"])
    seconds = time.perf_counter() - started
    versions = [code[: found.start] + found.text + code[found.end :] for found in reply.suggestions or ()]
    mends = mending(bench.arguments.clones, row, versions)
    return {
        "first_is_near": any(is_near(case, version) for version in versions[:1]),
        "first_mends": any(mends[:1]),
        "one_of_five_mends": any(mends),
        "notes": reply.notes,
        "seconds": seconds,
    }


if __name__ == "__main__":
    main()
