"""The separate small changes that turn a text into a model's new version of it.

What differs only in how the model types, such as straight quotes or a line wrapped elsewhere, is no change.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from lacuna.events import Edit
from lacuna.text.document import smallest_edit

_TYPOGRAPHY = str.maketrans("‘’“”–", "''\"\"-")
_WORD_OR_MARK = re.compile(r"\w+(?:['’]\w+)*|\n *\n|\S")


def changed_words(old: str, new: str, *, least_apart: int = 1) -> list[Edit]:
    """Changes with fewer than `least_apart` words between them are one. At 0, words that pair off are apart."""
    new = re.sub(r"(?<=\w)'(?=\w)", "’", new) if "’" in old else new
    before, after = list(_WORD_OR_MARK.finditer(old)), list(_WORD_OR_MARK.finditer(new))
    matcher = SequenceMatcher(None, [_plain(word[0]) for word in before], [_plain(word[0]) for word in after], False)
    spans: list[list[int]] = []
    for _, *span in (step for step in matcher.get_opcodes() if step[0] != "equal"):
        if spans and span[0] - spans[-1][1] < least_apart:
            spans[-1][1::2] = span[1::2]
        elif not least_apart and _pair_off(before[span[0] : span[1]], after[span[2] : span[3]]):
            spans += ([at, at + 1, to, to + 1] for at, to in enumerate(range(*span[2:]), span[0]))
        else:
            spans.append(span)
    edits = []
    for first, last, new_first, new_last in spans:
        (start, end), theirs = (
            _between(before, first, last, old),
            new[slice(*_between(after, new_first, new_last, new))],
        )
        if _plain(old[start:end]) != _plain(theirs):
            edits.append(_without_margins(start, old[start:end], theirs))
    return edits


def changed_lines(old: str, new: str, stays: Callable[[str], bool] = lambda _: False) -> Iterator[Edit]:
    """A line that `stays` is not dropped from the edge of a change."""
    before, after = (re.findall(r".*\n", f"{text}\n") for text in (old, new))
    matcher = SequenceMatcher(None, [line.rstrip() for line in before], [line.rstrip() for line in after], False)
    for tag, first, last, new_first, new_last in matcher.get_opcodes():
        while last - first > new_last - new_first and (stays(before[first]) or stays(before[last - 1])):
            first, last = (first + 1, last) if stays(before[first]) else (first, last - 1)
        start, own, theirs = (
            len("".join(before[:first])),
            "".join(before[first:last]),
            "".join(after[new_first:new_last]),
        )
        if tag == "equal" or not (own + theirs).strip():
            continue
        if last < len(before):
            yield smallest_edit(start, own, theirs, 0.0)
        # The last line has no break of its own, so one that comes or goes there takes the break before it.
        elif start and not (own and theirs):
            yield Edit(start - 1, len(old), f"\n{theirs}"[:-1], 0.0)
        else:
            yield smallest_edit(start, own[:-1], theirs[:-1], 0.0)


def separate_lines(old: str, new: str) -> list[Edit]:
    """As `changed_lines`, but neighbouring lines that each became one line are changes of their own."""
    edits = []
    for edit in changed_lines(old, new):
        before, after, start = old[edit.start : edit.end].split("\n"), edit.text.split("\n"), edit.start
        if len(before) != len(after):
            edits.append(edit)
            continue
        for own, theirs in zip(before, after, strict=True):
            edits += [smallest_edit(start, own, theirs, 0.0)] * (own != theirs)
            start += len(own) + 1
    return edits


def _pair_off(old: list[re.Match[str]], new: list[re.Match[str]]) -> bool:
    """Only with spaces at the same places, or two neighbours would both bring the one between them."""
    own, theirs = ([one.end() < other.start() for one, other in pairwise(words)] for words in (old, new))
    return len(old) == len(new) and own == theirs


def _plain(text: str) -> str:
    return "".join(re.sub(r"\n *\n", "¶", text).translate(_TYPOGRAPHY).split())


def _between(words: list[re.Match[str]], first: int, last: int, text: str) -> tuple[int, int]:
    """These words, with the white space on both sides."""
    return words[first - 1].end() if first else 0, words[last].start() if last < len(words) else len(text)


def _without_margins(start: int, old: str, new: str) -> Edit:
    """White space at an end stays as the user typed it, also before a mark that the model would close up to."""
    if old == "\n" and new.endswith(old):
        return Edit(start, start, new[:-1], 0.0)
    if old[:1].isspace() and new[:1].isspace():
        start, old, new = start + len(old) - len(old.lstrip()), old.lstrip(), new.lstrip()
    if old[-1:].isspace() and (new[-1:].isspace() or (old.strip() and new[-1:].isalnum())):
        old, new = old.rstrip(), new.rstrip()
    return Edit(start, start + len(old), new, 0.0)
