"""Linear layers in 8-bit integers, for x86 CPUs.

A few channels of a transformer are far larger than the rest, and plain rounding erases the rest. So
inputs and weights are both turned by a Hadamard matrix first, which spreads those channels out and
leaves the product as it was (as in QuaRot, arXiv 2404.00456). Each row has its own scale, so a row's
result never depends on what it is packed with.
"""

import platform
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, reduce
from typing import Any

import torch
from torch import Tensor, nn

_BLOCK = 64
_TYPICAL_ROWS = 48
_SLICE_ROWS = 128
_LARGEST = 127
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * (_BLOCK.bit_length() - 1))
_OFFSET = 128  # oneDNN is quickest on unsigned inputs with no zero point of its own

# From 8-bit weights, their rows' scales and a bias, to their product with rows that it rounds, from -127 to 127.
Kernel = Callable[[Tensor, Tensor, Tensor], Callable[[Tensor], Tensor]]


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None = None, kernel: Kernel | None = None) -> None:
        super().__init__()
        # In slices, because whole copies of an output layer would set the process's peak memory.
        slices = map(_rounded, weight.detach().split(_SLICE_ROWS))
        kernel = kernel or _best_kernel()
        assert kernel
        self._multiply = kernel(*map(torch.cat, zip(*slices, strict=True)))
        self._bias = None if bias is None else bias.detach().float().clone()

    def forward(self, rows: Tensor) -> Tensor:
        turned = _turned(rows.reshape(-1, rows.shape[-1]))
        scales = turned.abs().amax(1, keepdim=True).clamp_min_(1e-20).div_(_LARGEST)
        result = self._multiply(turned.div_(scales)).mul_(scales)
        return (result if self._bias is None else result.add_(self._bias)).view(*rows.shape[:-1], -1)


def _onednn(weight: Tensor, scales: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, weight.shape[1]])
    zero_points = torch.zeros(len(weight), dtype=torch.long)
    rest: tuple[object, ...] = (packed, scales, zero_points, bias, 1.0, 0, torch.float32, "none", [], "")
    multiply = torch.ops.onednn.qlinear_pointwise.default
    return lambda rows: multiply(rows.add_(_OFFSET + 0.5).to(torch.uint8), 1.0, 0, *rest)


def _fbgemm(weight: Tensor, scales: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.quantized.linear_prepack(torch._make_per_tensor_quantized_tensor(weight, 1.0, 0), None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
    return lambda rows: multiply(rows.add_(_OFFSET), 1.0, 0, packed).mul_(scales).add_(bias)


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


def int8_works() -> bool:
    return _best_kernel() is not None


@cache
def _best_kernel() -> Kernel | None:
    """The kernels are not a promised part of torch, so they are tried before they are trusted.

    With AVX2 alone, oneDNN packs the weights again at every call, which makes a pass of a few rows five times slower.
    """
    capability = torch.backends.cpu.get_cpu_capability()
    if platform.machine().lower() not in ("x86_64", "amd64") or capability == "DEFAULT":
        return None
    layer = nn.Linear(_BLOCK, _BLOCK).requires_grad_(False)
    for kernel in (_fbgemm, _onednn) if capability == "AVX2" else (_onednn,):
        # Torch says once that FBGEMM's tensors are deprecated.
        with suppress(AttributeError, RuntimeError), warnings.catch_warnings(action="ignore"):
            found = Int8Linear(layer.weight, layer.bias, kernel)(layer.weight)
            if torch.allclose(found, layer(layer.weight), atol=0.02):
                return kernel
    return None


def fits_int8(module: nn.Module) -> bool:
    return isinstance(module, nn.Linear) and module.in_features % _BLOCK == 0


def use_int8(network: nn.Module, read: Callable[[str], Tensor | None] = lambda _: None) -> None:
    for name in [name for name, module in network.named_modules() if fits_int8(module)]:
        layer: Any = network.get_submodule(name)
        weight = read(f"{name}.weight")
        weight = layer.weight if weight is None or weight.shape != layer.weight.shape else weight
        network.set_submodule(name, Int8Linear(weight, layer.bias))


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
