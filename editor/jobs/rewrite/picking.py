"""The smallest edit that does it: by rule where an instruction spells it out, or else picked from a model's answer."""

import re

from lacuna.jobs.rewrite import asking
from lacuna.jobs.rewrite.asking import asks, asks_only
from lacuna.jobs.rewrite.prompts import Task
from lacuna.languages import Language
from lacuna.languages.layers import with_annotations, with_wording
from lacuna.languages.outline import Outline
from lacuna.text.changes import changed_words, separate_lines
from lacuna.text.document import apply_edits
from lacuna.text.english import has_same_words
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import line_at
from lacuna.verify.syntax import meaning_of

# A quotation, a name or a number. Other words may only describe what is meant, as in "Change it to verse".
_LITERAL = r"""(?:["“'‘`]((?:[^"”'’`]|\b['’]\b)+)["”'’`]|([A-Z\d£$€][^\s,]*\w(?: [A-Z][\w-]+)*|\d))"""
_SWAP = re.compile(rf"(?i:replace|change|rename) {_LITERAL} (?:with|to|by|into) {_LITERAL}\.?")
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1, "final": -1}
_REMOVAL = re.compile(rf"(?:{'|'.join(asking.REMOVAL)}) the ({'|'.join(_PLACES)}) (sentence|paragraph)\.?")


def by_rule(task: Task) -> str | None:
    """Of prose."""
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


def picked(task: Task, new: str) -> str:
    """The answer without the changes that were plainly not asked for."""
    if not new.strip():
        return task.old
    if task.old and task.is_code and task.target is task.language:
        known = {it for it in task.imports if it not in task.old}
        new = "\n".join(line for line in new.split("\n") if line.strip() not in known).strip("\n")
        return _picked_code(task.old, new, task.instruction, task.language)
    if task.is_code or not asks_only(task.instruction, *asking.CORRECTION):
        return new
    edits = changed_words(task.old, new, least_apart=0)
    return apply_edits(task.old, [it for it in edits if has_same_words(task.old[it.start : it.end], it.text)])


def _picked_code(old: str, new: str, instruction: str, language: Language) -> str:
    # After the last function, chat models like to show how it is called.
    old_end, new_end = (max((it.span[1] for it in Outline(code, language).scopes), default=0) for code in (old, new))
    if old_end and new_end and "\n" not in old[old_end:] and not asks(instruction, "example", "test", "call", "export"):
        new = new[: line_at(new, new_end)[1]]
    if asks(instruction, *asking.WORDING):
        is_all = asks_only(instruction, *asking.WORDING) and not asks(instruction, "say", "implement", "out", "todo")
        sources = [new] if asks(instruction, *asking.REMOVAL) else [new, old]
        return with_wording(old if is_all else new, sources, language)
    new = with_wording(new, [old], language)
    if asks_only(instruction, "hint", "annotate") and asks(instruction, "add", "annotate"):
        return with_annotations(old, new, language)
    if asks(instruction, *asking.LAYOUT):
        return new
    edits, meaning = separate_lines(old, new), meaning_of(old, language)
    needed = [it for it in edits if meaning_of(apply_edits(old, [it]), language) != meaning]
    indents = [it for it in edits if needed and not (old[it.start : it.end] + it.text).strip()]
    return apply_edits(old, [it for it in edits if it in needed + indents])
