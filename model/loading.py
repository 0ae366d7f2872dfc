"""From the user's choice of model and device to a denoiser."""

from dataclasses import dataclass

import torch
from transformers.utils import logging

from model.checkpoints import Report, checkpoint_folder, model_type
from model.denoiser import Denoiser
from model.errors import InputError, LacunaError
from model.families.modernbert import ModernBert

_FAMILIES = {"modernbert": ModernBert}


@dataclass(frozen=True)
class Choice:
    """A model that is known to exist, and a device that is known to be there."""

    name: str
    family: str
    device: torch.device

    def load(self, report: Report) -> Denoiser:
        folder = checkpoint_folder(self.name, report)
        report(f"Loading {self.name}", None)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            return _FAMILIES[self.family](folder, self.device)
        except (MemoryError, torch.OutOfMemoryError) as error:
            raise LacunaError(
                f"'{self.name}' does not fit in {self.device} memory; choose a smaller --model or another --device."
            ) from error
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise LacunaError(f"Could not load the model in {folder} ({cause}); download it again.") from error


def choose(name: str, family: str | None = None, device: str = "auto") -> Choice:
    """Checks all that is quick to check, so that a mistake is reported before any long wait."""
    known = ", ".join(_FAMILIES)
    if family is not None and family not in _FAMILIES:
        raise InputError(f"There is no model family '{family}'; use {known}.")
    chosen_device = _device(device)
    found = model_type(name)
    if family is None and found not in _FAMILIES:
        raise InputError(f"'{name}' is a {found} model, which Lacuna cannot run; choose a --model of the type {known}.")
    return Choice(name, family or found, chosen_device)


def _device(name: str) -> torch.device:
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    kind, _, number = name.partition(":")
    if kind not in counts or not (name == kind or (number.isascii() and number.isdigit())):
        raise InputError(f"There is no device called '{name}'; use auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]:
        raise InputError(f"PyTorch finds no {name.upper()} device on this machine; use --device cpu or leave it out.")
    return torch.device(kind, int(number)) if number else torch.device(kind)
