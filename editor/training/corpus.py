"""The text of a folder, as excerpts of about one function or two paragraphs."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from lacuna.errors import InputError
from lacuna.languages import Language
from lacuna.languages.detection import detect_language
from lacuna.languages.outline import Outline
from lacuna.model.training.recipe import Data, Example, Line, Split
from lacuna.text.document import Span
from lacuna.text.files import read_file
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import normalized
from lacuna.training.examples import example_from, line_from, logic_lines

_USUAL_CHARACTERS = 520
_LEAST_CHARACTERS = 120
_LONGEST_LINE = 200
_LONGEST_SENTENCE = 400
_LEAST_EXCERPTS = 4
_HELD_OUT_SHARE = 0.05


@dataclass(frozen=True)
class _Excerpt:
    text: str
    language: Language


def training_data(folder: Path, paths: Iterable[Path]) -> Data:
    by_file = [excerpts for path in paths if (excerpts := _excerpts_in(path))]
    # Whole files are held out where there are enough, since the parts of one resemble each other.
    Random(0).shuffle(by_file)
    excerpts = list(dict.fromkeys(excerpt for excerpts in by_file for excerpt in excerpts))
    if len(excerpts) < _LEAST_EXCERPTS:
        raise InputError(f"'{folder}' holds too little text to learn from; give a folder with code or prose in it.")
    held_out: set[_Excerpt] = set()
    wanted = max(1, int(len(excerpts) * _HELD_OUT_SHARE))
    for group in by_file:
        held_out.update(group if len(held_out) + len(group) <= wanted else [])
    held_out = held_out or set(excerpts[-wanted:])
    description = {
        "folder": folder.resolve().name,
        "files": len(by_file),
        "excerpts": dict(Counter(excerpt.language.name for excerpt in excerpts).most_common()),
        "sha256": hashlib.sha256("\0".join(excerpt.text for excerpt in excerpts).encode()).hexdigest(),
    }
    trained, tested = ([excerpt for excerpt in excerpts if (excerpt in held_out) == side] for side in (False, True))
    return Data(Split(partial(_draw, trained), partial(_draw, tested)), _lines(trained, tested), description)


def _lines(trained: Sequence[_Excerpt], tested: Sequence[_Excerpt]) -> Split[Line] | None:
    sides = [[excerpt for excerpt in side if _spans_in(excerpt)] for side in (trained, tested)]
    if not sides[1]:
        sides = [sides[0][:-1], sides[0][-1:]]
    return Split(*(partial(_draw_line, side) for side in sides)) if all(sides) else None


def _spans_in(excerpt: _Excerpt) -> list[Span]:
    return [] if excerpt.language.is_prose else logic_lines(Outline(excerpt.text, excerpt.language))


def _draw_line(excerpts: Sequence[_Excerpt], random: Random) -> Line:
    excerpt = random.choice(excerpts)
    return line_from(excerpt.text, _spans_in(excerpt), random)


def _draw(excerpts: Sequence[_Excerpt], random: Random) -> Example:
    excerpt = random.choice(excerpts)
    return example_from(excerpt.text, excerpt.language, random)


def _excerpts_in(path: Path) -> list[_Excerpt]:
    """A file that is binary, huge or unreadable has none."""
    try:
        text = normalized(read_file(str(path)).decoded.text)
    except InputError:
        return []
    language = detect_language(text, path.name)
    runs = _prose_runs(text) if language.is_prose else _code_runs(Outline(text, language))
    return [_Excerpt(run, language) for run in runs if len(run.strip()) >= _LEAST_CHARACTERS]


def _code_runs(outline: Outline) -> Iterator[str]:
    """Cut before a definition where one is near."""
    run = ""
    for found in re.finditer(r".*\n?", outline.code):
        line = found[0]
        if len(run) > _USUAL_CHARACTERS * (0.7 if outline.is_header(found.span()) else 1.25):
            yield run.strip("\n") + "\n"
            run = ""
        run += line if len(line) <= _LONGEST_LINE else ""
    yield run.strip("\n") + "\n"


def _prose_runs(text: str) -> Iterator[str]:
    run = ""
    starts = ((each, start) for each in sentences_in(text) for start in range(0, len(each), _LONGEST_SENTENCE))
    for sentence, start in starts:
        if len(run) > _USUAL_CHARACTERS:
            yield run.strip()
            run = ""
        run += sentence[start : start + _LONGEST_SENTENCE]
    yield run.strip()
