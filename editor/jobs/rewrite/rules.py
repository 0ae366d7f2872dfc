"""Instructions that spell their edit out, and so are carried out to the letter, with no model."""

import re

from lacuna.events import Edit
from lacuna.jobs.rewrite import asking
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages.outline import Outline
from lacuna.text.document import apply_edits, words_of
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import line_at

# A quotation, a name or a number. Other words may only describe what is meant, as in "Change it to verse".
_LITERAL = r"""(?:["“'‘`]((?:[^"”'’`]|\b['’]\b)+)["”'’`]|([A-Z\d£$€][^\s,]*\w(?: [A-Z][\w-]+)*|\d))"""
_SWAP = re.compile(rf"(?i:replace|change|rename) {_LITERAL} (?:with|to|by|into) {_LITERAL}\.?")
_RENAMING = re.compile(
    r"(?i:rename (?:the )?(?:variable |function |parameter |argument )?)`?(\w+)`? (?:to|as) `?([^\W\d]\w*)`?\.?"
)
_UNCOMMENTING = re.compile(rf"(?:{'|'.join(asking.REMOVAL)}) (?:all )?(?:the )?comment(s?)\.?")
_DIRECTIVE = re.compile(r"#!|\W+(?:type:|noqa|pragma|eslint|@ts-|go:|-\*-)")  # which a program reads
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1, "final": -1}
_REMOVAL = re.compile(rf"(?:{'|'.join(asking.REMOVAL)}) the ({'|'.join(_PLACES)}) (sentence|paragraph)\.?")


def by_rule(task: Instructed) -> str | None:
    return _in_code(task) if task.is_code else _in_prose(task)


def _in_code(task: Instructed) -> str | None:
    old, outline = task.old, Outline(task.old, task.language)
    if found := _RENAMING.fullmatch(task.instruction):
        return _renamed(outline, found[1], found[2], task.before + task.after)
    if not (found := _UNCOMMENTING.fullmatch(task.instruction.lower())):
        return None
    spans = outline.spans("comment")
    comments = [(a, a + len(old[a:b].rstrip("\n"))) for a, b in spans if not _DIRECTIVE.match(old[a:b])]
    if not (comments and (found[1] or len(comments) == 1)):
        return None
    for start, end in reversed(comments):
        head, tail = old[: line_at(old, start)[0]], old[line_at(old, end)[1] :]
        before, after = old[len(head) : start], old[end : len(old) - len(tail)]
        line = (before + after.lstrip() if after.strip() else before).rstrip()
        old = head + line + tail if line else head + tail[1:] if tail else head.removesuffix("\n")
    return old


def _renamed(outline: Outline, old: str, new: str, around: str) -> str | None:
    """Only where every use is plainly that variable or function. An attribute, a key or a string may not be."""
    lexemes, parameters = outline.lexemes(), set(outline.spans("parameter"))
    texts = ["", *(lexeme.text for lexeme in lexemes), ""]
    edits = []
    for lexeme, before, after in zip(lexemes, texts, texts[2:], strict=False):
        words = words_of(lexeme.text)
        is_key = before in ("(", ",", "{") and after in ("=", ":") and lexeme[:2] not in parameters
        if new in words or (old in words and (is_key or before == "." or not lexeme.is_word)):
            return None
        edits += [Edit(lexeme.start, lexeme.end, new, 1.0)] * (lexeme.text == old)
    return apply_edits(outline.code, edits) if edits and new not in words_of(around) else None


def _in_prose(task: Instructed) -> str | None:
    if found := _SWAP.fullmatch(task.instruction):
        old, new = filter(None, found.groups())
        text, count = re.subn(rf"(?<!\w)(?<!\d[.,:]){re.escape(old)}(?!\w|[.,:]\d)", lambda _: new, task.shown)
        return task.restored(text) if count else None
    if not (found := _REMOVAL.fullmatch(task.instruction.lower())):
        return None
    parts = re.split(r"(?<=\S)(?= *\n *\n)", task.shown)
    parts = [it for part in parts for it in sentences_in(part)] if found[2] == "sentence" else parts
    # A heading, a greeting or a block of code is neither.
    counted = [at for at, part in enumerate(parts) if re.search(r"[.!?…。]\W*\Z", part)]
    if len(counted) <= max(1, _PLACES[found[1]]):
        return None
    at = counted[_PLACES[found[1]]]
    head, space, tail = "".join(parts[:at]), parts[at].removesuffix(parts[at].lstrip()), "".join(parts[at + 1 :])
    opens_paragraph = tail and (not head or "\n\n" in space)
    return task.restored(head + (space + tail.lstrip() if opens_paragraph else tail))
