"""The training loop, for one process or, under `accelerate launch`, for several."""

import io
import os
import pickle
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]

from model.adapter import Adapter, Manifest, adapter_bytes, fingerprint
from model.errors import InputError, LacunaError
from model.families.modernbert import read_network
from model.hardware import Hardware
from model.training.noising import noised
from model.training.recipe import Data, Losses, Recipe
from model.training.student import SCALE, Student

_CHECKPOINT_VERSION = 1
_CHECKPOINT_SECONDS = 120
_REPORT_SECONDS = 15
_MEASUREMENTS = 4
_HELD_OUT_EXAMPLES = 40
_WARM_UP = 0.04
_HEADS_SPEED_UP = 2.5
_LOSS_WEIGHTS = (1.0, 2.0, 1.0)


class Trainer:
    def __init__(
        self, name: str, folder: Path, hardware: Hardware, recipe: Recipe, data: Data, out: Path, start: Adapter | None
    ) -> None:
        self._recipe, self._data, self._out = recipe, data, out
        self._checkpoint = out.with_name(f"{out.name}.checkpoint")
        precision = {"bfloat16": "bf16", "float16": "fp16"}.get(hardware.precision, "no")
        self._accelerator = Accelerator(cpu=hardware.device.type == "cpu", mixed_precision=precision)
        network, self._vocabulary = read_network(folder)
        if start:
            start.check_fits(network)
        self._manifest = Manifest(name, fingerprint(network), SCALE, start.manifest.stretches if start else [])
        torch.manual_seed(recipe.seed)
        self._student = student = Student(network, recipe.rank, hardware)
        if start:
            student.recall(start.tensors)
        factors = [weight for weight in student.network.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [{"params": factors}, {"params": student.heads.parameters()}]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0)
        self._wrapped, self._optimizer = self._accelerator.prepare(student, optimizer)
        self._step = 0
        self._held_out: dict[int, dict[str, float]] = {}

    def run(self, say: Callable[[str], None]) -> None:
        steps = self._recipe.steps
        if self._resume():
            say(f"Resuming at step {self._step} from '{self._checkpoint}'.")
        else:
            say(f"Held out, at the start: {self._measure()}")
        first_step = self._step
        started = saved = reported = time.monotonic()
        totals = torch.zeros(2, 3)
        while self._step < steps:
            totals += self._learn()
            now = time.monotonic()
            is_due = self._step * _MEASUREMENTS // steps > (self._step - 1) * _MEASUREMENTS // steps
            losses = self._measure() if is_due else None
            if is_due or now - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = now
            if is_due or now - reported > _REPORT_SECONDS:
                minutes = (now - started) / (self._step - first_step) * (steps - self._step) / 60
                say(f"Step {self._step} of {steps}, {minutes:.0f} min left: {_means(totals)}")
                totals, reported = torch.zeros(2, 3), now
            if losses:
                say(f"Held out, at step {self._step}: {losses}")
        self._accelerator.wait_for_everyone()
        if self._accelerator.is_main_process:
            self._checkpoint.unlink(missing_ok=True)
        self._accelerator.end_training()
        say(f"Wrote the adapter; use it with --model {self._manifest.base_model} --adapter {self._out}")

    def _learn(self) -> torch.Tensor:
        recipe, accelerator = self._recipe, self._accelerator
        done = self._step / recipe.steps
        rate = recipe.learning_rate * min((self._step + 1) / (_WARM_UP * recipe.steps), 1.0, 0.05 + 1.5 * (1 - done))
        for group, speed in zip(self._optimizer.param_groups, (1.0, _HEADS_SPEED_UP), strict=True):
            group["lr"] = rate * speed
        share = -(-recipe.batch // accelerator.num_processes)
        totals = torch.zeros(2, 3)
        for index in range(share):
            # An example depends on its number alone, so a resumed run sees what an unbroken one would.
            number = accelerator.process_index * share + index
            random = Random(f"{recipe.seed} {len(self._manifest.stretches)} {self._step} {number}")
            lesson = noised(self._data.draw(random), self._vocabulary, random)
            with accelerator.no_sync(self._wrapped) if index + 1 < share else torch.enable_grad():
                result = self._wrapped(lesson)
                accelerator.backward(result[0] @ result.new_tensor(_LOSS_WEIGHTS) / (share * 20))
            totals += result.detach().cpu()
        accelerator.clip_grad_norm_(self._wrapped.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._step += 1
        return totals

    @torch.no_grad()
    def _measure(self) -> Losses:
        accelerator = self._accelerator
        totals = torch.zeros(2, 3, device=accelerator.device)
        for number in range(accelerator.process_index, _HELD_OUT_EXAMPLES, accelerator.num_processes):
            random = Random(number)
            totals += self._student(noised(self._data.draw_held_out(random), self._vocabulary, random))
        losses = _means(accelerator.reduce(totals, "sum"))
        self._held_out[self._step] = asdict(losses)
        return losses

    @property
    def _identity(self) -> dict[str, Any]:
        return {"base": asdict(self._manifest), "data": self._data.description, "recipe": asdict(self._recipe)}

    def _save(self) -> None:
        if not self._accelerator.is_main_process:
            return
        learned = self._student.learned()
        state = {"step": self._step, "held_out": self._held_out, "optimizer": self._optimizer.state_dict()}
        checkpoint = io.BytesIO()
        torch.save({"version": _CHECKPOINT_VERSION, "run": self._identity, "learned": learned, **state}, checkpoint)
        stretch = {
            "data": self._data.description,
            "recipe": asdict(self._recipe),
            "processes": self._accelerator.num_processes,
            "steps_done": self._step,
            "held_out": self._held_out,
        }
        manifest = replace(self._manifest, stretches=[*self._manifest.stretches, stretch])
        _write(self._checkpoint, checkpoint.getvalue())
        _write(self._out, adapter_bytes(manifest, learned))

    def _resume(self) -> bool:
        if not self._checkpoint.exists():
            return False
        advice = "delete it to start again, or give another --out"
        try:
            state = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
            is_same_run = state["version"] == _CHECKPOINT_VERSION and state["run"] == self._identity
        except (OSError, RuntimeError, EOFError, KeyError, ValueError, pickle.UnpicklingError) as error:
            raise InputError(f"The checkpoint '{self._checkpoint}' is damaged; {advice}.") from error
        if not is_same_run:
            raise InputError(f"'{self._checkpoint}' is from a run with other files, options or weights; {advice}.")
        self._student.recall(state["learned"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._step, self._held_out = state["step"], state["held_out"]
        return True


def _means(totals: torch.Tensor) -> Losses:
    return Losses(*(round(mean, 4) for mean in (totals[0] / totals[1].clamp_min(1)).tolist()))


def _write(path: Path, content: bytes) -> None:
    """A kill leaves the last whole version."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise LacunaError(f"Could not write '{path}' ({error.strerror}); make room, or give another --out.") from error
    finally:
        partial.unlink(missing_ok=True)
