"""Where a served model's drafts stand among the others.

It cannot read theirs, and nothing is fitted to it. So each side keeps its own chance of being right, and where they
agree the chances add up.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lacuna.model.types import Draft, Task
from lacuna.text.attribution import attributed
from lacuna.text.whitespace import indent_width

_UNKNOWN_CHANCE = 0.65  # where the server gives no probabilities
# A model that was tuned to chat is surer than it is right, and one that hesitates is still often right.
_LEAST_CHANCE, _MOST_CHANCE = 0.3, 0.85
_AGREEMENT = 3  # two models are seldom wrong in the same way
TRUST_IN_PASSAGE = 0.2
_USUAL_INDENT = 4


def best_version(drafts: Sequence[Draft], task: Task, penalty: Callable[[str], float], margin: float) -> Draft | None:
    """Of one answer's possible ends and indentations, the first that is within the margin of the soundest."""
    versions = [version for draft in drafts if draft.is_whole for version in _indented(draft, task)]
    if versions and penalty(versions[0].text) < margin:
        return versions[0]
    least = min((penalty(it.text) for it in versions), default=0.0)
    return next((it for it in versions if penalty(it.text) < least + margin), None)


def chance_of(draft: Draft) -> float:
    """Line by line, or no block could ever be likely."""
    if draft.log_probability is None:
        return _UNKNOWN_CHANCE
    own = math.exp(draft.log_probability / (draft.text.count("\n") + 1))
    return _LEAST_CHANCE + (_MOST_CHANCE - _LEAST_CHANCE) * own


def joined(chances: Sequence[float], served: float) -> list[float]:
    """The drafts' chances, once the served model has given the first that chance. At most one of them is right."""
    neither = max(1e-6, 1 - max(chances))
    odds = [each * (1 - served) for each in chances]
    odds[0] += served * (neither + _AGREEMENT * chances[0])
    total = sum(odds) + neither * (1 - served)
    return [each / total for each in odds]


def _indented(draft: Draft, task: Task) -> Iterator[Draft]:
    """A model that answers with the gap's lines alone may set them at the margin, or repeat the gap's own indent."""
    text = draft.text
    if not task.language or task.line_before.strip():
        yield draft
        return
    above = task.before.rstrip().rpartition("\n")[2]
    below = next((line for line in task.after.split("\n")[1:] if line.strip()), "")
    opens = above.endswith((":", "{", "(", "["))
    usual = [indent_width(above) + (task.indent_unit or _USUAL_INDENT) * opens, indent_width(below)]
    own = len(task.line_before) + indent_width(text)
    is_at_margin = not indent_width(text) and min(usual) > 0
    if not is_at_margin:
        yield draft
    for width in [len(task.line_before)] if task.line_before else usual:
        shift = width - indent_width(text)
        first, *rest = text.split("\n")
        lines = [" " * (indent_width(it) + shift) + it.lstrip(" ") if it.strip() else it for it in rest]
        moved = "\n".join([" " * (width - len(task.line_before)) + first.lstrip(" "), *lines])
        if task.line_before and own == width:
            yield draft  # whose later lines may already stand where they should
        yield replace(draft, pieces=attributed(moved, draft.pieces))
    yield draft
