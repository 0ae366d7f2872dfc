"""From a task to the runs of masks that write it, one canvas after another."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import groupby

from lacuna.model.denoiser import Denoiser
from lacuna.model.types import DESCRIPTIONS, SLOTS, GapTokens, Task
from lacuna.model.vocabulary import Vocabulary
from lacuna.model.writers.canvas import Cell, Cells, Prior, Run, kept_cells

# Is sent the task with all that is written so far before its gap, and whether the last run found its end.
Plan = Generator[Run, tuple[Task, bool], None]

_USUAL_SLOTS = {"line": 24, "block": 32, "span": 16, "summary": 24, "words": 8, "sentence": 24, "paragraph": 48}
_LONGEST_RUN = 16  # tokens; an untrained model repeats itself in a much longer one
_HEAD_LENGTHS = tuple(range(2, _LONGEST_RUN + 1))  # that a length head was trained to tell apart
_MOST_LINES = 4  # that an untrained model writes, where nothing says how many

_NAME, _LETTERS = r"[\w\udc80-\udcff]+", r"(?:[^\W\d_]|[\udc80-\udcff])+"
_DESCRIPTION = r"[^\n\"\\*/@<>{}&]+"  # so that none can end its string or comment, or be read as markup
# An untrained model fills spare masks with white space, unless it is kept to these.
_VISIBLE, _WORD, _STOP = r" ?\S+", rf" ?{_LETTERS}| ?\d+|['’]\w+", r"[.!?。！？]"
_DESCRIBING = r" ?[a-z]+| (?!The\Z)[A-Z]+[a-z]*"
_IN_PROSE = rf"(?! ?(?:She|He|It|We|They|The)\Z)(?:{_WORD}|[,;:—–-])"


def plan_for(denoiser: Denoiser, task: Task) -> Plan:
    if task.pieces:
        return _counted(denoiser, task)
    return _ending(denoiser.vocabulary, denoiser.gap_tokens, task) if denoiser.gap_tokens else _tried(denoiser, task)


def _ending(words: Vocabulary, tokens: GapTokens, task: Task) -> Plan:
    """A canvas with no end has run out, and another goes on from there. So does a paragraph that is too short."""
    start, has_ended = len(task.before), True
    while True:
        kind, head, pins = _mask_for(task), _head(words, task), _pins(words, task, task.before[start:])
        needed = max(len(words.encode(task.old[:400])) + 4, sum(map(len, pins)) + 6, _USUAL_SLOTS[kind])
        slots = next((size for size in SLOTS[kind] if size >= needed), max(SLOTS[kind][-1], sum(map(len, pins)) + 6))
        ends, pattern = frozenset([tokens.end]), _pattern(task)
        opening = _opening(task, head) + " ?" * (task.kind == "word" and not task.before[-1:].isalnum()) + pattern
        first = Cell(tokens.masks[kind], opening, frozenset() if has_ended else ends)
        indent = kept_cells(words, "", head) if head != " " else ()
        if task.opening and len(task.before) == start:
            indent, first = kept_cells(words, task.opening, head), Cell(first.token, pattern, ends)
        cells = (*indent, first, *[Cell(first.token, pattern, ends)] * (slots - len(indent) - 1))
        # It was trained to write the full stop of a sentence itself.
        tail = "." * (task.after[:1] == "." and kind in ("summary", "sentence", "paragraph"))
        task, has_ended = yield Run([cells], first.token, ends, head, tail, pins=pins)
        written = task.before[start:]
        is_short = task.kind == "paragraph" and not tail and not re.match(task.ends, f"{written} X", re.DOTALL)
        if (has_ended and not is_short) or not 0 < len(written) < task.longest or task.kind in DESCRIPTIONS:
            return


def _counted(denoiser: Denoiser, task: Task) -> Plan:
    """The length is fixed, so an end is shown after the last slot, to a model that knows of ends."""
    words, tokens, kind = denoiser.vocabulary, denoiser.gap_tokens, _mask_for(task)
    head = _head(words, task)
    cells = list(_cells_of(words, task, is_trained=bool(tokens), head=head))
    if tokens and len(cells) >= SLOTS[kind][-1]:
        kind = "block" if task.language else "paragraph"
    size, mask = (SLOTS[kind][-1], tokens.masks[kind]) if tokens else (_LONGEST_RUN, words.mask)
    for start in range(0, len(cells), size):
        own, left = tuple(cells[start : start + size]), len(cells) - start - size
        if not tokens:
            yield Run([own], mask, head=head * (not start), upcoming=(mask,) * min(left, 6))
            continue
        spare = next(slots for slots in SLOTS[kind] if slots >= min(len(own) + 1, size)) - len(own)
        yield Run(
            [own + (Cell(tokens.end, is_settled=True),) * spare], mask, frozenset([tokens.end]), head * (not start)
        )


def _cells_of(words: Vocabulary, task: Task, *, is_trained: bool, head: str) -> Iterator[Cell]:
    pattern = _pattern(task) if is_trained else _VISIBLE if task.language else f"{_WORD}|[,;:—–-]|{_STOP}"
    groups = [list(group) for _, group in groupby(task.pieces, key=lambda piece: piece is None)]
    for number, group in enumerate(groups):
        if group[0] is not None:
            text = "".join(map(str, group))
            # A word carries its own leading space.
            space = " " * bool(groups[number + 1 :] and re.search(r"\S \Z", text))
            yield from kept_cells(words, text.removesuffix(space), head)
            head = space
            continue
        yield from kept_cells(words, "", head) if len(head) > 1 else ()
        is_indent = task.language and not (number or task.line_before or is_trained or len(group) == 1)
        yield Cell(
            words.mask, f"{_opening(task, head) if head or not number else ''}(?:{pattern}{'| +' * bool(is_indent)})"
        )
        yield from [Cell(words.mask, pattern)] * (len(group) - 1)
        head = ""


def _tried(denoiser: Denoiser, task: Task) -> Plan:
    """A line or a sentence at a time, each at several lengths."""
    start, count, wanted = len(task.before), task.count or 1, task.words
    masks, encode = (denoiser.vocabulary.mask,) * 8, denoiser.vocabulary.encode
    upcoming = masks + encode(".") if task.is_passage else encode("\n") + masks
    for number in range(_MOST_LINES if task.kind == "block" and not task.count else count):
        is_last = number + 1 >= count
        needs_space = bool(re.search(r"[^\s\"“(]\Z", task.line_before))
        lead = " " * needs_space if task.is_passage else "\n" * bool(number)
        own = wanted[-(-len(wanted) * number // count) : -(-len(wanted) * (number + 1) // count)]
        part = replace(task, before=task.before + lead, words=own, old=task.old * (count == 1))
        run = _lengths(denoiser, part if is_last else replace(part, after=" X" if task.is_passage else "\n"))
        task, _ = yield replace(run, lead=lead, tail=run.tail * is_last, upcoming=() if is_last else upcoming)
        if is_last and not task.before[start:].endswith((":", "{")):
            return


def _lengths(denoiser: Denoiser, task: Task) -> Run:
    words, tail = denoiser.vocabulary, ""
    head = " " * (_head(words, task) == " ")
    lengths, prior, first, inner, last = _shape(task)
    lengths = _HEAD_LENGTHS if denoiser.length_head and task.language and prior == "line" else lengths
    if task.kind in ("word", "span") or (task.kind == "line" and task.line_before.strip()):
        # A frozen token at an edge may be only a part of one: `ret` + `urn`.
        merges = "[!-~]+" if task.language and task.kind != "word" else r"\w+"
        edges = (words.encode(task.before[-40:])[-1:], words.encode(task.after[:40])[:1])
        before, after = (words.decode(tokens) for tokens in edges)
        head = before if re.fullmatch(f" ?{merges}", before, re.ASCII) and task.before.endswith(before) else head
        tail = after if re.fullmatch(merges, after, re.ASCII) and task.after.startswith(after) else ""
    if words.joins_line_breaks and task.language and task.after.startswith("\n"):
        tail = "\n"
    first = f"{re.escape(head) or _opening(task, '')}(?:{first}){'?' * bool(head.strip())}"
    last = f"(?:{last})?{re.escape(tail)}" if tail else last
    # A lone token takes in both edges.
    lone = f"{re.escape(head)}.+{re.escape(tail)}" if tail else f"(?=(?:{first})\\Z).+"
    old = len(words.encode(head + task.old + tail)) if 0 < len(task.old) < 200 else 0
    pins = _pins(words, task, "")
    least = sum(map(len, pins)) + 2 if pins else 1
    counts = sorted({max(length, least) for length in (*lengths, *[old] * (0 < old <= 2 * _LONGEST_RUN))})
    grows = shrinks = frozenset[int]()
    if (resizes := denoiser.resize_tokens) and not pins and len(counts) > 3:
        # A short start and a long one often end differently, which gives the alternatives.
        counts = [counts[(len(counts) - 1) * n // 3] for n in (1, 2, 3)]
        grows, shrinks = frozenset([resizes.expand]), frozenset([resizes.expand, resizes.delete])
    starts = [
        (Cell(words.mask, first, grows), *[Cell(words.mask, inner, shrinks)] * (n - 2), Cell(words.mask, last, shrinks))
        if n > 1
        else (Cell(words.mask, lone, grows),)
        for n in counts
    ]
    return Run(starts, words.mask, head=head, tail=tail, prior=prior, old_length=old, pins=pins)


def _shape(task: Task) -> tuple[tuple[int, ...], Prior, str, str, str]:
    """The lengths to try, their prior, and the patterns of the first token, the inner ones and the last."""
    if task.kind == "word":
        return (1, 2, 3), "phrase", f"{' ?' * (not task.language)}{_pattern(task)}", _pattern(task), _pattern(task)
    if task.kind in DESCRIPTIONS:
        lengths = {"summary": (3, 4, 5, 6, 7, 8, 10), "predicate": (3, 4, 5, 6, 7, 8), "type": (1,)}
        return lengths.get(task.kind, (2, 3, 4, 5, 6)), "summary", "[A-Za-z][a-z]*", f"{_DESCRIBING}|[,-]", _DESCRIBING
    if task.is_passage:
        last = _WORD if re.match(_STOP, task.after) else _STOP
        if task.starts_sentence:
            return (6, 7, 8, 9, 10, 12, 14), "sentence", rf"(?![a-zß-ÿ]){_LETTERS}", _IN_PROSE, last
        return (2, 3, 4, 5, 6, 8, 10), "line", _WORD, _IN_PROSE, last
    if task.kind == "span" and not task.language:
        is_unended = task.ends_sentence and not re.match(r"[.,;:!?]", task.after)
        return (1, 2, 3, 4, 5), "phrase", _WORD, _IN_PROSE, f"{_WORD}|{_STOP}" if is_unended else _WORD
    if task.kind == "span" or task.line_before.strip():
        return (1, 2, 3, 4, 5, 6, 7, 8, 10, 12), "code_span", _VISIBLE, _VISIBLE, _VISIBLE
    is_inside = task.before.rstrip().endswith((":", "{")) or task.after.lstrip("\n").startswith(" ")
    first = r"\S+" if task.line_before or not task.language else " +" if is_inside else r" +|\S+"
    return (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14), "line", first, _VISIBLE, _VISIBLE


def _mask_for(task: Task) -> str:
    if task.kind in DESCRIPTIONS:
        return "summary"
    if task.is_passage:
        return task.kind
    if task.language:
        is_line = task.kind == "line" and not (task.line_before + task.line_after).strip()
        return "block" if task.kind == "block" else "line" if is_line else "span"
    is_in_word = task.before[-1:].isalnum() and (task.kind == "word" or task.after[:1].isalnum())
    return "span" if is_in_word else "words" if task.kind in ("word", "span") else "sentence"


def _pattern(task: Task) -> str:
    if task.kind in ("word", *DESCRIPTIONS):
        return _DESCRIPTION if task.kind != "word" else _NAME if task.language else _LETTERS
    return ".+" if task.kind == "block" or (task.kind == "span" and task.language) else r"[^\n]+"


def _opening(task: Task, head: str) -> str:
    """A run's first token holds the space that it stands for, and none where prose has no room for one."""
    is_tight = not (task.language or task.kind in DESCRIPTIONS) and re.search(r"(\A|[\s(\[“])\Z", task.before[-1:])
    return "(?= )" if head == " " else "(?! )" if is_tight else ""


def _head(words: Vocabulary, task: Task) -> str:
    """A word carries its leading space, and a line its indentation."""
    line = task.line_before
    if task.kind in DESCRIPTIONS or not line.endswith(" "):
        return ""
    if line.strip() or len(line) == 1 or words.splits_indentation:
        return " "
    return line


def _pins(words: Vocabulary, task: Task, written: str) -> tuple[Cells, ...]:
    return tuple(kept_cells(words, f" {word}") for word in task.words if word not in written)
