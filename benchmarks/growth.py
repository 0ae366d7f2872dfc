"""How much more time and memory a job takes on ten times the input, for shapes that once took quadratic time.

python -m benchmarks.growth --guide none

Each job is given the same small piece of work in both sizes, so the growth is that of the work outside the model.
"""

import json
import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial

from benchmarks.harness import Bench, options
from lacuna.text.diff import unified_diff
from lacuna.text.files import text_file

_BUG = "def double(n):\n    return n + n + n\n"
_SLIP = "We recieve it.\n\n"


def _functions(count: int) -> str:
    return "# é\n" + "".join(f"def f{number}(a):\n    return a\n" for number in range(count))


def _arrows(count: int) -> str:
    return "const " + ",\n  ".join(f"f{number} = (a) => a" for number in range(count)) + ";\n"


@cache
def _notebook(cells: int, image: int) -> bytes:
    """Each code cell shows an image of so many characters."""
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBO" * (image // 4)}}
    code = {"cell_type": "code", "metadata": {}, "execution_count": 1, "source": ["plot(a)"], "outputs": [output]}
    prose = {"cell_type": "markdown", "metadata": {}, "source": ["It is *all* here.\n", "It is."]}
    listed = [prose | {"source": [_SLIP]}, *[code, prose] * (cells // 2)]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


# A job, a language, the large size, and the text for a size.
_SHAPES: dict[str, tuple[str, str, int, Callable[[int], str]]] = {
    "Fix, a line of spaces": ("fix", "python", 40_000, lambda n: f"{_BUG}{' ' * n}\n{_BUG}"),
    "Fix, functions": ("fix", "python", 8000, lambda n: _BUG + _functions(n)),
    "Docstrings, functions and an é": ("docstrings", "python", 8000, _functions),
    "Docstrings, arrow functions": ("docstrings", "javascript", 2000, _arrows),
    "Proofread, Markdown": ("proofread", "markdown", 8000, lambda n: _SLIP + "It is *all* [here](a).\n\n" * n),
    "Proofread, one line": ("proofread", "prose", 20_000, lambda n: _SLIP + "it is all here " * n),
    "Proofread, a line of spaces": ("proofread", "prose", 40_000, lambda n: f"{_SLIP}It{' ' * n}is."),
    "Proofread, reStructuredText": ("proofread", "rst", 4000, lambda n: _SLIP + "It is *all* ``here``.\n\n" * n),
    "Proofread, LaTeX": ("proofread", "latex", 4000, lambda n: _SLIP + "It is \\emph{all} $x$ here.\n\n" * n),
    "Proofread, HTML": ("proofread", "html", 8000, lambda n: _SLIP + "<p>It is <b>all</b> here.</p>" * n),
    "Proofread, comments": ("proofread", "python", 8000, lambda n: f"# {_SLIP}" + "a = 1  # It is here.\n" * n),
    "Fill, functions": ("fill", "python", 8000, lambda n: "size = [[gap]]\n" + _functions(n)),
    "Rewrite, paragraphs": ("rewrite", "prose", 8000, lambda n: "We all went home.\n\n" * n),
}


def main() -> None:
    bench = Bench(options(__doc__, rows=0, takes_data=False).parse_args())
    bench.reply("proofread", _SLIP)
    works: dict[str, tuple[Callable[[int], object], int]] = {
        name: (partial(_job, bench, job, language, text), size) for name, (job, language, size, text) in _SHAPES.items()
    }
    works["Notebook, cells"] = (partial(_proofread_notebook, bench, 0), 8000)
    works["Notebook, images of 100 kB"] = (partial(_proofread_notebook, bench, 100_000), 1000)
    for name, (work, size) in (works | {"--diff, repeated lines": (_diff, 30_000)}).items():
        small, large = (min(_seconds(work, each) for _ in range(2)) for each in (size // 10, size))
        less, more = (_megabytes(work, each) for each in (size // 10, size))
        times = f"{small:8.3f} s{large:8.3f} s{large / small:6.1f}x"
        print(f"{name:34}{size:7,}{times}{more:8.1f} MB{more / less:6.1f}x", flush=True)


def _seconds(work: Callable[[int], object], size: int) -> float:
    started = time.perf_counter()
    work(size)
    return time.perf_counter() - started


def _megabytes(work: Callable[[int], object], size: int) -> float:
    """The peak of Python's own objects, which leaves out tensors and syntax trees."""
    tracemalloc.start()
    work(size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _proofread_notebook(bench: Bench, image: int, size: int) -> bytes:
    """From the file's bytes to the new ones."""
    file = text_file("a.ipynb", _notebook(size, image))
    selection = {"start": 0, "end": file.decoded.text.index("it.") + 3}
    return file.encode(bench.reply("proofread", file.decoded.text, language="python", selection=selection).text)


def _job(bench: Bench, job: str, language: str, text: Callable[[int], str], size: int) -> None:
    fields = {} if job == "fill" else {"selection": {"start": 0, "end": len(_BUG) if job == "fix" else 17}}
    bench.reply(job, text(size), language=language, steps=4, **fields)


def _diff(size: int) -> bytes:
    old = [f"line {number % 200}\n".encode() for number in range(size)]
    new = [b"changed\n" if number % 50 == 0 else line for number, line in enumerate(old)]
    return unified_diff(b"".join(old), b"".join(new), "file")


if __name__ == "__main__":
    main()
