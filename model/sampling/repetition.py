"""The repetition penalty."""

from collections import Counter
from collections.abc import Sequence

from lacuna.model.sampling.masks import MaskSpec
from lacuna.model.types import Tokens
from lacuna.model.vocabulary import Vocabulary

_RUN = 3  # tokens in a row that make a copy
_STUTTER_NATS = 30.0
_COPY_NATS = 3.0
_REUSE_NATS = 1.5
_EARLIER_NATS = {1: 1.6, 2: 2.0, 4: 40.0}  # for a run of that many tokens


class Repetition:
    """What a token costs for repeating its neighbours or, where copies are unwanted, the text around."""

    def __init__(self, vocabulary: Vocabulary, surroundings: Tokens, specs: Sequence[MaskSpec]) -> None:
        self._vocabulary, self._specs = vocabulary, specs
        self._around = set(_runs(self._words(surroundings), _RUN))
        self._earlier = [
            Counter(run for size in _EARLIER_NATS for run in _runs(self._words(vocabulary.encode(spec.earlier)), size))
            for spec in specs
        ]

    def cost(self, token: int, line: Sequence[int], position: int, gap: int) -> float:
        """`line` is a gap's tokens between its frozen neighbours, with masks where nothing is settled."""
        avoids_copies = self._specs[gap].avoids_copies
        words = self._words((*line[:position], token, *line[position + 1 :]))
        word = words[position]
        is_doubled = word.isalpha() and words[max(0, position - 1) : position + 2].count(word) > 1
        # In code, a name may repeat a piece of itself ("x" "x"); only whole words count there.
        if is_doubled and (avoids_copies or self._vocabulary.texts[token].startswith(" ")):
            return _STUTTER_NATS
        if not avoids_copies:
            return 0.0

        def made(size: int) -> list[tuple[str, ...]]:
            return _runs(words[max(0, position - size + 1) : position + size], size)

        counts = Counter(_runs(words, _RUN))
        is_copy = any(run in self._around or counts[run] > 1 for run in made(_RUN))
        is_reused = len(word) > 3 and words.count(word) > 1
        # Single words count too, so that a sentence turns away before only a copy can finish it.
        echo = sum(nats * self._earlier[gap][run] for size, nats in _EARLIER_NATS.items() for run in made(size))
        return _COPY_NATS * is_copy + _REUSE_NATS * is_reused + echo * word.isalpha() * (1 if len(word) > 3 else 0.5)

    def _words(self, tokens: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._vocabulary.texts[token].strip().lower() for token in tokens)


def _runs(words: tuple[str, ...], size: int) -> list[tuple[str, ...]]:
    """A mask has no text, so no run passes through one."""
    runs = (words[start : start + size] for start in range(len(words) - size + 1))
    return [run for run in runs if all(run)]
