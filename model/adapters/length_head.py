"""A head in adapters of format 1, which reads a fully masked line at several lengths and says which is right."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH = 64


def tapped_layer(layers: int) -> int:
    """The last layer has forgotten much that does not bear on its own token, so an earlier one is read too."""
    return layers * 3 // 4


def joined_states(tapped: Tensor, last: Tensor) -> Tensor:
    """What the head reads: `[rows, 2 * hidden]`."""
    return torch.cat([functional.layer_norm(state.float(), state.shape[-1:]) for state in (tapped, last)], dim=-1)


def summary_of(states: Tensor) -> Tensor:
    """Of a fully masked gap, whatever its length: `[3, 2 * hidden]`."""
    return torch.stack([states.mean(dim=0), states[0], states[-1]])


class LengthHead(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.shared = nn.Linear(2 * hidden, _WIDTH)
        self.right = nn.Linear(3 * _WIDTH + 2, 1, bias=False)

    def forward(self, summaries: Tensor, lengths: Tensor) -> Tensor:
        """A logit for each length at which a gap was probed. Only their differences mean anything."""
        features = functional.gelu(self.shared(summaries)).flatten(-2)
        logits: Tensor = self.right(torch.cat([features, torch.stack([lengths.log(), lengths / 8], dim=-1)], dim=-1))
        return logits[..., 0]
