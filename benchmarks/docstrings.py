"""Docstrings for standard-library functions that were stripped of their own.

python -m benchmarks.docstrings

No score tells a true line from a false one, so it prints them all, to be read.
"""

import ast
import sysconfig
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks.diffusion import diffusion_report
from benchmarks.harness import Bench, Row, options, share
from benchmarks.scores import rouge_l

_LINES = range(3, 26)


def main() -> None:
    bench = Bench(options(__doc__, rows=50, takes_data=False).parse_args())
    functions = _functions()[bench.arguments.skip :][: bench.arguments.rows]
    results = [bench.result(_documented, name, function) for name, function in functions]
    print(f"tree otherwise unchanged  {share(results, 'is_intact')}")
    print(f"ROUGE-L, Lacuna           {fmean(result['rouge'] for result in results):.1f}")
    print(f"ROUGE-L, the template     {fmean(result['template_rouge'] for result in results):.1f}")
    print(f"median seconds            {median(result['seconds'] for result in results):.1f}")
    print(diffusion_report(results))
    for result in results:
        print(f"\n# {result['key'][-1]}: {result['real']}\n{result['text']}")


def _functions() -> list[tuple[str, ast.FunctionDef]]:
    """Public, documented, top-level functions of this Python's one-file modules, in a fixed random order."""
    functions = [
        (f"{path.stem}.{node.name}", node)
        for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_") and ast.get_docstring(node)
        if len(node.body) > 1 and len(ast.unparse(ast.Module(node.body[1:], [])).splitlines()) in _LINES
    ]
    Random(0).shuffle(functions)
    return functions


def _documented(bench: Bench, function: ast.FunctionDef) -> Row:
    real = _take_summary(function)
    code = ast.unparse(function) + "\n"
    reply = bench.reply("docstrings", code, language="python")
    tree = ast.parse(reply.text)
    summary, *_ = [_take_summary(node) for node in _definitions(tree)]
    bare = ast.parse(code)
    for node in _definitions(bare):
        _take_summary(node)
    return {
        "real": real,
        "summary": summary,
        "text": reply.text,
        "is_intact": bool(summary) and ast.dump(tree) == ast.dump(bare),
        "rouge": rouge_l(summary, real),
        "template_rouge": rouge_l(f"Return the {function.name}.", real),
        "seconds": reply.stats.seconds,
    }


def _definitions(tree: ast.AST) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]


def _take_summary(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
    """Removes the docstring, and gives its first sentence."""
    docstring = ast.get_docstring(node)
    if docstring is None:
        return ""
    del node.body[0]
    return " ".join(docstring.partition("\n\n")[0].split()).partition(". ")[0]


if __name__ == "__main__":
    main()
