"""Text and gaps to tokens, and a gap's tokens back to text."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

from torch import Tensor

from lacuna.model.denoiser import Denoiser, Query
from lacuna.model.sampling.candidate import Canvas, Slot
from lacuna.model.sampling.masks import MaskedPart, MaskSpec
from lacuna.model.sampling.repetition import Repetition
from lacuna.model.types import Option, Reference, Tokens, Unwritten
from lacuna.model.vocabulary import Vocabulary

_RUNNERS_UP = 4
_DEEPEST_INDENTATION = 64

# Controls, zero-width marks and U+FFFD are never wanted, and neither is half a character at a gap's edge.
_JUNK = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\ufeff\ufffd"
_PART_OF_CHARACTER = r"\udc80-\udcff"
_STARTS_WHOLE = r"[^\udc80-\udcbf].*"
_ENDS_WHOLE = r".*[^\udcc0-\udcff]"


@dataclass(frozen=True)
class _Site:
    """A gap among tokens. `head` and `tail` are frozen tokens that its first and last tokens must contain."""

    spec: MaskSpec
    before: Tokens
    head: Tokens
    tail: Tokens
    after: Tokens


class GapCanvas(Canvas):
    def __init__(self, vocabulary: Vocabulary, parts: Sequence[MaskedPart], window: int, margin: int) -> None:
        self.vocabulary = vocabulary
        self.specs = [part for part in parts if isinstance(part, MaskSpec)]
        runs = windowed(_runs(vocabulary, [part for part in parts if not isinstance(part, Reference)]), window)
        surroundings = tuple(token for run in runs for token in run)
        self._clean = clean_tokens(vocabulary, surroundings)
        self._repetition = Repetition(vocabulary, surroundings, self.specs)
        self._is_relaxed = False
        self.pins = [[vocabulary.encode(f" {word}") for word in spec.pins] for spec in self.specs]
        references = "".join(part.text for part in parts if isinstance(part, Reference))
        runs[0][:0] = [*vocabulary.begin, *(vocabulary.encode(references) if references else ())]
        runs[-1] += vocabulary.end
        if vocabulary.splits_indentation:
            for left in runs[:-1]:
                if re.fullmatch(" {2,}", spaces := self._text(left[-1:])):
                    left[-1:] = vocabulary.encode(spaces[1:]) + vocabulary.encode(" ")

        edges = zip(self.specs, runs, runs[1:], strict=False)
        heads = [_take_last(left, self._merges(spec.merges_before, left[-1:], "{}.+")) for spec, left, _ in edges]
        self._sites = []
        for spec, head, left, right in zip(self.specs, heads, runs, runs[1:], strict=False):
            # A gap of one length counts its tokens, and a bare line break must not be one of them.
            breaks = r"|\n+" * (vocabulary.joins_line_breaks and len(spec.lengths) > 1)
            tail = _take_first(right, self._merges(spec.merges_after + breaks, right[:1], ".+{}"))
            self._sites.append(_Site(spec, _take_last(left, margin), head, tail, _take_first(right, margin)))
        self.frozen = [tuple(run) for run in runs]
        # The tokens that each gap's former text would take here.
        self.former_lengths = [
            len(self.tokens_of(gap, spec.former)) if spec.former else None for gap, spec in enumerate(self.specs)
        ]

    def tokens_of(self, gap: int, text: str) -> Tokens:
        site = self._sites[gap]
        return self.vocabulary.encode(self._text(site.head) + text + self._text(site.tail))

    def tokens_before(self, gap: int, text: str) -> Tokens:
        """Of a gap's beginning, which masks follow."""
        return self.vocabulary.encode(self._text(self._sites[gap].head) + text) if text else ()

    def tokens_after(self, gap: int, text: str) -> Tokens:
        return self.vocabulary.encode(text + self._text(self._sites[gap].tail)) if text else ()

    def usual_length(self, gap: int) -> int:
        lengths = self.specs[gap].lengths
        return max(self.former_lengths[gap] or lengths[len(lengths) // 2], self._least_length(gap))

    def lengths_to_try(self, gap: int) -> list[int]:
        lengths = {*self.specs[gap].lengths, self.usual_length(gap)}
        return sorted({max(length, self._least_length(gap)) for length in lengths})

    def _least_length(self, gap: int) -> int:
        """Pinned words stand between a free first and last token."""
        return sum(map(len, self.pins[gap])) + 2 if self.pins[gap] else 1

    def masked_spans(self) -> list[Tokens]:
        """The live spans as the context pass sees them."""
        return [
            site.before + site.head + (self.vocabulary.mask,) * self.usual_length(index) + site.tail + site.after
            for index, site in enumerate(self._sites)
        ]

    def query(self, fills: Sequence[Tokens], slots: Sequence[Slot]) -> Query:
        spans = tuple(site.before + fill + site.after for site, fill in zip(self._sites, fills, strict=True))
        starts = [sum(map(len, spans[:index])) + len(site.before) for index, site in enumerate(self._sites)]
        return Query(spans, tuple(starts[gap] + position for gap, position in slots))

    def relaxed(self) -> "GapCanvas":
        """With the looser patterns, for when every candidate is broken."""
        twin = copy(self)
        twin._is_relaxed = True
        return twin

    def ranked(self, scores: Mapping[int, float], slot: Slot, fill: Tokens) -> list[int]:
        site = self._sites[slot[0]]
        line, position = site.before + fill + site.after, len(site.before) + slot[1]
        return sorted(scores, key=lambda token: self._repetition.cost(token, line, position, slot[0]) - scores[token])

    def allowed(self, slot: Slot, length: int) -> Tensor:
        site, position = self._sites[slot[0]], slot[1]
        is_first, is_last = position == 0, position == length - 1
        head = re.escape(self._text(site.head)) if is_first else ""
        tail = re.escape(self._text(site.tail)) if is_last else ""
        patterns = []
        if is_first:
            is_split = self.vocabulary.splits_indentation and not head
            first = _one_space_short(site.spec.first) if is_split else site.spec.first
            patterns += [f"{head}(?:{first}){tail}", _STARTS_WHOLE]
        if is_last:
            may_be_bare = "?" * self._text(site.tail).startswith("\n")
            patterns += [f"{head}(?:{site.spec.last}){may_be_bare}{tail}", _ENDS_WHOLE]
        allowed = self._clean
        for pattern in patterns or [(self._is_relaxed and site.spec.inner_if_stuck) or site.spec.inner]:
            allowed = allowed & self.vocabulary.matching(pattern)
        return allowed

    def texts(self, gap: int, fill: Tokens) -> list[str]:
        texts = self.vocabulary.shares(fill)
        return [self._own_share(text, (gap, position), len(fill)) for position, text in enumerate(texts)]

    def runners_up(self, slot: Slot, length: int, others: Mapping[int, float]) -> tuple[Option, ...]:
        best = [token for token in others if self.vocabulary.texts[token]][:_RUNNERS_UP]
        texts = {self._own_share(self.vocabulary.text_of(token), slot, length): token for token in best}
        return tuple(Option(text, round(others[token], 4)) for text, token in texts.items() if text)

    def _own_share(self, text: str, slot: Slot, length: int) -> str:
        site, position = self._sites[slot[0]], slot[1]
        text = text.removeprefix(self._text(site.head)) if position == 0 else text
        return text.removesuffix(self._text(site.tail)) if position == length - 1 else text

    def _text(self, tokens: Sequence[int]) -> str:
        return "".join(self.vocabulary.texts[token] for token in tokens)

    def _merges(self, pattern: str, edge: Sequence[int], longer: str) -> bool:
        text = self._text(edge)
        if not text or not re.fullmatch(pattern, text) or re.search(f"[{_JUNK}{_PART_OF_CHARACTER}]", text):
            return False
        return bool(self.vocabulary.matching(longer.format(re.escape(text))).any())


def canvas_for(denoiser: Denoiser, parts: Sequence[MaskedPart], window: int, margin: int) -> GapCanvas:
    if denoiser.length_head:
        parts = [part.for_length_head() if isinstance(part, MaskSpec) else part for part in parts]
    return GapCanvas(denoiser.vocabulary, parts, window, margin)


def printable_tokens(vocabulary: Vocabulary) -> Tensor:
    return vocabulary.matching(f"[^{_JUNK}]+")


def clean_tokens(vocabulary: Vocabulary, surroundings: Tokens) -> Tensor:
    """Parts of characters are allowed only among text that needs them."""
    is_ascii = all(vocabulary.texts[token].isascii() for token in surroundings)
    return vocabulary.matching(f"[^{_JUNK}{_PART_OF_CHARACTER if is_ascii else ''}]+")


@lru_cache
def _one_space_short(pattern: str) -> str:
    """Each indentation that the pattern allows, less the space that the next word brings."""
    widths = [width for width in range(2, _DEEPEST_INDENTATION) if re.fullmatch(pattern, " " * width)]
    return "|".join([rf"(?! {{2,}}\Z)(?:{pattern})", *(" " * (width - 1) for width in widths)])


def _runs(vocabulary: Vocabulary, parts: Sequence[MaskedPart]) -> list[list[int]]:
    """The tokens before, between and after the gaps."""
    runs: list[list[int]] = [[]]
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif isinstance(part, Unwritten):
            # A word carries its own leading space.
            runs[-1] += vocabulary.encode(re.sub(r"(?<! ) \Z", "", text)) + (vocabulary.mask,) * part.tokens
            text = ""
        else:
            runs[-1] += vocabulary.encode(text)
            runs.append([])
            text = ""
    runs[-1] += vocabulary.encode(text)
    return runs


def windowed(runs: list[list[int]], window: int) -> list[list[int]]:
    """Two thirds of the window lie before the gaps, unless one side leaves some unused."""
    after = min(len(runs[-1]), max(window // 3, window - len(runs[0])))
    return [runs[0][after - window :] if after < window else [], *runs[1:-1], runs[-1][:after]]


def _take_first(run: list[int], count: int) -> Tokens:
    taken, run[:] = run[:count], run[count:]
    return tuple(taken)


def _take_last(run: list[int], count: int) -> Tokens:
    cut = max(0, len(run) - count)
    taken, run[:] = run[cut:], run[:cut]
    return tuple(taken)
