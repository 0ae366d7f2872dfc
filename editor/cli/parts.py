"""A job on some lines of a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lacuna.errors import InputError
from lacuna.events import Edit, Frame, Reply, Stats
from lacuna.text.document import Span, Spans, apply_edits
from lacuna.text.markers import USUAL_MARKER, find_markers
from lacuna.text.whitespace import LINE_END


def selection_of(text: str, lines: range) -> dict[str, int]:
    starts = [0, *(end.end() for end in LINE_END.finditer(text) if end.end() < len(text))]
    if lines[0] > len(starts):
        raise InputError(f"--lines starts at line {lines[0]}, and the file has {len(starts)}; choose an earlier one.")
    return {"start": starts[lines[0] - 1], "end": starts[lines[-1]] if lines[-1] < len(starts) else len(text)}


def options_for(spans: Sequence[Span], text: str, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those of each run that it takes to work on these spans alone."""
    if "selection" in options:
        return [{**options, "selection": {"start": a, "end": b}} for a, b in spans if text[a:b].strip()]
    covered, markers = Spans(spans), find_markers(text, options.get("marker") or USUAL_MARKER)
    # Markers elsewhere stay as they are.
    gaps = [{"start": gap.start, "end": gap.end, "shape": gap.shape} for gap in markers if covered.cover(gap.start)]
    return [{**options, "gaps": gaps}] * bool(gaps)


def joined(text: str, runs: Sequence[Iterator[Frame | Reply]]) -> Iterator[Frame | Reply]:
    """One reply for several runs on one text. Of two edits of one place, the first stands."""
    replies: list[Reply] = []
    for event in (event for run in runs for event in run):
        if isinstance(event, Frame):
            yield event
        else:
            replies.append(event)
    edits: list[Edit] = []
    for edit in sorted((edit for reply in replies for edit in reply.edits), key=lambda edit: edit.start):
        if not edits or (edit.start >= edits[-1].end and edit.start != edits[-1].start):
            edits.append(edit)
    steps, tokens, seconds = (sum(getattr(it.stats, name) for it in replies) for name in ("steps", "tokens", "seconds"))
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for reply in replies for item in getattr(reply, name) or ()))
        for name in ("notes", "suggestions", "heat", "flags")
        if any(getattr(reply, name) is not None for reply in replies)
    }
    if "suggestions" in lists:
        lists["suggestions"] = tuple(sorted(lists["suggestions"], key=lambda suggestion: -suggestion.score))
        lists["finding"] = max(replies, key=lambda it: it.suggestions[0].score if it.suggestions else 0.0).finding
    yield replace(
        replies[0], text=apply_edits(text, edits), edits=tuple(edits), stats=Stats(steps, tokens, seconds), **lists
    )
