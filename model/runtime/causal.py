"""One pass of a causal network over a store of keys and values, in which a token attends to its ancestors alone.

The store is allocated once. A pass takes a few numbers for each row and builds its mask on the device, so on CUDA
each of a few shapes is recorded as a graph, as the denoiser's are.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from inspect import signature
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers.cache_utils import Cache, DynamicLayer

from lacuna.model.runtime.fusing import Fusing
from lacuna.model.runtime.graphs import Steps, bucket
from lacuna.model.runtime.hardware import Hardware, sent_to
from lacuna.model.runtime.llama import ONLY_KIND, LlamaLayers
from lacuna.model.runtime.stack import Rotation, rotated
from lacuna.model.types import Interrupt

NO_SLOT = -1
_LEAST_ROWS, _LEAST_SLOTS = 8, 256
# Each is a pass's rows, the slots in view, and whether it predicts.
_USUAL_SHAPES = [
    *product((8, 16, 32, 64), (256, 512), [True]),
    *product((32, 64, 128, 256), [256], [False]),
    (512, 512, False),
]
_ROWS_TO_COMPILE = 23  # like no other size, since the compiler takes two equal sizes for always equal


class Row(NamedTuple):
    """A pass lists its rows depth first, so that a row's descendants follow it."""

    token: int
    position: int
    anchor: int  # the slot of its last ancestor from an earlier pass, or NO_SLOT
    last: int  # the number of its last descendant in this pass, or its own


def _inputs(rows: Sequence[Row], first_slot: int, size: int) -> Tensor:
    padded = [*rows, *(Row(0, 0, NO_SLOT, number) for number in range(len(rows), size))]
    return torch.tensor([(*row, first_slot + number) for number, row in enumerate(padded)]).T.contiguous()


class CausalPasses(ABC):
    def __init__(self, hardware: Hardware, slots: int) -> None:
        self.device, self._dtype, self._is_padded = hardware.device, hardware.dtype, hardware.wants_fixed_shapes
        self.slots, self._hardware, self._fused = slots, hardware, Fusing()
        # Padding is written past the last real row.
        self._room = slots + self.most_rows
        # Which slots each slot attends to. The last row, that of NO_SLOT, stays empty.
        self._sees = torch.zeros(self._room + 1, self._room, dtype=torch.bool, device=self.device)
        self._stores: dict[int, Tensor] = {}
        self._steps = Steps[Tensor](hardware, self._new_step)

    @property
    def most_rows(self) -> int:
        return 128 if self.device.type == "cpu" else 512

    def run(self, rows: Sequence[Row], first_slot: int, interrupt: Interrupt, *, predicts: bool) -> Tensor:
        """Stores the rows from that slot on. Gives `[rows, vocabulary]` log-probabilities, if it `predicts`."""
        interrupt()
        size = bucket(len(rows), _LEAST_ROWS) if self._is_padded else len(rows)
        inputs = _inputs(rows, first_slot, size)
        if not self._is_padded:
            return self._pass(sent_to(self.device, inputs), first_slot + size, predicts, interrupt)
        width = min(bucket(first_slot + size, _LEAST_SLOTS), self._room)
        # A copy, since the next replay overwrites a graph's result.
        return self._steps.run(inputs, width, predicts)[: len(rows)].clone()

    def make_room(self) -> bool:
        return self._steps.stop_recording()

    @torch.inference_mode()
    def warming(self) -> Iterator[None]:
        def inputs(rows: int) -> Tensor:
            """Where padding goes, so that what has been read stays."""
            return _inputs([], self.slots, rows)

        def try_out() -> None:
            self._pass(
                sent_to(self.device, inputs(_ROWS_TO_COMPILE)), min(_LEAST_SLOTS, self._room), True, lambda: None
            )

        if self._hardware.fuses:
            yield from self._fused.compiling(self._parts(), [try_out])
            self._steps.drop()
        for rows, width, predicts in _USUAL_SHAPES if self._hardware.has_graphs else ():
            self._steps.run(inputs(rows), min(width, self._room), predicts)
            yield

    def _parts(self) -> Sequence[Callable[..., Any]]:
        """Of a layer, which are worth compiling."""
        return ()

    @abstractmethod
    def _logits(
        self, tokens: Tensor, positions: Tensor, slots: Tensor, bias: Tensor, predicts: bool, interrupt: Interrupt
    ) -> Tensor:
        """`bias` is `[1, 1, rows, slots in view]`. What it gives does not matter unless it `predicts`."""

    def _stored(self, layer: int, slots: Tensor, width: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Takes the rows' own, `[1, heads, rows, head_size]`, and gives all that are in view."""
        if layer not in self._stores:
            # Memory that is never written costs the CPU nothing, but a padded pass reads past what is written.
            new = keys.new_zeros if self._is_padded else keys.new_empty
            self._stores[layer] = new(2, 1, keys.shape[1], self._room, keys.shape[3])
        all_keys, all_values = self._stores[layer]
        return all_keys.index_copy_(2, slots, keys)[:, :, :width], all_values.index_copy_(2, slots, values)[
            :, :, :width
        ]

    def _new_step(self, inputs: Tensor, width: int, predicts: bool) -> Callable[[], Tensor]:
        return partial(self._pass, inputs, width, predicts, lambda: None)

    def _pass(self, inputs: Tensor, width: int, predicts: bool, interrupt: Interrupt) -> Tensor:
        """Nothing here waits for the device, and running it twice changes nothing."""
        tokens, positions, anchors, lasts, slots = inputs
        numbers = torch.arange(len(tokens), device=self.device)
        is_ancestor = (numbers <= numbers[:, None]) & (numbers[:, None] <= lasts)  # [rows, rows]
        sees = self._sees[anchors].index_copy_(1, slots, is_ancestor)
        self._sees.index_copy_(0, slots, sees)
        bias = torch.zeros(len(tokens), width, dtype=self._dtype, device=self.device)
        bias.masked_fill_(~sees[:, :width], torch.finfo(self._dtype).min)
        logits = self._logits(tokens, positions, slots, bias[None, None], predicts, interrupt)
        return logits.float().log_softmax(dim=-1).half() if predicts else tokens


class LlamaPasses(CausalPasses):
    """Over the denoisers' own layers, which take half the time of transformers' for a few rows."""

    def __init__(self, layers: LlamaLayers, hardware: Hardware, slots: int) -> None:
        super().__init__(hardware, slots)
        self._layers = layers

    def _parts(self) -> Sequence[Callable[..., Any]]:
        return self._projected, self._layers.finish

    def _logits(
        self, tokens: Tensor, positions: Tensor, slots: Tensor, bias: Tensor, predicts: bool, interrupt: Interrupt
    ) -> Tensor:
        layers = self._layers
        hidden: Tensor = layers.embed(tokens)
        cosines, sines = (part[0, :, None].to(self._dtype) for part in layers.rotation(ONLY_KIND, positions[None]))
        # With a mask, `enable_gqa` takes CUDA's slowest kernel. So the heads that share keys become more rows.
        bias = bias.repeat(1, 1, layers.groups, 1)
        for layer, block in enumerate(layers.blocks):
            interrupt()
            rotation = (cosines, sines) if layers.rotates[layer] else None
            queries, keys, values = self._fused(self._projected, block, hidden, rotation)
            seen = self._stored(layer, slots, bias.shape[-1], keys, values)
            if layer == len(layers.blocks) - 1 and not predicts:
                return hidden
            mixed = scaled_dot_product_attention(queries, *seen, bias).reshape(-1, len(hidden), keys.shape[3])
            hidden = self._fused(layers.finish, block, hidden, mixed.transpose(0, 1).flatten(1))
        return layers.read_out(hidden, hidden).logits

    def _projected(self, block: Any, hidden: Tensor, rotation: Rotation | None) -> tuple[Tensor, Tensor, Tensor]:
        """Each is `[1, key heads, rows, head_size]`, and the queries have a run of rows for each group."""
        queries, keys, values = self._layers.project_grouped(block, hidden)
        if rotation:
            queries, keys = rotated(queries, rotation), rotated(keys, rotation)
        queries = queries.transpose(0, 1).reshape(1, keys.shape[1], -1, keys.shape[2])
        return queries, keys.transpose(0, 1)[None], values.transpose(0, 1)[None]


def window_of(network: Any) -> float:
    """How many tokens its sliding layers attend to."""
    return getattr(network.config.get_text_config(), "sliding_window", None) or math.inf


class StockPasses(CausalPasses):
    """Over transformers' own code, for any network that takes positions and a mask as it is given them."""

    def __init__(self, network: Any, hardware: Hardware, slots: int) -> None:
        super().__init__(hardware, slots)
        self._network, self._positions = network, torch.zeros(self._room, dtype=torch.long, device=self.device)
        # transformers is renaming this argument, model by model.
        self._cache_argument = "cache" if "cache" in signature(network.forward).parameters else "past_key_values"

    def _logits(
        self, tokens: Tensor, positions: Tensor, slots: Tensor, bias: Tensor, predicts: bool, interrupt: Interrupt
    ) -> Tensor:
        def stored(layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
            interrupt()
            return self._stored(layer, slots, bias.shape[-1], keys, values)

        depth = self._network.config.get_text_config().num_hidden_layers
        logits: Tensor = self._network(
            input_ids=tokens[None],
            position_ids=positions[None],
            attention_mask=self._masks(positions, slots, bias),
            use_cache=True,
            logits_to_keep=len(tokens) if predicts else 1,
            **{self._cache_argument: Cache(layers=[_Relay(partial(stored, layer)) for layer in range(depth)])},
        ).logits
        return logits[0]

    def _masks(self, positions: Tensor, slots: Tensor, bias: Tensor) -> Tensor | dict[str, Tensor]:
        if (window := window_of(self._network)) >= self.slots:
            return bias
        distances = positions[:, None] - self._positions.index_copy_(0, slots, positions)[: bias.shape[-1]]
        near = bias.masked_fill(distances >= window, torch.finfo(bias.dtype).min)
        is_mixed = getattr(self._network.config.get_text_config(), "layer_types", None)
        return {"full_attention": bias, "sliding_attention": near} if is_mixed else near


class _Relay(DynamicLayer):
    """A layer of transformers' cache that keeps nothing itself."""

    def __init__(self, stored: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._stored = stored

    def update(self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        return self._stored(key_states, value_states)
