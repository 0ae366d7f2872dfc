"""Takes a sentence or a paragraph out of prose, where its markup and the splitter leave no doubt which is meant."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lacuna.languages.markup import roles_in
from lacuna.languages.markup.roles import Role, Roles
from lacuna.languages.record import Language
from lacuna.text.document import Span, Spans
from lacuna.text.sentences import doubtful_ends, sentence_ends

_BLOCK = re.compile(r"(?m)^ *\S.*(?:\n *\S.*)*")
_ITEM = re.compile(r" *(?:[-*+•.]+|\d+[.)]) ")
_LEADS_IN = re.compile(rf"\w.*:\n{_ITEM.pattern}")
_GREETING = re.compile(r"[^\n.!?]{1,40},")
_SIGNATURE = re.compile(r"(?:[^\n.!?]{1,40},\n+)?(?:[A-Z][\w.'’-]* ?){1,3}(?<![.])")
_PAIRS = tuple(zip("([{“«「", ")]}”»」", strict=True))
_FEW_WORDS = 8


class _Part(NamedTuple):
    span: Span
    # A part that is "unsure" may be none, or several.
    kind: Literal["plain", "list", "unsure"] = "plain"


def without_part(text: str, language: Language, unit: str, index: int) -> str | None:
    """The unit is "sentence" or "paragraph". Headings, code, a greeting and a signature are neither."""
    roles = roles_in(text, language)
    parts = list(_paragraphs(text, roles))
    if unit == "sentence":
        parts = [sentence for paragraph in parts for sentence in _sentences(text, roles, paragraph)]
    if len(parts) <= max(1, index) or any(it.kind == "unsure" for it in (parts[: index + 1] or parts[index:])):
        return None
    start, end = parts[index].span
    if not _is_balanced(text[start:end]):
        return None
    head, tail = text[:start].rstrip(), text[end:].lstrip()
    before, after = text[len(head) : start], text[end : len(text) - len(tail)]
    gap = after if not tail else before if not head or before.count("\n") > after.count("\n") else after
    # What is left must be read as it was: emphasis, say, may have closed in what is gone.
    rest = roles_in(new := head + gap + tail, language).of
    is_same = (
        rest[: len(head)] == roles.of[: len(head)] and rest[len(head + gap) :] == roles.of[len(text) - len(tail) :]
    )
    return new if is_same else None


def _paragraphs(text: str, roles: Roles) -> Iterator[_Part]:
    blocks = list(_blocks(text, roles))
    is_letter = bool(blocks and _GREETING.fullmatch(text, *blocks[0].span))
    del blocks[:is_letter]
    if blocks and _SIGNATURE.fullmatch(own := text[slice(*blocks[-1].span)]) and (is_letter or "," in own):
        blocks.pop()
        if blocks and _GREETING.fullmatch(text, *blocks[-1].span):
            blocks.pop()
    for number, block in enumerate(blocks):
        own = _read(text, roles, block.span)
        # A few words with no stop may be a title or a parting word.
        is_unfinished = block.kind == "plain" and not sentence_ends(f"{own} ") and not own.endswith(":")
        is_short = len(own.split()) <= (_FEW_WORDS if number + 1 < len(blocks) else _FEW_WORDS // 2)
        yield block._replace(kind="unsure") if is_unfinished and is_short else block


def _blocks(text: str, roles: Roles) -> Iterator[_Part]:
    """A list is one, with the line that leads into it and all that is indented under its items."""
    headings, items = Spans(roles.headings), None
    for block in _BLOCK.finditer(text):
        start, end = block.span()
        if items and (_ITEM.match(block[0]) or block[0].startswith("  ")):
            items = items[0], end
            continue
        yield from [_Part(items, "list")] if items else []
        items, runs = None, list(roles.runs(Role.PROSE, Role.LITERAL, Role.MARK, within=(start, end)))
        firsts = (max(roles.of.find(it, *run) for it in (Role.PROSE, Role.LITERAL)) for run in runs)
        if own := [run for run, first in zip(runs, firsts, strict=True) if first >= 0 and not headings.cover(first)]:
            start = max(start, text.rfind("\n", start, own[0][0]) + 1) if own[0] != runs[0] else start
            if _ITEM.match(text, start) or _LEADS_IN.match(text, start, end):
                items = start, end
            else:
                is_whole = len(own) == 1 and not (text[start : own[0][0]] + text[own[0][1] : end]).strip()
                yield _Part((own[0][0], end), "plain" if is_whole else "unsure")
    yield from [_Part(items, "list")] if items else []


def _sentences(text: str, roles: Roles, paragraph: _Part) -> Iterator[_Part]:
    (first, last), own = paragraph.span, _read(text, roles, paragraph.span)
    if paragraph.kind != "plain":
        yield paragraph._replace(kind="unsure")
        return
    ends, doubts = sentence_ends(f"{own} "), Spans((at - 1, at + 1) for at in doubtful_ends(own))
    for start, end in zip([0, *ends], [*ends, last - first], strict=True):
        if part := own[start:end].strip():
            is_unsure = any(map(doubts.cover, range(start, end))) or not any(map(str.isalpha, part))
            start = own.index(part, start)
            yield _Part((first + start, first + start + len(part)), "unsure" if is_unsure else "plain")


def _read(text: str, roles: Roles, span: Span) -> str:
    """With the same offsets. Code is a word, and a mark closes the sentence that it touches."""
    stand_ins = {Role.LITERAL.value: "X", Role.MARK.value: ")"}
    pairs = zip(text[slice(*span)], roles.of[slice(*span)], strict=True)
    return "".join(
        it if it.isspace() and role != Role.LITERAL else stand_ins.get(role, it) for it, role in pairs
    ).rstrip()


def _is_balanced(text: str) -> bool:
    """It is no part of a quotation or of an aside."""
    text = re.sub(r"(?m)^ *\d+\) ", "", text)
    has_single = len(re.findall(r"(?<!\w)['‘](?=\w)", text)) != len(re.findall(r"(?<=[.!?,])['’]", text))
    return text.count('"') % 2 == 0 and not has_single and all(text.count(a) == text.count(b) for a, b in _PAIRS)
