"""Unified diffs, in the form that `git apply` and `patch -p1` take."""

import difflib
import re


def unified_diff(old: str, new: str, name: str) -> str:
    lines = difflib.unified_diff(_lines(old), _lines(new), f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    # `str.splitlines` also breaks at form feeds and lone CRs, which git does not.
    return re.findall(r"[^\n]*\n|[^\n]+", text)
