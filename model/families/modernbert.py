"""ModernBERT, run on the live tokens alone against cached keys and values of the frozen ones.

Rotary attention depends only on the distance between two tokens. When a gap grows by n tokens, the
cached keys after it therefore stay as they are, and the queries that look at them are turned back by
n. So gaps of every length share one cache, and one pass packs them all without padding.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

from model.denoiser import Query
from model.families.masked import load_masked_network
from model.hardware import Hardware
from model.vocabulary import Tokens, Vocabulary

# Packed queries attend to each other under a mask, at a cost that is quadratic in the pack's size.
_ROWS_PER_PASS = 256

_KeysAndValues = tuple[Tensor, Tensor]  # each [heads, tokens, head_size]; the keys are rotated
_Rotation = tuple[Tensor, Tensor]  # cosines and sines, each [tokens, head_size]


class ModernBert:
    window = 640

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.network = network = load_masked_network(folder, hardware)
        self.device = hardware.device
        hardware.prepare(network)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        mask, begin, end = (tokenizer.token_to_id(name) for name in ("[MASK]", "[CLS]", "[SEP]"))
        if mask is None or begin is None or end is None:
            raise ValueError("its tokenizer lacks [MASK], [CLS] or [SEP]")
        self.vocabulary = Vocabulary(tokenizer, network.config.vocab_size, mask=mask, begin=begin, end=end)

    def read(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Callable[[], None]) -> "_CachedContext":
        return _CachedContext(self, frozen, live, interrupt)


@dataclass(frozen=True)
class _Geometry:
    """Where the rows of one pass stand, for one type of layer."""

    own: _Rotation
    toward_frozen: list[_Rotation]  # one for each frozen segment
    bias: Tensor  # [rows, frozen tokens + rows]: 0, or -inf where attention is barred


class _CachedContext:
    @torch.inference_mode()
    def __init__(
        self, model: ModernBert, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Callable[[], None]
    ) -> None:
        self._network, self._device, self._interrupt = model.network, model.device, interrupt
        self._live_lengths = [len(span) for span in live]
        parts = [*chain.from_iterable(zip(frozen, live, strict=False)), frozen[-1]]
        bounds = list(pairwise(accumulate(map(len, parts), initial=0)))
        self._live_starts = [start for start, _ in bounds[1::2]]
        self._segments: list[slice] = []
        self._cache: list[list[_KeysAndValues]] = [[] for _ in self._network.model.layers]

        segments = [slice(start, end) for start, end in bounds[::2]]
        tokens = list(chain.from_iterable(parts))
        _, states = self._run(tokens, list(range(len(tokens))), [0] * len(tokens), [[]], keep=True)
        self._cache = [[(keys[:, part], values[:, part]) for part in segments] for keys, values in states]
        self._segments = segments

    @torch.inference_mode()
    def predict(self, queries: Sequence[Query]) -> list[Tensor]:
        return [logits for pack in _packs(queries) for logits in self._predict_pack(pack)]

    def _predict_pack(self, queries: Sequence[Query]) -> Sequence[Tensor]:
        tokens: list[int] = []
        positions: list[int] = []
        owners: list[int] = []
        wanted: list[int] = []
        shifts = []
        for owner, query in enumerate(queries):
            wanted += [len(tokens) + row for row in query.rows]
            growth = (len(span) - length for span, length in zip(query.spans, self._live_lengths, strict=True))
            shifts.append(list(accumulate(growth, initial=0)))
            for span, start, shift in zip(query.spans, self._live_starts, shifts[-1], strict=False):
                tokens += span
                positions += range(start + shift, start + shift + len(span))
                owners += [owner] * len(span)
        hidden, _ = self._run(tokens, positions, owners, shifts, keep=False)
        network = self._network
        logits: Tensor = network.decoder(network.head(network.model.final_norm(hidden[wanted])))
        return torch.split(logits.cpu(), [len(query.rows) for query in queries])

    def _run(
        self, tokens: list[int], positions: list[int], owners: list[int], shifts: list[list[int]], *, keep: bool
    ) -> tuple[Tensor, list[_KeysAndValues]]:
        """The last hidden states `[rows, hidden]` and, with `keep`, each layer's keys and values."""
        encoder = self._network.model
        token, position, owner, shift = (
            torch.tensor(values, dtype=torch.long, device=self._device)
            for values in (tokens, positions, owners, shifts)
        )
        hidden = encoder.embeddings(token)
        kinds = encoder.config.layer_types
        geometries = {kind: self._geometry(kind, hidden, position, owner, shift[owner]) for kind in set(kinds)}
        states = []
        for layer, kind, cached in zip(encoder.layers, kinds, self._cache, strict=True):
            self._interrupt()
            projected = layer.attn.Wqkv(layer.attn_norm(hidden))
            queries, keys, values = projected.view(len(tokens), 3, -1, layer.attn.head_dim).permute(1, 2, 0, 3)
            own = (_rotate(keys, geometries[kind].own), values.contiguous())
            if keep:
                states.append(own)
            hidden = hidden + layer.attn.Wo(_attend(queries, [*cached, own], geometries[kind]))
            hidden = hidden + layer.mlp(layer.mlp_norm(hidden))
        return hidden, states

    def _geometry(self, kind: str, hidden: Tensor, position: Tensor, owner: Tensor, shift: Tensor) -> _Geometry:
        encoder = self._network.model
        seen_from = [position - shift[:, index] for index in range(len(self._segments))]
        allowed = owner[:, None] == owner[None, :]
        distances = [
            origin[:, None] - torch.arange(part.start, part.stop, device=self._device)
            for origin, part in zip(seen_from, self._segments, strict=True)
        ]
        distance = torch.cat([*distances, position[:, None] - position[None, :]], dim=1)
        bias = torch.zeros(distance.shape, device=self._device)
        bias[:, -len(owner) :].masked_fill_(~allowed, -torch.inf)
        if kind == "sliding_attention":
            bias.masked_fill_(distance.abs() > encoder.config.local_attention // 2, -torch.inf)
        cosines, sines = encoder.rotary_emb(hidden, torch.stack([position, *seen_from]), kind)
        own, *toward_frozen = zip(cosines, sines, strict=True)
        return _Geometry(own, toward_frozen, bias)


def _packs(queries: Sequence[Query]) -> Iterator[list[Query]]:
    pack: list[Query] = []
    rows = 0
    for query in queries:
        size = sum(map(len, query.spans))
        if pack and rows + size > _ROWS_PER_PASS:
            yield pack
            pack, rows = [], 0
        pack.append(query)
        rows += size
    if pack:
        yield pack


def _rotate(heads: Tensor, rotation: _Rotation) -> Tensor:
    cosines, sines = rotation
    low, high = heads.chunk(2, dim=-1)
    return heads * cosines + torch.cat([-high, low], dim=-1) * sines


def _attend(queries: Tensor, sources: list[_KeysAndValues], geometry: _Geometry) -> Tensor:
    """One softmax over the frozen segments and the rows themselves, as `[rows, hidden]`."""
    queries = queries * queries.shape[-1] ** -0.5
    rotations = [*geometry.toward_frozen, geometry.own]
    scores = [_rotate(queries, turn) @ keys.mT for (keys, _), turn in zip(sources, rotations, strict=True)]
    weights = torch.cat(scores, dim=-1).add_(geometry.bias).softmax(dim=-1)
    shares = weights.split([values.shape[1] for _, values in sources], dim=-1)
    mixed = torch.stack([share @ values for share, (_, values) in zip(shares, sources, strict=True)]).sum(dim=0)
    return mixed.transpose(0, 1).flatten(1)
