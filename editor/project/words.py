"""What proofreading reads beside the text: the user's dictionary, and the other files of a folder."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pygments.lexers import find_lexer_class_for_filename
from typer import get_app_dir

from lacuna.errors import InputError, LacunaError
from lacuna.jobs.proofread.lexicon import is_easy_slip, words_in_code
from lacuna.jobs.prose import WORD, Prose
from lacuna.languages.detection import detect_language
from lacuna.text.english import is_word
from lacuna.text.files import label_of, read_file
from lacuna.text.notebooks import is_notebook
from lacuna.text.whitespace import normalized

_FORMAT = 1
_MOST_READ = 2000  # files
_MOST_WORDS = 50_000
_LONGEST_WORD = 30
_NOT_FOR_READERS = re.compile(r"(?i)(?:.*[-_.])?(?:requirements|constraints|robots|licen[cs]e|copying)(?:[-_.].*)?")
_PLAIN_NAMES = re.compile(
    r"(?i).*\.(?:te?xt|adoc|asciidoc)|readme|news|changes|changelog|contributing|install|todo|notes"
)


def dictionary_words(name: str | None) -> list[str]:
    """From that file or, with none named, from the user's own if they have one."""
    usual = Path(get_app_dir("lacuna")) / "dictionary.txt"
    if name is None and not usual.is_file():
        return []
    text = read_file(name := name or str(usual)).decoded.text.lstrip("\ufeff")
    if (found := re.match(r"# *format:? *(\d{1,9})", text)) and int(found[1]) > _FORMAT:
        raise InputError(f"{label_of(name)} is a dictionary from a newer Lacuna; upgrade, or name another.")
    return WORD.findall(re.sub(r"#[^\r\n]*", "", normalized(text).replace("’", "'")))


def holds_prose(name: str, text: str) -> bool:
    """Whether a file that was found in a folder is known to have prose or comments."""
    name = Path(name).name
    if _PLAIN_NAMES.fullmatch(name) and name != "CMakeLists.txt":
        lines = [line for line in text[:20_000].splitlines() if line.strip()]
        wordy = sum(len(line) for line in lines if re.search(r"[^\W\d]\S* [^\W\d]+\S? [^\W\d]", line[:200]))
        return not _NOT_FOR_READERS.fullmatch(name) and wordy > sum(map(len, lines)) / 2
    return (is_notebook(name) or find_lexer_class_for_filename(name) is not None) and not re.match(
        r"(?i)licen[cs]e\.(md|rst)", name
    )


def project_words(names: Iterable[str], encoding: str | None) -> list[str]:
    """Those that no dictionary has, and that the files' code defines or their prose repeats."""
    defined, uses = set[str](), Counter[str]()
    for name in islice(names, _MOST_READ):
        with suppress(LacunaError):
            text = normalized(read_file(name, encoding).decoded.text)
            if holds_prose(name, text):
                prose = Prose(text, detect_language(text, name))
                defined |= words_in_code(prose.other_text())
                uses.update(each.text[slice(*word)].lower() for each in prose.all_sentences for word in each.words)
            elif _NOT_FOR_READERS.fullmatch(Path(name).name):
                defined |= words_in_code(text)
    found = defined | {word for word, count in uses.items() if count > 2}
    unknown = (word for word in sorted(found & uses.keys()) if len(word) <= _LONGEST_WORD and not is_word(word))
    return [word for word in unknown if word in defined or not is_easy_slip(word)][:_MOST_WORDS]
