"""Any masked language model that transformers knows, run whole at every step."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM, AutoTokenizer

from lacuna.model.denoiser import Denoiser, Prediction, Query
from lacuna.model.errors import InputError
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import packed_in_turn
from lacuna.model.runtime.weights import Weights
from lacuna.model.types import Interrupt, Tokens
from lacuna.model.vocabulary import Vocabulary

_BATCH = 4


def load_whole(kind: Any, folder: Path, dtype: torch.dtype | str, **options: Any) -> Any:
    """transformers would fill in a missing weight at random."""
    network, report = kind.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
    )
    if report["missing_keys"]:
        raise ValueError(f"its weights lack parts of the model, such as {min(report['missing_keys'])}")
    return network


def laid_out(frozen: Sequence[Tokens], query: Query, size: float = math.inf) -> tuple[list[int], list[int]]:
    """All tokens that a model of this size knows, and where the wanted rows fall among them."""
    tokens: list[int] = []
    places = []
    for segment, span in zip(frozen, (*query.spans, ()), strict=True):
        tokens += (token for token in segment if token < size)
        for token in span:
            places.append(len(tokens))
            tokens += [token] * (token < size)
    return tokens, [places[row] for row in query.rows]


class MaskedModel(Denoiser):
    # With no cache, every step pays for the whole window.
    window = 160
    doubts_what_it_sees = True

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.network, self.device = load_whole(AutoModelForMaskedLM, folder, torch.float32), hardware.device
        self.size: int = self.network.config.vocab_size
        # Only the wanted rows should reach the output layer, which is as costly as all the rest.
        self.output = torch.nn.Sequential(self.network.get_output_embeddings())
        name = next(name for name, module in self.network.named_modules() if module is self.output[0])
        self.network.set_submodule(name, torch.nn.Identity())
        for part in (self.network, self.output):
            hardware.prepare(part, Weights(folder))
        self.warming = packed_in_turn(self.network, self.output)
        tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        mask, (begin, end) = tokenizer.mask_token_id, tokenizer("").input_ids
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask, begin=(begin,), end=(end,))
        self.padding: int = tokenizer.pad_token_id or 0
        # Two positions are kept back in the RoBERTa family.
        self.longest: int = getattr(self.network.config, "max_position_embeddings", 514) - 2

    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> "_WholeContext":
        return _WholeContext(self, frozen, interrupt)


class _WholeContext:
    def __init__(self, model: MaskedModel, frozen: Sequence[Tokens], interrupt: Interrupt) -> None:
        self._model, self._frozen, self._interrupt = model, frozen, interrupt

    @torch.inference_mode()
    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        passes = [laid_out(self._frozen, query, self._model.size) for query in queries]
        if any(len(tokens) > self._model.longest for tokens, _ in passes):
            raise InputError("That is more text than this model reads at once; fill fewer gaps at a time.")
        batches = (passes[start : start + _BATCH] for start in range(0, len(passes), _BATCH))
        return [Prediction(logits) for batch in batches for logits in self._run(batch)]

    def _run(self, batch: Sequence[tuple[list[int], list[int]]]) -> list[Tensor]:
        self._interrupt()
        model = self._model
        width = max(len(tokens) for tokens, _ in batch)
        padded = torch.tensor([tokens + [model.padding] * (width - len(tokens)) for tokens, _ in batch])
        visible = torch.arange(width) < torch.tensor([[len(tokens)] for tokens, _ in batch])
        hidden = model.network(padded.to(model.device), attention_mask=visible.long().to(model.device)).logits
        logits = model.output(torch.cat([states[rows] for states, (_, rows) in zip(hidden, batch, strict=True)]))
        extra = len(model.vocabulary.texts) - model.size
        logits = torch.nn.functional.pad(logits.float().cpu(), (0, extra), value=-1e4)
        return list(logits.split([len(rows) for _, rows in batch]))
