"""Linear layers in 8-bit integers, for x86 CPUs.

A few channels of a transformer are far larger than the rest, and plain rounding erases the rest. So
inputs and weights are both turned by a Hadamard matrix first, which spreads those channels out and
leaves the product as it was (as in QuaRot, arXiv 2404.00456). Each row has its own scale, so a row's
result never depends on what it is packed with.
"""

import platform
from functools import cache, reduce
from typing import Any

import torch
from torch import Tensor, nn

_BLOCK = 64
_TYPICAL_ROWS = 48
_SLICE_ROWS = 1024
_LARGEST = 127
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * (_BLOCK.bit_length() - 1))
_OFFSET = 128  # oneDNN is quickest on unsigned inputs with no zero point of its own


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        # In slices, because whole copies of an output layer would set the process's peak memory.
        slices = map(_rounded, weight.detach().split(_SLICE_ROWS))
        weight, self._scales, self._offset_undone = map(torch.cat, zip(*slices, strict=True))
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, weight.shape[1]])
        self._bias = None if bias is None else bias.detach().float().clone()

    def forward(self, rows: Tensor) -> Tensor:
        turned = _turned(rows.reshape(-1, rows.shape[-1]))
        scales = turned.abs().amax(1, keepdim=True).clamp_min_(1e-20).div_(_LARGEST)
        rounded = turned.div_(scales).add_(_OFFSET + 0.5).to(torch.uint8)
        weights = (self._packed, self._scales, self._zero_points, self._offset_undone)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, *weights, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return (result if self._bias is None else result.add_(self._bias)).view(*rows.shape[:-1], -1)


class FrozenInt8Linear(nn.Module):
    """For training: gradients pass through it in 8 bits too, and its own weights learn nothing."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.ahead, self.back = Int8Linear(layer.weight, layer.bias), Int8Linear(layer.weight.T.contiguous())

    @classmethod
    def in_place_of(cls, layer: nn.Linear) -> nn.Module:
        return layer if layer.in_features % _BLOCK or layer.out_features % _BLOCK else cls(layer)

    def forward(self, rows: Tensor) -> Tensor:
        result: Tensor = _BothWays.apply(rows, self)  # type: ignore[no-untyped-call]
        return result


class _BothWays(torch.autograd.Function):
    @staticmethod
    def forward(state: Any, rows: Tensor, layer: FrozenInt8Linear) -> Any:
        state.layer = layer
        return layer.ahead(rows)

    @staticmethod
    def backward(state: Any, *gradients: Tensor) -> Any:
        return state.layer.back(gradients[0]), None


@cache
def int8_works() -> bool:
    """The kernels are not a promised part of torch, so they are tried before they are trusted."""
    if platform.machine().lower() not in ("x86_64", "amd64") or torch.backends.cpu.get_cpu_capability() == "DEFAULT":
        return False
    layer = nn.Linear(_BLOCK, _BLOCK).requires_grad_(False)
    try:
        return torch.allclose(Int8Linear(layer.weight, layer.bias)(layer.weight), layer(layer.weight), atol=0.02)
    except (AttributeError, RuntimeError):
        return False


def use_int8(network: nn.Module) -> None:
    for name, child in network.named_children():
        if isinstance(child, nn.Linear) and child.in_features % _BLOCK == 0:
            setattr(network, name, Int8Linear(child.weight, child.bias))
        else:
            use_int8(child)


def _rounded(weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The turned weights in 8 bits, each row's scale, and what undoes the inputs' offset."""
    weight = _turned(weight.float())
    # Without VNNI, two neighbouring products are added in 16 bits, which must not overflow.
    reach = torch.maximum(weight.abs().amax(1), (weight[:, ::2] + weight[:, 1::2]).abs_().amax(1))
    scales = reach.clamp_min(1e-20) / _LARGEST
    weight = weight.div_(scales[:, None]).round_()
    return weight.to(torch.int8), scales, -_OFFSET * weight.sum(1) * scales


def _turned(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, _BLOCK) @ _HADAMARD).view(rows.shape)
