"""Whether code that is being typed ends in a header. A parser is no help, since the body is not there yet."""

import re

from lacuna.languages.lexing import lexed
from lacuna.languages.record import Language
from lacuna.text.whitespace import indent_width

_LOOKBACK_CHARACTERS = 4000
_COMPOUND = r"(async )?(def|class|if|elif|else|for|while|with|try|except|finally|match|case|default)\b.*:"
_BRACED = r".*([)>]|\b(else|try|do|finally|loop)) ?\{|.*\b(func|fn|fun|function|class|if|for|while|switch|match)\b.*\{"
_WORDED = r".* (do( \|.*\|)?|then)|def .*\)"
_HEADERS = {"python": _COMPOUND, "ruby": _WORDED, "bash": f"{_BRACED}|{_WORDED}"}


def header_depth(before: str, language: Language) -> int | None:
    """The indentation of the header whose last mark ends the text, if one does."""
    if not re.search(r"([:{)|]|\bdo|\bthen)\Z", before[-5:]):
        return None
    code = before[-_LOOKBACK_CHARACTERS:]
    lexemes, opened, words = list(lexed(code, language)), 0, list[str]()
    if not lexemes or lexemes[-1][1] in ("comment", "string"):
        return None
    # Back to the start of the line on which its brackets opened.
    for (start, end), kind in reversed(lexemes):
        text = {"string": '""', "comment": ""}.get(kind, code[start:end])
        opened += sum(map(text.count, ")]")) - sum(map(text.count, "(["))
        words.append(" " * code[start - 1 : start].isspace() + text)
        if opened <= 0 and not (indent := code[:start].rpartition("\n")[2]).strip():
            if opened and code.endswith(":"):
                return None
            pattern = _HEADERS.get(language.name, f"{_BRACED}|(case .*|default):")
            return indent_width(indent) if re.fullmatch(pattern, "".join(reversed(words)).strip()) else None
    return None
