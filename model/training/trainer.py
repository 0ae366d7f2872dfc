"""A run of both stages, in one process or, under a launcher, in several."""

from dataclasses import replace
from pathlib import Path

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]

from lacuna.model.adapters.file import Adapter, Manifest, fingerprint
from lacuna.model.families.modernbert import ModernBert, read_network
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.training.lora import SCALE, LoraModel
from lacuna.model.training.probing import Probing
from lacuna.model.training.progress import Learned, Progress
from lacuna.model.training.recipe import Data, Recipe, Say
from lacuna.model.training.tuning import Tuning


class Trainer:
    def __init__(
        self, name: str, folder: Path, hardware: Hardware, recipe: Recipe, data: Data, out: Path, start: Adapter | None
    ) -> None:
        self._folder, self._hardware, self._data = folder, hardware, data
        precision = {"bfloat16": "bf16", "float16": "fp16"}.get(hardware.precision, "no")
        # Alone, accelerate takes the current GPU. Under a launcher it gives each process its own.
        if hardware.device.type == "cuda" and hardware.device.index is not None:
            torch.cuda.set_device(hardware.device)
        self._accelerator = Accelerator(cpu=hardware.device.type == "cpu", mixed_precision=precision)
        if hardware.device.type == "cuda":
            self._hardware = replace(hardware, device=self._accelerator.device)
        self._network, self._vocabulary = read_network(folder)
        start = start if start and start.applies_to(self._network) else None
        self._start = {key: tensor.float() for key, tensor in start.tensors.items()} if start else {}
        self._recipe = replace(recipe, rank=start.rank) if start and start.rank else recipe
        base = Manifest(name, fingerprint(self._network), SCALE, start.manifest.stretches if start else [])
        self._progress = Progress(out, base, self._recipe, data, self._accelerator.num_processes)

    def run(self, say: Say) -> None:
        accelerator, progress, recipe = self._accelerator, self._progress, self._recipe
        if learned := progress.resumed():
            place = f"line {len(learned.probes)}" if learned.probes else f"step {learned.steps}"
            say(f"Resuming at {place} from '{progress.checkpoint}'.")
        learned = learned or Learned(dict(self._start))
        if learned.steps < recipe.steps:
            torch.manual_seed(recipe.seed)
            model = LoraModel(self._network, recipe.rank, self._hardware, learned.tensors)
            Tuning(accelerator, model, self._vocabulary, recipe, self._data).run(learned, progress, say)
            del model
        # The second stage loads the model as the editor does, and needs the room.
        del self._network
        accelerator.free_memory()
        if self._data.lines and len(learned.probes) < recipe.lines:
            denoiser = ModernBert(self._folder, self._hardware, Adapter(progress.out, progress.base, learned.tensors))
            Probing(accelerator, denoiser, recipe, self._data.lines).run(learned, progress, self._start, say)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            progress.checkpoint.unlink(missing_ok=True)
        accelerator.end_training()
        say(f"Wrote the adapter; use it with --model {progress.base.base_model} --adapter {progress.out}")
