"""Passes without padding, for a device whose time goes to arithmetic.

Rotary attention depends only on the distance between two tokens. When a gap grows by n tokens, the
cached keys after it therefore stay as they are, and the queries that look at them are turned back by
n. So gaps of every length share one cache, and one pass packs them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from lacuna.model.denoiser import Prediction
from lacuna.model.runtime.places import Batch, Places
from lacuna.model.runtime.stack import Rotation, Stack, rotated, run_layers
from lacuna.model.types import Interrupt

_KeysAndValues = tuple[Tensor, Tensor]  # each [heads, tokens, head_size]; the keys are rotated
_BAND_ROWS = 96


@dataclass(frozen=True)
class _Geometry:
    """How the rows of one pass see the frozen segments and then each other, in one kind of layer."""

    columns: list[slice]  # of each segment: the tokens that any row can reach
    rotations: list[Rotation]  # of the queries
    bias: Tensor  # [rows, columns + rows]: 0, or -inf where attention is barred


class Packed:
    # Packed queries attend to each other under a mask, at a cost that is quadratic in the pack's size.
    most_rows = 256

    def __init__(self, stack: Stack, device: torch.device) -> None:
        self._stack, self._device = stack, device

    def prefill(self, places: Places, interrupt: Interrupt) -> list[_KeysAndValues]:
        stack, cache = self._stack, []
        positions = torch.arange(len(places.tokens), device=self._device)
        rotations = {kind: stack.rotation(kind, positions[None]) for kind in stack.reaches}

        def attend(layer: int, *projections: Tensor) -> Tensor:
            queries, keys, values = (part.transpose(0, 1) for part in projections)
            kind = stack.kinds[layer]
            cache.append((rotated(keys, rotations[kind]), values.contiguous()))
            return _banded(rotated(queries, rotations[kind]), *cache[-1], stack.reaches[kind])

        run_layers(stack, self._tensor(places.tokens), attend, interrupt, None)
        return cache

    def predict(self, cache: list[_KeysAndValues], places: Places, batch: Batch, interrupt: Interrupt) -> Prediction:
        stack = self._stack
        tokens: list[int] = []
        wanted: list[int] = []
        for placed, rows in batch:
            wanted += [len(tokens) + row for row in rows]
            tokens += placed.tokens
        # For each row: its query, its position, and its position as each frozen segment sees it.
        origins = self._tensor(
            [
                [owner, position, *(position - shift for shift in placed.shifts)]
                for owner, (placed, _) in enumerate(batch)
                for position in placed.positions
            ]
        ).T
        geometries = {kind: self._geometry(kind, places.segments, origins) for kind in stack.reaches}

        def attend(layer: int, *projections: Tensor) -> Tensor:
            queries, keys, values = (part.transpose(0, 1) for part in projections)
            geometry = geometries[stack.kinds[layer]]
            frozen = [(cache[layer][0][:, part], cache[layer][1][:, part]) for part in geometry.columns]
            return _attend(queries, [*frozen, (rotated(keys, geometry.rotations[-1]), values)], geometry)

        return stack.read_out(*run_layers(stack, self._tensor(tokens), attend, interrupt, self._tensor(wanted)))

    def make_room(self) -> bool:
        return False

    def _geometry(self, kind: str, segments: Sequence[range], origins: Tensor) -> _Geometry:
        owner, position, *seen_from = origins
        reach = self._stack.reaches[kind]
        columns, views, distances = [], [], []
        for segment, origin in zip(segments, seen_from, strict=True):
            start, stop = segment.start, segment.stop
            if reach is not None:
                start, stop = max(start, int(origin.min()) - reach), min(stop, int(origin.max()) + reach + 1)
            if start < stop:
                columns.append(slice(start, stop))
                views.append(origin)
                distances.append(origin[:, None] - torch.arange(start, stop, device=self._device))
        distance = torch.cat([*distances, position[:, None] - position], dim=1)
        bias = torch.zeros(distance.shape, device=self._device)
        bias[:, -len(owner) :].masked_fill_(owner[:, None] != owner, -torch.inf)
        if reach is not None:
            bias.masked_fill_(distance.abs() > reach, -torch.inf)
        cosines, sines = self._stack.rotation(kind, torch.stack([*views, position]))
        return _Geometry(columns, list(zip(cosines, sines, strict=True)), bias)

    def _tensor(self, values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._device)


def _banded(queries: Tensor, keys: Tensor, values: Tensor, reach: int | None) -> Tensor:
    """Fused attention among the rows, as `[rows, hidden]`. What is out of reach is not computed."""
    count = queries.shape[1]
    if reach is None:
        return scaled_dot_product_attention(queries[None], keys[None], values[None])[0].transpose(0, 1).flatten(1)
    positions, bands = torch.arange(count, device=queries.device), []
    for start in range(0, count, _BAND_ROWS):
        rows, near = slice(start, start + _BAND_ROWS), slice(max(0, start - reach), start + _BAND_ROWS + reach)
        allowed = (positions[rows, None] - positions[near]).abs() <= reach
        parts = (queries[None, :, rows], keys[None, :, near], values[None, :, near])
        bands.append(scaled_dot_product_attention(*parts, allowed)[0].transpose(0, 1))
    return torch.cat(bands).flatten(1)


def _attend(queries: Tensor, sources: list[_KeysAndValues], geometry: _Geometry) -> Tensor:
    """One softmax over the frozen segments and the rows themselves, as `[rows, hidden]`."""
    queries = queries * queries.shape[-1] ** -0.5
    scores = [rotated(queries, turn) @ keys.mT for (keys, _), turn in zip(sources, geometry.rotations, strict=True)]
    weights = torch.cat(scores, dim=-1).add_(geometry.bias).softmax(dim=-1)
    first, *shares = weights.split([values.shape[1] for _, values in sources], dim=-1)
    mixed: Tensor = first @ sources[0][1]
    for share, (_, values) in zip(shares, sources[1:], strict=True):
        mixed.baddbmm_(share, values)
    return mixed.transpose(0, 1).flatten(1)
