"""Changes that parse, and that no program is the better for."""

import re
from itertools import pairwise

from lacuna.jobs.fix.lexemes import variables_in
from lacuna.jobs.scoring import Proposal
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.text.document import words_of
from lacuna.text.whitespace import line_at

_LEAVING = r"(?:return|raise|throw|continue|break)\b"
_DEAD = re.compile(rf"(?m)^( +){_LEAVING}.*\n+\1(?!case\b|default\b)\w")
_NEEDLESS_ELSE = re.compile(rf"(?m)(^ +{_LEAVING}.*\n+ *)el(?=if\b)")
_NEAR = 400  # characters


def is_futile(outline: Outline, repair: Proposal) -> bool:
    """It leaves code that nothing can reach, writes a line twice, or only renames something in one place."""
    code, (start, end) = outline.code, repair.span
    near = line_at(code, max(0, start - _NEAR))[0], min(len(code), end + _NEAR)
    old, new = code[slice(*near)], repair.applied_to(code, near)
    if len(_DEAD.findall(new)) > len(_DEAD.findall(old)) or _repeats(new) > _repeats(old):
        return True
    return _NEEDLESS_ELSE.sub(r"\1", old) == _NEEDLESS_ELSE.sub(r"\1", new) or _strands_a_name(outline, repair)


def _repeats(code: str) -> int:
    """Of a line, or of two lines together."""
    lines = [line for line in code.split("\n") if line.strip(" )]};")]
    pairs = list(pairwise(lines))
    return sum(a == b for a, b in pairs) + sum(a == b for a, b in zip(pairs, pairs[2:], strict=False))


def _strands_a_name(outline: Outline, repair: Proposal) -> bool:
    """Python's checker notices a variable that is left undefined. For other languages nothing else would."""
    code = outline.code
    lines = line_at(code, repair.span[0])[0], line_at(code, repair.span[1])[1]
    gone = set(words_of(code[slice(*lines)])) - set(words_of(repair.applied_to(code, lines)))
    if (scope := outline.scope_at(lines[0])) and outline.is_header(lines) and scope.name in gone:
        return True
    names = {it.text for it in variables_in(outline.lexemes(lines))} & gone if outline.language is not PYTHON else ()
    places = ([it.start for it in outline.lexemes() if it.text == name] for name in names)
    return any(lines[0] <= own[0] and lines[1] < own[-1] for own in places)
