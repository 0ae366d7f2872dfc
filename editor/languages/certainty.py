"""Which comments and docstrings are surely that. A parser or a lexer that has lost its way finds some in strings."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pygments.token import Error

from lacuna.languages.lexing import is_kind
from lacuna.languages.nodes import walk
from lacuna.languages.outline import Outline, outline_of
from lacuna.languages.record import Language
from lacuna.text.document import Span, Spans

_CELL = re.compile(r"(?m)^# %%(?!\S).*")
# A magic, or Jupytext's note in the header, hands a cell to another program.
_FOREIGN_CELL = re.compile(
    r"(?m)\A.*(?:\[raw\]|\blanguage=)|^ *%%(?!time|capture|prun)\w|^# (?:MAGIC )?%%?(?:R|sql|sh)\b"
)
_OPENS_TEXT = re.compile(r"[\"'`]|<<|/\*")
# How languages write long strings. A lexer often knows only the plainer forms of its own language's.
_QUOTATION = re.compile(
    r"(?s)(?P<long>\"\"\"|''').*?(?:(?P=long)|\Z)"
    r"|(?P<hashes>#{1,9})\".*?(?:\"(?P=hashes)|\Z)"
    r"|\b[rR](?P<quote>[\"'])(?P<dashes>-{0,9})[(\[{].*?(?:[)\]}](?P=dashes)(?P=quote)|\Z)"
    r"|\[\w+\|(?=\s*\n).*?(?:\|\]|\Z)"
    r"|(?P<short>\"|(?<!\w)')"
)
_QUOTATION_START = re.compile(r"[\"'#\[]|\b[rR](?=[\"'])")
_REST_OF_STRING = {mark: re.compile(rf"(?s)(?:[^{mark}\\]|\\.)*+{mark}?") for mark in "\"'"}
_HERE, _ENDER = re.compile(r"<<[-~]?(?:(\w+)| ?[\"']([^\"'\n]{1,80}))"), re.compile(r"(?m)^ *+(.{1,80}?);?$")
_DATA = re.compile(r"(?ms)^__DATA__$.*")
_MOST_REJECTED = 0.1  # of a file's lines
_AWAITS_VALUE = re.compile(r"[-=(\[{,+\\%]\s*\Z")


def certain_wording(code: str, language: Language) -> list[Span]:
    """Comments and docstrings, in reading order."""
    outline = outline_of(code, language)
    if not (language.frozen and (starts := [cell.start() for cell in _CELL.finditer(code)])):
        return sorted(_certain(outline, [*outline.spans("comment"), *map(outline.span_of, outline.docstrings)]))
    cells = list(pairwise([0, *starts, len(code)]))
    foreign = Spans(cell for cell in cells if _FOREIGN_CELL.search(code[slice(*cell)]))
    if outline.root and not outline.root.has_error:
        spans = _certain(outline, [*outline.spans("comment"), *map(outline.span_of, outline.docstrings)])
    else:
        spans = [span for cell in cells for span in _in_cell(code, cell, language)]
    return sorted(span for span in spans if not foreign.cover(span[0]))


def certain_comments(outline: Outline) -> list[Span]:
    return _certain(outline, outline.spans("comment"))


def _in_cell(code: str, cell: Span, language: Language) -> list[Span]:
    """One that does not parse may be in any language."""
    outline = Outline(code[slice(*cell)], language)
    if not outline.root or outline.root.has_error:
        return []
    docstrings = (outline.span_of(it) for it in outline.docstrings if not cell[0] or it.parent != outline.root)
    return [(cell[0] + a, cell[0] + b) for a, b in _certain(outline, [*outline.spans("comment"), *docstrings])]


def _certain(outline: Outline, spans: list[Span]) -> list[Span]:
    code, language = outline.code, outline.language
    if language.scan_comments:
        scanned = dict(language.scan_comments(code))
        spans = [(start, min(end, scanned[start])) for start, end in spans if start in scanned]
        # The scanner knows the language's strings, so an error of the grammar casts no doubt on a comment.
        if outline.root:
            return spans
    unsure = list(_misparsed(outline) if outline.root else _mislexed(outline))
    frozen = Spans([*unsure, *(line.span() for line in language.frozen_lines(code) if line[0][0] != "#")])
    # Some grammars let a comment stand anywhere, even in a string.
    strings, comments = Spans((a + 1, b) for a, b in outline.spans("string")), dict(outline.spans("comment"))
    return [it for it in spans if not (frozen.cover(it[0]) or (it[0] in comments and strings.cover(it[0])))]


def _misparsed(outline: Outline) -> Iterator[Span]:
    """Each error, and all that follows one in which a string may have opened."""
    assert outline.root
    code, whole = outline.code, Spans(outline.spans("string", "comment") if outline.root.has_error else ())
    for node in walk(outline.root, lambda node: not node.has_error):
        start, end = outline.span_of(node)
        if node.is_missing and (_OPENS_TEXT.search(node.type) or "heredoc" in node.type):
            yield outline.span_of(node.parent or node)[0], len(code)
            return
        if node.is_error:
            is_open = any(not whole.cover(it.start()) for it in _OPENS_TEXT.finditer(code, start, end))
            is_open = is_open or any(_OPENS_TEXT.search(it.type) for it in node.children)
            yield start, len(code) if is_open else end
            if is_open:
                return


def _mislexed(outline: Outline) -> Iterator[Span]:
    """The rest of a line that the lexer rejects, and what is quoted though the lexer may not know it."""
    code, errors, strings = outline.code, set[int](), list[Span]()
    for at, kind, text in outline.language.tokens(code + "\n"):
        errors.update([at] if kind is Error else [])
        strings += [(at, at + len(text))] * (is_kind(kind, "String") or is_kind(kind, "Scalar"))
    rejected: list[Span] = []
    for at in sorted(errors):
        rejected += [(at, _line_end(code, at))] if not rejected or at > rejected[-1][1] else []
    # Then it is another language's lexer: Perl's files and Prolog's end alike.
    yield from [(0, len(code))] if len(rejected) > 1 + code.count("\n") * _MOST_REJECTED else rejected
    comments = outline.spans("comment")
    for start, end in comments:
        # A lexer may take any long string that starts a line for a docstring.
        if code.startswith(('"""', "'''"), start) and _AWAITS_VALUE.search(code, max(0, start - 200), start):
            yield start, end
    yield from (data.span() for data in _DATA.finditer(code))
    yield from _quotations(code, Spans(comments), Spans(strings), errors)
    yield from _here_documents(code, Spans(comments))


def _quotations(code: str, comments: Spans, strings: Spans, errors: set[int]) -> Iterator[Span]:
    at, line_end = 0, -1
    while found := _QUOTATION_START.search(code, at):
        start, at = found.span()
        is_inside = comments.cover(start) or (strings.cover(start) and strings.cover(start - 1))
        if is_inside or not (whole := _QUOTATION.match(code, start)):
            continue
        if not whole["short"]:
            yield start, (at := whole.end())
        elif not strings.cover(start):
            line_end = line_end if start < line_end else _line_end(code, start)
            rest = _REST_OF_STRING[whole["short"]].match(code, at, len(code) if start in errors else line_end)
            yield start, (at := rest.end() if rest else at)


def _here_documents(code: str, comments: Spans) -> Iterator[Span]:
    """Without a line that ends it, << is an operator."""
    enders = defaultdict[str, list[int]](list)
    for line in _ENDER.finditer(code):
        enders[line[1]].append(line.start())
    for opener in _HERE.finditer(code):
        later = bisect_right(lines := enders[opener[1] or opener[2]], opener.end() - 1)
        yield from [(opener.end(), lines[later])] if later < len(lines) and not comments.cover(opener.start()) else []


def _line_end(code: str, offset: int) -> int:
    return end if (end := code.find("\n", offset)) >= 0 else len(code)
