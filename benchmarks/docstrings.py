"""Docstrings for functions that real projects have left undocumented, each written in its own file.

python -m benchmarks.docstrings FOLDER... --rows 20

It draws that many from each folder, outside its tests. No score tells a true line from a false one, so it prints
them all, to be read.
"""

from pathlib import Path
from random import Random
from statistics import median

from benchmarks.diffusion import diffusion_report
from benchmarks.harness import Bench, Row, options, share
from lacuna.languages import Language
from lacuna.languages.definitions import undocumented
from lacuna.languages.detection import detect_language
from lacuna.languages.outline import Outline
from lacuna.languages.record import Definition
from lacuna.text.whitespace import line_at, normalized

_LINES = range(2, 26)


def main() -> None:
    parser = options(__doc__, rows=20, takes_data=False)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=16)
    bench = Bench(arguments := parser.parse_args())
    results = [
        bench.result(_documented, f"{path.relative_to(folder.parent)} {found.name} {found.span[0]}", code, kind, found)
        for folder in arguments.folders
        for path, code, kind, found in _functions(folder)[arguments.skip :][: arguments.rows]
    ]
    for result in results:
        print(f"# {result['key'][-1]}\n{result['text']}\n")
    print(f"documented      {share(results, 'is_documented')}")
    print(f"median seconds  {median(result['seconds'] for result in results):.1f}")
    print(diffusion_report(results))


def _functions(folder: Path) -> list[tuple[Path, str, Language, Definition]]:
    """Of the folder's commonest language, in a fixed random order."""
    paths = [it for it in sorted(folder.rglob("*")) if it.suffix and it.is_file()]
    paths = [it for it in paths if not any(word in str(it.relative_to(folder)).lower() for word in ("test", "spec"))]
    by_suffix = {suffix: detect_language("", f"a{suffix}") for suffix in {path.suffix for path in paths}}
    suffixes = [path.suffix for path in paths if by_suffix[path.suffix].docstring]
    language, found = by_suffix[suffix := max(sorted(set(suffixes)), key=suffixes.count)], []
    assert language.docstring
    for path in (path for path in paths if path.suffix == suffix):
        outline = Outline(code := normalized(path.read_text(encoding="utf-8-sig")), language)
        types = {scope.name for scope in outline.scopes if scope.is_type and language.name != "sql"}
        found += [
            (path, code, language, each)
            for each in undocumented(outline, language.docstring)
            if code.count("\n", *each.span) + 1 in _LINES and each.name not in types
        ]
    Random(0).shuffle(found)
    return found


def _documented(bench: Bench, code: str, language: Language, definition: Definition) -> Row:
    (start, end), steps = definition.span, bench.arguments.steps
    selection = {"start": start, "end": start + 1}
    reply = bench.reply("docstrings", code, language=language.name, selection=selection, steps=steps)
    text = reply.text[line_at(code, start)[0] : end + len(reply.text) - len(code)]
    return {"text": text, "is_documented": bool(reply.edits), "seconds": reply.stats.seconds}


if __name__ == "__main__":
    main()
