"""Two questions that an adapter learns to answer beside "which token?": how long is a gap, and what is wrong."""

import math

import torch
from torch import Tensor, nn

REACH = 8  # tokens by which a gap can be told to grow or to shrink
_WIDTH = 256


def tapped_layer(layers: int) -> int:
    """The last layer has forgotten much that does not bear on its own token, so an earlier one is read too."""
    return layers * 3 // 4


class Heads(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.shared = nn.Linear(2 * hidden, _WIDTH)
        self.wrong = nn.Linear(_WIDTH, 1)
        growths = torch.linspace(-1, 1, 2 * REACH + 1)
        # Smooth curves over the growths are learned from far fewer examples than each growth by itself.
        curves = torch.cat([torch.eye(len(growths)), 3 * torch.stack([growths, growths.abs(), growths**2])])
        self.register_buffer("curves", curves, persistent=False)
        self.growth = nn.Linear(3 * _WIDTH + 2, len(curves))
        nn.init.zeros_(self.growth.weight)
        nn.init.constant_(self.wrong.bias, -4.0)

    def features(self, tapped: Tensor, last: Tensor) -> Tensor:
        """From two normalised states `[rows, hidden]` to `[rows, width]`."""
        states = [nn.functional.layer_norm(state.float(), state.shape[-1:]) for state in (tapped, last)]
        return nn.functional.gelu(self.shared(torch.cat(states, dim=-1)))

    def growth_logits(self, gap: Tensor) -> Tensor:
        """For a fully masked gap's features: its true length less its present one, from -REACH to REACH."""
        size = gap.new_tensor([math.log(len(gap)), len(gap) / REACH])
        logits: Tensor = self.growth(torch.cat([gap.mean(dim=0), gap[0], gap[-1], size])) @ self.get_buffer("curves")
        return logits

    def wrong_logits(self, rows: Tensor) -> Tensor:
        """For each visible token's features: the log-odds that it is a mistake."""
        logits: Tensor = self.wrong(rows)[:, 0]
        return logits
