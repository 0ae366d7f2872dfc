"""How far a run has come, and the two files that hold it: the adapter, and a checkpoint to resume from."""

import os
import pickle
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

import torch

from lacuna.model.adapters.file import Manifest, adapter_bytes
from lacuna.model.errors import InputError, LacunaError
from lacuna.model.training.recipe import Say

_CHECKPOINT_SECONDS, _REPORT_SECONDS = 120, 15
State = dict[str, Any]  # the adapter's tensors, the steps done, the optimizer's state and the held_out losses


class Progress:
    def __init__(self, out: Path, base: Manifest, run: dict[str, Any]) -> None:
        self._out, self._base, self._run, self._identity = out, base, run, [asdict(base), run]
        self.checkpoint = out.with_name(f"{out.name}.checkpoint")
        self._started = self._saved = self._reported = time.monotonic()

    @property
    def is_save_due(self) -> bool:
        return time.monotonic() - self._saved > _CHECKPOINT_SECONDS

    def report(self, first: int, done: int, total: int, say: Say) -> None:
        if (now := time.monotonic()) - self._reported > _REPORT_SECONDS:
            self._reported = now
            say(f"Step {done} of {total}, {(now - self._started) / (done - first) * (total - done) / 60:.0f} min left")

    def save(self, state: State, processes: int) -> None:
        run = self._run | {"processes": processes, "steps_done": state["steps"], "held_out": state["held_out"]}
        manifest = replace(self._base, stretches=[*self._base.stretches, run])
        _write(self.checkpoint, lambda file: torch.save({"run": self._identity, "state": state}, file))
        _write(self._out, lambda file: file.write(adapter_bytes(manifest, state["tensors"])))
        self._saved = time.monotonic()

    def resumed(self) -> State | None:
        if not self.checkpoint.exists():
            return None
        advice = "delete it to start again, or give another --out"
        try:
            saved = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            if saved["run"] == self._identity:
                return dict(saved["state"])
        except (OSError, RuntimeError, EOFError, KeyError, ValueError, pickle.UnpicklingError) as error:
            raise InputError(f"The checkpoint '{self.checkpoint}' is damaged; {advice}.") from error
        raise InputError(f"'{self.checkpoint}' is from a run with other files, options or weights; {advice}.")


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
