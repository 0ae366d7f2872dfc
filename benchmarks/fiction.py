"""Sentences inside the paragraphs of real books, and continuations from the middle of one.

python -m benchmarks.fiction BOOK.txt... --rows 3

A book is plain text with a blank line between paragraphs. It draws that many places of each kind from each book. No
score tells whether a fill keeps the author's voice, so it prints them all, to be read.
"""

from pathlib import Path
from random import Random

from benchmarks.harness import Bench, Row, options
from lacuna.text.sentences import sentences_in

_CONTEXT_PARAGRAPHS, _SHOWN_CHARACTERS = 6, 300
_SENTENCES, _CHARACTERS = range(5, 12), range(300, 1000)


def main() -> None:
    parser = options(__doc__, rows=3, takes_data=False)
    parser.add_argument("books", type=Path, nargs="+")
    parser.add_argument("--continuations", type=int, default=2)
    parser.add_argument("--shape", default="continue", help="of a continuation")
    bench = Bench(arguments := parser.parse_args())
    for book in arguments.books:
        places = places_in(book.read_text(encoding="utf-8"))[arguments.skip :]
        gaps = [(before, "sentence", after) for before, after in places[: arguments.rows]]
        gaps += [(before, arguments.shape, "") for before, _ in places[arguments.rows :][: arguments.continuations]]
        for before, shape, after in gaps:
            fill = bench.result(_filled, f"{shape} {before[-80:]}", before, shape, after)["fill"]
            print(f"# {book.name}\n…{before[-_SHOWN_CHARACTERS:]}[{fill}]{after[:_SHOWN_CHARACTERS]}\n", flush=True)


def places_in(book: str) -> list[tuple[str, str]]:
    """The text on each side of a paragraph's third sentence, in a fixed random order."""
    paragraphs, places = book.split("\n\n"), []
    for at, paragraph in enumerate(paragraphs):
        if len(sentences := sentences_in(paragraph)) in _SENTENCES and len(paragraph) in _CHARACTERS:
            earlier = paragraphs[max(0, at - _CONTEXT_PARAGRAPHS) : at]
            places.append(("\n\n".join([*earlier, "".join(sentences[:2])]), "".join(sentences[3:])))
    Random(0).shuffle(places)
    return places


def _filled(bench: Bench, before: str, shape: str, after: str) -> Row:
    reply = bench.reply("fill", f"{before}{' ' * bool(after)}[[gap:{shape}]]{after}", language="prose")
    return {"fill": " " * bool(after) + "".join(edit.text for edit in reply.edits), "seconds": reply.stats.seconds}


if __name__ == "__main__":
    main()
