"""Draws lines of real code from some folders, as rows for `benchmarks.infill`. Each is masked in its own file.

python -m benchmarks.real_lines real-lines.jsonl uvicorn:10 hono/src:25 gin:25

Each folder comes with its number of rows. A line is inside a function, outside the tests, comments and long strings,
and has 8 to 80 characters besides its indentation.
"""

import argparse
import json
from pathlib import Path
from random import Random

from benchmarks.harness import Row
from lacuna.languages.detection import detect_language
from lacuna.languages.outline import Outline
from lacuna.text.document import Spans
from lacuna.text.whitespace import indent_width, lines_in, normalized

_SUFFIXES = (".py", ".ts", ".go")
_CHARACTERS = range(8, 81)
_MOST_OF_A_FILE = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", nargs="+", metavar="FOLDER:ROWS")
    arguments, rows = parser.parse_args(), list[Row]()
    for folder, _, count in (each.rpartition(":") for each in arguments.folders):
        rows += _rows_of(Path(folder))[: int(count)]
    Random(0).shuffle(rows)
    arguments.out.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _rows_of(folder: Path) -> list[Row]:
    random, rows = Random(0), []
    for path in sorted(it for it in folder.rglob("*") if it.suffix in _SUFFIXES):
        if "test" in (name := path.relative_to(folder.parent).as_posix()).lower():
            continue
        lines = (code := path.read_text(encoding="utf-8")).split("\n")
        numbers = _maskable(normalized(code), path.name)
        # A short file has few, or it would count for as much as a long one.
        for number in random.sample(numbers, min(_MOST_OF_A_FILE, len(numbers) // 10)):
            rows.append(
                {
                    "task_id": f"RealLine/{name}:{number + 1}",
                    "filename": path.name,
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


if __name__ == "__main__":
    main()
