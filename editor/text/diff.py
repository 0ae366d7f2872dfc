"""Differences between two texts: by line for `git apply`, and by word for the page."""

import difflib
import os
import re

from rapidfuzz.distance import Indel

from lacuna.text.document import words_of
from lacuna.text.whitespace import LINE_END, usual_line_end

_LEAST_SHARED = 0.3


def unified_diff(old: bytes, new: bytes, name: str) -> bytes:
    """Of bytes, so that it applies to a file in any encoding."""
    old_name, new_name = (_header_name(f"{side}/{name}") for side in "ab")
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new), old_name, new_name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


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
    steps = difflib.SequenceMatcher(None, LINE_END.split(original), lines).get_opcodes()
    own = {new: old for step in steps for new, old in zip(range(*step[3:]), range(*step[1:3]), strict=False)}
    ended = (line + (ends[own[n]] if own.get(n, len(ends)) < len(ends) else usual) for n, line in enumerate(lines[:-1]))
    return "".join(ended) + lines[-1]


def _header_name(name: str) -> bytes:
    if re.search(r'["\\\t\n]', name):
        escaped = name.replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t").replace("\n", "\\n")
        return os.fsencode(f'"{escaped}"')
    return os.fsencode(name + "\t" * (" " in name))


def _lines(content: bytes) -> list[bytes]:
    # `splitlines` also breaks at lone CRs, which git does not.
    return re.findall(rb"[^\n]*\n|[^\n]+", content)
