"""What Pygments can tell of code: all that there is to go on for a language without a grammar."""

from collections.abc import Iterator

from lacuna.languages.record import Language
from lacuna.text.document import Span

_CAPTURES = {"Number": "number", "String": "string", "Name": "identifier"}


def lexed(code: str, language: Language) -> Iterator[tuple[Span, str]]:
    """Each token that is not white space, with the capture that a query would give it, or "name" for a definition's."""
    start, end, former = 0, 0, ""
    for at, kind, text in language.tokens(code + "\n"):
        capture = next((capture for name, capture in _CAPTURES.items() if is_kind(kind, name)), "")
        capture = "name" if kind[-1:] in (("Function",), ("Class",)) else "comment" if is_wording(kind) else capture
        capture = "operator" if kind[-1:] == ("Operator",) else capture
        # A lexer gives a string in parts, and may split an operator such as >=.
        if not (capture == former and at == end and capture in ("string", "operator")):
            yield from [((start, end), former)] if start < end else []
            start, former = at + len(text) - len(text.lstrip()), capture
        end = at + len(text if capture == "string" else text.rstrip())
    yield from [((start, end), former)] if start < end else []


def comment_start(line: str, language: Language) -> int | None:
    """In code that is still being written, where a parser would miss that a string is open."""
    if language.comment not in line and "/*" not in line:
        return None
    return next((start for (start, _), capture in lexed(line, language) if capture == "comment"), None)


def is_kind(kind: tuple[str, ...], name: str) -> bool:
    """Pygments counts preprocessor lines among comments, but they are code."""
    return name in list(kind) and not kind[-1].startswith("Preproc")


def is_wording(kind: tuple[str, ...]) -> bool:
    return is_kind(kind, "Doc") or (is_kind(kind, "Comment") and not is_kind(kind, "Hashbang"))
