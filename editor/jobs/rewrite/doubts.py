"""Why an answer to an instruction may not be applied unread. Above all, it changes a fact that it was not asked to."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lacuna.events import Edit
from lacuna.jobs.context import JobContext
from lacuna.jobs.judging import unsupported
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages.outline import Outline
from lacuna.languages.signatures import unready_parameters
from lacuna.text.changes import changed_words
from lacuna.text.dates import translated_dates
from lacuna.text.document import Span, apply_edits
from lacuna.text.english import content_words, has_same_words, reads_as_english
from lacuna.text.facts import DATES, NEGATION, changed_amount, changed_side, facts_in, is_specific, numbers_in
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import without_margins
from lacuna.verify.syntax import first_error, problems_in

_DEFINITIONS = {"function", "functions", "method", "methods", "class", "classes"}


class Doubt(NamedTuple):
    reason: str
    words: Collection[str] = ()  # those concerned, in the old text or the new; with none, it is about all of the answer
    advice: str = ""  # for the next try


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\d+\.\d+|\w+", text))


def doubts_about(job: JobContext, span: Span, task: Instructed, new: str) -> Iterator[Doubt]:
    around = content_words(task.before + task.after) - content_words(f"{task.old} {task.instruction}")
    if len(around & content_words(new)) > max(2 - task.language.is_prose, len(around) / 2):
        yield Doubt("it repeats the text around the selection")
    if task.language.is_prose:
        yield from _about_prose(job, task, new) if task.old else ()
        return
    before, after = job.statements_around(without_margins(job.source.text, span, keeps_indent=True))
    old, now = (problems_in(before + text + after, task.language).syntax for text in (task.old, new))
    if now > old if task.target is task.language else first_error(new, task.target) is not None:
        yield Doubt("it has a syntax error")
    elif task.target is task.language:
        for reason in unready_parameters(task.old, new, task.language):
            yield Doubt(reason, (), "Calls that leave the new parameter out must work as before.")
        yield from _about_behaviour(task, Outline(task.old, task.language), Outline(new, task.language))


def _about_behaviour(task: Instructed, old: Outline, new: Outline) -> Iterator[Doubt]:
    """Changes that look harmless, but alter what a program does. To name what to rename is to keep the rest."""
    own, theirs, said = map(words_in, (old.code, new.code, task.instruction))
    if task.may("names") and all(it.text not in said - {"a", "function"} for it in old.lexemes()):
        # A definition's callers would follow it, so its name may only be spelled otherwise unless it is spoken of.
        spelled = words_in(new.code.replace("_", "").lower())
        renamed = (it.name for it in old.scopes if it.name.replace("_", "").lower() not in {*spelled, ""})
        yield from (Doubt(f"the name {it} was lost", [it], f"Keep {it}.") for it in renamed if not said & _DEFINITIONS)
        return
    if task.may("alter"):
        return
    names = {it.name for it in old.scopes} | set(re.findall(r"\b(?:self|this)(?:\.|->)(\w+)", old.code))
    names |= {old.code[a:b] for a, b in old.spans("parameter") for it in old.scopes if it.span[0] <= a < it.header_end}
    yield from (Doubt(f"the name {it} was lost", [it], f"Keep {it}.") for it in sorted(names & own - theirs - said))
    for pattern in (r"(?<!\w)\d+(?:\.\d+)?", r"(?<![\w\\%])[^\W\d]\w+(?!\w|(?<=\b\w\w)['\"].)"):
        texts = (" ".join(it.text for it in each.lexemes() if it.is_string or it.is_number) for each in (old, new))
        lost, made = (set(re.findall(pattern, text)) for text in texts)
        lost, made = lost - theirs - said - {"0", "1", "2"}, made - own - said
        if lost and (made or min(lost)[0].isdigit()):
            yield Doubt(f"{min(lost)} became {min(made, default='nothing')}", lost | made, f"Keep {min(lost)}.")
    if len(new.spans("handler")) > len(old.spans("handler")) and not task.may("extend"):
        yield Doubt("it catches errors that used to be raised", (), "Do not add error handling.")


def _about_prose(job: JobContext, task: Instructed, new: str) -> Iterator[Doubt]:
    """It is compared with the old text once that has the changes that were plainly asked for."""
    old = apply_edits(task.old, [it for it in changed_words(task.old, new, least_apart=0) if _is_asked(task, it)])
    for kept in (task.old[slice(*span)] for span in task.verbatim):
        yield from [Doubt(f"{kept[:40]} was lost", words_in(kept))] * (new.count(kept) < old.count(kept))
    yield from (Doubt(f"{it} was made up", [it]) for it in re.findall(r"`(X\d+)`", new) if it not in old)
    if any(new.count(it) > max(1, old.count(it)) for it in map(str.strip, sentences_in(new))):
        yield Doubt("it repeats a sentence")
    if task.purposes == ("shorten",) and len(new) > len(task.old):
        yield Doubt("it is no shorter", (), "Use fewer words.")
    for name, forms in (dates := translated_dates(old, task.instruction)).items():
        if not any(it.lower() in new.lower() for it in forms):
            yield Doubt(f"{name} did not become {min(forms)}", [name])
    is_english = task.purposes[0] != "translate" and not dates and reads_as_english(old, 0) and reads_as_english(new, 0)
    if changed := changed_amount(old, new, is_english=is_english) or changed_side(old, new):
        yield Doubt(" became ".join(changed), words_in(" ".join(changed)), f"Keep the words: {changed[0]}.")
    elif is_english and task.purposes[0] != "negate":
        yield from _about_meaning(job, task, old, new)


def _is_asked(task: Instructed, edit: Edit) -> bool:
    old, new, said = task.old[edit.start : edit.end], edit.text, task.instruction
    is_ours = words_in(old) & words_in(" ".join([task.original, *task.earlier]))
    if words_in(new) and words_in(new) <= words_in(task.original) and not is_ours:
        return True  # the user's own words come back, in place of a model's
    if len(NEGATION.findall(old)) != len(NEGATION.findall(new)):
        return task.purposes[0] == "negate"
    if task.may("grammar") and has_same_words(old, new) and not re.search(r"\d ?\Z", task.old[: edit.start]):
        return not (facts_in(old) and facts_in(new)) or (new in DATES and old not in DATES)
    is_named = content_words(new) & content_words(said) or set(re.findall(r"\d+", new)) & set(re.findall(r"\d+", said))
    is_reckoned = numbers_in(old) and numbers_in(new) and not numbers_in(said)
    is_added = task.may("add") and not words_in(old) and words_in(new) <= words_in(said)
    return is_added or (task.may("replace") and bool(is_named or is_reckoned) and len(old.split()) < 6)


def _about_meaning(job: JobContext, task: Instructed, old: str, new: str) -> Iterator[Doubt]:
    """Each statement must follow from the other text. A tone may make one stronger or weaker, but not another."""
    lost, made = dict(unsupported(job, old, by=new)), dict(unsupported(job, new, by=f"{old}\n\n{task.original}"))
    is_tone, asked = task.purposes[0] == "tone", content_words(" ".join(task.earlier)) - content_words(new)
    for statement, verdict in lost.items():
        words, own = words_in(statement) - words_in(new), content_words(statement)
        rivals = (it for it in map(content_words, made) if it & own and it - own)
        is_changed = is_specific(statement) and (verdict.is_denied or any(rivals))
        # One word of colour may go, as from "Thanks a bunch", but not one that points at something.
        is_plainer = len(gone := own - content_words(new)) == 1 and f"the {min(gone)}" not in statement.lower()
        is_plainer = is_plainer and not (made or is_specific(statement) or verdict.is_denied)
        if asked & own or not (
            task.may("shorten") or is_plainer or (is_tone and not (words & facts_in(statement) or is_changed))
        ):
            yield Doubt(f"it no longer says “{statement[:80]}”", words, f"Keep the meaning of: {statement}")
    is_as_long = len(sentences_in(new)) <= len(sentences_in(old)) + 1
    for statement in made:
        words = words_in(statement) - words_in(f"{old} {task.instruction}")
        is_regrouped = task.may("list") and content_words(statement) <= content_words(old)
        if words & facts_in(statement) or not (task.may("add") or is_regrouped or (is_tone and is_as_long)):
            yield Doubt(f"your text did not say “{statement[:80]}”", words, "Add nothing else.")
