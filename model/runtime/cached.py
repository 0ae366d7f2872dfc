"""A denoiser over a stack of rotary layers: which kind of pass it takes, in what batches, and what it remembers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from lacuna.model.denoiser import Context, Denoiser, Prediction, Query
from lacuna.model.errors import LacunaError
from lacuna.model.runtime.bucketed import Bucketed
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.packed import Packed
from lacuna.model.runtime.places import Places
from lacuna.model.runtime.stack import Stack
from lacuna.model.types import Interrupt, Tokens


class CachedDenoiser(Denoiser):
    def __init__(self, stack: Stack, hardware: Hardware) -> None:
        self._passes = (Bucketed if hardware.wants_fixed_shapes else Packed)(stack, hardware.device)
        self._last: tuple[object, Any] | None = None

    @torch.inference_mode()
    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        """A retry, a pinned token and a comparison all read what the run before them read."""
        places, key = Places(frozen, live), (tuple(frozen), tuple(live))
        if self._last is None or self._last[0] != key:
            self.forget()
            with memory_explained():
                self._last = (key, self._passes.prefill(places, interrupt) if any(frozen) else None)
        return _CachedContext(self._passes, self._last[1], places, interrupt)

    def forget(self) -> None:
        self._last = None


@dataclass(frozen=True)
class _CachedContext:
    passes: Packed | Bucketed
    cache: Any
    places: Places
    interrupt: Interrupt

    @torch.inference_mode()
    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        with memory_explained():
            return [answer for batch in _batches(queries, self.passes.most_rows) for answer in self._predict(batch)]

    def _predict(self, queries: Sequence[Query]) -> list[Prediction]:
        batch = [(self.places.of(query), query.rows) for query in queries]
        try:
            return _split(self.passes.predict(self.cache, self.places, batch, self.interrupt), queries)
        except torch.OutOfMemoryError:
            if len(queries) == 1:
                raise
        # Outside the handler, whose traceback would keep the failed pass's tensors alive.
        self.passes.most_rows = sum(len(placed.tokens) for placed, _ in batch) // 2
        return self.predict(queries)


@contextmanager
def memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        advice = "close other programs that use it, or choose a smaller --model or --device cpu"
        raise LacunaError(f"The device ran out of memory; {advice}.") from error


def _batches(queries: Sequence[Query], most_rows: int) -> Iterator[list[Query]]:
    batch: list[Query] = []
    rows = 0
    for query in queries:
        size = sum(map(len, query.spans))
        if batch and rows + size > most_rows:
            yield batch
            batch, rows = [], 0
        batch.append(query)
        rows += size
    if batch:
        yield batch


def _split(whole: Prediction, queries: Sequence[Query]) -> list[Prediction]:
    sizes = [len(query.rows) for query in queries]
    states = [None] * len(sizes) if whole.states is None else whole.states.split(sizes)
    return [Prediction(*parts) for parts in zip(whole.logits.split(sizes), states, strict=True)]
