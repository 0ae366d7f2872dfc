"""One job's use of a denoiser: it carries the job's interrupt and counts its passes."""

from collections.abc import Callable, Sequence

from lacuna.model.denoiser import Denoiser, Prediction, Query
from lacuna.model.types import Interrupt, Tokens

Predict = Callable[[Sequence[Query]], list[Prediction]]


class ModelRunner:
    def __init__(self, denoiser: Denoiser, interrupt: Interrupt) -> None:
        self.denoiser, self.interrupt = denoiser, interrupt
        self.passes = 0

    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens]) -> Predict:
        context = self.denoiser.prefill(frozen, live, self.interrupt)
        self.passes += 1

        def predict(queries: Sequence[Query]) -> list[Prediction]:
            self.passes += bool(queries)
            return context.predict(queries)

        return predict
