"""A denoiser over a stack of rotary layers: which kind of pass it takes, in what batches, and what it remembers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch

from lacuna.model.denoiser import Context, Denoiser, Prediction, Query
from lacuna.model.faults import is_out_of_memory
from lacuna.model.privacy import OWNER
from lacuna.model.runtime.bucketed import Bucketed
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import packed_in_turn
from lacuna.model.runtime.packed import Packed
from lacuna.model.runtime.places import Places
from lacuna.model.runtime.stack import Stack
from lacuna.model.types import Interrupt, Tokens


class CachedDenoiser(Denoiser):
    def __init__(self, stack: Stack, hardware: Hardware) -> None:
        self._passes = Bucketed(stack, hardware) if hardware.wants_fixed_shapes else Packed(stack, hardware.device)
        self._last: tuple[object, Any] | None = None
        shapes = self._passes.warming() if isinstance(self._passes, Bucketed) else ()
        self.warming = chain(packed_in_turn(stack.network), shapes)

    @torch.inference_mode()
    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        """A retry, a pinned token and a comparison all read what the run before them read."""
        places, key = Places(frozen, live), (OWNER.get(), tuple(frozen), tuple(live))
        if self._last is None or self._last[0] != key:
            self.forget()
            self._last = (key, self._read(places, interrupt) if any(frozen) else None)
        return _CachedContext(self._passes, self._last[1], places, interrupt)

    def forget(self) -> None:
        self._last = None

    def _read(self, places: Places, interrupt: Interrupt) -> Any:
        try:
            return self._passes.prefill(places, interrupt)
        except RuntimeError as error:
            if not (is_out_of_memory(error) and self._passes.make_room()):
                raise
        return self._read(places, interrupt)


@dataclass(frozen=True)
class _CachedContext:
    passes: Packed | Bucketed
    cache: Any
    places: Places
    interrupt: Interrupt

    @torch.inference_mode()
    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        return [answer for batch in _batches(queries, self.passes.most_rows) for answer in self._predict(batch)]

    def _predict(self, queries: Sequence[Query]) -> list[Prediction]:
        batch = [(self.places.of(query), query.rows) for query in queries]
        try:
            return _split(self.passes.predict(self.cache, self.places, batch, self.interrupt), queries)
        except RuntimeError as error:
            if not is_out_of_memory(error) or not (self.passes.make_room() or len(queries) > 1):
                raise
        # Outside the handler, whose traceback would keep the failed pass's tensors alive.
        self.passes.most_rows = sum(len(placed.tokens) for placed, _ in batch) // 2
        return self.predict(queries)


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
