"""From a gap to a task: what it should become, and where a writer that cannot see past it should stop."""

import keyword
import re
from dataclasses import replace
from itertools import groupby
from typing import cast

from lacuna.jobs.fill.passages import guided
from lacuna.jobs.writing.cuts import leaving_body
from lacuna.languages import Language
from lacuna.languages.headers import header_depth
from lacuna.model.surroundings import Surroundings
from lacuna.model.types import Task, TextKind
from lacuna.text.document import Gap, words_of
from lacuna.text.sentences import sentence_ends
from lacuna.text.whitespace import indent_width, normalized

_USUAL_SENTENCES, _USUAL_WORDS = 4, 6
_USUAL_INDENT = 4
_MOST_LINES, _MOST_LINES_OF_SPAN = 16, 3
_CHARACTERS_PER_LINE = 320  # at most
_KEYWORDS = " ".join([*keyword.kwlist, "const function public private static struct switch"])


def task_for(gap: Gap, place: Surroundings, language: Language, old: str) -> Task:
    """`old` is the masked text without its margins, and the place lies inside those."""
    named = cast(TextKind | None, None if isinstance(gap.shape, int) else gap.shape)
    kind = named or (_prose_kind(place, old) if language.is_prose else _code_kind(place, old))
    task = Task(place.before, place.after, kind, None if language.is_prose else language.name, old=old, words=gap.words)
    if gap.pieces or isinstance(gap.shape, int):
        pieces = _with_words(gap) if gap.pieces else (None,) * cast(int, gap.shape)
        # A canvas for one line is the better known.
        is_line = (
            kind == "block" and len(pieces) < _CHARACTERS_PER_LINE // 10 and "\n" not in "".join(filter(None, pieces))
        )
        return replace(task, kind="line" if is_line else kind, pieces=pieces, words=())
    if kind == "paragraph":
        return replace(task, count=min(max(len(sentence_ends(f"{old}\n")), 2), 12) if old else _USUAL_SENTENCES)
    if kind == "block" and old:
        return replace(task, count=min(sum(1 for line in old.split("\n") if line.strip()), 24))
    return task


def with_guidance(task: Task, language: Language, wishes: str) -> Task:
    """`wishes` are the user's notes and hint."""
    if task.kind == "word":
        return replace(
            task, ends=r" ?[\w'’]+(?=[^\w'’])", refuses=r"\s\s|\s*[^\w\s]" + r"|\s" * task.before[-1:].isspace()
        )
    if task.is_passage:
        return guided(task, wishes)
    if task.kind == "span" and language.is_prose:
        word, most = r"(?>[\w'’-]+)", max(_USUAL_WORDS, len(task.old.split()) * 3 // 2)
        ends = rf" ?{word}(?:(?:,? {word}){{{most - 1}}}(?=.)|(?:,? {word})*+(?=,? ?[^\w, ]|, ?,))"
        return replace(task, ends=ends, refuses=r" ?[^\w'’ ]|  " + "| " * (not task.line_before[-1:].strip()))
    # A chat model closes the fence that it believes it is in.
    refuses = r" *\n" + rf"| *(?:```|{re.escape(language.comment)})" * (
        not (language.is_prose or task.line_before.strip())
    )
    lines = _MOST_LINES_OF_SPAN if task.kind == "span" and task.line_after.strip() else 1
    lines = (task.count + 2 if task.count else _MOST_LINES) if task.kind == "block" else lines
    following = re.escape(next((line.strip() for line in task.after.split("\n") if line.strip()), "\0"))
    if task.line_after.strip():
        arrives = rf"[^\n]*{following} *(?=\n)"
    else:
        leaves = r"|[\w@]" * (task.before.rstrip().rpartition("\n")[2].startswith(" ") or task.before.endswith(":\n"))
        arrives = rf"[^\n]*(?=\n+(?: *{following} *\n|```{leaves})|\n\n\n|{leaving_body(task)})"
    ends = rf"(?:[^\n]*\n){{0,{lines - 1}}}?{arrives}|(?:[^\n]*\n){{{lines - 1}}}[^\n]*(?=\n)"
    return replace(task, ends=ends, refuses=refuses, longest=_CHARACTERS_PER_LINE + 60 * (lines - 1))


def _with_words(gap: Gap) -> tuple[str | None, ...]:
    """The words to include that the kept text lacks go into the middle of the longest run of masks."""
    pieces = [piece and normalized(piece) for piece in gap.pieces or () if piece != ""]
    kept = "".join(piece or "\0" for piece in pieces)
    missing = "".join(f" {it}" for it in gap.words if not re.search(rf"(?<!\w){re.escape(it)}(?!\w)", kept))
    runs = [list(run) for _, run in groupby(pieces, key=lambda piece: piece is None)]
    longest = max(runs, key=lambda run: run.count(None))
    longest[(len(longest) + 1) // 2 : (len(longest) + 1) // 2] = [missing] * bool(missing)
    return tuple(piece for run in runs for piece in run)


def split_margins(old: str, place: Surroundings, language: Language) -> tuple[str, str, str]:
    """A selection often takes in a space or a line break that the user does not mean to lose."""
    if not old.strip():
        return "", "", ""
    lead = old[: len(old) - len(old.lstrip())]
    if not language.is_prose and not (place.before + lead).rpartition("\n")[2].strip():
        lead = lead[: lead.rfind("\n") + 1]  # the indentation may be what is wrong
    body = old[len(lead) :].rstrip()
    return lead, body, old[len(lead) + len(body) :]


def body_margins(place: Surroundings, language: Language) -> tuple[str, str, bool] | None:
    """At the end of a header: what puts the fill on a line of its own, and whether a body is there already."""
    is_closed = place.before.endswith("{") and place.line_after.lstrip().startswith("}")
    if language.is_prose or language.is_data or (place.line_after.strip() and not is_closed):
        return None
    if (depth := header_depth(place.before, language)) is None:
        return None
    below = 0 if is_closed else indent_width(next(filter(str.strip, place.after.split("\n")), ""))
    inner = below if below > depth else depth + (place.indent_unit or _USUAL_INDENT)
    return "\n" + " " * inner, ("\n" + " " * depth) * is_closed, below > depth


def _code_kind(place: Surroundings, old: str) -> TextKind:
    if "\n" in old or not (place.line_before + place.line_after).strip():
        return "block"
    # Letters on both sides may also be the ends of two words, unless they fit a keyword or a name in use.
    start, end = words_of(f" {place.before[-40:]}")[-1], words_of(f"{place.after[:40]} ")[0]
    if len(start + end) < 3 or not (start + end).isidentifier():
        return "span"
    known = words_of(f"{_KEYWORDS} {place.before} {place.after}")
    return "word" if any(it.startswith(start) and it[len(start) + 1 :].endswith(end) for it in known) else "span"


def _prose_kind(place: Surroundings, old: str) -> TextKind:
    if old:
        ends = sentence_ends(f"{old}\n")
        if len(old) in ends:
            return "paragraph" if len(ends) > 1 else "sentence"
        return "sentence" if place.starts_sentence and place.after.startswith((".", "!", "?")) else "span"
    if place.before[-1:].isalpha() and place.after[:1].islower():
        return "word"
    if re.search(r"\S\s*\n *\n *\Z", place.before[-200:]) and re.match(r" *(\n *\n|\s*\Z)", place.after):
        return "paragraph"
    left_open = not place.after.strip() and not place.before[-1:].isalnum()
    return "sentence" if left_open or (place.starts_sentence and place.ends_sentence) else "span"
