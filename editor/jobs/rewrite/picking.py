"""The smallest edit that does it, picked from a model's answer."""

from lacuna.jobs.rewrite import asking
from lacuna.jobs.rewrite.asking import asks, asks_only
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages import Language
from lacuna.languages.layers import with_annotations, with_wording
from lacuna.languages.outline import Outline
from lacuna.text.changes import changed_words, separate_lines
from lacuna.text.document import apply_edits
from lacuna.text.english import content_words, has_same_words
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import line_at
from lacuna.verify.syntax import meaning_of

_WHOLE_SHARE = 0.8  # of the old length, under which an answer may still have something to say


def picked(task: Instructed, new: str) -> str:
    """The answer without the changes that were plainly not asked for."""
    if not new.strip():
        return task.old
    if task.old and task.is_code and task.target is task.language:
        known = {it for it in task.imports if it not in task.old}
        new = "\n".join(line for line in new.split("\n") if line.strip() not in known).strip("\n")
        return _picked_code(task.old, new, task.instruction, task.language)
    if task.is_code:
        return new
    if not asks_only(task.instruction, *asking.CORRECTION):
        return _without_afterthoughts(task, new) if task.old and not asks(task.instruction, *asking.MORE) else new
    if has_same_words(task.old, new):
        return new
    edits = changed_words(task.old, new, least_apart=0)
    return apply_edits(task.old, [it for it in edits if has_same_words(task.old[it.start : it.end], it.text)])


def _without_afterthoughts(task: Instructed, new: str) -> str:
    """Once all is said, a chat model likes to go on with sentences of its own."""
    sentences, wanted = sentences_in(new), content_words(f"{task.old} {task.instruction}")
    while len(sentences) > len(sentences_in(task.old)):
        rest = "".join(sentences[:-1])
        said = wanted & content_words(rest)
        # With too few words in common, as in a translation, they cannot tell what has been said.
        if len(rest) < _WHOLE_SHARE * len(task.old) or len(said) < 2 or wanted & content_words(sentences[-1]) - said:
            break
        sentences.pop()
    return "".join(sentences)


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
