"""Differences between two texts: by line for `git apply`, and by word for the page."""

import difflib
import os
import re
from collections.abc import Hashable, Sequence
from typing import Any

from rapidfuzz.distance import Indel, Levenshtein

from lacuna.text.document import words_of
from lacuna.text.whitespace import LINE_END, usual_line_end

_LEAST_SHARED = 0.3


class _Matcher(difflib.SequenceMatcher[Hashable]):
    """difflib's own matching takes quadratic time where lines repeat."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        numbers = {line: number for number, line in enumerate([*old, *new])}
        self._sides = [[numbers[line] for line in side] for side in (old, new)]

    def get_opcodes(self) -> list[Any]:
        # With a hint, the search keeps near the diagonal, and widens only if it must.
        return Levenshtein.opcodes(self._sides[0], self._sides[1], score_hint=1).as_list()


def unified_diff(old: bytes, new: bytes, name: str) -> bytes:
    """Of bytes, so that it applies to a file in any encoding."""
    before, after = _lines(old), _lines(new)
    lines = []
    for hunk in _Matcher(before, after).get_grouped_opcodes():
        ranges = _range(hunk[0][1], hunk[-1][2]), _range(hunk[0][3], hunk[-1][4])
        lines.append("@@ -{} +{} @@\n".format(*ranges).encode())
        for tag, first, last, new_first, new_last in hunk:
            lines += [(b" " if tag == "equal" else b"-") + line for line in before[first:last]]
            lines += [b"+" + line for line in after[new_first:new_last] if tag != "equal"]
    if not lines:
        return b""
    header = b"--- %s\n+++ %s\n" % (_header_name(f"a/{name}"), _header_name(f"b/{name}"))
    return header + b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def differing_lines(old: str, new: str) -> list[tuple[int, int]]:
    """The runs of lines in the new text that are added or changed, whatever their ends."""
    starts = [0, *(end.end() for end in LINE_END.finditer(new)), len(new)]
    spans: list[tuple[int, int]] = []
    for tag, _, _, first, last in _Matcher(LINE_END.split(old), LINE_END.split(new)).get_opcodes():
        if tag != "equal" and first < last:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == starts[first] else starts[first], starts[last]))
    return spans


def word_diff(old: str, new: str) -> list[tuple[str, str]]:
    """Runs that are `equal`, `delete` or `insert`. Texts with little in common are not interleaved."""
    before, after = words_of(old), words_of(new)
    runs: list[tuple[str, str]] = []
    dropped = added = ""
    steps = Indel.opcodes(before, after)
    for number, step in enumerate(steps):
        own, other = "".join(before[step.src_start : step.src_end]), "".join(after[step.dest_start : step.dest_end])
        if step.tag == "equal" and (own != " " or number in (0, len(steps) - 1)):
            runs += [("delete", dropped), ("insert", added), ("equal", own)]
            dropped = added = ""
        else:
            dropped, added = dropped + own, added + other
    runs += [("delete", dropped), ("insert", added)]
    shared = sum(len(text.strip()) for tag, text in runs if tag == "equal")
    if shared < _LEAST_SHARED * min(len(old.strip()), len(new.strip())):
        runs = [("delete", old), ("insert", new)]
    return [run for run in runs if run[1]]


def with_line_ends_of(original: str, edited: str) -> str:
    """A browser's editor holds only LF. Each line gets back the end that it had; a new one gets the usual end."""
    ends, usual = LINE_END.findall(original), usual_line_end(original)
    if len(set(ends)) <= 1:
        return edited.replace("\n", usual)
    lines = edited.split("\n")
    # Each new line's number, to that of the old line that it is or replaces.
    steps = _Matcher(LINE_END.split(original), lines).get_opcodes()
    own = {new: old for step in steps for new, old in zip(range(*step[3:]), range(*step[1:3]), strict=False)}
    ended = (line + (ends[own[n]] if own.get(n, len(ends)) < len(ends) else usual) for n, line in enumerate(lines[:-1]))
    return "".join(ended) + lines[-1]


def _range(first: int, last: int) -> str:
    return str(last) if last - first == 1 else f"{first + (last > first)},{last - first}"


def _header_name(name: str) -> bytes:
    if re.search(r'["\\\t\n]', name):
        escaped = name.replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t").replace("\n", "\\n")
        return os.fsencode(f'"{escaped}"')
    return os.fsencode(name + "\t" * (" " in name))


def _lines(content: bytes) -> list[bytes]:
    # `splitlines` also breaks at lone CRs, which git does not.
    return re.findall(rb"[^\n]*\n|[^\n]+", content)
