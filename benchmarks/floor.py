"""The least time that a list of passes could take on this CPU. Attention and all work between layers count as free."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from lacuna.model.denoiser import Context, Denoiser, Prediction, Query
from lacuna.model.runtime.int8 import Int8Linear
from lacuna.model.types import Interrupt, Tokens

Pass = tuple[int, int]  # rows through the layers, and rows through the output head

_SIDE = 2048
_BYTES = 1 << 29


class Metered(Denoiser):
    """Records the passes that another denoiser is asked for."""

    def __init__(self, denoiser: Denoiser) -> None:
        self._denoiser = denoiser
        self.vocabulary, self.window = denoiser.vocabulary, denoiser.window
        self.length_head, self.calibration = denoiser.length_head, denoiser.calibration
        self.gap_tokens = denoiser.gap_tokens
        self.passes: list[Pass] = []

    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        self.passes.append((sum(map(len, [*frozen, *live])), 0))
        self._context = self._denoiser.prefill(frozen, live, interrupt)
        return self

    def forget(self) -> None:
        self._denoiser.forget()

    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        rows = sum(len(span) for query in queries for span in query.spans)
        self.passes.append((rows, sum(len(query.rows) for query in queries)))
        return self._context.predict(queries)


@dataclass(frozen=True)
class Floor:
    operations_per_second: float
    bytes_per_second: float
    bytes_per_weight: int

    @classmethod
    def measured(cls, precision: str) -> "Floor":
        square, block = torch.randn(2 * _SIDE, _SIDE), torch.ones(_BYTES // 4)
        layer = Int8Linear.of(square) if precision == "int8" else torch.nn.Linear(_SIDE, 2 * _SIDE, bias=False)
        layer.requires_grad_(False)
        rate = 4 * _SIDE**3 / _least_seconds(lambda: layer(square[:_SIDE]))
        return cls(rate, _BYTES / _least_seconds(block.sum), 1 if precision == "int8" else 4)

    def seconds(self, passes: Sequence[Pass], config: Any) -> float:
        """Each pass is bound by its arithmetic or by reading the weights, whichever takes longer."""
        width = config.hidden_size
        in_layers = config.num_hidden_layers * width * (4 * width + 3 * config.intermediate_size)
        in_head = width * (width + config.vocab_size)
        return float(
            sum(
                max(
                    2 * (rows * in_layers + wanted * in_head) / self.operations_per_second,
                    (in_layers + in_head * bool(wanted)) * self.bytes_per_weight / self.bytes_per_second,
                )
                for rows, wanted in passes
            )
        )

    def __str__(self) -> str:
        return f"{self.operations_per_second / 1e9:.0f} G operations a second, {self.bytes_per_second / 1e9:.1f} GB/s"


def _least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(8):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
