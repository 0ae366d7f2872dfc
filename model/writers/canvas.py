"""Runs of masks among frozen text: from text to tokens, what the denoiser guesses for them, and back to text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from lacuna.model.denoiser import ModelRunner, Predict, Prediction, Query
from lacuna.model.errors import InputError
from lacuna.model.faults import device_faults, require_numbers
from lacuna.model.runtime.hardware import sent_to
from lacuna.model.types import Option, Piece, Pieces, Tokens
from lacuna.model.vocabulary import Vocabulary, windowed

_OPTIONS, _RUNNERS_UP = 24, 4


class Guesses(NamedTuple):
    """What one pass says about one slot."""

    nats: Mapping[int, float]  # the log-probabilities of the likeliest tokens that may stand there
    allowed_nats: float  # of all that may
    entropy: float


class Cell(NamedTuple):
    token: int  # only a guess until it is settled
    pattern: str = ".+"  # for the text of any token that stands here
    controls: frozenset[int] = frozenset()  # the tokens without text that may stand here too
    is_settled: bool = False
    guesses: Guesses | None = None  # of the latest pass that asked
    step: int | None = None  # at which it was last guessed
    kept: str | None = None  # the text that it was given, in place of the token's own

    @property
    def nats(self) -> float:
        return self.guesses.nats[self.token] if self.guesses else 0.0

    def chance(self, token: int) -> float:
        """Among the tokens that may stand here."""
        return min(1.0, math.exp(self.guesses.nats[token] - self.guesses.allowed_nats)) if self.guesses else 0.0


Cells = tuple[Cell, ...]
Prior = Literal["line", "code_span", "phrase", "sentence", "summary"]


@dataclass(frozen=True)
class Run:
    """One gap's share of a canvas."""

    starts: Sequence[Cells]  # one for each length to try
    mask: int
    ends: frozenset[int] = frozenset()  # tokens after which the slots are spare
    head: str = ""  # the frozen text at each edge that the run spells again, so that its tokens may take it in
    tail: str = ""
    lead: str = ""  # written before it
    upcoming: Tokens = ()  # after it, for what a later canvas will write
    prior: Prior | None = None  # on the length, where several are tried
    old_length: int | None = None
    pins: tuple[Cells, ...] = ()  # words that it must contain

    def written(self, cells: Cells) -> Cells:
        """Those before the end, or before the first guess that it is there."""
        return cells[: next((at for at, cell in enumerate(cells) if cell.token in self.ends), None)]


class Canvas:
    def __init__(self, runner: ModelRunner, frozen: Sequence[Tokens], runs: Sequence[Run], margin: int = 0) -> None:
        """`margin` frozen tokens on each side of a run go through every pass with it."""
        self.runner, self.runs, self.words = runner, runs, runner.denoiser.vocabulary
        self._frozen, self._margins = list(frozen), list[tuple[Tokens, Tokens]]()
        for gap in range(len(runs)):
            left, right = self._frozen[gap : gap + 2]
            cut = max(0, len(left) - margin)
            self._margins.append((left[cut:], right[:margin]))
            self._frozen[gap : gap + 2] = left[:cut], right[margin:]
        self._clean = self.words.printable()
        self._predict: Predict | None = None
        self._bans: dict[tuple[str, frozenset[int]], Tensor] = {}  # 0, or -inf for a token that may not stand there
        self._known: dict[Query, tuple[list[Guesses], Tensor | None]] = {}

    @classmethod
    def among(
        cls, runner: ModelRunner, texts: Sequence[str], runs: Sequence[Run], references: str, window: int
    ) -> "Canvas":
        """`texts` stand before, between and after the runs."""
        denoiser, words, texts = runner.denoiser, runner.denoiser.vocabulary, list(texts)
        for gap, run in enumerate(runs):
            texts[gap] = (texts[gap] + run.lead).removesuffix(run.head)
            texts[gap + 1] = texts[gap + 1].removeprefix(run.tail)
        upcoming = [(), *(run.upcoming for run in runs)]
        frozen = windowed([first + words.encode(it) for first, it in zip(upcoming, texts, strict=True)], window)
        frozen[0] = words.begin + (words.encode(references) if references else ()) + frozen[0]
        frozen[-1] += words.end
        # The frozen text of a trained denoiser never sees what settles, so its cache is exact as it is.
        canvas = cls(runner, frozen, runs, 0 if denoiser.gap_tokens else denoiser.margin)
        canvas._clean = words.printable(among=[token for part in frozen for token in part])
        return canvas

    def read(self) -> Predict:
        """The frozen text, once, around masks alone."""
        if not self._predict:
            masks = [(run.mask,) * len(run.starts[len(run.starts) // 2]) for run in self.runs]
            live = [before + own + after for own, (before, after) in zip(masks, self._margins, strict=True)]
            self._predict = self.runner.prefill(self._frozen, live)
        return self._predict

    def query(self, gaps: Sequence[Cells]) -> Query:
        """Asks about every slot that is not settled."""
        spans, rows = list[Tokens](), list[int]()
        for run, cells, (before, after) in zip(self.runs, gaps, self._margins, strict=True):
            first = sum(map(len, spans)) + len(before)
            rows += (first + at for at, cell in enumerate(cells) if not cell.is_settled)
            spans.append((*before, *(cell.token if cell.is_settled else run.mask for cell in cells), *after))
        return Query(tuple(spans), tuple(rows))

    def ask(self, states: Sequence[Sequence[Cells]]) -> list[tuple[list[Guesses], Tensor | None]]:
        """At most one pass: the guesses for each state's masks, and the hidden states that a length head reads."""
        queries = list(map(self.query, states))
        new = {query: gaps for query, gaps in zip(queries, states, strict=True) if query not in self._known}
        if new:
            predictions = self.read()(list(new))
            masks = [cell for gaps in new.values() for cells in gaps for cell in cells if not cell.is_settled]
            guesses = iter(self._guesses(predictions, masks))
            for query, prediction in zip(new, predictions, strict=True):
                self._known[query] = [next(guesses) for _ in query.rows], prediction.states
        return [self._known[query] for query in queries]

    def can_hold(self, cells: Cells) -> bool:
        return all(self._allowed(cell).any() for cell in (cells[0], cells[-1]) if not cell.is_settled)

    def pieces(self, gap: int, cells: Cells) -> Pieces:
        run, pieces = self.runs[gap], []
        cells, skipped = run.written(cells), len(run.head)
        for at, (cell, text) in enumerate(zip(cells, self.words.shares([it.token for it in cells]), strict=True)):
            tail, head = run.tail * (at == len(cells) - 1), run.head[len(run.head) - skipped :]
            skipped = max(0, skipped - len(text))
            if cell.kept is not None:
                pieces += [Piece(cell.kept, "settled", 1.0)] * bool(cell.kept)
                continue
            text, p = text.removeprefix(head).removesuffix(tail), round(cell.chance(cell.token), 4)
            if not cell.is_settled:
                pieces.append(Piece(text, "noise", p))
            elif text or not (head or tail):
                pieces.append(Piece(text, "settled", p, cell.step, self._runners_up(cell, head, tail)))
        return tuple(pieces)

    def _runners_up(self, cell: Cell, head: str, tail: str) -> tuple[Option, ...]:
        others = (token for token in (cell.guesses.nats if cell.guesses else ()) if token != cell.token)
        texts = ((self.words.text_of(token).removeprefix(head).removesuffix(tail), token) for token in others)
        return tuple(islice((Option(text, round(cell.chance(it), 4)) for text, it in texts if text), _RUNNERS_UP))

    def _allowed(self, cell: Cell) -> Tensor:
        allowed = self._clean & self.words.matching(cell.pattern)
        allowed[list(cell.controls)] = True
        return allowed

    def _barred(self, cell: Cell, device: torch.device) -> Tensor:
        """It stays on the device."""
        if (kind := (cell.pattern, cell.controls)) not in self._bans:
            if not (allowed := self._allowed(cell)).any():
                raise InputError("No token of this model fits a gap of that shape in that place; try a plain [[gap]].")
            self._bans[kind] = sent_to(device, torch.zeros(len(allowed)).masked_fill_(~allowed, -torch.inf))
        return self._bans[kind]

    @device_faults()
    def _guesses(self, predictions: Sequence[Prediction], masks: Sequence[Cell]) -> list[Guesses]:
        nats = torch.cat([each.logits for each in predictions]).log_softmax(dim=-1)  # [masks, vocabulary]
        # Only the search for a length needs these.
        entropies = -(nats.exp() * nats).sum(-1) if any(run.prior for run in self.runs) else nats.new_zeros(len(nats))
        alike = [list(group) for _, group in groupby(masks, key=lambda cell: (cell.pattern, cell.controls))]
        for own, (cell, *_) in zip(nats.split(list(map(len, alike))), alike, strict=True):
            own.add_(self._barred(cell, nats.device))
        values, tokens = nats.topk(_OPTIONS, dim=-1)
        # The same as `logsumexp`, which takes several times as long.
        allowed = values[:, 0] - nats.log_softmax(dim=-1).amax(dim=-1)
        # Joined, so that a step waits for its device only once. A float32 holds any token's number exactly.
        rows = torch.column_stack([allowed, entropies, tokens.float(), values]).tolist()
        require_numbers(row[0] for row in rows)
        return [
            Guesses(
                {int(t): log for t, log in zip(best, best[_OPTIONS:], strict=False) if log > -math.inf}, mass, spread
            )
            for mass, spread, *best in rows
        ]


def kept_cells(words: Vocabulary, text: str, head: str = "") -> Cells:
    """For text that is given, after frozen text that is spelled again. Each cell copies its share of the string."""
    tokens, offsets = words.split(head + text)
    ends = [max(0, offset - len(head)) for offset in offsets]
    return tuple(Cell(it, is_settled=True, kept=text[a:b]) for it, a, b in zip(tokens, ends, ends[1:], strict=False))
