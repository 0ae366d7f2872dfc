"""Names that the code after a gap uses and nothing defines. The guide cannot see those, so a line opens with them."""

from collections import Counter
from keyword import iskeyword

from lacuna.jobs.fill.shapes import Place
from lacuna.model.privacy import private_cache
from lacuna.text.document import words_of
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import undefined_names

_MOST_NAMES = 3


def lacking_names(excerpt: str, place: Place, document: str) -> list[str]:
    """The parser sees only the excerpt, so a name that the document has elsewhere may well be defined."""
    return [name for name in undefined_names(excerpt, place.language) if _is_only_after(name, place, document)]


def opening_for(line: str, lacking: list[str], place: Place, document: str) -> str:
    """`line` is the best fill so far, which lacks these names. Empty if it is no use to try."""
    if place.line_before.strip() or not lacking:
        return ""
    indent, opens_body = " " * indent_width(line), line.endswith(":")
    if opens_body and f"{lacking[0]}(" in place.after:
        return f"{indent}def {lacking[0]}("
    # The line may give some of several names already.
    given = words_of(line.partition(" in " if opens_body else " = ")[0])
    wanted = {*lacking, *(word for word in given if word.isidentifier() and not iskeyword(word))}
    names = ", ".join(
        [name for name in _uses(place.after) if name in wanted and _is_only_after(name, place, document)][:_MOST_NAMES]
    )
    return f"{indent}for {names} in" if opens_body else f"{indent}{names} ="


def _is_only_after(name: str, place: Place, document: str) -> bool:
    return 0 < _uses(place.after)[name] == _uses(document)[name]


@private_cache(2)
def _uses(text: str) -> Counter[str]:
    """In the order of their first."""
    return Counter(words_of(text))
