"""What a run has learned so far, and the two files that hold it: the adapter, and a checkpoint to resume from."""

import os
import pickle
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import torch
from torch import Tensor

from lacuna.model.adapters.file import Manifest, adapter_bytes
from lacuna.model.errors import InputError, LacunaError
from lacuna.model.training.recipe import Data, Recipe

MEASUREMENTS = 4  # on held-out text, in each stage
_CHECKPOINT_VERSION = 2
_CHECKPOINT_SECONDS = 120
_REPORT_SECONDS = 15


@dataclass
class Learned:
    tensors: dict[str, Tensor]  # the adapter's
    steps: int = 0
    optimizer: dict[str, Any] | None = None
    held_out: dict[int, dict[str, float]] = field(default_factory=dict)  # by step
    probes: list[dict[str, Tensor]] = field(default_factory=list)
    held_out_lengths: dict[int, dict[str, float]] = field(default_factory=dict)  # by the number of probes


class Progress:
    def __init__(self, out: Path, base: Manifest, recipe: Recipe, data: Data, processes: int) -> None:
        self.out, self.base = out, base
        self.checkpoint = out.with_name(f"{out.name}.checkpoint")
        self._run = {"data": data.description, "recipe": asdict(recipe)}
        self._processes = processes
        self._saved = time.monotonic()

    @property
    def is_save_due(self) -> bool:
        return time.monotonic() - self._saved > _CHECKPOINT_SECONDS

    def save(self, learned: Learned) -> None:
        run = {
            **self._run,
            "processes": self._processes,
            "steps_done": learned.steps,
            "held_out": learned.held_out,
            "lines_done": len(learned.probes),
            "held_out_lengths": learned.held_out_lengths,
        }
        manifest = replace(self.base, stretches=[*self.base.stretches, run])
        _write(self.checkpoint, lambda file: torch.save({"run": self._identity, "learned": vars(learned)}, file))
        _write(self.out, lambda file: file.write(adapter_bytes(manifest, learned.tensors)))
        self._saved = time.monotonic()

    def resumed(self) -> Learned | None:
        if not self.checkpoint.exists():
            return None
        advice = "delete it to start again, or give another --out"
        try:
            state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            if state["run"] == self._identity:
                return Learned(**state["learned"])
        except (OSError, RuntimeError, EOFError, KeyError, ValueError, pickle.UnpicklingError) as error:
            raise InputError(f"The checkpoint '{self.checkpoint}' is damaged; {advice}.") from error
        raise InputError(f"'{self.checkpoint}' is from a run with other files, options or weights; {advice}.")

    @property
    def _identity(self) -> dict[str, Any]:
        return {"version": _CHECKPOINT_VERSION, "base": asdict(self.base), **self._run}


class Pace:
    """When a stage of `total` units should measure or report, and how long it has to go."""

    def __init__(self, unit: str, done: int, total: int) -> None:
        self._unit, self._first, self._total = unit, done, total
        self._started = self._reported = time.monotonic()

    def crosses_a_quarter(self, before: int, after: int) -> bool:
        return after * MEASUREMENTS // self._total > before * MEASUREMENTS // self._total

    @property
    def is_report_due(self) -> bool:
        return time.monotonic() - self._reported > _REPORT_SECONDS

    def report(self, done: int) -> str:
        self._reported = time.monotonic()
        minutes = (self._reported - self._started) / (done - self._first) * (self._total - done) / 60
        return f"{self._unit} {done} of {self._total}, {minutes:.0f} min left"


def _write(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """A kill leaves the last whole version."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except (OSError, RuntimeError) as error:
        # torch reports a full disk as an error of its own.
        cause = getattr(error, "strerror", None) or "the disk may be full"
        raise LacunaError(f"Could not write '{path}' ({cause}); make room, or give another --out.") from error
    finally:
        partial.unlink(missing_ok=True)
