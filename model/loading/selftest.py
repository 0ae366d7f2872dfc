"""Whether a device can be trusted: a small random network takes the editor's own passes there, and on the CPU."""

import copy
import math
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from transformers import ModernBertConfig, ModernBertForMaskedLM

from lacuna.model.denoiser import Query
from lacuna.model.families.modernbert import Layers
from lacuna.model.faults import first_line
from lacuna.model.runtime.cached import CachedDenoiser
from lacuna.model.runtime.hardware import Hardware

# Far above what 8 or 16 bits cost, and far below what a wrong position or a stale cache does.
_MOST_NATS = 0.02
_SHAPE = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
_TOKENS = {"vocab_size": 128, **{f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}}


@dataclass(frozen=True)
class SelfTest:
    problem: str | None
    nats: float = math.nan  # from the CPU's predictions in float32, as a mean over positions

    def __str__(self) -> str:
        return self.problem or f"passed, {self.nats:.5f} nats from the CPU in float32"


@cache
def self_test(hardware: Hardware) -> SelfTest:
    network = _network()
    exact = _log_probabilities(copy.deepcopy(network), Hardware(torch.device("cpu"), "float32"))
    try:
        found = _log_probabilities(network, hardware)
    except Exception as error:
        return SelfTest(f"cannot run ({first_line(error.__cause__ or error)})")
    nats = float((exact.exp() * (exact - found)).sum(dim=-1).mean())
    return SelfTest(None if nats < _MOST_NATS else f"disagrees with the CPU (by {nats:.2f} nats)", nats)


def _network() -> torch.nn.Module:
    with torch.random.fork_rng(devices=[]):
        network = ModernBertForMaskedLM(ModernBertConfig.from_dict(_SHAPE | _TOKENS | {"local_attention": 8}))
    # Far larger than those that training starts from, so that the predictions are sharp and depend on the context.
    random = torch.Generator().manual_seed(0)
    for weight in (each for each in network.parameters() if each.dim() == 2):
        weight.data = 0.2 * torch.randn(weight.shape, generator=random)
    return network


def _log_probabilities(network: torch.nn.Module, hardware: Hardware) -> Tensor:
    """Two contexts take the same shapes, since a recorded pass must hold nothing of the first."""
    hardware.prepare(network)
    passes, logits = CachedDenoiser(Layers(network), hardware), []
    for first in (1, 50):
        frozen = [tuple(range(first, first + 20)), tuple(range(first + 30, first + 40))]
        queries = [Query(((127,) * length,), tuple(range(length))) for length in (3, 7)]
        logits += [each.logits.cpu() for each in passes.prefill(frozen, [(127,) * 4], lambda: None).predict(queries)]
    return torch.cat(logits).log_softmax(dim=-1)
