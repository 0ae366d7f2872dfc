"""Existing text under review: what the model doubts in it, and what it would write there.

The frozen text is read with the whole passage masked. A cache that had seen a token would give it away
to the pass that scores it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix
from torch import Tensor

from lacuna.model.denoiser import ModelRunner, Predict, Prediction, Query
from lacuna.model.faults import device_faults, require_numbers
from lacuna.model.types import Tokens, TokenSpan
from lacuna.model.vocabulary import Vocabulary, windowed

_LEAST_APART = 2  # tokens in view between two masks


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

    def best(self, most: int) -> list[Guess]:
        words, (values, tokens) = self._vocabulary, self._log_probabilities.topk(most)
        return [
            Guess(words.text_of(token), value, words.text_of(token) == words.texts[token])
            for token, value in zip(tokens.tolist(), values.tolist(), strict=True)
        ]

    def log_probability(self, text: str) -> float:
        """Of its first token."""
        return float(self._log_probabilities[self._vocabulary.encode(text)[0]])

    def challenge(self) -> float:
        """The nats by which the best other token beats the first that stands there."""
        values, tokens = self._log_probabilities.topk(2)
        return float(values[int(tokens[0] == self._own[0])] - self._log_probabilities[self._own[0]])

    def regret(self, own_weight: float = 1.0) -> float:
        """The nats by which the best token beats the first that stands there, whose surprise may count for more."""
        return float(self._log_probabilities.max() - own_weight * self._log_probabilities[self._own[0]])


class Passage:
    def __init__(
        self, runner: ModelRunner, before: str | None, text: str, after: str, beside: "Passage | None" = None
    ) -> None:
        """With None before it, the text is read by itself, and nothing is frozen.

        It can then be read `beside` another such: what either is told to expect is run with the other's next pass.
        A pass of one sentence spends much of its time on fetching weights.
        """
        self._answers: dict[Query, Prediction | None] = beside._answers if beside else {}
        self._runner, self.text = runner, text
        self._words = words = runner.denoiser.vocabulary
        self._tokens, self.offsets = words.split(text)
        self.texts = [self.text_of((index, index + 1)) for index in range(len(self._tokens))]  # of each token
        self._edges = (words.begin, words.end) if before is None else ((), ())
        self._frozen: list[Tokens] = [(), ()]
        if before is not None:
            left, right = windowed([words.encode(before), words.encode(after)], runner.denoiser.window // 2)
            self._frozen = [(*words.begin, *left), (*right, *words.end)]

    @cached_property
    def _logits(self) -> Predict:
        return self._runner.prefill(self._frozen, [(self._words.mask,) * len(self._tokens)])

    def text_of(self, span: TokenSpan) -> str:
        return self.text[self.offsets[span[0]] : self.offsets[span[1]]]

    def tokens_of(self, start: int, end: int) -> TokenSpan | None:
        """None for a word that shares a token with something else."""
        span = (bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end))
        return span if self.text_of(span).removeprefix(" ") == self.text[start:end] else None

    def count_tokens(self, text: str) -> int:
        return len(self._words.encode(text))

    def expect_glance(self) -> None:
        self._expect([self._whole] if self._runner.denoiser.doubts_what_it_sees else [])

    def expect_clozes(self, spans: Sequence[TokenSpan]) -> None:
        self._expect(
            [
                self._hiding(spans[phase::stride])
                for stride in [_stride_for(spans)]
                for phase in range(min(stride, len(spans)))
            ]
        )

    def glance(self) -> list[Cloze] | None:
        """Of every token, in one pass with none hidden. None from a model that can only copy what it sees."""
        if not self._runner.denoiser.doubts_what_it_sees:
            return None
        (answer,) = self._predict([self._whole])
        return [Cloze(self._words, logits, (token,)) for logits, token in zip(answer.logits, self._tokens, strict=True)]

    def clozes(self, spans: Sequence[TokenSpan]) -> list[Cloze]:
        """With one mask in place of each span, which may be empty. Spans that are apart are hidden at once."""
        stride = _stride_for(spans)
        return [cloze for _, cloze in sorted(self.clozes_in(spans, stride, range(stride)).items())]

    def clozes_in(self, spans: Sequence[TokenSpan], stride: int, phases: range) -> dict[int, Cloze]:
        """Every `stride`th span is hidden at once. It gives those, by number, that are hidden in these turns."""
        phases = range(phases.start, min(phases.stop, len(spans)))
        queries = [self._hiding(spans[phase::stride]) for phase in phases]
        return {
            index: Cloze(self._words, logits, self._tokens[slice(*spans[index])])
            for phase, answer in zip(phases, self._predict(queries), strict=True)
            for index, logits in zip(range(phase, len(spans), stride), answer.logits, strict=True)
        }

    def log_likelihood_ratios(self, versions: Sequence[str], stride: int) -> list[float]:
        """How many nats likelier each version is than the passage.

        The measure is pseudo-likelihood: each token's log-probability when it, and every `stride`th
        token from it, is masked.
        """
        if not versions:
            return []
        texts = [self._tokens, *(self._words.split(version)[0] for version in versions)]
        turns = [_turns(tokens, self._tokens, stride) for tokens in texts]
        strides = [[tuple(at for at, it in enumerate(own) if it == turn) for turn in range(stride)] for own in turns]
        hidings = [(n, texts[n], rows) for n, phases in enumerate(strides) for rows in phases if rows]
        queries = [Query((hiding(tokens, rows, self._words.mask),), rows) for _, tokens, rows in hidings]
        totals = [0.0] * len(texts)
        for (number, tokens, rows), answer in zip(hidings, self._predict(queries), strict=True):
            totals[number] += float(answer.logits[range(len(rows)), [tokens[row] for row in rows]].sum())
        return [total - totals[0] for total in totals[1:]]

    @property
    def _whole(self) -> Query:
        return Query((self._tokens,), tuple(range(len(self._tokens))))

    def _hiding(self, spans: Sequence[TokenSpan]) -> Query:
        tokens: list[int] = []
        rows, position = [], 0
        for start, end in spans:
            tokens += self._tokens[position:start]
            rows.append(len(tokens))
            tokens.append(self._words.mask)
            position = end
        return Query(((*tokens, *self._tokens[position:]),), tuple(rows))

    def _expect(self, queries: Sequence[Query]) -> None:
        for query in queries:
            self._answers.setdefault(query, None)

    def _predict(self, queries: Sequence[Query]) -> list[Prediction]:
        (begin, end), answers = self._edges, self._answers
        self._expect(queries)
        if any(answers[query] is None for query in queries):
            due = [query for query, answer in answers.items() if answer is None]
            framed = [Query((begin + it.spans[0] + end,), tuple(len(begin) + row for row in it.rows)) for it in due]
            with device_faults():
                found = [answer.logits.log_softmax(dim=-1).cpu() for answer in self._logits(framed)]
            require_numbers(value for rows in found for value in rows[:, 0].tolist())
            answers.update(zip(due, map(Prediction, found), strict=True))
        taken = {query: answers.pop(query) for query in dict.fromkeys(queries)}
        return [own for query in queries if (own := taken[query])]


def _stride_for(spans: Sequence[TokenSpan]) -> int:
    return next(n for n in count(1) if all(b[0] - a[1] >= _LEAST_APART for a, b in zip(spans, spans[n:], strict=False)))


def _turns(tokens: Tokens, original: Tokens, stride: int) -> list[int]:
    """When each token is hidden. The end that a version shares keeps its turns, or chance would outweigh the change."""
    shared = min(Postfix.similarity(tokens, original), len(tokens) - Prefix.similarity(tokens, original))
    head = [at % stride for at in range(len(tokens) - shared)]
    tail = [at % stride for at in range(len(original) - shared, len(original))]
    if len(tokens) > len(original) and head[-1:] == tail[:1] and stride > 2:
        head[-1] = (head[-1] + 1) % stride
    return head + tail


def hiding(tokens: Sequence[int], rows: Collection[int], mask: int) -> Tokens:
    return tuple(mask if row in rows else token for row, token in enumerate(tokens))
