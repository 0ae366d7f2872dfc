"""From the kind of text that a job wants to masks: the lengths to try, and the tokens that each position may hold.

A model that was trained to restore single words needs these rules. Left alone, it fills spare masks with white space.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lacuna.model.surroundings import Surroundings, indent_width
from lacuna.model.types import Blank, Part, Reference, Unwritten
from lacuna.model.vocabulary import Vocabulary

LONGEST_RUN = 16  # tokens; much longer runs of masks repeat themselves
_WORD_LENGTHS = (1, 2, 3)
_PHRASE_LENGTHS = (1, 2, 3, 4, 5)
_SPAN_LENGTHS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12)
_LINE_LENGTHS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14)
_HEAD_LENGTHS = tuple(range(2, LONGEST_RUN + 1))
_SENTENCE_LENGTHS = (6, 7, 8, 9, 10, 12, 14)
_LONGEST_OPEN = 7
_LONGEST_RENOISED = 20
_LONGEST_SPACE_TOKEN = 24

_VISIBLE = r" ?\S+"
_VISIBLE_OR_BREAK = r" ?\S+|\n| {2,}"
_VISIBLE_OR_NOTHING = r" ?\S*"  # at an edge, a token may be only the frozen one that it merges with
_WORD = r"(?:[^\W\d_]|[\udc80-\udcff])+"
_LETTERS = r" ?[^\W\d_]+|['’]\w+"
# With full stops banned, spare masks turn into a second sentence after a comma.
_NOT_AN_OPENER = r"(?! ?(?:She|He|It|We|You|They|The|This|That|There|Then|But|And|Her|His|My|So|When|As|In|A)\Z)"
_PROSE_WORD = rf" ?(?:{_WORD}|\d+)|['’]\w+"
_IN_PROSE = rf"{_NOT_AN_OPENER}(?:{_PROSE_WORD}| ?[,;:—–-]|['’])"
_NOT_LOWER_CASE = r"(?![a-zß-öø-ÿα-ωа-џ])"
FULL_STOP = r"[.!?。！？]"
# No quote, backslash, star or slash, so no description can end its string or comment.
_IN_DESCRIPTION = (r"(?! (?:The|This|It|If|Returns?)\Z) ?[A-Za-z0-9]+|[_,-]|'s", r" ?[A-Za-z0-9]+")


@dataclass(frozen=True)
class MaskSpec:
    """One run of masks. Each pattern must match a whole token."""

    lengths: tuple[int, ...]  # the numbers of tokens to try
    first: str
    inner: str
    last: str
    # A frozen token at the gap's edge that matches these may merge with the fill: `ret` + `urn`.
    merges_before: str = " "
    merges_after: str = ""
    inner_if_stuck: str = ""  # a looser `inner`, for when every candidate is broken
    former: str = ""  # the text that was masked: never shown to the model, but its length is always tried
    avoids_copies: bool = False  # code repeats itself for good reasons; prose does not
    earlier: str = ""  # what the same gap holds already, which the model is apt to say again
    kind: Literal["sentence", "summary", "line", "code_span", "phrase"] = "line"  # picks the prior on its length
    pins: tuple[str, ...] = ()  # words that the fill must contain
    head_lengths: tuple[int, ...] = ()  # for a shape whose length an adapter's head learns: the lengths it ranks

    def for_length_head(self) -> "MaskSpec":
        return replace(self, lengths=self.head_lengths or self.lengths)


MaskedPart = str | MaskSpec | Unwritten | Reference

_SUMMARY = MaskSpec((3, 4, 5, 6, 7, 8, 10), r"[A-Z][a-z]*", *_IN_DESCRIPTION, avoids_copies=True, kind="summary")
_DETAIL = MaskSpec((2, 3, 4, 5, 6), r"[A-Z][a-z]*", *_IN_DESCRIPTION)
_DESCRIPTIONS = {
    "summary": _SUMMARY,
    "predicate": replace(_SUMMARY, first="[a-z]+"),
    "detail": _DETAIL,
    "phrase": replace(_DETAIL, first="[a-z]+"),
    "type": MaskSpec((1,), "[A-Za-z]+", *_IN_DESCRIPTION),
}
_OPEN_DESCRIPTION_LENGTHS = {"summary": (6, 10), "predicate": (6, 10), "detail": (5,), "phrase": (5,), "type": (1,)}
# A guide has the last word on each token, so the denoiser is only kept from white space.
_OPEN_PASSAGE = MaskSpec((7, 10), r" ?[^\s.,;:!?]+", _VISIBLE, _VISIBLE, avoids_copies=True, kind="sentence")


def surroundings_in(parts: Sequence[Part], index: int) -> Surroundings:
    """Other gaps count as the text that was masked there, or as a word or a sentence."""
    texts = [
        part.stand_in if isinstance(part, Blank) else "x" if isinstance(part, Unwritten) else part for part in parts
    ]
    before, after = ("".join(it for it in side if isinstance(it, str)) for side in (texts[:index], texts[index + 1 :]))
    return Surroundings(before, after)


def open_parts(parts: Sequence[Part], vocabulary: Vocabulary) -> list[MaskedPart]:
    """For the loop with a guide, which tries few lengths, since its later steps can go on past any of them."""
    return [
        _open_spec(part, surroundings_in(parts, at), vocabulary) if isinstance(part, Blank) else part
        for at, part in enumerate(parts)
    ]


def _open_spec(blank: Blank, around: Surroundings, vocabulary: Vocabulary) -> MaskSpec:
    if blank.kind in ("sentence", "paragraph"):
        return _OPEN_PASSAGE
    spec = run_spec(blank, around, vocabulary)
    if blank.kind in _DESCRIPTIONS:
        return replace(spec, lengths=_OPEN_DESCRIPTION_LENGTHS[blank.kind])
    # An indentation is a token too.
    lengths = tuple(length for length in spec.lengths if length <= _LONGEST_OPEN + (not around.line_before))
    spec = replace(spec, lengths=lengths, inner=_VISIBLE_OR_BREAK if blank.kind == "block" else spec.inner)
    return near_former(spec, blank, vocabulary)


def run_spec(blank: Blank, around: Surroundings, vocabulary: Vocabulary) -> MaskSpec:
    """For a blank that one run can hold, or for one line of a block."""
    match blank.kind:
        case "word":
            return _word(around, blank.is_prose)
        case "span":
            return _span(around, blank.is_prose)
        case "line" | "block":
            return line_spec(around, blank.is_prose)
        case "again":
            return MaskSpec((1,), ".+", ".+", ".+", merges_before="", kind="code_span")
        case "words":
            space = " " * around.before.endswith(" ")
            lengths = (min(len(vocabulary.encode(space + blank.former)), _LONGEST_RENOISED) or 1,)
            if not blank.is_prose:
                return MaskSpec(lengths, r"\S+", _VISIBLE, _VISIBLE)
            return MaskSpec(lengths, r"[^\W\d_]+", f"{_LETTERS}|,", _LETTERS, avoids_copies=True)
    return _DESCRIPTIONS[blank.kind]


def near_former(spec: MaskSpec, blank: Blank, vocabulary: Vocabulary) -> MaskSpec:
    """In prose, the masked text is the best sign of how much the user wants."""
    if blank.kind == "again":
        return replace(spec, former=blank.former[:200])
    tokens = len(vocabulary.encode(blank.former.strip()[:1000]))
    if blank.kind == "words" or (blank.count or 1) > 1 or tokens > 2 * LONGEST_RUN:
        return spec
    if spec.avoids_copies and blank.kind != "word" and tokens > 3:
        usual = min(tokens, LONGEST_RUN)
        spec = replace(spec, lengths=tuple(range(max(3, usual - 3), usual + 3)))
    return replace(spec, former=blank.former)


def sentence_spec(around: Surroundings, *, is_closed: bool) -> MaskSpec:
    """`is_closed` says that its full stop is there already."""
    return MaskSpec(
        _SENTENCE_LENGTHS if around.starts_sentence else _SPAN_LENGTHS[1:-1],
        first=_NOT_LOWER_CASE + _WORD if around.starts_sentence else _PROSE_WORD,
        inner=_IN_PROSE,
        last=_PROSE_WORD if is_closed else FULL_STOP,
        avoids_copies=True,
        kind="sentence" if around.starts_sentence else "line",
    )


def counted_spec(length: int, blank: Blank, around: Surroundings) -> MaskSpec:
    """For one run of a blank of so many tokens."""
    is_prose, is_long = blank.is_prose, (blank.count or 1) > LONGEST_RUN
    inner = f"{_PROSE_WORD}|{_IN_PROSE}|{FULL_STOP}" if is_prose else _VISIBLE_OR_BREAK if is_long else _VISIBLE
    first = inner if around.line_before.strip() or blank.count == 1 else line_spec(around, is_prose).first
    return MaskSpec((length,), first, inner, inner if is_prose else _VISIBLE, avoids_copies=is_prose or is_long)


def _word(around: Surroundings, is_prose: bool) -> MaskSpec:
    letters = _WORD if is_prose else r"[\w\udc80-\udcff]+"
    joins_before, joins_after = re.search(r"\w\Z", around.line_before), re.match(r"\w", around.after)
    space = " ?" if re.search(r"[^\s(\[\"“]\Z", around.line_before) and not joins_after and is_prose else ""
    return MaskSpec(
        _WORD_LENGTHS if is_prose else (*_WORD_LENGTHS, 4, 5),
        first=f"{space}(?:{letters}){'?' * bool(joins_before)}",
        inner=letters,
        last=f"{space}(?:{letters}){'?' * bool(joins_after)}",
        merges_before=r" | ?\w+",
        merges_after=r"\w+",
        kind="phrase",
    )


def _span(around: Surroundings, is_prose: bool) -> MaskSpec:
    if not is_prose:
        return MaskSpec(
            _SPAN_LENGTHS,
            first=r" *\S*" if not around.line_before.strip() else _VISIBLE_OR_NOTHING,
            inner=_VISIBLE,
            last=_VISIBLE_OR_NOTHING + " ?" * bool(re.match(r"\S", around.after)),
            merges_before=r" +| ?\S+",
            merges_after=r"\S+| {2,}",
            inner_if_stuck=_VISIBLE_OR_BREAK,
            kind="code_span",
        )
    joins_before, joins_after = re.search(r"\w\Z", around.line_before), re.match(r"\w", around.after)
    before_punctuation = re.match(r"[.,;:!?]", around.after)
    last = _PROSE_WORD if before_punctuation else f"{_PROSE_WORD}|{FULL_STOP if around.ends_sentence else _IN_PROSE}"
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


def line_spec(around: Surroundings, is_prose: bool) -> MaskSpec:
    for_head = () if is_prose else _HEAD_LENGTHS
    spec = MaskSpec(_LINE_LENGTHS, _VISIBLE, _VISIBLE, _VISIBLE, avoids_copies=is_prose, head_lengths=for_head)
    if around.line_before.strip():
        return replace(_span(around, is_prose), lengths=(1, *_LINE_LENGTHS), inner_if_stuck="", kind="line")
    if around.line_before:
        # The indentation is one token, and is there already.
        lengths, for_head = (tuple(length - 1 for length in each) for each in (_LINE_LENGTHS, for_head))
        return replace(spec, lengths=lengths, head_lengths=for_head, first=r"\S+")
    widths = _indent_widths(around, is_prose)
    first = "|".join(r"\S+" if width == 0 else r" \S+" if width == 1 else " " * width for width in widths)
    if min(widths) > _LONGEST_SPACE_TOKEN:
        first = " " * _LONGEST_SPACE_TOKEN
    inner = f"{_VISIBLE}| {{2,}}" if max(widths) > _LONGEST_SPACE_TOKEN else _VISIBLE
    return replace(spec, first=first, inner=inner)


def _indent_widths(around: Surroundings, is_prose: bool) -> list[int]:
    """The levels at which a line could start: those in use, and one deeper than the line above."""
    above = [line for line in around.before.split("\n") if line.strip()]
    below = [line for line in around.after.split("\n")[1:] if line.strip()]
    used = {indent_width(line) for line in above + below}
    if not above or is_prose:
        return sorted(used or {0})
    depth = indent_width(above[-1])
    unit = around.indent_unit or (2 if {depth - 2, depth + 2} & used or depth % 4 == 2 else 4)
    next_depth = {indent_width(line) for line in below[:1]}
    if re.fullmatch(r"(?! *//)[^#]*:\s*", above[-1]):
        return sorted({depth + unit, depth + (around.indent_unit or 4)} | {w for w in next_depth if w > depth})
    return sorted({width for width in used if width <= depth} | {0, depth + unit} | next_depth)
