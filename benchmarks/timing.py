"""Each job through the page, the command, the API and the language server, on files of 20 and 2,000 lines.

python -m benchmarks.timing CODE.py PROSE.txt --log timing.jsonl

Both files need 2,000 lines. A job is given one function, or one paragraph. Warm times are with a server that has been
running, and has not seen the text. Cold ones start from a process with no models. It needs Chromium.
"""

import argparse
import ast
import json
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import read_rows
from benchmarks.surfaces import Case, browser_tab, by_api, by_command, by_language_server, by_page, serving

_SMALL, _LARGE = 20, 2000
_FUNCTION_LINES, _PARAGRAPH_WORDS = range(10, 17), range(60, 100)
_COLUMNS = ["API", "page", "command", "language server", "cold page", "cold command", "cold language server"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("code", type=Path)
    parser.add_argument("prose", type=Path)
    parser.add_argument("--columns", nargs="+", choices=_COLUMNS, default=_COLUMNS)
    parser.add_argument("--log", type=Path, required=True, help="keeps each time; a run resumes from it")
    arguments = parser.parse_args()
    arguments.log.touch()
    known = {(row["column"], row["case"]): row["seconds"] for row in read_rows(arguments.log)}
    with TemporaryDirectory() as folder:
        cases = dict(_cases(Path(folder), arguments.code, arguments.prose))
        for column in arguments.columns:
            with ExitStack() as stack:
                timed = _timer(column, stack)
                for name in (name for name in cases if (column, name) not in known):
                    known[column, name] = seconds = timed(cases[name])
                    with arguments.log.open("a", encoding="utf-8") as log:
                        print(json.dumps({"column": column, "case": name, "seconds": seconds}), file=log)
    print("| Seconds |", " | ".join(arguments.columns), "|")
    for name in cases:
        print(f"| {name} |", " | ".join(f"{known[column, name]:.1f}" for column in arguments.columns), "|")


def _timer(column: str, stack: ExitStack) -> Callable[[Case], float]:
    """What it needs is started at its first case, and ends with the stack."""
    url, tab = (
        cache(lambda: stack.enter_context(serving(is_warm=True))),
        cache(lambda: stack.enter_context(browser_tab())),
    )

    def cold_page(case: Case) -> float:
        page, started = tab(), time.perf_counter()
        with serving(is_warm=False) as address:
            by_page(case, page, address)
            return time.perf_counter() - started

    timers: dict[str, Callable[[Case], float]] = {
        "API": lambda case: by_api(case, url()),
        "page": lambda case: by_page(case, tab(), url()),
        "command": lambda case: (url(), by_command(case))[1],
        "language server": lambda case: (url(), by_language_server(case))[1],
        "cold page": cold_page,
        "cold command": lambda case: by_command(case, is_alone=True),
        "cold language server": lambda case: by_language_server(case, is_alone=True),
    }
    return timers[column]


def _cases(folder: Path, code: Path, prose: Path) -> Iterator[tuple[str, Case]]:
    """No two have the same text to work on, so that none is answered from what another read."""
    functions, paragraphs = _functions(code.read_text(encoding="utf-8")), _paragraphs(prose.read_text(encoding="utf-8"))
    for size in (_SMALL, _LARGE):
        for job in ("fill", "fix", "docstrings", "proofread", "rewrite"):
            lines, own = next(paragraphs if job == "proofread" else functions)
            if size == _SMALL:
                lines = [*textwrap.dedent("".join(lines[own.start : own.stop])).splitlines(True), *["\n"] * size][:size]
                own = range(len(own))
            if job == "fill":
                lines = [*lines[: own[-1]], "[[gap:line]]\n", *lines[own.stop :]]
            path = folder / f"{job}_{size}{(prose if job == 'proofread' else code).suffix}"
            path.write_text("".join(lines), encoding="utf-8")
            instruction = "Add a comment that says what it does" if job == "rewrite" else None
            yield f"{job}, {size:,} lines", Case(job, path, None if job == "fill" else own, instruction)


def _functions(code: str) -> Iterator[tuple[list[str], range]]:
    """The file's lines, and those of each function without a docstring that is of a usual length."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef) and not ast.get_docstring(node) and not node.name.startswith("_"):
            own = range(node.lineno - 1, node.end_lineno or 0)
            if len(own) in _FUNCTION_LINES:
                yield code.splitlines(keepends=True), own


def _paragraphs(prose: str) -> Iterator[tuple[list[str], range]]:
    lines = [line + "\n" for part in prose.splitlines() for line in textwrap.wrap(part, 80) or [""]][:_LARGE]
    blanks = [at for at, line in enumerate(lines) if not line.strip()]
    for above, below in pairwise(blanks):
        if above > _LARGE // 2 and len("".join(lines[above:below]).split()) in _PARAGRAPH_WORDS:
            yield lines, range(above + 1, below)


if __name__ == "__main__":
    main()
