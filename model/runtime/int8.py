"""Linear layers in 8-bit integers, for CPUs.

A few channels of a transformer are far larger than the rest, and plain rounding erases the rest. So
inputs and weights are both turned by a Hadamard matrix first, which spreads those channels out and
leaves the product as it was (as in QuaRot, arXiv 2404.00456). Each row has its own scale, so a row's
result never depends on what it is packed with.
"""

import platform
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_BLOCK = 64
_TYPICAL_ROWS = 48
_SLICE_ROWS = 128
_LARGEST = 127
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * (_BLOCK.bit_length() - 1))
_OFFSET = 128  # oneDNN is quickest on unsigned inputs with no zero point of its own


class Rounded(NamedTuple):
    weight: Tensor  # turned, in 8 bits
    scales: Tensor  # of its rows
    offsets: Tensor  # what undoes the inputs' offset


Multiply = Callable[[Tensor], Tensor]  # takes rows from -127 to 127, and rounds them
Kernel = Callable[[Tensor, Tensor, Tensor], Multiply]  # takes what is `Rounded`


class Int8Linear(nn.Module):
    """It fetches and packs its weights when it is first used, so a model that no job asks costs next to nothing."""

    def __init__(self, fetch: Callable[[], Rounded], bias: Tensor | None = None, kernel: Kernel | None = None) -> None:
        super().__init__()
        kernel = kernel or _best_kernel()
        assert kernel
        self._fetch: Callable[[], Rounded] | None = fetch
        self._kernel, self._turned = kernel, _turned_by_onednn if kernel is _onednn else _turned
        self._bias = None if bias is None else bias.detach().float().clone()

    @classmethod
    def of(cls, weight: Tensor, bias: Tensor | None = None, kernel: Kernel | None = None) -> "Int8Linear":
        (layer := cls(partial(rounded, weight), bias, kernel)).pack()
        return layer

    def pack(self) -> None:
        if self._fetch:
            # Torch says once that quantized tensors are deprecated.
            with warnings.catch_warnings(action="ignore"):
                self._multiply = self._kernel(*self._fetch())
            self._fetch = None

    def forward(self, rows: Tensor) -> Tensor:
        self.pack()
        turned = self._turned(rows.reshape(-1, rows.shape[-1]))
        # Not by `abs`, whose copy of a long read costs more than a second look.
        reach = torch.maximum(turned.amax(1, keepdim=True), turned.amin(1, keepdim=True).neg_())
        scales = reach.clamp_min_(1e-20).div_(_LARGEST)
        result = self._multiply(turned.div_(scales)).mul_(scales)
        return (result if self._bias is None else result.add_(self._bias)).view(*rows.shape[:-1], -1)


def packed_in_turn(*networks: nn.Module) -> Iterator[None]:
    for layer in [it for network in networks for it in network.modules() if isinstance(it, Int8Linear)]:
        layer.pack()
        yield


def _onednn(weight: Tensor, scales: Tensor, offsets: Tensor) -> Multiply:
    packed = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, weight.shape[1]])
    zero_points = torch.zeros(len(weight), dtype=torch.long)
    rest: tuple[object, ...] = (packed, scales, zero_points, offsets, 1.0, 0, torch.float32, "none", [], "")
    multiply = torch.ops.onednn.qlinear_pointwise.default
    # Torch turns floats into signed integers far more quickly than into unsigned ones.
    return lambda rows: multiply(rows.round_().to(torch.int8).view(torch.uint8).bitwise_xor_(_OFFSET), 1.0, 0, *rest)


def _fbgemm(weight: Tensor, scales: Tensor, offsets: Tensor) -> Multiply:
    packed = torch.ops.quantized.linear_prepack(torch._make_per_tensor_quantized_tensor(weight, 1.0, 0), None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
    return lambda rows: multiply(rows.add_(_OFFSET), 1.0, 0, packed).mul_(scales).add_(offsets)


def _dynamic(weight: Tensor, scales: Tensor, offsets: Tensor) -> Multiply:
    """Torch's own choice of engine, which on ARM is QNNPACK or the Arm Compute Library."""
    if torch.backends.quantized.engine == "none":
        torch.backends.quantized.engine = "qnnpack"
    packed = torch.ops.quantized.linear_prepack(torch._make_per_tensor_quantized_tensor(weight, 1.0, 0), None)
    # It takes one scale from the extremes of all rows. With this row among them, that scale is 1.
    extremes = torch.tensor([-_OFFSET, _LARGEST]).float().repeat(1, weight.shape[1] // 2)
    return lambda rows: torch.ops.quantized.linear_dynamic(torch.cat([rows, extremes]), packed)[:-1].mul_(scales)


class FrozenInt8Linear(nn.Module):
    """For training: gradients pass through it in 8 bits too, and its own weights learn nothing."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.ahead, self.back = Int8Linear.of(layer.weight, layer.bias), Int8Linear.of(layer.weight.T.contiguous())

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
    """The kernels are not a promised part of torch, so they are tried before they are trusted."""
    layer = nn.Linear(_BLOCK, _BLOCK).requires_grad_(False)
    for kernel in _kernels_for(platform.machine().lower(), torch.backends.cpu.get_cpu_capability()):
        with suppress(AttributeError, RuntimeError):
            found = Int8Linear.of(layer.weight, layer.bias, kernel)(layer.weight)
            if torch.allclose(found, layer(layer.weight), atol=0.02):
                return kernel
    return None


def _kernels_for(machine: str, capability: str) -> tuple[Kernel, ...]:
    if machine in ("arm64", "aarch64"):
        return (_dynamic,)
    if machine not in ("x86_64", "amd64") or capability == "DEFAULT":
        return ()
    # With AVX2 alone, oneDNN packs the weights again at every call, which makes a pass of a few rows five times slower.
    return (_fbgemm, _onednn) if capability == "AVX2" else (_onednn,)


def fits_int8(layer: nn.Linear) -> bool:
    return layer.in_features % _BLOCK == 0


def rounded(*weights: Tensor) -> Rounded:
    """Of their rows, end to end. In slices, since whole copies of an output layer would set the peak of memory."""
    slices = (_rounded(rows) for weight in weights for rows in weight.detach().split(_SLICE_ROWS))
    return Rounded(*map(torch.cat, zip(*slices, strict=True)))


def _rounded(weight: Tensor) -> Rounded:
    weight = _turned(weight.float())
    # Without VNNI, two neighbouring products are added in 16 bits, which must not overflow.
    reach = torch.maximum(weight.abs().amax(1), (weight[:, ::2] + weight[:, 1::2]).abs_().amax(1))
    scales = reach.clamp_min(1e-20) / _LARGEST
    weight = weight.div_(scales[:, None]).round_()
    return Rounded(weight.to(torch.int8), scales, -_OFFSET * weight.sum(1) * scales)


def _turned(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, _BLOCK) @ _HADAMARD).view(rows.shape)


def _turned_by_onednn(rows: Tensor) -> Tensor:
    """Torch's usual product leaves AVX-512 unused on AMD's processors."""
    turned: Tensor = torch.ops.mkldnn._linear_pointwise.default(
        rows.reshape(-1, _BLOCK), _HADAMARD, None, "none", [], ""
    )
    return turned.view(rows.shape)
