"""Gathers training text from checkouts of its sources, without the files that overlap an evaluation set.

python -m benchmarks.corpus OUT --suffixes .py --sources CHECKOUT... --avoid DATA.jsonl.gz...
"""

import argparse
import html
import re
from pathlib import Path

from benchmarks.harness import read_rows
from benchmarks.scores import runs_of, words_in

_SHARED_WORDS = 13


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--suffixes", nargs="+", required=True, help="of the files to take; .xhtml for a book")
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--avoid", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    if missing := [source for source in arguments.sources if not source.is_dir()]:
        parser.error(f"'{missing[0]}' is not a folder")
    if arguments.out.exists():
        parser.error(f"'{arguments.out}' exists")
    rows = [row for path in arguments.avoid for row in read_rows(path)]
    texts = {str(value).replace("\\n", " ") for row in rows for key, value in row.items() if key != "test"}
    known = {run for text in texts for run in runs_of(words_in(text), _SHARED_WORDS)}
    arguments.out.mkdir(parents=True)
    for index, source in enumerate(arguments.sources):
        paths = [path for path in sorted(source.rglob("*")) if path.suffix in arguments.suffixes and path.is_file()]
        kept = 0
        for path in paths:
            if (text := _text_of(path)) and known.isdisjoint(runs_of(words_in(text), _SHARED_WORDS)):
                kept += 1
                suffix = ".txt" if path.suffix == ".xhtml" else path.suffix
                (arguments.out / f"{index}-{source.name}-{kept}{suffix}").write_text(text, encoding="utf-8")
        print(f"{source.name}: {kept} of {len(paths)} files kept")


def _text_of(path: Path) -> str:
    """Of a Standard Ebooks page, only the paragraphs of the story."""
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix != ".xhtml":
        return text
    paragraphs = re.findall(r"<p>(.*?)</p>", text) if 'epub:type="bodymatter' in text else []
    return html.unescape(re.sub(r"<.*?>|[\u2060\u200a]", "", "\n\n".join(paragraphs))).replace("\xa0", " ")


if __name__ == "__main__":
    main()
