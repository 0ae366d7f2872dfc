"""Overlap between a text and its references."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean

from rapidfuzz.distance import LCSseq

_ORDERS = range(1, 5)
_DRAWS = 500


def words_in(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def rouge_l(text: str, reference: str) -> float:
    """F1 over lower-cased words, without stemming, from 0 to 100."""
    first, second = words_in(text), words_in(reference)
    return 200 * LCSseq.similarity(first, second) / max(1, len(first) + len(second))


def runs_of(words: Sequence[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + size]) for start in range(len(words) - size + 1))


def gleu(sources: Sequence[str], results: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Corpus GLEU (Napoles et al., 2016), averaged over draws of one reference for each sentence."""
    counts = [
        [_gleu_counts(source.split(), result.split(), reference.split()) for reference in choices]
        for source, result, choices in zip(sources, results, references, strict=True)
    ]
    random = Random(0)
    scores = []
    for _ in range(_DRAWS):
        length, reference_length, *pairs = map(sum, zip(*map(random.choice, counts), strict=True))
        precision = fmean(
            math.log(max(good, 1e-9) / total) for good, total in zip(pairs[::2], pairs[1::2], strict=True)
        )
        scores.append(100 * math.exp(min(0.0, 1 - reference_length / length) + precision))
    return fmean(scores)


def _gleu_counts(source: list[str], result: list[str], reference: list[str]) -> list[int]:
    counts = [len(result), len(reference)]
    for size in _ORDERS:
        own, wanted = runs_of(result, size), runs_of(reference, size)
        unwanted = Counter({run: count for run, count in runs_of(source, size).items() if run not in wanted})
        counts += [max(0, (own & wanted).total() - (own & unwanted).total()), own.total()]
    return counts
