"""A causal network's passes over one prefix and the many continuations that branch from it.

All share one store of keys and values, in which a token attends to its ancestors alone. So every beam advances
in one pass, and no token is read twice.
"""

from collections.abc import Iterable, Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

from lacuna.model.faults import is_out_of_memory, require_finite
from lacuna.model.types import Interrupt, Tokens

# A prefix is read in whole chunks, so that its numbers do not depend on how much of it was cached.
_CHUNK_ON_CPU, _CHUNK_ELSEWHERE = 64, 512
_MOST_ROWS = 128
_MOST_IDLE_BRANCHES = 384
_GROWTH = 256


class Branches:
    """Runs each continuation whole, which any causal network can do."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._prefix: Tokens = ()
        self._known: dict[Tokens, Tensor] = {}

    def forget_branches(self) -> None:
        self._known = {}

    def has(self, prefix: Tokens, path: Tokens) -> bool:
        return prefix == self._prefix and path in self._known

    @torch.inference_mode()
    def after(self, prefix: Tokens, paths: Sequence[Tokens], interrupt: Interrupt) -> dict[Tokens, Tensor]:
        """The next token's log-probabilities, `[vocabulary]`, after these paths and after every start of one."""
        starts = dict.fromkeys(path[:length] for path in paths for length in range(len(path) + 1))
        if prefix != self._prefix or len(self._known) > len(starts) + _MOST_IDLE_BRANCHES:
            self._prefix = prefix
            self.forget_branches()
        if missing := [path for path in starts if path not in self._known]:
            self._run(missing, interrupt)
        return self._known

    def _run(self, paths: Sequence[Tokens], interrupt: Interrupt) -> None:
        """A path comes after all of its starts."""
        for path in reversed(paths):
            if path not in self._known:
                interrupt()
                logits = self._network(self._tensor([self._prefix + path]), use_cache=False).logits
                self._keep((path[:length] for length in range(len(path) + 1)), logits[0, -len(path) - 1 :])

    def _keep(self, paths: Iterable[Tokens], logits: Tensor) -> None:
        require_finite([logits])
        self._known.update(zip(paths, logits.float().log_softmax(dim=-1).half().cpu(), strict=True))

    def _tensor(self, values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._network.device)


class Tree(Branches):
    """For a network that takes positions and an attention mask as it is given them."""

    def __init__(self, network: Any, dtype: torch.dtype) -> None:
        super().__init__(network)
        self._dtype, depth = dtype, network.config.get_text_config().num_hidden_layers
        self._layers = [_Store() for _ in range(depth)]  # type: ignore[no-untyped-call]
        # transformers is renaming this argument, model by model.
        name = "cache" if "cache" in signature(network.forward).parameters else "past_key_values"
        self._cache = {name: Cache(layers=list(self._layers))}
        self._trunk: Tokens = ()  # what the store starts with
        self._slots: dict[Tokens, int] = {}  # of each path's last token; the empty path has the prefix's
        self._interrupt: Interrupt = lambda: None
        for block in (module for module in network.modules() if type(module).__name__.endswith(("Layer", "Block"))):
            block.register_forward_pre_hook(self._between_layers)

    def forget_branches(self) -> None:
        super().forget_branches()
        self._slots = {}

    def _between_layers(self, *_: object) -> None:
        self._interrupt()

    def _run(self, paths: Sequence[Tokens], interrupt: Interrupt) -> None:
        self._interrupt = interrupt
        try:
            self._read(self._prefix[:-1])
            for start in range(0, len(paths), _MOST_ROWS):
                self._grow(paths[start : start + _MOST_ROWS])
        except BaseException:
            self.forget_branches()
            raise
        finally:
            self._interrupt = lambda: None

    def _read(self, trunk: Tokens) -> None:
        if trunk == self._trunk:
            return
        size = _CHUNK_ON_CPU if self._network.device.type == "cpu" else _CHUNK_ELSEWHERE
        for start in range(0, len(trunk), size):
            end = start + size
            if trunk[:end] != self._trunk[:end]:
                self._trunk, chunk = trunk[:start], trunk[start:end]
                sees = torch.ones(len(chunk), start + len(chunk), dtype=torch.bool).tril_(start)
                self._pass(chunk, range(start, start + len(chunk)), sees, wanted=1)
                self._trunk = trunk[:end]
        self._trunk = trunk

    def _grow(self, paths: Sequence[Tokens]) -> None:
        trunk = len(self._trunk)
        first = trunk + len(self._slots)
        self._slots.update((path, first + row) for row, path in enumerate(paths))
        sees = torch.zeros(len(paths), first + len(paths), dtype=torch.bool)
        sees[:, :trunk] = True
        for row, path in enumerate(paths):
            sees[row, [self._slots[path[:length]] for length in range(len(path) + 1)]] = True
        tokens = [(path or self._prefix)[-1] for path in paths]
        self._keep(paths, self._pass(tokens, [trunk + len(path) for path in paths], sees, wanted=len(paths)))

    def _pass(self, tokens: Sequence[int], positions: Sequence[int], sees: Tensor, wanted: int) -> Tensor:
        """`sees` is `[tokens, stored + tokens]`. Gives the logits of the last `wanted`."""
        for layer in self._layers:
            layer.length = sees.shape[1] - len(tokens)
        bias = torch.zeros(sees.shape, dtype=self._dtype).masked_fill_(~sees, torch.finfo(self._dtype).min)
        logits: Tensor = self._network(
            input_ids=self._tensor([tokens]),
            position_ids=self._tensor([list(positions)]),
            attention_mask=bias[None, None].to(self._network.device),
            use_cache=True,
            logits_to_keep=wanted,
            **self._cache,
        ).logits
        return logits[0, -wanted:]


class _Store(DynamicLayer):
    """One layer's keys and values, written in place: the stock layer copies them all at every pass."""

    length = 0
    _both: Tensor | None = None  # [2, 1, heads, room, head_size]

    def update(self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        start, end = self.length, self.length + key_states.shape[-2]
        if self._both is None or not end <= self._both.shape[-2] <= end + 3 * _GROWTH:
            resized = key_states.new_empty(2, *key_states.shape[:2], end + _GROWTH, key_states.shape[-1])
            if self._both is not None:
                resized[..., :start, :] = self._both[..., :start, :]
            self._both = resized
        self._both[0, ..., start:end, :], self._both[1, ..., start:end, :] = key_states, value_states
        return self._both[0, ..., :end, :], self._both[1, ..., :end, :]

    def get_seq_length(self) -> int:
        return self.length


def branches_for(network: Any, dtype: torch.dtype, sample: Tokens) -> Branches:
    """A recurrent layer or a bias by distance ignores the tree, so it is tried against whole passes first."""
    prefix, paths = sample[:3], [sample[3:7], sample[7:9]]
    whole, tree = Branches(network), Tree(network, dtype)
    wanted = whole.after(prefix, paths, lambda: None)[paths[-1]].float()
    try:
        tree.after(prefix, paths[:1], lambda: None)
        found = tree.after(prefix, paths, lambda: None)[paths[-1]].float()
    except Exception as error:
        if is_out_of_memory(error):
            raise
        return whole
    divergence = float((wanted.exp() * (wanted - found)).nansum())
    return tree if divergence < (0.05 if dtype == torch.float32 else 0.1) else whole
