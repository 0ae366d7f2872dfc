"""The comments of SQL. A file does not say its dialect, and the dialects differ on where a string ends."""

import re
from collections.abc import Iterator

from lacuna.events import Edit
from lacuna.text.document import Span, Spans, apply_edits


def _quoted(mark: str, *, has_escapes: bool = False) -> str:
    inside = rf"[^{mark}\\]|\\." if has_escapes else f"[^{mark}]"
    return rf"{mark}(?:{inside}|{mark}{mark})*+{mark}"


def _dialect(strings: str, own_comment: str = "(?!)") -> re.Pattern[str]:
    return re.compile(
        # MySQL runs /*! */, and /*+ */ steers the planner. The lines are those of psql, SQL*Plus and the like.
        rf"(?ims)(?P<code>/\*M?[!+].*?(?:\*/|\Z))|(?P<comment>--[^\n]*)|(?P<block>/\*)|(?P<remark>{own_comment})"
        r"|(?P<command>^ *(?:\\\w|(?:prompt|rem(?:ark)?) )[^\n]*)|(?P<dollar>\$(?:[^\W\d]\w*)?\$)"
        rf"|(?P<string>{strings})|(?P<stray>['\"`])|(?P<end>;)|\w[\w$]*"
    )


_NAMES = "|".join(map(_quoted, '"`'))
_PLAIN, _ESCAPED = _quoted("'"), _quoted("'", has_escapes=True)
_ORACLE = r"n?q'(?:\[.*?(?:\]'|\Z)|\(.*?(?:\)'|\Z)|\{.*?(?:\}'|\Z)|<.*?(?:>'|\Z)|(?P<mark>\S).*?(?:(?P=mark)'|\Z))"
_TRIPLE = r"(?P<triple>'''|\"\"\").*?(?:(?P=triple)|\Z)"
_ESCAPING = "|".join([_ESCAPED, _quoted('"', has_escapes=True), _quoted("`")])
_DIALECTS = (
    _dialect(rf"e{_ESCAPED}|{_ORACLE}|{_PLAIN}|{_NAMES}"),  # PostgreSQL, Oracle
    _dialect(rf"{_PLAIN}|{_NAMES}|\[[^\[\]\n]*\]"),  # SQL Server, SQLite
    _dialect(_ESCAPING, r"#[^\n]*"),  # MySQL
    _dialect(rf"{_TRIPLE}|{_ESCAPING}", r"(?:#|//)[^\n]*"),  # BigQuery, Snowflake
)
_BLOCK_MARK = re.compile(r"/\*|\*/")
_COPY = re.compile(r"(?is)\\?copy\b.*\bfrom\s+stdin\b")
_END_OF_ROWS = re.compile(r"(?m)^\\\.$|\Z")
_BEFORE_BODY = re.compile(r"(?i)\b(?:as|(do))\s*\Z")
_LANGUAGE = re.compile(r"(?i)\blanguage\s+'?(\w+)")
_DELIMITER = re.compile(r"(?im)^ *delimiter +\$\$")
_REACH = 400  # characters on either side of a function's body, in which its language is named


def sql_comments(code: str) -> list[Span]:
    """Those that are comments in every dialect in which the code is well quoted, or else in all."""
    sound = _readings(code)
    agreed = [Spans(span for span, kind in each if kind in ("comment", "remark")) for each in sound]
    return [span for span, kind in sound[0] if kind == "comment" and all(each.cover(span[0]) for each in agreed)]


def in_standard_quoting(code: str) -> str:
    """With the same offsets, and no quotation mark inside strings and rows at which the grammar would lose its way."""
    if "\\" not in code:
        return code
    spans = [span for span, kind in _readings(code)[0] if kind == "text"]
    return apply_edits(code, [Edit(a, b, re.sub(r"['\"`]|/(?=\*)", "_", code[a:b]), 0.0) for a, b in spans])


def _readings(code: str) -> list[list[tuple[Span, str]]]:
    # There $$ ends a statement, and opens no string.
    code = code.replace("$$", "; ") if _DELIMITER.search(code) else code
    readings = [list(_tokens(code, dialect, 0, len(code))) for dialect in _DIALECTS]
    return [each for each in readings if all(kind != "stray" for _, kind in each)] or readings


def _tokens(code: str, dialect: re.Pattern[str], at: int, stop: int) -> Iterator[tuple[Span, str]]:
    """Comments, rows, the text of strings with escapes, and the quotation marks that cannot be right."""
    statement, is_nested = None, at > 0
    while token := dialect.search(code, at, stop):
        (start, at), kind = token.span(), token.lastgroup or ""
        if kind == "block":
            end = _end_of_block(code, start, stop)
            yield (start, at := end or stop), "comment" if end else "stray"
        elif kind in ("comment", "remark"):
            yield (start, at), kind
        elif kind == "stray" or (kind == "string" and token[0][-1] == "'" and code[at : at + 1].isalpha()):
            yield (start, at), "stray"
            at = stop if kind == "stray" else at
        elif kind == "string" and token[0][0] in "'\"" and "\\" in token[0]:
            yield (start + 1, at - 1), "text"
        elif kind == "dollar":
            end = found if (found := code.find(token[0], at, stop)) >= 0 else stop
            if not is_nested and _is_sql_body(code, (start, end), statement or 0):
                yield from _tokens(code, dialect, at, end)
            at = min(stop, end + len(token[0]))
        elif kind in ("end", "command"):
            has_rows = _COPY.match(code, start if statement is None else statement, at) or _COPY.match(token[0].strip())
            if has_rows and (rows := _END_OF_ROWS.search(code, at, stop)):
                yield (at, at := rows.end()), "text"
            statement = None
        elif statement is None or token[0].lower() == "copy":
            statement = start


def _end_of_block(code: str, start: int, stop: int) -> int | None:
    """Some dialects nest them."""
    depth = 0
    for mark in _BLOCK_MARK.finditer(code, start, stop):
        if not (depth := depth + (1 if mark[0] == "/*" else -1)):
            return mark.end()
    return None


def _is_sql_body(code: str, body: Span, statement: int) -> bool:
    before = code[max(statement, body[0] - _REACH) : body[0]]
    if not (lead := _BEFORE_BODY.search(before)):
        return False
    named = _LANGUAGE.search(before + code[body[1] : body[1] + _REACH].partition(";")[0])
    return named[1].lower() in ("sql", "plpgsql") if named else bool(lead[1])
