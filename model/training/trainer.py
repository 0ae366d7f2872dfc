"""A run of gradient steps, in one process or, under a launcher, in several."""

import os
import sys
from dataclasses import asdict, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]
from torch.utils.data import DataLoader

from lacuna.model.adapters.file import Adapter, Manifest, fingerprint, gap_tokens_in
from lacuna.model.families.modernbert import read_network
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.training.lora import LoraModel
from lacuna.model.training.progress import Progress
from lacuna.model.training.recipe import Data, Recipe, Say
from lacuna.model.training.rows import Packer, Rows

# Learning rates. A few rows of one project would undo, at the first rate, what many rows of all kinds have taught.
_NEW_TO_GAPS, _KNOWS_GAPS = 6e-4, 1e-4
_GIGABYTES_PER_ROW = 2


class Trainer:
    def __init__(
        self, name: str, folder: Path, hardware: Hardware, recipe: Recipe, data: Data, start: Adapter | None
    ) -> None:
        precision = {"bfloat16": "bf16", "float16": "fp16"}.get(hardware.precision, "no")
        self._hardware, self._is_cuda = hardware, hardware.device.type == "cuda"
        # Alone, accelerate takes the current GPU. Under a launcher it gives each process its own.
        if self._is_cuda and hardware.device.index is not None:
            torch.cuda.set_device(hardware.device)
        self._accelerator = Accelerator(cpu=hardware.device.type == "cpu", mixed_precision=precision)
        network, vocabulary = read_network(folder)
        self._start = start = start if start and start.applies_to(network) else None
        base = start.manifest if start else Manifest(name, fingerprint(network), 1.0, [])
        rate = recipe.learning_rate or (_KNOWS_GAPS if base.gap_tokens else _NEW_TO_GAPS)
        self._recipe = replace(recipe, rank=(start and start.rank) or recipe.rank, learning_rate=rate)
        self._packer = Packer(vocabulary, base.gap_tokens or gap_tokens_in(vocabulary), data.slips)
        self._data, self._base = data, replace(base, base_model=name, gap_tokens=self._packer.gap_tokens)
        torch.manual_seed(recipe.seed)
        self._model = LoraModel(network, self._packer, self._recipe.rank, base.scale, hardware)
        # The compiler needs Triton, which supports neither Windows nor the old GPUs that get float32.
        if self._is_cuda and precision != "no" and find_spec("triton"):
            for layer in self._model.model.layers:
                layer.compile(dynamic=False)

    def run(self, out: Path, say: Say) -> None:
        accelerator, recipe, start = self._accelerator, self._recipe, self._start
        origin = f"'{start.path.name}'" if start else "the plain model"
        say(f"Starting from {origin}, at rank {recipe.rank} and a learning rate of {recipe.learning_rate:g}.")
        progress = Progress(out, self._base, {"data": self._data.description, "recipe": asdict(recipe)})
        state = progress.resumed() or {"tensors": dict(start.tensors if start else {}), "steps": 0, "held_out": {}}
        self._model.load_state_dict(state["tensors"], strict=False)
        model = accelerator.prepare(self._model)
        adam = torch.optim.AdamW(self._model.learned().values(), 0.0, (0.9, 0.98), 1e-7, 0.0, fused=self._is_cuda)
        optimizer = accelerator.prepare(adam)
        if first := state["steps"]:
            say(f"Resuming at step {first} from '{progress.checkpoint}'.")
            optimizer.load_state_dict(state["optimizer"])
        else:
            state["held_out"][0] = self._measure(0, say)
        for done, rows in enumerate(self._batches(first), first + 1):
            self._learn(done, rows, model, optimizer)
            progress.report(first, done, recipe.steps, say)
            if ends_a_quarter := done * 4 // recipe.steps > (done - 1) * 4 // recipe.steps:
                state["held_out"][done] = self._measure(done, say)
            if (ends_a_quarter or progress.is_save_due) and accelerator.is_main_process:
                state["tensors"] |= self._model.learned()
                progress.save(state | {"steps": done, "optimizer": optimizer.state_dict()}, accelerator.num_processes)
        accelerator.wait_for_everyone()
        progress.checkpoint.unlink(missing_ok=True)
        accelerator.end_training()
        if state["held_out"][recipe.steps]["tokens"] > state["held_out"][0]["tokens"]:
            say("The held-out loss rose; a short run may need more --steps, and a long one a lower --learning-rate.")

    def _batches(self, first: int) -> DataLoader[str]:
        """This process's share of each step's rows."""
        recipe, index, processes = self._recipe, self._accelerator.process_index, self._accelerator.num_processes
        numbers, run = range(index, recipe.batch + -recipe.batch % processes, processes), len(self._base.stretches)
        seeds: Any = [[f"{recipe.seed} {run} {step} {it}" for it in numbers] for step in range(first, recipe.steps)]
        # A GPU learns rows faster than one core makes them. Workers are forked, since a vocabulary cannot be pickled.
        workers = min(8, len(os.sched_getaffinity(0))) if self._is_cuda and sys.platform == "linux" else 0
        rows, method = partial(self._packer.rows, self._data.trained), "fork" if workers else None
        return DataLoader(seeds, None, num_workers=workers, collate_fn=rows, multiprocessing_context=method)

    def _learn(self, step: int, rows: Rows, model: Any, optimizer: Any) -> None:
        steps, accelerator = self._recipe.steps, self._accelerator
        warmed, left = step / min(100, steps / 10), 1 - (step - 1) / steps
        optimizer.param_groups[0]["lr"] = self._recipe.learning_rate * min(warmed, 1.0, left / 0.75)
        at_once = max(1, int(self._hardware.gigabytes / _GIGABYTES_PER_ROW) - 1) if self._is_cuda else 1
        passes = list(zip(*(column.split(at_once) for column in rows), strict=True))
        for columns in passes:
            with torch.enable_grad() if columns is passes[-1] else accelerator.no_sync(model):
                accelerator.backward(model(Rows(*columns))[0] / float(rows.weights.sum()))
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def _measure(self, step: int, say: Say) -> dict[str, float]:
        """A longer run can afford more rows. They are too few to be worth compiling for."""
        accelerator, count = self._accelerator, min(64, max(4, self._recipe.steps * self._recipe.batch // 40))
        totals = torch.zeros(2, device=accelerator.device)
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            for number in range(accelerator.process_index, count, accelerator.num_processes):
                totals += self._model(self._packer.rows(self._data.held_out, [str(number)]))
        loss = round(float(torch.div(*accelerator.reduce(totals, "sum"))), 4)
        say(f"Held out, at step {step}: loss {loss:.3f}")
        return {"tokens": loss}
