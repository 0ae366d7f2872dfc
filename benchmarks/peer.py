"""The `infill` of ZHZisZZ/dllm's MDLM sampler, from a checkout, with the default denoiser's weights or plain ones."""

import sys
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace

import torch

from benchmarks import infill
from benchmarks.harness import Row
from lacuna.model.adapters.file import SHIPPED, read_adapter
from lacuna.model.families.modernbert import read_network
from lacuna.model.loading.checkpoints import checkpoint_folder

_SLOTS = 24  # as Lacuna gives a line


class Dllm:
    def __init__(self, checkout: Path, model: str, precision: str, *, is_plain: bool) -> None:
        """Plain weights cannot end a gap, so they are told its true length."""
        # Its packages import their trainers, which the sampler does not need.
        for name in ("dllm", "dllm.core", "dllm.core.samplers"):
            sys.modules[name] = package = ModuleType(name)
            package.__path__ = [str(checkout.joinpath(*name.split(".")))]
        self._library = import_module("dllm.core.samplers.mdlm")
        network, self._words = read_network(checkpoint_folder(model, lambda *_: None))
        self._is_plain, adapter = is_plain, read_adapter(SHIPPED)
        assert adapter.manifest.gap_tokens
        self._mask, self._end = adapter.manifest.gap_tokens.masks["line"], adapter.manifest.gap_tokens.end
        if is_plain:
            self._mask = self._words.mask
        else:
            adapter.merge_into(network)
        tokenizer = SimpleNamespace(mask_token_id=self._mask, bos_token_id=0, eos_token_id=self._words.end[0])
        for weight in network.parameters():
            weight.data = weight.data.to(getattr(torch, precision))
        self._sampler = self._library.MDLMSampler(network, tokenizer)

    def fill(self, row: Row, steps: int) -> Row:
        words, started = self._words, time.perf_counter()
        before = [*words.begin, *words.encode(row["prompt"])]
        slots = max(1, len(words.encode(infill.true_fill(row)))) if self._is_plain else _SLOTS
        tokens = [*before, *[self._mask] * slots, *words.encode("\n" + row["suffix"]), *words.end]
        config = self._library.MDLMSamplerConfig(steps=steps, block_size=None, suppress_tokens=[self._mask])
        written = [*self._sampler.infill([tokens], config)[0, len(before) :][:slots].tolist(), self._end]
        line, seconds = tuple(written[: written.index(self._end)]), time.perf_counter() - started
        return {
            "passed": infill.is_right(words.decode(line), row),
            "tokens": len(line),
            "first_frame": seconds,
            "seconds": seconds,
            "passes": [(len(tokens), len(tokens))] * steps,
        }
