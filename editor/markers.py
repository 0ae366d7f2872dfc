"""The `[[gap]]` markers that a user writes in a text."""

import re

from editor.document import Gap, parse_shape
from model.errors import InputError

# assets/src/gaps.js has the same pattern.
MARKER = re.compile(r"\[\[gap(?::([^\[\]\r\n]{0,40}))?\]\]")
# Leaves alone what is probably a nested list or a wiki link: [[gap, 1]], [[gap], [1]], [[gap year]].
_MEANT_AS_MARKER = re.compile(r"\[\[gap(?::|\](?!,| for )|(?!\S)(?![^\]\r\n]{0,200}\]))")


def find_markers(text: str) -> list[Gap]:
    gaps = []
    for opening in _MEANT_AS_MARKER.finditer(text):
        marker = MARKER.match(text, opening.start())
        try:
            if marker is None:
                raise InputError("it does not end in ]]; write it as [[gap]] or [[gap:SHAPE]].")
            gaps.append(Gap(marker.start(), marker.end(), parse_shape(marker[1])))
        except InputError as error:
            line = len(re.findall(r"\r\n?|\n", text[: opening.start()])) + 1
            raise InputError(f"The marker on line {line} is malformed: {error}") from None
    return gaps
