"""The fills that a draft offers: cut wherever it could join what follows, and fitted to its edges."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Prefix

from lacuna.events import fixed, pieces_until
from lacuna.languages import Language
from lacuna.languages.lexing import comment_start
from lacuna.model.types import DESCRIPTIONS, Draft, Task
from lacuna.text.document import words_of
from lacuna.text.sentences import sentence_ends
from lacuna.text.whitespace import lines_in

_JOINS_PER_LINE = 2
_PARAGRAPH_BREAK = r"\n *\n"


def versions_of(draft: Draft, task: Task, language: Language) -> Iterator[Draft]:
    text = draft.text
    if task.pieces:
        yield draft
        return
    if task.kind in DESCRIPTIONS:
        # What is false comes mostly at the end, so a description may also stop wherever its writer could have.
        whole = len(text.rstrip(". "))
        ends = [whole] if draft.sees_after else [it.end() for it in re.finditer(r"\S*[^\s,]", text[:whole])][::-1]
        for end in filter(None, ends):
            yield replace(draft, pieces=pieces_until(draft.pieces, end), is_whole=draft.is_whole and end == whole)
        return
    is_code = task.language and not task.is_passage
    if task.kind == "block" and is_code and (leaving := re.search(leaving_body(task), text)):
        draft = replace(draft, pieces=pieces_until(draft.pieces, leaving.start()), log_probability=None, is_whole=True)
        text = draft.text
    if draft.sees_after and task.kind == "block" and is_code and not draft.is_whole:
        # It ran out of canvases, and may have passed its end on the way.
        draft = replace(draft, sees_after=False, log_probability=None)
    ends = (
        [len(text)]
        if draft.sees_after
        else list(_in_code(draft, task, language) if is_code else _in_prose(draft, task))
    )
    for end in dict.fromkeys(ends):
        yield replace(
            draft, pieces=pieces_until(draft.pieces, end) + fixed("" if is_code else _ending(text[:end], task))
        )


def leaving_body(task: Task) -> str:
    """A pattern for the line break at which a block that starts as a body goes on to something else."""
    if not task.line_before or task.line_before.strip() or not task.before.rstrip().endswith((":", "{")):
        return "(?!)"
    outer = rf" {{0,{len(task.line_before) - 1}}}(?:@|(?:async |export )?(?:def|class|function|func|fn)\b)"
    return rf"\n+(?={outer}|(?!(?:else|elif|except|finally)\b)\w)"


def _in_code(draft: Draft, task: Task, language: Language) -> Iterator[int]:
    """After each line, without a comment there, and where a line could go on as the gap's own does."""
    text, tail = draft.text, task.line_after
    lines = list(lines_in(text))[: None if draft.is_whole else -1]
    for start, end in lines:
        head = "" if start else task.line_before
        comment = comment_start(head + text[start:end], language)
        end = end if comment is None or comment < len(head) else start + comment - len(head)
        if not (line := text[start:end].rstrip()).strip():
            continue
        yield start + len(line)
        if not tail.strip():
            continue
        overlaps = {at: Prefix.similarity(line[at:], tail) for at in range(not start, len(line))}
        joins = sorted(overlaps, key=lambda at: -overlaps[at])[:_JOINS_PER_LINE]
        yield from (start + at for at in joins if overlaps[at] > tail[0].isalnum())
        # Where the draft and the text differ, the parser will tell which cuts could do.
        for at in () if start or line.endswith(tail.strip()) else accumulate(map(len, words_of(line))):
            if (last := line[at - 1]).isalnum() or last in "_)]-+*/=,([":
                yield at + (last in "-+*/=,([" and line.startswith(" ", at))


def _in_prose(draft: Draft, task: Task) -> Iterator[int]:
    text = draft.text
    if task.is_passage:
        count, ends = task.count or 1, ends_of_sentences(f"{text}\n", task)
        for end in ends[max(0, count - 1 - (count > 2)) : count]:
            yield len(text[:end].rstrip(".!?")) if task.after.startswith((".", "!", "?")) else end
    elif task.kind in ("word", "span"):
        least = len(task.old.split()) // 2 if task.kind == "span" else 0
        yield from [word.end() for word in re.finditer(r"[\w'’-]+", text)][max(0, least - 1) :]
    elif draft.is_whole:
        yield len(text.rstrip())


def ends_of_sentences(text: str, task: Task) -> list[int]:
    """A quotation that the text opens is part of one sentence."""
    return [end for end in sentence_ends(text) if not _open_quote(text[:end].lstrip()) or _open_quote(task.before)]


def _ending(fill: str, task: Task) -> str:
    """What prose needs between a fill and the text after it: a full stop, a closing quotation mark, a space."""
    if task.kind == "word" or not fill:
        return ""
    is_unended = task.kind == "span" and task.ends_sentence and not re.match(r"\s*[.,;:!?]", task.after)
    stop = "." * bool(is_unended and fill[-1].isalnum() and sentence_ends(f"{task.before}{task.after}\n"))
    closer, rest = _open_quote(task.before + fill), re.split(_PARAGRAPH_BREAK, task.after)[0]
    following = re.search(r"[“”\"]", rest)
    # A speech of several paragraphs is closed only in its last.
    runs_on = task.is_passage and rest.strip() and _open_quote(task.before) and not re.search(r"[“”\"]", fill)
    if closer and not runs_on and not (following and not _open_quote(f"{fill[-1:]}{rest[: following.end()]}")):
        is_last = not rest.strip() and fill[-1].isalnum()
        stop = stop + closer if re.search(r"[.!?…]’?\Z", fill + stop) else f".{closer}" if is_last else stop
    return stop + " " * bool(re.match(r"[\w“]|\"\w", task.after) and not fill[-1].isspace())


def _open_quote(text: str) -> str:
    """The mark that would close the quotation in which a text ends, if it ends in one."""
    closer = ""
    for mark in re.finditer(r"[“”\"]", paragraph := re.split(_PARAGRAPH_BREAK, text)[-1]):
        opens = mark[0] == "“" or (mark[0] == '"' and not re.search(r"[^\s(\[—]", paragraph[: mark.start()][-1:]))
        closer = {"“": "”", '"': '"'}[mark[0]] if opens else ""
    return closer
