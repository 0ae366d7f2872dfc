"""Which language a text is in. A language is `prose` or the first alias of a Pygments lexer."""

import re

from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name, guess_lexer
from pygments.util import ClassNotFound

from lacuna.model.errors import InputError
from lacuna.text.markers import MARKER

PROSE = "prose"
_WRITTEN_AS_PROSE = {PROSE, "text", "markdown", "restructuredtext", "org", "tex"}
_SAMPLE_CHARACTERS = 8000  # assets/src/languages.js sends no more than this
_SAMPLE_COLUMNS = 200

# Pygments guesses well from a file name or a #! line, but not from a pasted snippet. Each of these
# patterns is a sign of a language when it matches at the start of a line; the earlier language wins a tie.
_JAVASCRIPT = (
    r"(export )?(default )?(async )?function[ (*]|(export )?(const|let|var) [\w$\[{].*=|.*console\.\w+\("
    r"|.*\) => |.* [=!]== |import .* from ['\"]|.*\brequire\(|this\."
)
_C = r"#\s*(include|define|ifn?def)\b|(static )?(int|void|char|double|size_t) \**\w+\(|.*\b(printf|malloc)\(|typedef "
_SIGNS: dict[str, str | tuple[str, ...]] = {
    "python": (
        r"(async )?def [^(]+\(|class \w+(\(.*\))?:|import [\w.]+( as \w+|(, \w+)*)$|from [\w.]+ import "
        r"|(if|elif|while|with|except) (?!([a-z]+, )|([a-z]+ ){1,6}[a-z]+, [a-z]+ ).*:$"
        r"|for \w+(, \w+)* in .*:|(else|try|finally):$|self\.|print\(.*\)$"
    ),
    "javascript": _JAVASCRIPT,
    "typescript": (
        _JAVASCRIPT + r"|(export )?(interface \w+.*\{|type \w+ =)",
        r".*[\w?)]: (string|number|boolean|void|any|unknown)\b",
    ),
    "go": r"package \w+$|func [\w(].*\{|.*\w := |.*\bfmt\.\w+\(|type \w+ (struct|interface) \{",
    "rust": r"(pub )?(async )?fn \w+[(<]|let mut |use \w+::|impl[ <]|#\[derive|.*\b(println|vec|format)!",
    "java": r"(public|private|protected) [\w<>\[\], ]+[({;=]|.*System\.out\.|import [\w.*]+;|package [\w.]+;",
    "c": _C,
    "cpp": (_C, r".*\bstd::|template ?<|using namespace |#include <\w+>"),
    "ruby": r"def [\w.?!]+(\(.*\))?$|end$|puts |require ['\"]|.* do \|",
    "php": r"<\?php|\$\w+ = .*;$|.*function \w+\(\$",
    "bash": r"(echo|sudo|cd|mkdir|grep) \S|(fi|done|esac)$|.*; (then|do)$|export \w+=",
    "sql": r"(SELECT|FROM|WHERE|INSERT INTO|CREATE TABLE|GROUP BY|ORDER BY) |select .* from \w+.*;",
    "html": r"</?(!DOCTYPE|!doctype|html|head|body|div|span|p|ul|li|a|h\d|script|table)[ >]",
    "css": r"[a-z-]+: [^;=]+;$|[.#][\w-]+.*\{$",
    "json": r'[{\[]?\s*"[^"]+": ',
    "yaml": r"(- )?[a-z_][\w-]*:( \S*[^\s;,.])?$",
}
_CODE_LINE = re.compile(
    r"[\w.\[\]]+(, \w+)* ?[-+*/|:]?= ?\S|[\w.]+\(.*\);?$|.*[{}]$|.*[)\]];$|//|/\*|(return|raise|yield|assert) \S+$"
)
_SENTENCE_LINE = re.compile(r"(?:[^\W\d_][\w'’-]*[,;.]? ){5}|[A-Z][^=(){}]*[.!?][\"”]?$")
_NOT_PROSE_OR_CODE = re.compile(r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|/\*[\s\S]*?\*/|^```[\s\S]*?^```', re.MULTILINE)


def language_named(alias: str) -> str:
    if alias.lower() == PROSE:
        return PROSE
    try:
        return _canonical(get_lexer_by_name(alias).aliases[0])
    except ClassNotFound:
        raise InputError(
            f"'{alias[:40]}' is not a known language; use prose or a Pygments alias, such as python or js."
        ) from None


def detect_language(text: str, filename: str | None = None) -> str:
    sample = MARKER.sub("x", text[:_SAMPLE_CHARACTERS]).lstrip("\ufeff")
    lexer = find_lexer_class_for_filename(filename, sample) if filename else None
    # People keep anything in a .txt file.
    if lexer and lexer.aliases and lexer.aliases[0] != "text":
        return _canonical(lexer.aliases[0])
    if sample.startswith(("#!", "<?xml")):
        try:
            return _canonical(guess_lexer(sample[:_SAMPLE_COLUMNS]).aliases[0])
        except ClassNotFound:
            pass
    lines = [line.strip()[:_SAMPLE_COLUMNS] for line in _NOT_PROSE_OR_CODE.sub("", sample).splitlines()]
    return _language_of([line for line in lines if line])


def _language_of(lines: list[str]) -> str:
    signs = {
        language: [line for pattern in _patterns(signs) for line in lines if re.match(pattern, line)]
        for language, signs in _SIGNS.items()
    }
    best = max(signs, key=lambda language: len(signs[language]))
    code = set(signs[best]) | {line for line in lines if _CODE_LINE.match(line)}
    if len(code) <= sum(1 for line in lines if line not in code and _SENTENCE_LINE.match(line)):
        return PROSE
    if signs[best]:
        return best
    return "javascript" if any(line.endswith((";", "{")) for line in code) else "python"


def _patterns(signs: str | tuple[str, ...]) -> tuple[str, ...]:
    return (signs,) if isinstance(signs, str) else signs


def _canonical(alias: str) -> str:
    return PROSE if alias in _WRITTEN_AS_PROSE else alias
