"""`lacuna doc --missing`, which needs no model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lacuna.jobs.docstrings import undocumented_in
from lacuna.languages.detection import language_of
from lacuna.languages.outline import outline_of
from lacuna.text.files import TextFile
from lacuna.text.normalized import NormalizedText


def missing_docstrings(file: TextFile, parts: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """A line for each, in the form that editors jump to."""
    source, starts = NormalizedText(text := file.decoded.text, prefers_tabs=False), set()
    for options in parts:
        selection = options.get("selection") or {"start": 0, "end": len(text)}
        outline = outline_of(source.text, language_of(text, options["language"], file.name))
        found = undocumented_in(outline, source.span_of((selection["start"], selection["end"])))
        starts |= {(each.span[0], each.name) for each in found}
    line, last = 1, 0
    for start, name in sorted(starts):
        line, last = line + source.text.count("\n", last, start), start
        yield f"{file.name}:{line}: {name} has no docstring\n"
