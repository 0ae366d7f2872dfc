"""A stretch of existing text under review: what the model doubts in it, and what it would write there.

The frozen text is read with the whole passage masked. A cache that had seen a token would give it away
to the pass that scores it.
"""

from collections.abc import Callable, Sequence

import torch
from rapidfuzz.distance import Postfix, Prefix
from torch import Tensor

from lacuna.model.denoiser import Denoiser, Query
from lacuna.model.sampling.gap_canvas import clean_tokens, windowed
from lacuna.model.sampling.resample import Contest, SpanResampler, TokenSpan, hiding
from lacuna.model.vocabulary import Tokens


class Passage:
    def __init__(self, denoiser: Denoiser, before: str, text: str, after: str, interrupt: Callable[[], None]) -> None:
        self.vocabulary = words = denoiser.vocabulary
        self.text = text
        self.tokens, self.offsets = words.split(text)
        self.passes = 1
        self._slips = denoiser.heads.slips
        left, right = windowed([list(words.encode(before)), list(words.encode(after))], denoiser.window // 2)
        frozen = [(*words.begin, *left), (*right, *words.end)]
        self._context = denoiser.prefill(frozen, [(words.mask,) * len(self.tokens)], interrupt)

    def text_of(self, span: TokenSpan) -> str:
        return self.text[self.offsets[span[0]] : self.offsets[span[1]]]

    def replaced(self, span: TokenSpan, text: str) -> str:
        return self.text[: self.offsets[span[0]]] + text + self.text[self.offsets[span[1]] :]

    def beliefs_about(self, spans: Sequence[TokenSpan], stride: int) -> Tensor:
        """Log-probabilities `[spans, vocabulary]` for one token in place of each span, which may be empty.

        Every `stride`th span is hidden in the same pass.
        """
        queries = []
        for phase in range(min(stride, len(spans))):
            tokens: list[int] = []
            rows, position = [], 0
            for start, end in spans[phase::stride]:
                tokens += self.tokens[position:start]
                rows.append(len(tokens))
                tokens.append(self.vocabulary.mask)
                position = end
            queries.append(Query(((*tokens, *self.tokens[position:]),), tuple(rows)))
        answers = self._predict(queries)
        return torch.stack([answers[index % stride][index // stride] for index in range(len(spans))])

    def wrongness(self) -> list[float]:
        """For each token, the chance that it is a mistake, by an adapter's head. With no head, 0."""
        if self._slips is None:
            return [0.0] * len(self.tokens)
        self.passes += 1
        (answer,) = self._context.predict([Query((self.tokens,), tuple(range(len(self.tokens))))])
        assert answer.states is not None
        odds: Tensor = self._slips(answer.states)
        return odds.sigmoid().tolist()

    def redraw(self, contests: Sequence[Contest], pattern: str) -> SpanResampler:
        allowed = self.vocabulary.matching(pattern) & clean_tokens(self.vocabulary, self.tokens)
        return SpanResampler(self.vocabulary, self.tokens, contests, allowed, self._predict)

    def gains(self, versions: Sequence[str], stride: int) -> list[float]:
        """How many nats likelier each version is than the passage.

        The measure is pseudo-likelihood: each token's log-probability when it, and every `stride`th
        token from it, is masked.
        """
        if not versions:
            return []
        texts = [self.tokens, *(self.vocabulary.split(version)[0] for version in versions)]
        strides = [[tuple(range(phase, len(tokens), stride)) for phase in range(stride)] for tokens in texts]
        hidings = [(n, texts[n], rows, rows) for n, phases in enumerate(strides) for rows in phases if rows]
        totals = self._totals(hidings, len(texts))
        return [total - totals[0] for total in totals[1:]]

    def fits(self, versions: Sequence[str]) -> list[float]:
        """For each version, the log-probability of its changed tokens and of their neighbours."""
        hidings = []
        for number, version in enumerate(versions):
            tokens = self.vocabulary.split(version)[0]
            start = Prefix.similarity(tokens, self.tokens)
            end = len(tokens) - Postfix.similarity(tokens[start:], self.tokens[start:])
            changed, neighbours = (
                tuple(range(start, end)),
                tuple(at for at in (start - 1, end) if 0 <= at < len(tokens)),
            )
            # Half of the change is scored with the rest of it hidden, or its tokens would vouch for each other.
            for hidden, rows in ((changed, changed[::2]), (changed[1::2],) * 2, (neighbours,) * 2):
                hidings += [(number, tokens, hidden, rows)] if rows else []
        return self._totals(hidings, len(versions))

    def _totals(self, hidings: Sequence[tuple[int, Tokens, Tokens, Tokens]], count: int) -> list[float]:
        """Each hiding is a text's number, its tokens, the positions to mask and those of them to score."""
        queries = [Query((hiding(tokens, hidden, self.vocabulary.mask),), rows) for _, tokens, hidden, rows in hidings]
        totals = [0.0] * count
        for (number, tokens, _, rows), answer in zip(hidings, self._predict(queries), strict=True):
            totals[number] += float(answer[range(len(rows)), [tokens[row] for row in rows]].sum())
        return totals

    def _predict(self, queries: Sequence[Query]) -> list[Tensor]:
        self.passes += bool(queries)
        return [answer.logits.log_softmax(dim=-1).cpu() for answer in self._context.predict(queries)]
