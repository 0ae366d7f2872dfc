"""Passes of a few fixed shapes, for a device whose time goes to launching kernels.

Each query is a padded row of a batch, and turns the cached keys to where they stand for it, so that
attention is one fused call. On CUDA, each shape is recorded once as a graph and then replayed.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from lacuna.model.denoiser import Prediction
from lacuna.model.runtime.graphs import Steps, bucket
from lacuna.model.runtime.hardware import Hardware, sent_to
from lacuna.model.runtime.places import Batch, Places
from lacuna.model.runtime.stack import Stack, rotated, run_layers
from lacuna.model.types import Interrupt

_PADDING = -1  # as a position
_States = tuple[Tensor, Tensor]


class Bucketed:
    most_rows = 1024

    def __init__(self, stack: Stack, hardware: Hardware) -> None:
        self._stack, self._device = stack, hardware.device
        # A graph reads fixed addresses, so the cache in use is copied into this.
        self._shelf = torch.empty(0, 0, 0, 0, 0)
        self._shelved: Tensor | None = None
        self._steps = Steps[_States](hardware, self._new_step)

    def prefill(self, places: Places, interrupt: Interrupt) -> Tensor:
        """Keys, not rotated, and values of the frozen tokens, as `[layers, 2, heads, tokens, head_size]`."""
        kept: list[Tensor] = []
        tokens, positions = self._tensor([places.tokens, range(len(places.tokens))])
        self._run(tokens[None], positions[None], positions[None], interrupt, kept)
        frozen = self._tensor([[position for segment in places.segments for position in segment]])[0]
        return torch.stack(kept)[:, :, 0, :, frozen]

    def predict(self, cache: Tensor | None, places: Places, batch: Batch, interrupt: Interrupt) -> Prediction:
        interrupt()
        size, width = bucket(len(batch), 1), bucket(max(len(placed.tokens) for placed, _ in batch), 16)
        frozen = self._shelve(cache)
        inputs = []
        for placed, _ in [*batch, *[batch[0]] * (size - len(batch))]:
            shifted = [at + shift for part, shift in zip(places.segments, placed.shifts, strict=True) for at in part]
            padding = width - len(placed.tokens)
            own = placed.tokens + [0] * padding + placed.positions + [_PADDING] * padding
            inputs.append(own + shifted + [_PADDING] * (frozen - len(shifted)))
        last, tapped = self._steps.run(torch.tensor(inputs), width)
        wanted = self._tensor([[number * width + row for number, (_, rows) in enumerate(batch) for row in rows]])[0]
        return self._stack.read_out(last[wanted], tapped[wanted])

    def make_room(self) -> bool:
        return self._steps.stop_recording()

    def _shelve(self, cache: Tensor | None) -> int:
        """Gives the cache's padded length."""
        if cache is None:
            return 0
        layers, _, heads, length, head_size = cache.shape
        padded = bucket(length, 128)
        if self._shelf.shape[3] < padded:
            self._steps.drop()
            self._shelf, self._shelved = cache.new_zeros(layers, 2, heads, padded, head_size), None
        if self._shelved is not cache:
            self._shelf[:, :, :, :length] = self._shelved = cache
        return padded

    def _new_step(self, inputs: Tensor, width: int) -> Callable[[], _States]:
        """`inputs` is `[batch, width + width + frozen]`: the tokens, their positions, and those of the cached ones."""
        return partial(self._run, inputs[:, :width], inputs[:, width : 2 * width], inputs[:, width:], lambda: None)

    def _run(
        self, tokens: Tensor, positions: Tensor, seen: Tensor, interrupt: Interrupt, kept: list[Tensor] | None = None
    ) -> _States:
        """`seen` holds the positions of the rows and then of the shelved tokens. Nothing here waits for the device."""
        stack, (size, width) = self._stack, tokens.shape
        frozen = seen.shape[1] - width
        distance = (positions[:, None, :, None] - seen[:, None, None, :]).abs()
        # A row of padding sees everything, since a softmax over nothing is not a number.
        is_real, is_padding = seen[:, None, None, :] != _PADDING, positions[:, None, :, None] == _PADDING
        allowed = {
            kind: (is_real if reach is None else is_real & (distance <= reach)) | is_padding
            for kind, reach in stack.reaches.items()
        }
        rotations = {kind: [part[:, None] for part in stack.rotation(kind, seen)] for kind in stack.reaches}

        def attend(layer: int, *projections: Tensor) -> Tensor:
            queries, keys, values = (part.unflatten(0, (size, width)).transpose(1, 2) for part in projections)
            if kept is not None:
                kept.append(torch.stack([keys, values]))
            if frozen:
                shelved = self._shelf[layer, :, None, :, :frozen].expand(-1, size, -1, -1, -1)
                keys, values = torch.cat([keys, shelved[0]], dim=2), torch.cat([values, shelved[1]], dim=2)
            kind = stack.kinds[layer]
            cosines, sines = rotations[kind] = [part.to(keys.dtype) for part in rotations[kind]]
            queries = rotated(queries, (cosines[:, :, :width], sines[:, :, :width]))
            mixed = scaled_dot_product_attention(queries, rotated(keys, (cosines, sines)), values, allowed[kind])
            return mixed.transpose(1, 2).reshape(size * width, -1)

        return run_layers(stack, tokens.flatten(), attend, interrupt, slice(None) if kept is None else None)

    def _tensor(self, rows: Sequence[Sequence[int]]) -> Tensor:
        return sent_to(self._device, torch.tensor(rows, dtype=torch.long))
