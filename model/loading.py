"""From the user's choice of model and device to a denoiser."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import logging

from model.checkpoints import Report, checkpoint_folder, discard_damaged, model_type
from model.denoiser import Denoiser
from model.errors import InputError, LacunaError
from model.families.masked import MaskedModel
from model.families.modernbert import ModernBert
from model.hardware import Hardware, choose_hardware

_FAMILIES: dict[str, Callable[[Path, Hardware], Denoiser]] = {"modernbert": ModernBert, "masked": MaskedModel}


@dataclass(frozen=True)
class Choice:
    """A model that is known to exist, and a device that is known to be there."""

    name: str
    family: str
    hardware: Hardware

    def loader_for(self, name: str) -> Callable[[Report], Denoiser]:
        """Another model on the same hardware."""
        return lambda report: Choice(name, _family_of(name), self.hardware).load(report)

    def load(self, report: Report) -> Denoiser:
        folder = checkpoint_folder(self.name, report)
        report(f"Loading {self.name}", None)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            return _FAMILIES[self.family](folder, self.hardware)
        except (MemoryError, torch.OutOfMemoryError) as error:
            raise LacunaError(
                f"'{self.name}' does not fit in {self.hardware.device} memory; "
                "choose a smaller --model or another --device."
            ) from error
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            advice = "try again, which downloads it anew" if discard_damaged(self.name) else "check its files"
            raise LacunaError(f"Could not load the model in {folder} ({cause}); {advice}.") from error


def choose(name: str, family: str | None = None, device: str = "auto", precision: str = "auto") -> Choice:
    """Checks all that is quick to check, so that a mistake is reported before any long wait."""
    known = ", ".join(_FAMILIES)
    if family is not None and family not in _FAMILIES:
        raise InputError(f"There is no model family '{family}'; use {known}.")
    hardware = choose_hardware(device, precision)
    if family is not None:
        model_type(name)
    return Choice(name, family or _family_of(name), hardware)


def _family_of(name: str) -> str:
    found = model_type(name)
    if found not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        raise InputError(f"'{name}' is a {found} model, which Lacuna cannot run; choose a masked language model.")
    return found if found in _FAMILIES else "masked"
