"""Instructions that spell their edit out, and so are carried out to the letter, with no model."""

import re

from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages.certainty import certain_comments
from lacuna.languages.markup.parts import without_part
from lacuna.languages.outline import Outline
from lacuna.text.whitespace import line_at

# A quotation, a name or a number. Other words may only describe what is meant, as in "Change it to verse".
_LITERAL = r"""(?:["“'‘`]((?:[^"”'’`]|\b['’]\b)+)["”'’`]|([A-Z\d£$€][^\s,]*\w(?: [A-Z][\w-]+)*|\d))"""
_SWAP = re.compile(rf"(?i:replace|change|rename) {_LITERAL} (?:with|to|by|into) {_LITERAL}\.?")
_REMOVE = "(?:remove|delete|drop|cut|trim|strip|omit)"
_UNCOMMENTING = re.compile(rf"{_REMOVE} (?:all )?(?:the )?comment(s?)\.?")
_DIRECTIVE = re.compile(r"#!|\W+(?:type:|noqa|pragma|eslint|@ts-|go:|-\*-)")  # which a program reads
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1, "final": -1}
_REMOVAL = re.compile(rf"{_REMOVE} the ({'|'.join(_PLACES)}) (sentence|paragraph)\.?")


def by_rule(task: Instructed) -> str | None:
    return _in_prose(task) if task.language.is_prose else _in_code(task)


def _in_code(task: Instructed) -> str | None:
    old = task.old
    if not (found := _UNCOMMENTING.fullmatch(task.instruction.lower())):
        return None
    spans = certain_comments(Outline(old, task.language))
    comments = [(a, a + len(old[a:b].rstrip("\n"))) for a, b in spans if not _DIRECTIVE.match(old[a:b])]
    if not (comments and (found[1] or len(comments) == 1)):
        return None
    for start, end in reversed(comments):
        head, tail = old[: line_at(old, start)[0]], old[line_at(old, end)[1] :]
        before, after = old[len(head) : start], old[end : len(old) - len(tail)]
        line = (before + after.lstrip() if after.strip() else before).rstrip()
        old = head + line + tail if line else head + tail[1:] if tail else head.removesuffix("\n")
    return old


def _in_prose(task: Instructed) -> str | None:
    if found := _SWAP.fullmatch(task.instruction):
        old, new = filter(None, found.groups())
        text, count = re.subn(rf"(?<!\w)(?<!\d[.,:]){re.escape(old)}(?!\w|[.,:]\d)", lambda _: new, task.shown)
        return task.restored(text) if count else None
    if not (found := _REMOVAL.fullmatch(task.instruction.lower())):
        return None
    return without_part(task.old, task.language, found[2], _PLACES[found[1]])
