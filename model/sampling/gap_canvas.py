"""Text and holes to tokens, and a hole's tokens back to text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from torch import Tensor

from lacuna.model.denoiser import Query
from lacuna.model.types import MaskSpec, Part, Unwritten
from lacuna.model.vocabulary import Tokens, Vocabulary

_MARGIN_TOKENS = 2  # frozen tokens on each side of a hole that are run again with it
_DEEPEST_INDENTATION = 64

# Controls, zero-width marks and U+FFFD are never wanted, and neither is half a character at a hole's edge.
_JUNK = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\ufeff\ufffd"
_PART_OF_CHARACTER = r"\udc80-\udcff"
_STARTS_WHOLE = r"[^\udc80-\udcbf].*"
_ENDS_WHOLE = r".*[^\udcc0-\udcff]"

Slot = tuple[int, int]  # a hole, and a position in it


@dataclass(frozen=True)
class _Site:
    """A hole among tokens. `head` and `tail` are frozen tokens that its first and last tokens must contain."""

    hole: MaskSpec
    before: Tokens
    head: Tokens
    tail: Tokens
    after: Tokens


class Canvas:
    def __init__(self, vocabulary: Vocabulary, parts: Sequence[Part], window: int, *, caches: bool = True) -> None:
        self.vocabulary = vocabulary
        self.holes = [part for part in parts if isinstance(part, MaskSpec)]
        runs = windowed(_runs(vocabulary, parts), window)
        self.surroundings = tuple(token for run in runs for token in run)
        self._clean = clean_tokens(vocabulary, self.surroundings)
        self.pins = [[vocabulary.encode(f" {word}") for word in hole.pins] for hole in self.holes]
        runs[0][:0] = vocabulary.begin
        runs[-1] += vocabulary.end
        if vocabulary.splits_indentation:
            for left in runs[:-1]:
                if re.fullmatch(" {2,}", spaces := self._text(left[-1:])):
                    left[-1:] = vocabulary.encode(spaces[1:]) + vocabulary.encode(" ")

        edges = zip(self.holes, runs, runs[1:], strict=False)
        heads = [_take_last(left, self._merges(hole.merges_before, left[-1:], "{}.+")) for hole, left, _ in edges]
        margin = _MARGIN_TOKENS if caches else sum(map(len, runs))
        self._sites = []
        for hole, head, left, right in zip(self.holes, heads, runs, runs[1:], strict=False):
            # A hole of one length counts its tokens, and a bare line break must not be one of them.
            breaks = r"|\n+" * (vocabulary.joins_line_breaks and len(hole.lengths) > 1)
            tail = _take_first(right, self._merges(hole.merges_after + breaks, right[:1], ".+{}"))
            self._sites.append(_Site(hole, _take_last(left, margin), head, tail, _take_first(right, margin)))
        self.frozen = [tuple(run) for run in runs]
        # The tokens that each hole's former text would take here.
        self.former_lengths = [
            len(vocabulary.encode(self._text(site.head) + site.hole.former + self._text(site.tail)))
            if site.hole.former
            else None
            for site in self._sites
        ]

    def usual_length(self, hole: int) -> int:
        lengths = self.holes[hole].lengths
        return max(self.former_lengths[hole] or lengths[len(lengths) // 2], self._least_length(hole))

    def lengths_to_try(self, hole: int) -> list[int]:
        lengths = {*self.holes[hole].lengths, self.usual_length(hole)}
        return sorted({max(length, self._least_length(hole)) for length in lengths})

    def _least_length(self, hole: int) -> int:
        """Pinned words stand between a free first and last token."""
        return sum(map(len, self.pins[hole])) + 2 if self.pins[hole] else 1

    def masked_spans(self) -> list[Tokens]:
        """The live spans as the context pass sees them."""
        return [
            site.before + site.head + (self.vocabulary.mask,) * self.usual_length(index) + site.tail + site.after
            for index, site in enumerate(self._sites)
        ]

    def query(self, fills: Sequence[Tokens], slots: Sequence[Slot]) -> Query:
        spans = tuple(site.before + fill + site.after for site, fill in zip(self._sites, fills, strict=True))
        starts = [sum(map(len, spans[:index])) + len(site.before) for index, site in enumerate(self._sites)]
        return Query(spans, tuple(starts[hole] + position for hole, position in slots))

    def with_neighbours(self, hole: int, fill: Tokens) -> tuple[Tokens, int]:
        """A fill between its nearest frozen tokens, and where in those it starts."""
        site = self._sites[hole]
        return site.before + fill + site.after, len(site.before)

    def allowed(self, slot: Slot, length: int, *, relaxed: bool) -> Tensor:
        """Which tokens may stand in a slot of a hole that has this length."""
        site, position = self._sites[slot[0]], slot[1]
        is_first, is_last = position == 0, position == length - 1
        head = re.escape(self._text(site.head)) if is_first else ""
        tail = re.escape(self._text(site.tail)) if is_last else ""
        patterns = []
        if is_first:
            first = (
                _one_space_short(site.hole.first)
                if self.vocabulary.splits_indentation and not head
                else site.hole.first
            )
            patterns += [f"{head}(?:{first}){tail}", _STARTS_WHOLE]
        if is_last:
            may_be_bare = "?" * self._text(site.tail).startswith("\n")
            patterns += [f"{head}(?:{site.hole.last}){may_be_bare}{tail}", _ENDS_WHOLE]
        allowed = self._clean
        for pattern in patterns or [(relaxed and site.hole.inner_if_stuck) or site.hole.inner]:
            allowed = allowed & self.vocabulary.matching(pattern)
        return allowed

    def texts(self, hole: int, fill: Tokens) -> list[str]:
        """Each token's share of the hole's text."""
        texts = self.vocabulary.shares(fill)
        return [self._own_share(text, (hole, position), len(fill)) for position, text in enumerate(texts)]

    def text_in(self, slot: Slot, length: int, token: int) -> str:
        return self._own_share(self.vocabulary.text_of(token), slot, length)

    def _own_share(self, text: str, slot: Slot, length: int) -> str:
        site, position = self._sites[slot[0]], slot[1]
        text = text.removeprefix(self._text(site.head)) if position == 0 else text
        return text.removesuffix(self._text(site.tail)) if position == length - 1 else text

    def is_whole(self, fill: Tokens) -> bool:
        """Whether the tokens spell whole characters."""
        return "\ufffd" not in self.vocabulary.decode(fill)

    def _text(self, tokens: Sequence[int]) -> str:
        return "".join(self.vocabulary.texts[token] for token in tokens)

    def _merges(self, pattern: str, edge: Sequence[int], longer: str) -> bool:
        text = self._text(edge)
        if not text or not re.fullmatch(pattern, text) or re.search(f"[{_JUNK}{_PART_OF_CHARACTER}]", text):
            return False
        return bool(self.vocabulary.matching(longer.format(re.escape(text))).any())


def printable_tokens(vocabulary: Vocabulary) -> Tensor:
    return vocabulary.matching(f"[^{_JUNK}]+")


def random_tokens(vocabulary: Vocabulary, count: int, random: Random) -> list[int]:
    """Noise, for a model without masks. Tokens that could not be shown are left out."""
    shown = clean_tokens(vocabulary, ()).nonzero()[:, 0]
    return [int(shown[random.randrange(len(shown))]) for _ in range(count)]


def clean_tokens(vocabulary: Vocabulary, surroundings: Tokens) -> Tensor:
    """Parts of characters are allowed only among text that needs them."""
    is_ascii = all(vocabulary.texts[token].isascii() for token in surroundings)
    return vocabulary.matching(f"[^{_JUNK}{_PART_OF_CHARACTER if is_ascii else ''}]+")


@lru_cache
def _one_space_short(pattern: str) -> str:
    """Each indentation that the pattern allows, less the space that the next word brings."""
    widths = [width for width in range(2, _DEEPEST_INDENTATION) if re.fullmatch(pattern, " " * width)]
    return "|".join([rf"(?! {{2,}}\Z)(?:{pattern})", *(" " * (width - 1) for width in widths)])


def _runs(vocabulary: Vocabulary, parts: Sequence[Part]) -> list[list[int]]:
    """The tokens before, between and after the holes."""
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
    """Two thirds of the window lie before the holes, unless one side leaves some unused."""
    after = min(len(runs[-1]), max(window // 3, window - len(runs[0])))
    return [runs[0][after - window :] if after < window else [], *runs[1:-1], runs[-1][:after]]


def _take_first(run: list[int], count: int) -> Tokens:
    taken, run[:] = run[:count], run[count:]
    return tuple(taken)


def _take_last(run: list[int], count: int) -> Tokens:
    cut = max(0, len(run) - count)
    taken, run[:] = run[cut:], run[:cut]
    return tuple(taken)
