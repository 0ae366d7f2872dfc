"""Passes of a few fixed shapes, for a device whose time goes to launching kernels.

Each query is a padded row of a batch, and turns the cached keys to where they stand for it, so that
attention is one fused call. On CUDA, each shape is recorded once as a graph and then replayed.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from lacuna.model.denoiser import Prediction
from lacuna.model.runtime.fusing import Fusing
from lacuna.model.runtime.graphs import Steps, bucket
from lacuna.model.runtime.hardware import Hardware, sent_to
from lacuna.model.runtime.places import Batch, Places
from lacuna.model.runtime.stack import Rotation, Stack, rotated, run_layers
from lacuna.model.types import Interrupt

_PADDING = -1  # as a position
_LEAST_WIDTH, _READ_STEP = 16, 128
_USUAL_SHELF = 1024  # tokens; a longer one loses every graph
# Each is a batch's size, its width, and the cached tokens. With none cached, it is a read.
_USUAL_STEPS = list(product((1, 2, 4, 8), (16, 32), (128, 256, 512, _USUAL_SHELF)))
_USUAL_READS = [(1, width, 0) for width in range(_READ_STEP, _USUAL_SHELF, _READ_STEP)]
# The compiler takes a size of 1 for a case of its own, and two equal sizes for always equal. Hence the primes.
_TO_COMPILE = [(7, 37, 331), (1, 37, 331), (1, 331, 0)]
_States = tuple[Tensor, Tensor]


class Bucketed:
    most_rows = 1024

    def __init__(self, stack: Stack, hardware: Hardware) -> None:
        self._stack, self._hardware, self._device = stack, hardware, hardware.device
        # A graph reads fixed addresses, so a read writes to this, and the cache in use is copied into it.
        self._shelf = torch.empty(0, 0, 0, 0, 0)
        self._shelved: Tensor | None = None
        self._steps, self._fused = Steps[_States | None](hardware, self._new_step), Fusing()

    def prefill(self, places: Places, interrupt: Interrupt) -> Tensor:
        """Keys, not rotated, and values of the frozen tokens, as `[layers, 2, heads, tokens, head_size]`."""
        padding = -len(places.tokens) % _READ_STEP
        inputs = torch.tensor([[*places.tokens, *[0] * padding, *range(len(places.tokens)), *[_PADDING] * padding]])
        self._make_shelf(width := len(places.tokens) + padding)
        self._shelved = None
        if self._hardware.has_graphs:
            interrupt()
            self._steps.run(inputs, width, True)
        else:
            self._run(sent_to(self._device, inputs), width, True, interrupt)
        return self._shelf[:, :, :, self._tensor([position for segment in places.segments for position in segment])]

    def predict(self, cache: Tensor | None, places: Places, batch: Batch, interrupt: Interrupt) -> Prediction:
        interrupt()
        size, width = bucket(len(batch), 1), bucket(max(len(placed.tokens) for placed, _ in batch), _LEAST_WIDTH)
        frozen = self._shelve(cache)
        inputs = torch.full((size, 2 * width + frozen), _PADDING)
        inputs[:, :width] = 0
        for row, (placed, _) in zip(inputs.numpy(), batch, strict=False):
            row[: len(placed.tokens)], row[width : width + len(placed.tokens)] = placed.tokens, placed.positions
            start = 2 * width
            for part, shift in zip(places.segments, placed.shifts, strict=True):
                row[start : (start := start + len(part))] = range(part.start + shift, part.stop + shift)
        states = self._steps.run(inputs, width, False)
        assert states
        wanted = self._tensor([number * width + row for number, (_, rows) in enumerate(batch) for row in rows])
        return self._stack.read_out(*(part[wanted] for part in states))

    def make_room(self) -> bool:
        return self._steps.stop_recording()

    @torch.inference_mode()
    def warming(self) -> Iterator[None]:
        def inputs(size: int, width: int, frozen: int) -> Tensor:
            self._make_shelf(_USUAL_SHELF)
            self._shelved = None
            return torch.zeros(size, 2 * width + frozen, dtype=torch.long)

        def try_out(size: int, width: int, frozen: int) -> None:
            self._run(sent_to(self._device, inputs(size, width, frozen)), width, not frozen, lambda: None)

        if self._hardware.fuses:
            parts = (self._stack.project, _in_view, self._stack.finish)
            yield from self._fused.compiling(parts, [partial(try_out, *shape) for shape in _TO_COMPILE])
            self._steps.drop()
        for size, width, frozen in (*_USUAL_READS, *_USUAL_STEPS) if self._hardware.has_graphs else ():
            self._steps.run(inputs(size, width, frozen), width, not frozen)
            yield

    def _make_shelf(self, length: int) -> None:
        if self._shelf.shape[3] < length:
            stack = self._stack
            _, heads, head_size = (keys := stack.project(stack.blocks[0], stack.embed(self._tensor([0])))[1]).shape
            self._steps.drop()
            self._shelf = keys.new_zeros(len(stack.blocks), 2, heads, bucket(length, _USUAL_SHELF), head_size)
            self._shelved = None

    def _shelve(self, cache: Tensor | None) -> int:
        """Gives the cache's padded length."""
        if cache is None:
            return 0
        if self._shelved is not cache:
            self._shelf[:, :, :, : cache.shape[3]] = self._shelved = cache
        return bucket(cache.shape[3], _READ_STEP)

    def _new_step(self, inputs: Tensor, width: int, reads: bool) -> Callable[[], _States | None]:
        return partial(self._run, inputs, width, reads, lambda: None)

    def _run(self, inputs: Tensor, width: int, reads: bool, interrupt: Interrupt) -> _States | None:
        """`inputs` is `[batch, width + width + frozen]`: the tokens, their positions, and those of the shelved ones.

        Nothing here waits for the device.
        """
        stack, size, frozen = self._stack, len(inputs), inputs.shape[1] - 2 * width
        positions, seen = inputs[:, width : 2 * width], inputs[:, width:]
        distance = (positions[:, None, :, None] - seen[:, None, None, :]).abs()
        # A row of padding sees everything, since a softmax over nothing is not a number.
        is_real, is_padding = seen[:, None, None, :] != _PADDING, positions[:, None, :, None] == _PADDING
        dtype, biases, rotations = self._hardware.dtype, {}, {}
        for kind, reach in stack.reaches.items():
            allowed = (is_real if reach is None else is_real & (distance <= reach)) | is_padding
            # Once, since attention would turn a mask into this in every layer.
            biases[kind] = torch.zeros_like(allowed, dtype=dtype).masked_fill_(~allowed, -torch.inf)
            cosines, sines = (part[:, None].to(dtype) for part in stack.rotation(kind, seen))
            rotations[kind] = cosines, sines

        def attend(layer: int, *projections: Tensor) -> Tensor:
            queries, keys, values = (part.unflatten(0, (size, width)).transpose(1, 2) for part in projections)
            if reads:
                self._shelf[layer, 0, :, :width], self._shelf[layer, 1, :, :width] = keys[0], values[0]
            shelved, kind = self._shelf[layer, :, :, :frozen] if frozen else None, stack.kinds[layer]
            in_view = self._fused(_in_view, queries, keys, values, shelved, rotations[kind])
            return scaled_dot_product_attention(*in_view, biases[kind]).transpose(1, 2).reshape(size * width, -1)

        states = run_layers(
            stack, inputs[:, :width].flatten(), attend, interrupt, None if reads else slice(None), self._fused
        )
        return None if reads else states

    def _tensor(self, values: Sequence[int]) -> Tensor:
        return sent_to(self._device, torch.tensor(values, dtype=torch.long))


def _in_view(
    queries: Tensor, keys: Tensor, values: Tensor, shelved: Tensor | None, rotation: Rotation
) -> tuple[Tensor, Tensor, Tensor]:
    """Each is `[batch, heads, tokens, head_size]`, with the shelved tokens after the rows' own."""
    (size, _, width, _), (cosines, sines) = queries.shape, rotation
    if shelved is not None:
        keys = torch.cat([keys, shelved[0].expand(size, -1, -1, -1)], dim=2)
        values = torch.cat([values, shelved[1].expand(size, -1, -1, -1)], dim=2)
    return rotated(queries, (cosines[:, :, :width], sines[:, :, :width])), rotated(keys, rotation), values
