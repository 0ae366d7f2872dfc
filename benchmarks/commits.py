"""Small fixes in the history of real packages, and their tests. Those run with your rights, in this Python."""

import ast
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.harness import Row
from lacuna.verify.processes import kill_group
from lacuna.verify.reports import is_test_file

PYTEST = (
    f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=src:. {shlex.quote(sys.executable)} -m pytest -q -o addopts= "
    "-W ignore -p no:cacheprovider"
)
_SINCE = "2017-01-01"


def small_fixes(clones: Path, repository: str, subject: str, most_lines: int) -> Iterator[tuple[Row, list[str]]]:
    """Commits whose message has the `subject`, and that change one place of one source file. With their test files."""
    clone = clones / repository
    log = _git(clone, "log", "--no-merges", f"--since={_SINCE}", "--numstat", "--no-renames", "--format=%x00%H%n%B%x01")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        (commit, _, message), changes = entry.partition("\1")[0].partition("\n"), entry.partition("\1")[2]
        files = {name: sizes for *sizes, name in (line.split("\t") for line in changes.split("\n") if ".py" in line)}
        tests = [name for name in files if name.endswith(".py") and _is_test(name)]
        sources = [name for name in files if name.endswith(".py") and not _is_test(name)]
        if not (re.search(subject, message) and tests and len(sources) == 1):
            continue
        if max(map(int, files[sources[0]])) > most_lines:
            continue
        if _git(clone, "diff", f"{commit}^", commit, "--", sources[0]).count(b"\n@@ ") == 1:
            yield {"repository": repository, "commit": commit, "file": sources[0]}, tests


def changed_tests(clones: Path, row: Row, files: Sequence[str]) -> Iterator[str]:
    """Those in which the commit adds a line, as pytest names them."""
    for name in files:
        diff = _git(clones / row["repository"], "diff", "-U0", f"{row['commit']}^", row["commit"], "--", name).decode()
        hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", diff)
        added = {int(first) + offset for first, count in hunks for offset in range(int(count or 1))}
        with suppress(SyntaxError):
            tree = ast.parse(_git(clones / row["repository"], "show", f"{row['commit']}:{name}"))
            owners = {name: tree.body} | {f"{name}::{it.name}": it.body for it in tree.body if type(it) is ast.ClassDef}
            for owner, node in ((owner, node) for owner, body in owners.items() for node in body):
                if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                    first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    yield from [f"{owner}::{node.name}"] * any(first <= it <= (node.end_lineno or 0) for it in added)


def pytest_output(folder: Path, words: Sequence[str], seconds: float) -> str:
    """Empty if it runs out of time."""
    # Click's own options leave out its stress tests, which take many minutes.
    line = f"exec env PYTHONDONTWRITEBYTECODE=1 {PYTEST} -m 'not stress' {shlex.join(words)}"
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(line, shell=True, cwd=folder, stdout=output, stderr=output, start_new_session=True)
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        has_ended = process.poll() is not None
        kill_group(process)  # a test may leave an endless loop behind
        process.wait()
        output.seek(0)
        return output.read().decode(errors="replace") * has_ended


def passing(folder: Path, words: Sequence[str], seconds: float) -> set[str]:
    output = pytest_output(folder, ["-rp", "--tb=no", "--continue-on-collection-errors", *words], seconds)
    return set(re.findall(r"(?m)^PASSED (.+)", output))


@contextmanager
def checkout(clones: Path, row: Row) -> Iterator[Path]:
    """With no history, in which the fix could be found."""
    with tempfile.TemporaryDirectory() as folder:
        archive = _git(clones / row["repository"], "archive", row["commit"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def undo_fix(clones: Path, row: Row, folder: Path) -> None:
    (folder / row["file"]).write_bytes(_git(clones / row["repository"], "show", f"{row['commit']}^:{row['file']}"))


def _is_test(name: str) -> bool:
    return is_test_file(name) or Path(name).name.startswith("test")


def _git(clone: Path, *words: str) -> bytes:
    return subprocess.run(["git", "-C", str(clone), *words], capture_output=True, check=False).stdout
