"""Correct code that Fix changes when it is given no checks: HumanEval's programs, and real functions on their own.

python -m benchmarks.right_code bugs-python.jsonl.gz --folder FOLDER
"""

import ast
from pathlib import Path
from random import Random

from benchmarks.harness import Bench, Row, options, share

_LONGEST_FUNCTION = 1200  # characters


def main() -> None:
    parser = options(__doc__, rows=200)
    parser.add_argument("--folder", type=Path, required=True, help="of Python files, from which functions are drawn")
    bench = Bench(arguments := parser.parse_args())
    functions = [text for path in sorted(arguments.folder.glob("*.py")) for text in _functions(path)]
    samples = {
        "programs": [row["prompt"] + row["canonical_solution"] for row in bench.rows],
        "functions": Random(arguments.seed).sample(functions, min(arguments.rows, len(functions))),
    }
    for name, texts in samples.items():
        results = [bench.result(_attempt, f"{name} {number}", text) for number, text in enumerate(texts)]
        print(f"{name} changed: {share(results, 'edits')}", flush=True)


def _functions(path: Path) -> list[str]:
    """As they would be pasted, with their indentation."""
    lines = (code := path.read_text(encoding="utf-8")).split("\n")
    nodes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    texts = ("\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n" for node in nodes)
    return [text for text in texts if len(text) <= _LONGEST_FUNCTION]


def _attempt(bench: Bench, code: str) -> Row:
    edits = bench.reply("fix", code, language="python").edits
    return {"edits": [(code[edit.start : edit.end], edit.text) for edit in edits]}


if __name__ == "__main__":
    main()
