"""Draws lines of real code from some folders, as rows for `benchmarks.infill`. Each is masked in its own file.

python -m benchmarks.real_lines real-lines.jsonl uvicorn:10 hono/src:25 gin:25

Each folder comes with its number of rows. A line is inside a function, outside the tests, comments and long strings,
and has 8 to 80 characters besides its indentation. With `--imported`, it is a statement of Python that calls a function
or class from another file of its folder. Each row holds the files that its own imports from there.
"""

import argparse
import ast
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.harness import Row
from lacuna.jobs.fill.references import OtherFile
from lacuna.languages.detection import detect_language
from lacuna.languages.interface import interface_of
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.project.imports import imported_files
from lacuna.project.settings import Settings
from lacuna.text.document import Spans
from lacuna.text.whitespace import indent_width, lines_in, normalized

_SUFFIXES = (".py", ".ts", ".go")
_CHARACTERS = range(8, 81)
_MOST_OF_A_FILE = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", nargs="+", metavar="FOLDER:ROWS")
    parser.add_argument("--imported", action="store_true")
    arguments, rows = parser.parse_args(), list[Row]()
    for folder, _, count in (each.rpartition(":") for each in arguments.folders):
        rows += _rows_of(Path(folder), arguments.imported)[: int(count)]
    Random(0).shuffle(rows)
    arguments.out.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _rows_of(folder: Path, only_imported: bool) -> list[Row]:
    random, rows = Random(0), []
    for path in sorted(it for it in folder.rglob("*") if it.suffix in _SUFFIXES):
        if "test" in (name := path.relative_to(folder.parent).as_posix()).lower():
            continue
        lines = (code := path.read_text(encoding="utf-8")).split("\n")
        numbers = _maskable(normalized(code), path.name)
        # The folder above may hold other packages, and only this one is the project.
        found = (imported_files(path, code, Settings(), folder.parent, is_deep=it) for it in (False, True))
        others, project = ([it for it in own if str(it.get("filename")).startswith(f"{folder.name}/")] for own in found)
        if only_imported:
            numbers = sorted(_calling(code, others).intersection(numbers)) if path.suffix == ".py" else []
        # A short file has few, or it would count for as much as a long one.
        for number in random.sample(numbers, min(_MOST_OF_A_FILE, len(numbers) // (1 if only_imported else 10))):
            rows.append(
                {
                    "task_id": f"RealLine/{name}:{number + 1}",
                    "filename": name,
                    "context": others,
                    "project": project,
                    "prompt": "".join(f"{line}\n" for line in lines[:number]),
                    "canonical_solution": f"{lines[number]}\n",
                    "suffix": "\n".join(lines[number + 1 :]),
                }
            )
    random.shuffle(rows)
    return rows


def _maskable(code: str, filename: str) -> list[int]:
    outline = Outline(code, detect_language(code, filename))
    functions = Spans((scope.header_end, scope.span[1]) for scope in outline.scopes if not scope.is_type)
    wording = Spans([*outline.wording, *((a, b) for a, b in outline.spans("string") if "\n" in code[a:b])])
    return [
        number
        for number, (start, end) in enumerate(lines_in(code))
        if len(code[start:end].strip()) in _CHARACTERS
        and functions.cover(start + indent_width(code[start:end]))
        and not (wording.cover(start + indent_width(code[start:end])) or wording.cover(end - 1))
    ]


def _calling(code: str, others: Sequence[OtherFile]) -> set[int]:
    """Statements of one line that call an imported function or class, and hold no string, which none could guess."""
    nodes, lines, numbers = list(ast.walk(ast.parse(code))), code.split("\n"), set()
    theirs = {entry.name for other in others for entry in interface_of(other["text"], PYTHON) if not entry.owner}
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.Return | ast.Expr) and isinstance(node.value, ast.Call):
            first, _, last = ast.unparse(node.value.func).rpartition(".")
            is_plain = node.lineno == node.end_lineno and not set(lines[node.lineno - 1]) & set("\"'#")
            numbers |= {node.lineno - 1} if is_plain and last in theirs and (first or last) in imported else set()
    return numbers


if __name__ == "__main__":
    main()
