"""The `[[gap]]` markers that a user writes in a text."""

import re

from lacuna.errors import InputError
from lacuna.text.document import Gap, parse_shape
from lacuna.text.whitespace import LINE_END

USUAL_MARKER = "[[gap]]"
# assets/src/state/gaps.ts has the same pattern.
MARKER = re.compile(r"\[\[gap(?::([^\[\]\r\n]{0,40}))?\]\]")
# Leaves alone what is probably a nested list or a wiki link: [[gap, 1]], [[gap], [1]], [[gap year]].
_MEANT_AS_MARKER = re.compile(r"\[\[gap(?::|\](?!,| for )|(?!\S)(?![^\]\r\n]{0,200}\]))")


def find_markers(text: str, marker: str = USUAL_MARKER) -> list[Gap]:
    pattern = MARKER if marker == USUAL_MARKER else _pattern_for(marker)
    gaps = []
    for opening in (_MEANT_AS_MARKER if marker == USUAL_MARKER else pattern).finditer(text):
        found = pattern.match(text, opening.start())
        try:
            if found is None:
                raise InputError("it does not end in ]]; write it as [[gap]] or [[gap:SHAPE]].")
            gaps.append(Gap(found.start(), found.end(), parse_shape(found[1]), is_marker=True))
        except InputError as error:
            line = len(LINE_END.findall(text, 0, opening.start())) + 1
            raise InputError(f"The marker on line {line} is malformed: {error}") from None
    return gaps


def _pattern_for(marker: str) -> re.Pattern[str]:
    """A shape goes before the closing brackets, if the marker has any: <FILL:line>."""
    if not marker.strip():
        raise InputError(
            "The marker is empty; give some text that the document does not otherwise hold, such as <FILL>."
        )
    bracketed = re.fullmatch(r"(.*\w)(\W+)", marker)
    if not bracketed:
        return re.compile(rf"{re.escape(marker)}((?!))?")
    return re.compile(rf"{re.escape(bracketed[1])}(?::(\w{{0,40}}))?{re.escape(bracketed[2])}")
