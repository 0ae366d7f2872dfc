"""Existing text under review: what the model doubts in it, and what it would write there.

The frozen text is read with the whole passage masked. A cache that had seen a token would give it away
to the pass that scores it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from torch import Tensor

from lacuna.model.denoiser import ModelRunner, Prediction, Query
from lacuna.model.sampling.contests import contests_around
from lacuna.model.sampling.gap_canvas import clean_tokens, windowed
from lacuna.model.sampling.loop import Sampler
from lacuna.model.sampling.resample import SpanResampler
from lacuna.model.types import SamplingParams, Tokens, TokenSpan
from lacuna.model.vocabulary import Vocabulary

_RESAMPLING = SamplingParams(steps=4)


class Guess(NamedTuple):
    text: str  # without any part of a character
    log_probability: float
    is_whole: bool  # whether that is all of the token


@dataclass(frozen=True)
class Cloze:
    """What the model would write in one masked place."""

    _vocabulary: Vocabulary
    _log_probabilities: Tensor  # [vocabulary]
    _own: Tokens  # what stands there

    def best(self, count: int) -> list[Guess]:
        words, (values, tokens) = self._vocabulary, self._log_probabilities.topk(count)
        return [
            Guess(words.text_of(token), value, words.text_of(token) == words.texts[token])
            for token, value in zip(tokens.tolist(), values.tolist(), strict=True)
        ]

    def log_probability(self, text: str) -> float:
        """Of its first token."""
        return float(self._log_probabilities[self._vocabulary.encode(text)[0]])

    def regret(self, own_weight: float = 1.0) -> float:
        """The nats by which the best token beats the first that stands there, whose surprise may count for more."""
        return float(self._log_probabilities.max() - own_weight * self._log_probabilities[self._own[0]])


class Passage:
    def __init__(self, runner: ModelRunner, before: str, text: str, after: str) -> None:
        self._runner, self.text = runner, text
        self._words = words = runner.denoiser.vocabulary
        self._tokens, self.offsets = words.split(text)
        self.texts = [self.text_of((index, index + 1)) for index in range(len(self._tokens))]  # of each token
        left, right = windowed([list(words.encode(before)), list(words.encode(after))], runner.denoiser.window // 2)
        self._logits = runner.prefill(
            [(*words.begin, *left), (*right, *words.end)], [(words.mask,) * len(self._tokens)]
        )

    def text_of(self, span: TokenSpan) -> str:
        return self.text[self.offsets[span[0]] : self.offsets[span[1]]]

    def tokens_of(self, start: int, end: int) -> TokenSpan | None:
        """None for a word that shares a token with something else."""
        span = (bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end))
        return span if self.text_of(span).removeprefix(" ") == self.text[start:end] else None

    def count_tokens(self, text: str) -> int:
        return len(self._words.encode(text))

    def replaced(self, span: TokenSpan, text: str) -> str:
        return self.text[: self.offsets[span[0]]] + text + self.text[self.offsets[span[1]] :]

    def clozes(self, spans: Sequence[TokenSpan], stride: int) -> list[Cloze]:
        """With one mask in place of each span, which may be empty. Every `stride`th span is hidden at once."""
        return [cloze for _, cloze in sorted(self.clozes_in(spans, stride, range(stride)).items())]

    def clozes_in(self, spans: Sequence[TokenSpan], stride: int, phases: range) -> dict[int, Cloze]:
        """Only of the spans, by number, that are hidden in these turns."""
        queries, phases = [], range(phases.start, min(phases.stop, len(spans)))
        for phase in phases:
            tokens: list[int] = []
            rows, position = [], 0
            for start, end in spans[phase::stride]:
                tokens += self._tokens[position:start]
                rows.append(len(tokens))
                tokens.append(self._words.mask)
                position = end
            queries.append(Query(((*tokens, *self._tokens[position:]),), tuple(rows)))
        return {
            index: Cloze(self._words, logits, self._tokens[slice(*spans[index])])
            for phase, answer in zip(phases, self._predict(queries), strict=True)
            for index, logits in zip(range(phase, len(spans), stride), answer.logits, strict=True)
        }

    def resample(self, doubted: int) -> SpanResampler:
        """Writes other versions of the code around that offset."""
        contests = contests_around(self.texts, bisect_right(self.offsets, doubted) - 1)
        allowed = self._words.matching(r" ?\S+") & clean_tokens(self._words, self._tokens)
        sampler = Sampler(self._runner, self._predict, _RESAMPLING, Random(0))
        return SpanResampler(sampler, self._tokens, contests, allowed)

    def log_likelihood_ratios(self, versions: Sequence[str], stride: int) -> list[float]:
        """How many nats likelier each version is than the passage.

        The measure is pseudo-likelihood: each token's log-probability when it, and every `stride`th
        token from it, is masked.
        """
        if not versions:
            return []
        texts = [self._tokens, *(self._words.split(version)[0] for version in versions)]
        strides = [[tuple(range(phase, len(tokens), stride)) for phase in range(stride)] for tokens in texts]
        hidings = [(n, texts[n], rows) for n, phases in enumerate(strides) for rows in phases if rows]
        queries = [Query((hiding(tokens, rows, self._words.mask),), rows) for _, tokens, rows in hidings]
        totals = [0.0] * len(texts)
        for (number, tokens, rows), answer in zip(hidings, self._predict(queries), strict=True):
            totals[number] += float(answer.logits[range(len(rows)), [tokens[row] for row in rows]].sum())
        return [total - totals[0] for total in totals[1:]]

    def _predict(self, queries: Sequence[Query]) -> list[Prediction]:
        return [Prediction(answer.logits.log_softmax(dim=-1).cpu()) for answer in self._logits(queries)]


def hiding(tokens: Sequence[int], rows: Collection[int], mask: int) -> Tokens:
    return tuple(mask if row in rows else token for row, token in enumerate(tokens))
