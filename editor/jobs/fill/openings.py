"""How a line must open, where the code after it uses names that nothing defines. The guide cannot see those."""

from collections import Counter
from functools import lru_cache

from lacuna.jobs.fill.shapes import Place
from lacuna.text.document import words_of
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import undefined_names

_MOST_NAMES = 3


def opening_for(line: str, excerpt: str, place: Place, document: str) -> str:
    """`line` is the best fill so far, and `excerpt` the code with it. Empty if no name is lacking."""

    def is_only_after(name: str) -> bool:
        # The parser sees only a window, outside which it may well be defined.
        return 0 < _uses(place.after)[name] == _uses(document)[name]

    if place.line_before.strip() or not (
        names := list(filter(is_only_after, undefined_names(excerpt, place.language)))
    ):
        return ""
    indent = " " * indent_width(line)
    if line.endswith(":"):
        is_called = f"{names[0]}(" in place.after
        return indent + (f"def {names[0]}(" if is_called else f"for {', '.join(names[:_MOST_NAMES])} in")
    # The line may give one of several names already.
    given = line.partition(" = ")[0].strip()
    names = [given, *names] if given.isidentifier() and is_only_after(given) else names
    return f"{indent}{', '.join(names[:_MOST_NAMES])} ="


@lru_cache(2)
def _uses(text: str) -> Counter[str]:
    return Counter(words_of(text))
