"""Lines that call into another file of their project, filled with and without that project as context.

python -m benchmarks.context pygls importlinter hypothesis pathspec gradio_client peft

Each argument is an installed Python package. A line counts if it comes back exactly, but for spaces.
"""

import ast
import random
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path
from statistics import median

from benchmarks.harness import Bench, Row, options, share
from lacuna.jobs.fill.references import OtherFile
from lacuna.languages.interface import interface_of
from lacuna.languages.python import PYTHON
from lacuna.project.imports import imported_files
from lacuna.project.settings import Settings

_LONGEST_LINE = 80


def main() -> None:
    parser = options(__doc__, rows=60, takes_data=False)
    parser.add_argument("packages", nargs="+")
    bench = Bench(arguments := parser.parse_args())
    mixed = chain.from_iterable(zip_longest(*map(_rows_of, arguments.packages)))
    rows = list(filter(None, mixed))[arguments.skip :][: arguments.rows]
    results = [[bench.result(_attempt, f"{on} {row['place']}", row, on) for on in (False, True)] for row in rows]
    for label, own in zip(("no context", "the project"), zip(*results, strict=True), strict=True):
        seconds = median(result["seconds"] for result in own)
        print(
            f"{label:12}{share(list(own), 'is_exact'):>16} exact, {share(list(own), 'has_call')} call, {seconds:.1f} s"
        )


def _rows_of(package: str) -> list[Row]:
    """At most two lines of a file, in a seeded order."""
    spec = find_spec(package)
    assert spec and spec.origin  # noqa: PT018
    folder, shuffler, rows = Path(spec.origin).parent, random.Random(0), []
    for path in sorted(folder.rglob("*.py")):
        code = path.read_text(encoding="utf-8")
        # The folder above holds every installed package, and only this one is the project.
        others = [it for it in imported_files(path, code, Settings(), folder.parent) if _is_in(package, it)]
        lines = list(_calls(code, others))
        for number, name in shuffler.sample(lines, min(2, len(lines))):
            place = f"{path.relative_to(folder.parent).as_posix()}:{number}"
            rows.append({"place": place, "code": code, "line": number, "name": name, "others": others})
    shuffler.shuffle(rows)
    return rows


def _is_in(package: str, file: OtherFile) -> bool:
    return (file.get("filename") or "").startswith(f"{package}/")


def _calls(code: str, others: list[OtherFile]) -> Iterator[tuple[int, str]]:
    """Statements of one line that call an imported function or class, and hold no string, which none could guess."""
    tree, lines = ast.parse(code), code.split("\n")
    theirs = {entry.name for other in others for entry in interface_of(other["text"], PYTHON) if not entry.owner}
    imported = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        for alias in getattr(node, "names", ())
        if isinstance(alias, ast.alias)
    }
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assign | ast.Return | ast.Expr) or node.lineno != node.end_lineno:
            continue
        line = lines[node.lineno - 1].strip()
        if (
            isinstance(node.value, ast.Call)
            and node.col_offset
            and len(line) <= _LONGEST_LINE
            and not set(line) & set("\"'#")
        ):
            first, _, last = ast.unparse(node.value.func).rpartition(".")
            if last in theirs and (first or last) in imported:
                yield node.lineno, last


def _attempt(bench: Bench, row: Row, has_context: bool) -> Row:
    lines = row["code"].split("\n")
    true, lines[row["line"] - 1] = lines[row["line"] - 1], "[[gap:line]]"
    reply = bench.reply("fill", "\n".join(lines), language="python", context=row["others"] if has_context else None)
    fill = "".join(edit.text for edit in reply.edits)
    is_exact = "".join(fill.split()) == "".join(true.split())
    return {
        "is_exact": is_exact,
        "has_call": f"{row['name']}(" in fill,
        "fill": fill,
        "true": true,
        "seconds": reply.stats.seconds,
    }


if __name__ == "__main__":
    main()
