"""What the cached passes need from a network, and the loop over its layers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from lacuna.model.adapters.length_head import tapped_layer
from lacuna.model.denoiser import Prediction
from lacuna.model.runtime.fusing import UNFUSED, Fusing
from lacuna.model.types import Interrupt

Rotation = tuple[Tensor, Tensor]  # cosines and sines, each [..., head_size]
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]  # a layer's projections to [rows, heads * head_size]


class Stack(Protocol):
    network: Any
    blocks: Sequence[Any]  # the weights of each layer
    kinds: Sequence[str]  # of each layer
    reaches: Mapping[str, int | None]  # how far each kind of layer sees, if not everywhere

    def embed(self, tokens: Tensor) -> Tensor: ...

    def rotation(self, kind: str, positions: Tensor) -> Rotation:
        """For positions `[batch, tokens]`, in float32."""

    def project(self, block: Any, hidden: Tensor) -> Sequence[Tensor]:
        """Queries, keys and values, each `[rows, heads, head_size]` and not yet rotated."""

    def finish(self, block: Any, hidden: Tensor, attended: Tensor) -> Tensor: ...

    def read_out(self, last: Tensor, tapped: Tensor) -> Prediction: ...


def run_layers(
    stack: Stack,
    tokens: Tensor,
    attend: Attend,
    interrupt: Interrupt,
    wanted: Tensor | slice | None,
    fused: Fusing = UNFUSED,
) -> tuple[Tensor, Tensor]:
    """The wanted rows' states after the last layer and before the tapped one. With None, only `attend` matters."""
    hidden = tapped = stack.embed(tokens)
    layers = len(stack.kinds)
    for layer, block in enumerate(stack.blocks):
        interrupt()
        tapped = hidden if layer == tapped_layer(layers) else tapped
        attended = attend(layer, *fused(stack.project, block, hidden))
        if layer == layers - 1:
            if wanted is None:
                break
            hidden, attended, tapped = hidden[wanted], attended[wanted], tapped[wanted]
        hidden = fused(stack.finish, block, hidden, attended)
    return hidden, tapped


def rotated(heads: Tensor, rotation: Rotation) -> Tensor:
    cosines, sines = rotation
    low, high = heads.chunk(2, dim=-1)
    return torch.cat([-high, low], dim=-1).mul_(sines).addcmul_(heads, cosines)
