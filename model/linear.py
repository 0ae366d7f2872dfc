"""Linear layers that are quick on a CPU for the few rows of a sampler step."""

import torch
from torch import Tensor, nn

_TYPICAL_ROWS = 48


class _PrepackedLinear(nn.Module):
    """Keeps the weights in oneDNN's layout, which a plain layer would rebuild on every call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return result


def prepack_linear_layers(network: nn.Module) -> None:
    """Swap in prepacked layers, where this build of torch has them."""
    if not (torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")):
        return
    for name, child in network.named_children():
        if isinstance(child, nn.Linear):
            setattr(network, name, _PrepackedLinear(child))
        else:
            prepack_linear_layers(child)
