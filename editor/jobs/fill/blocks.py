"""Cuts a gap into blocks that are short enough to denoise, and says what tokens each may hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from lacuna.events import Pieces, fixed
from lacuna.jobs.fill.shapes import LONGEST_BLOCK, Place, Plan
from lacuna.languages.python import PYTHON
from lacuna.model.types import MaskSpec, Part, Unwritten
from lacuna.text.whitespace import indent_width

_WORD_LENGTHS = (1, 2, 3)
_PHRASE_LENGTHS = (1, 2, 3, 4, 5)
_SPAN_LENGTHS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12)
_LINE_LENGTHS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14)
_HEAD_LENGTHS = tuple(range(2, LONGEST_BLOCK + 1))
_SENTENCE_LENGTHS = (6, 7, 8, 9, 10, 12, 14)
_LONGEST_OPEN = 7
_MOST_LINES = 12
_REMEMBERED_BLOCKS = 4
_LONGEST_SPACE_TOKEN = 24

# Spare masks turn into white space unless it is banned.
_VISIBLE = r" ?\S+"
_VISIBLE_OR_BREAK = r" ?\S+|\n| {2,}"
_VISIBLE_OR_NOTHING = r" ?\S*"  # at an edge, a token may be only the frozen one that it merges with
_WORD = r"(?:[^\W\d_]|[\udc80-\udcff])+"
# With full stops banned, spare masks turn into a second sentence after a comma.
_NOT_AN_OPENER = r"(?! ?(?:She|He|It|We|You|They|The|This|That|There|Then|But|And|Her|His|My|So|When|As|In|A)\Z)"
_PROSE_WORD = rf" ?(?:{_WORD}|\d+)|['’]\w+"
_IN_PROSE = rf"{_NOT_AN_OPENER}(?:{_PROSE_WORD}| ?[,;:—–-]|['’])"
_NOT_LOWER_CASE = r"(?![a-zß-öø-ÿα-ωа-џ])"
_FULL_STOP = r"[.!?。！？]"


@dataclass(frozen=True)
class Block:
    spec: MaskSpec
    lead: str = ""  # written before and after the model's text
    trail: str = ""
    upcoming: tuple[Part, ...] = ()  # stands for the gap's later blocks
    is_optional: bool = False  # dropped, which ends the gap, unless it is convincing
    may_open_body: bool = False  # the gap can go on, so `if x:` is no error yet

    def framed(self, pieces: Pieces) -> Pieces:
        return fixed(self.lead) + pieces + fixed(self.trail)


def next_block(plan: Plan, place: Place, written: Sequence[str]) -> Block | None:
    """`place` is where the next block would start: after those already written."""
    if not (block := _free_block(plan, place, written)):
        return None
    spec = replace(block.spec, earlier="".join(written[-_REMEMBERED_BLOCKS:]))
    if plan.kind == "paragraph":
        # With little around it, a long sentence is likeliest when it says an earlier one again.
        spec = replace(spec, kind="line")
    # Each block takes its share of the words, in order.
    blocks = plan.count or 1
    start, end = (ceil(len(plan.words) * index / blocks) for index in (len(written), len(written) + 1))
    return replace(block, spec=replace(spec, pins=plan.words[start:end]))


def open_spec(plan: Plan, place: Place) -> MaskSpec:
    """For the loop with a guide, which tries few lengths, since its later steps can go on past any of them."""
    spec = {"word": _word, "span": _span}.get(plan.kind, line_spec)(place)
    if plan.kind == "block":
        spec = replace(spec, inner=_VISIBLE_OR_BREAK)
    # An indentation is a token too.
    lengths = tuple(length for length in spec.lengths if length <= _LONGEST_OPEN + (not place.line_before))
    return _near_former(replace(spec, lengths=lengths), plan)


def _free_block(plan: Plan, place: Place, written: Sequence[str]) -> Block | None:
    number = len(written)
    match plan.kind:
        case "tokens":
            return _counted_block(plan.count or 1, place, number)
        case "paragraph":
            return _sentence(place, is_last=number + 1 == plan.count) if number < (plan.count or 0) else None
        case "block":
            return _line_of_block(plan, place, written)
    if written:
        return None
    if plan.kind == "sentence":
        block = _sentence(place, is_last=True)
    else:
        block = Block({"word": _word, "line": line_spec, "span": _span}[plan.kind](place))
    return replace(block, spec=_near_former(block.spec, plan))


def _near_former(spec: MaskSpec, plan: Plan) -> MaskSpec:
    """In prose, the masked text is the best sign of how much the user wants."""
    if spec.avoids_copies and plan.kind != "word" and plan.former_tokens > 3:
        usual = min(plan.former_tokens, LONGEST_BLOCK)
        spec = replace(spec, lengths=tuple(range(max(3, usual - 3), usual + 3)))
    return replace(spec, former=plan.former)


def _word(place: Place) -> MaskSpec:
    is_prose = place.language.is_prose
    letters = _WORD if is_prose else r"[\w\udc80-\udcff]+"
    joins_before, joins_after = re.search(r"\w\Z", place.line_before), re.match(r"\w", place.after)
    space = " ?" if re.search(r"[^\s(\[\"“]\Z", place.line_before) and not joins_after and is_prose else ""
    return MaskSpec(
        _WORD_LENGTHS if is_prose else (*_WORD_LENGTHS, 4, 5),
        first=f"{space}(?:{letters}){'?' * bool(joins_before)}",
        inner=letters,
        last=f"{space}(?:{letters}){'?' * bool(joins_after)}",
        merges_before=r" | ?\w+",
        merges_after=r"\w+",
        kind="phrase",
    )


def _span(place: Place) -> MaskSpec:
    if not place.language.is_prose:
        return MaskSpec(
            _SPAN_LENGTHS,
            first=r" *\S*" if not place.line_before.strip() else _VISIBLE_OR_NOTHING,
            inner=_VISIBLE,
            last=_VISIBLE_OR_NOTHING + " ?" * bool(re.match(r"\S", place.after)),
            merges_before=r" +| ?\S+",
            merges_after=r"\S+| {2,}",
            inner_if_stuck=_VISIBLE_OR_BREAK,
            kind="code_span",
        )
    joins_before, joins_after = re.search(r"\w\Z", place.line_before), re.match(r"\w", place.after)
    before_punctuation = re.match(r"[.,;:!?]", place.after)
    last = _PROSE_WORD if before_punctuation else f"{_PROSE_WORD}|{_FULL_STOP if place.ends_sentence else _IN_PROSE}"
    return MaskSpec(
        _PHRASE_LENGTHS,
        first=(_IN_PROSE if joins_before else _PROSE_WORD) + "|" * bool(joins_before) + r"|\w* " * bool(joins_after),
        inner=_IN_PROSE,
        last=last + r"|\w* ?" * bool(joins_after),
        merges_before=r" | ?\w+",
        merges_after=r"\w+",
        avoids_copies=True,
        kind="phrase",
    )


def line_spec(place: Place) -> MaskSpec:
    is_prose = place.language.is_prose
    for_head = () if is_prose else _HEAD_LENGTHS
    spec = MaskSpec(_LINE_LENGTHS, _VISIBLE, _VISIBLE, _VISIBLE, avoids_copies=is_prose, head_lengths=for_head)
    if place.line_before.strip():
        return replace(_span(place), lengths=(1, *_LINE_LENGTHS), inner_if_stuck="", kind="line")
    if place.line_before:
        # The indentation is one token, and is there already.
        lengths, for_head = (tuple(length - 1 for length in each) for each in (_LINE_LENGTHS, for_head))
        return replace(spec, lengths=lengths, head_lengths=for_head, first=r"\S+")
    widths = _indent_widths(place)
    first = "|".join(r"\S+" if width == 0 else r" \S+" if width == 1 else " " * width for width in widths)
    if min(widths) > _LONGEST_SPACE_TOKEN:
        first = " " * _LONGEST_SPACE_TOKEN
    inner = f"{_VISIBLE}| {{2,}}" if max(widths) > _LONGEST_SPACE_TOKEN else _VISIBLE
    return replace(spec, first=first, inner=inner)


def _indent_widths(place: Place) -> list[int]:
    """The levels at which a line could start: those in use, and one deeper than the line above."""
    above = [line for line in place.before.split("\n") if line.strip()]
    below = [line for line in place.after.split("\n")[1:] if line.strip()]
    used = {indent_width(line) for line in above + below}
    if not above or place.language.is_prose:
        return sorted(used or {0})
    depth = indent_width(above[-1])
    unit = place.indent_unit or (2 if {depth - 2, depth + 2} & used or depth % 4 == 2 else 4)
    next_depth = {indent_width(line) for line in below[:1]}
    if place.language is PYTHON and re.fullmatch(r"[^#]*:\s*", above[-1]):
        return sorted({depth + unit, depth + (place.indent_unit or 4)} | {w for w in next_depth if w > depth})
    return sorted({width for width in used if width <= depth} | {0, depth + unit} | next_depth)


def _line_of_block(plan: Plan, place: Place, written: Sequence[str]) -> Block | None:
    number = len(written)
    must_go_on = bool(written) and _opens_body(written[-1], place)
    if number >= (plan.count or _MOST_LINES) + must_go_on:
        return None
    lead = "\n" if written else ""
    spec = line_spec(place.after_writing(lead))
    if plan.count is None:
        return Block(spec, lead, is_optional=bool(written) and not must_go_on, may_open_body=number + 1 < _MOST_LINES)
    if number + 1 < plan.count:
        return Block(spec, lead, upcoming=("\n", Unwritten(8)), may_open_body=True)
    return Block(_near_former(spec, plan), lead)


def with_stub_body(line: str, place: Place) -> str:
    """Lets a line that opens a body parse before the body is written."""
    if not _opens_body(line, place):
        return line
    return f"{line} ..." if line.endswith(":") else f"{line}}}"


def _opens_body(line: str, place: Place) -> bool:
    """Whether a line starts a body that the text after the gap does not supply."""
    following = next((text for text in place.after.split("\n")[1:] if text.strip()), "")
    return line.endswith((":", "{")) and indent_width(following) <= indent_width(line.lstrip("\n"))


def _sentence(place: Place, *, is_last: bool) -> Block:
    lead = " " if re.search(r"[^\s\"“(]\Z", place.line_before) else ""
    is_closed = is_last and re.match(_FULL_STOP, place.after)
    spec = MaskSpec(
        _SENTENCE_LENGTHS if place.starts_sentence else _SPAN_LENGTHS[1:-1],
        first=_NOT_LOWER_CASE + _WORD if place.starts_sentence else _PROSE_WORD,
        inner=_IN_PROSE,
        last=_PROSE_WORD if is_closed else _FULL_STOP,
        avoids_copies=True,
        kind="sentence" if place.starts_sentence else "line",
    )
    space = " " if re.match(r"\w", place.after) else ""
    if is_last:
        return Block(spec, lead, trail=space)
    return Block(spec, lead, upcoming=(Unwritten(8), "" if re.match(_FULL_STOP, place.after) else f".{space}"))


def _counted_block(tokens: int, place: Place, number: int) -> Block | None:
    blocks = ceil(tokens / LONGEST_BLOCK)
    if number == blocks:
        return None
    start, end = (tokens * index // blocks for index in (number, number + 1))
    is_prose = place.language.is_prose
    inner = f"{_PROSE_WORD}|{_IN_PROSE}|{_FULL_STOP}" if is_prose else _VISIBLE_OR_BREAK if blocks > 1 else _VISIBLE
    first = inner if place.line_before.strip() or tokens == 1 else line_spec(place).first
    spec = MaskSpec((end - start,), first, inner, inner if is_prose else _VISIBLE, avoids_copies=is_prose or blocks > 1)
    # Merging with a space that an earlier block wrote would lose a token.
    spec = replace(spec, merges_before="") if number else spec
    return Block(spec, upcoming=(Unwritten(min(tokens - end, 6)),) if end < tokens else ())
