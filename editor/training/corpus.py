"""The text of a folder: what is learned from and how often, and what is held out."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random

from lacuna.errors import InputError
from lacuna.languages.detection import detect_language
from lacuna.model.training.recipe import Data, Draw
from lacuna.text.files import read_file
from lacuna.text.folders import files_in
from lacuna.text.whitespace import normalized
from lacuna.training.examples import SLIPS, Source

_LEAST_IN_FILE, _LEAST_IN_FOLDER = 120, 1000  # characters
_GENERATED_LINE = re.compile(r"(?m)^.{201,}\n?")
_HELD_OUT_SHARE = 0.05

_Part = tuple[float, Sequence[Source]]  # sources, and their share of the examples


def training_data(folder: Path, shares: Mapping[str, float]) -> Data:
    """`shares` give subfolders a percentage of the examples. The other files divide the rest by their size."""
    if (rest := round(100 - sum(shares.values()), 6)) < 0:
        raise InputError(f"The shares add up to {100 - rest:g}%; give --share at most 100 in all.")
    found = {source: path for path in files_in(folder) if (source := _source_in(path))}
    groups: dict[str, list[Source]] = {name: [] for name in [*shares, ""]}
    for source, path in found.items():
        groups[next(name for name in groups if path.is_relative_to(folder / name))].append(source)
    trained, held_out = [], []
    for name, sources in groups.items():
        if not (share := shares.get(name, rest)):
            continue
        if _size(sources) < _LEAST_IN_FOLDER:
            if shares and not name:
                raise InputError(f"'{folder}' holds too little other text for the last {rest:g}%; --share all 100.")
            raise InputError(f"'{folder / name}' holds too little text to learn from; give a folder of code or prose.")
        kept, left_out = _split(sources)
        trained.append((share, kept))
        held_out.append((share, left_out))
    characters: Counter[str] = Counter()
    digest = hashlib.sha256()
    for source in found:
        characters[source.language.name] += len(source.text)
        digest.update(f"{source.text}\0".encode())
    description = {
        "folder": folder.resolve().name,
        "files": len(found),
        "characters": dict(characters.most_common()),
        "shares": dict(shares),
        "sha256": digest.hexdigest(),
    }
    return Data(_drawing_from(trained), _drawing_from(held_out), SLIPS, description)


def _split(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """Whole files are held out where there are enough, since the parts of one resemble each other."""
    trained, held_out = [], []
    room = wanted = max(2 * _LEAST_IN_FILE, int(_size(sources) * _HELD_OUT_SHARE))
    for source in Random(0).sample(sources, len(sources)):
        if len(source.text) <= room:
            held_out.append(source)
            room -= len(source.text)
        else:
            trained.append(source)
    if room > wanted / 2:
        text = (source := trained.pop()).text
        cut = text.rfind("\n", max(1, len(text) - 2 * room), -room) + 1 or len(text) - room
        trained.append(replace(source, text=text[:cut]))
        held_out.append(replace(source, text=text[cut:]))
    return trained, held_out


def _drawing_from(parts: Sequence[_Part]) -> Draw:
    sources = [source for _, part in parts for source in part]
    rates = [share / _size(part) for share, part in parts]
    sums = list(accumulate(rate * len(it.text) for rate, (_, part) in zip(rates, parts, strict=True) for it in part))
    return lambda random, tokens: random.choices(sources, cum_weights=sums)[0].example(random, tokens)


def _size(sources: Sequence[Source]) -> int:
    return sum(len(source.text) for source in sources)


def _source_in(path: Path) -> Source | None:
    """A file that is binary, huge, unreadable or data is none."""
    try:
        text = normalized(read_file(str(path)).decoded.text)
    except InputError:
        return None
    language = detect_language(text, path.name)
    text = text if language.is_prose else _GENERATED_LINE.sub("", text)
    return Source(text, language) if len(text.strip()) >= _LEAST_IN_FILE and not language.is_data else None
