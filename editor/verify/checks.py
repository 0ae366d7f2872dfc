"""Where a document's own checks stand. A repair must not change them."""

import re
from collections.abc import Iterator

from lacuna.languages.outline import Outline
from lacuna.text.document import Span

_TEST = re.compile(
    r"(?m)^ *(?:def test_\w*\(|(?:function|const) test(?:_|[A-Z])|class Test[A-Z_]|class \w+\(.*TestCase\)).*"
)
_DOCTEST = re.compile(r">>>.*\n.*")
_MAIN = re.compile(r"(?m)^if __name__ *==.*(?:\n(?: .*)?(?=\n|\Z))*")
# Each with the lines that go on from it.
_ASSERTION = re.compile(r"(?m)^( *)(?:console\.)?assert\b.*(?:\n\1[ )\]}].*)*")


def check_spans(outline: Outline) -> Iterator[Span]:
    code = outline.code
    yield from (found.span() for found in _DOCTEST.finditer(code))
    yield from (outline.function_around(found.span()) for found in _TEST.finditer(code))
    yield from (found.span() for found in _MAIN.finditer(code) if _ASSERTION.search(found[0]))
    yield from (found.span() for found in _ASSERTION.finditer(code))
