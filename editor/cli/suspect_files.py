"""Which files of a folder a failing test points at."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lacuna.errors import LacunaError
from lacuna.jobs.fix.clues import mentioned_definitions
from lacuna.languages import LANGUAGES
from lacuna.languages.detection import detect_language
from lacuna.languages.outline import Outline
from lacuna.text.files import read_file
from lacuna.text.folders import files_in
from lacuna.text.whitespace import normalized
from lacuna.verify.reports import frames_in, is_test_file, names_file, words_in

_SUFFIXES = {f".{language.extension or language.name}" for language in LANGUAGES if language.grammar} | {".mjs", ".cjs"}
_MOST_READ = 2000
_MOST_TRIED = 3


def suspect_files(folder: Path, report: str, encoding: str | None) -> list[str]:
    """Those in the traceback, the deepest first; those that define what the report names; and what those import."""
    texts = dict(islice(_texts(folder, encoding), _MOST_READ))
    frames = [(name, number) for path, number, _ in frames_in(report)[::-1] for name in texts if names_file(path, name)]
    traced = [name for name, _ in frames]
    # A report may quote nothing of the test that failed.
    said = report + "\n".join("\n".join(texts[name].split("\n")[number - 1 : number]) for name, number in frames)
    words = words_in(said)
    naming = {
        name: len(list(mentioned_definitions(words, Outline(text, detect_language(text, name)))))
        for name, text in texts.items()
        if _shares(text, words)
    }
    defining = sorted(
        filter(naming.get, naming), key=lambda name: (not _is_imported(name, traced, texts), -naming[name])
    )
    imported = [name for name in texts if _is_imported(name, [*traced, *defining[:_MOST_TRIED]], texts)]
    sources = (
        name for name in (*traced, *defining, *imported) if not is_test_file(str(Path(name).relative_to(folder)))
    )
    return list(dict.fromkeys(sources))[:_MOST_TRIED]


def _texts(folder: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    for path in (path for path in files_in(folder) if path.suffix in _SUFFIXES):
        with suppress(LacunaError):
            yield str(path), normalized(read_file(str(path), encoding).decoded.text)


def _shares(text: str, words: set[str]) -> bool:
    return not words.isdisjoint(re.findall(r"\w+", text))


def _is_imported(name: str, importers: list[str], texts: dict[str, str]) -> bool:
    path = Path(name)
    module = path.parent.name if path.stem in ("__init__", "index") else path.stem
    statement = re.compile(rf"(?m)^.*\b(import|from|require|use|mod)\b.*\b{re.escape(module)}\b")
    return any(statement.search(texts[importer]) for importer in importers)
