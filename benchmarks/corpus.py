"""Gathers training text from checkouts of its sources, without what an evaluation set holds.

python -m benchmarks.corpus OUT --sources CHECKOUT... --avoid DATA.jsonl.gz...
"""

import argparse
import ast
import html
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import read_rows
from benchmarks.scores import runs_of, words_in

_SHARED_WORDS = 13
_DOCSTRING_LINES = 5
_CHARACTERS_PER_CHAPTER = 6000
_LONGEST_FUNCTION = 1100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--avoid", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    rows = [row for path in arguments.avoid for row in read_rows(path)]
    names = {row["entry_point"] for row in rows if "entry_point" in row}
    texts = {str(value).replace("\\n", " ") for row in rows for key, value in row.items() if key != "test"}
    known = {run for text in texts for run in runs_of(words_in(text), _SHARED_WORDS)}
    arguments.out.mkdir(parents=True)
    for source in arguments.sources:
        kept = dropped = 0
        for number, path in enumerate(sorted(source.rglob("*.*"))):
            units = list(_units(path)) if path.is_file() and "test" not in str(path.relative_to(source)) else []
            clean = [
                text
                for name, text in units
                if name not in names and not known & runs_of(words_in(text), _SHARED_WORDS).keys()
            ]
            kept, dropped = kept + len(clean), dropped + len(units) - len(clean)
            if clean:
                suffix = ".txt" if path.suffix == ".xhtml" else path.suffix
                (arguments.out / f"{source.name}-{number}{suffix}").write_text("\n\n".join(clean), encoding="utf-8")
        print(f"{source.name}: {kept} kept, {dropped} dropped")


def _units(path: Path) -> Iterator[tuple[str, str]]:
    """Functions or paragraphs, with their names."""
    if path.suffix == ".py":
        yield from _functions(path.read_text(encoding="utf-8"))
    elif path.suffix == ".js" and "src" in path.parts:
        yield "", re.sub(r"(?m)^(import | *\* @| *// eslint).*\n", "", path.read_text(encoding="utf-8"))
    elif path.suffix == ".xhtml" and 'epub:type="bodymatter' in (page := path.read_text(encoding="utf-8")):
        size = 0
        for paragraph in re.findall(r"<p>(.*?)</p>", page):
            if (size := size + len(paragraph)) < _CHARACTERS_PER_CHAPTER:
                yield "", html.unescape(re.sub(r"<.*?>|[\u2060\u200a]", "", paragraph)).replace("\xa0", " ")


def _functions(code: str) -> Iterator[tuple[str, str]]:
    """Long docstrings are cut short, so that the time goes to code."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return
    lines = code.splitlines(keepends=True)
    methods = [node for owner in tree.body if isinstance(owner, ast.ClassDef) for node in owner.body]
    for node in (node for node in [*tree.body, *methods] if isinstance(node, ast.FunctionDef)):
        kept, first = lines[node.lineno - 1 : node.end_lineno], node.body[0]
        if ast.get_docstring(node) and (first.end_lineno or 0) - first.lineno > _DOCSTRING_LINES:
            kept[first.lineno - node.lineno + _DOCSTRING_LINES : (first.end_lineno or 0) - node.lineno] = []
        text = textwrap.dedent("".join(kept))
        if len(node.body) > 2 and len(text) < _LONGEST_FUNCTION and (node not in methods or "self." not in text):
            yield node.name, text


if __name__ == "__main__":
    main()
