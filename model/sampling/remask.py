"""Re-mask policies: which tokens of a finished candidate are drawn again."""

import math
from collections.abc import Callable

from lacuna.model.sampling.candidate import Candidate, Slot
from lacuna.model.sampling.loop import Sampler

_DOUBTFUL = 0.9  # a token revealed below this is checked
_CHECK_STRIDE = 3  # a checked token's neighbours stay visible
_REJECTED_NATS = 0.5


def rejected(sampler: Sampler, candidate: Candidate) -> list[Slot]:
    """Where the model, shown a doubtful token's neighbours, wants another by more than sampling explains."""
    # One that settled last and alone has seen all its neighbours already.
    doubtful = [s for s in candidate.slots if candidate[s].confidence < _DOUBTFUL and [s] != candidate.settled_last]
    strides = [[slot for slot in doubtful if slot[1] % _CHECK_STRIDE == n] for n in range(_CHECK_STRIDE)]
    margin = _REJECTED_NATS + sampler.params.temperature
    return [
        slot
        for answer in sampler.ask([(candidate, slots) for slots in strides if slots])
        for slot, distribution in answer.items()
        if max(distribution.options.values()) - distribution.options.get(candidate[slot].token, -math.inf) > margin
    ]


REMASK: dict[str, Callable[[Sampler, Candidate], list[Slot]]] = {"rejected": rejected, "none": lambda *_: []}
