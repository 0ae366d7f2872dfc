"""Which language a text is in."""

import re
from dataclasses import replace

from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name, guess_lexer
from pygments.util import ClassNotFound

from lacuna.errors import InputError
from lacuna.languages import LANGUAGES, PROSE, Language
from lacuna.text.markers import MARKER
from lacuna.text.notebooks import is_json, is_notebook

_WRITTEN_AS_PROSE = {"text": ""} | {
    name: name for name in ("markdown", "restructuredtext", "tex", "typst", "asciidoc", "org")
}
_ASCIIDOC = (".adoc", ".asciidoc")  # which Pygments does not know
_LOCK_FILE = re.compile(r"(?i)(?:\.lock|-lock\.(?:json|ya?ml)|\bgo\.sum)\Z")
_SAMPLE_CHARACTERS = 8000  # the page sends no more than this
_SAMPLE_COLUMNS = 200
_CODE_LINE = re.compile(
    r"[\w.\[\]]+(, \w+)* ?[-+*/|:]?= ?\S|[\w.]+\(.*\);?$|.*[{}]$|.*[)\]];$|//|/\*|(return|raise|yield|assert) \S+$"
)
_SENTENCE_LINE = re.compile(r"(?:[^\W\d_][\w'’-]*[,;.]? ){5}|[A-Z][^=(){}]*[.!?][\"”]?$")
_WORDY = re.compile(r"(?:\b[a-z]+,? ){6}")
_LETTER_LINE = re.compile(r"[A-Z][a-z]*(?: [\w'’]+)*,$|[A-Z][a-z]*(?: [\w'’]+)+:$")
_NOT_PROSE_OR_CODE = re.compile(r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|/\*[\s\S]*?\*/|^```[\s\S]*?^```', re.MULTILINE)


def language_of(text: str, alias: str | None, filename: str | None) -> Language:
    """Prose takes its markup from its file's name."""
    named = language_named(alias) if alias else None
    if named and not (named == PROSE and filename):
        return named
    detected = detect_language(text, filename)
    return detected if detected.is_prose or not named else named


def reads_as_code(line: str, language: Language) -> bool:
    line = line[:_SAMPLE_COLUMNS]
    return bool(
        _CODE_LINE.match(line) or (any(re.match(it, line) for it in language.signs) and not _WORDY.search(line))
    )


def language_named(alias: str) -> Language:
    if alias.lower() in (PROSE.name, "asciidoc"):
        return PROSE if alias.lower() == PROSE.name else _canonical("asciidoc")
    try:
        return _canonical(get_lexer_by_name(alias).aliases[0])
    except ClassNotFound:
        raise InputError(
            f"'{alias[:40]}' is not a known language; use prose or a Pygments alias, such as python or js."
        ) from None


def detect_language(text: str, filename: str | None = None) -> Language:
    sample = MARKER.sub("x", text[:_SAMPLE_CHARACTERS]).lstrip("\ufeff")
    if is_notebook(filename):
        return _canonical("json" if is_json(sample) else "python")
    if filename and filename.lower().endswith(_ASCIIDOC):
        return _canonical("asciidoc")
    if filename and _LOCK_FILE.search(filename):
        return Language("text", is_data=True)
    # As it is first, since .C is C++.
    lexers = (find_lexer_class_for_filename(name, sample) for name in (filename, filename.lower())) if filename else ()
    lexer = next(filter(None, lexers), None)
    # People keep anything in a .txt file.
    if lexer and lexer.aliases and lexer.aliases[0] != "text":
        return _canonical(lexer.aliases[0])
    if sample.startswith(("#!", "<?xml")):
        try:
            return _canonical(guess_lexer(sample[:_SAMPLE_COLUMNS]).aliases[0])
        except ClassNotFound:
            pass
    lines = [line.strip()[:_SAMPLE_COLUMNS] for line in _NOT_PROSE_OR_CODE.sub("", sample).splitlines()]
    if any(re.match(r"\\(?:begin|documentclass|(?:sub)*section)[{\[]", line) for line in lines):
        return _canonical("tex")
    return _language_of([line for line in lines if line])


def _language_of(lines: list[str]) -> Language:
    signs = {
        language: [line for pattern in language.signs for line in lines if re.match(pattern, line)]
        for language in LANGUAGES
    }
    best = max(signs, key=lambda language: len(signs[language]))
    code = set(signs[best]) | {line for line in lines if _CODE_LINE.match(line)}
    if len(code) <= sum(1 for line in lines if line not in code and _SENTENCE_LINE.match(line)):
        return PROSE
    # A letter may list things as YAML does.
    if best.name == "yaml" and len(code) <= sum(
        bool(_LETTER_LINE.match(it) or _SENTENCE_LINE.match(it)) for it in lines
    ):
        return PROSE
    if signs[best]:
        return best
    return _canonical("javascript" if any(line.endswith((";", "{")) for line in code) else "python")


def _canonical(name: str) -> Language:
    name = "sql" if name.endswith("sql") else name  # Pygments guesses at a dialect
    known = (language for language in LANGUAGES if language.name == name)
    return replace(PROSE, markup=_WRITTEN_AS_PROSE[name]) if name in _WRITTEN_AS_PROSE else next(known, Language(name))
