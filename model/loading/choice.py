"""From the user's choice of model and device to a denoiser."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name

import torch
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import logging

from lacuna.model.adapters.file import SHIPPED, Adapter, read_adapter
from lacuna.model.calibration import calibration_for
from lacuna.model.cores import on_free_cores
from lacuna.model.denoiser import Denoiser
from lacuna.model.errors import InputError, LacunaError
from lacuna.model.loading.catalog import FAMILIES, KNOWN, PROVEN_FAMILIES, SHIPPED_DENOISER, gigabytes_needed
from lacuna.model.loading.checkpoints import checkpoint_folder, discard_damaged, read_config
from lacuna.model.loading.placement import Placement
from lacuna.model.runtime.hardware import Hardware, hardware_options
from lacuna.model.types import Report

# Each is imported only when it is chosen.
_CLASSES = {
    "modernbert": "modernbert:ModernBert",
    "masked": "masked:MaskedModel",
    "open-dcoder": "qwen:OpenDcoder",
    "a2d": "qwen:A2d",
    "dream": "qwen:Dream",
    "dreamon": "qwen:DreamOn",
    "llada": "llada:Llada",
    "diffusion-gemma": "diffusion_gemma:DiffusionGemma",
}


@dataclass(frozen=True)
class Choice:
    """A model that is known to exist, and the devices that it may go to."""

    name: str
    family: str
    options: Sequence[Hardware]
    adapter: Adapter | None = None

    @cached_property
    def placement(self) -> Placement:
        return Placement(self.options)

    @property
    def hardware(self) -> Hardware:
        return self.placement.hardware

    def loader_for(self, name: str) -> Callable[[Report], Denoiser]:
        """Another model on the same hardware."""

        @cache
        def choice() -> Choice:
            return replace(self, name=name, family=(family := _family_of(name)), adapter=_adapter(None, family))

        return lambda report: choice().load(report)

    def load(self, report: Report) -> Denoiser:
        with self.loading(report) as folder:
            kind = resolve_name(f"lacuna.model.families.{_CLASSES[self.family]}")
            adapters = list(filter(None, [self.adapter]))
            denoiser: Denoiser = self.placement.load(
                self.name, folder, self.family, lambda on: kind(folder, on, *adapters)
            )
        denoiser.placement = self.placement
        name = self.name
        # Training for gaps makes another model of it, in what it is sure of too.
        if denoiser.gap_tokens and self.adapter:
            name = SHIPPED_DENOISER if self.adapter.path == SHIPPED else f"{name}.{self.adapter.path.stem}"
        denoiser.calibration = calibration_for(name, ends_gaps=bool(denoiser.gap_tokens))
        # A model that was never tuned for chat often has its ancestor's template all the same.
        if self.name in KNOWN and not KNOWN[self.name].follows_instructions:
            denoiser.chat = None
        return denoiser

    @contextmanager
    def loading(self, report: Report) -> Iterator[Path]:
        """Gives the checkpoint's folder, and explains a failure to read it."""
        folder = checkpoint_folder(self.name, report, self._memory_shortage)
        report(f"Loading {self.name}", None)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            with on_free_cores():
                yield folder
        except LacunaError:
            raise
        except (MemoryError, torch.OutOfMemoryError) as error:
            raise LacunaError(
                f"'{self.name}' does not fit in {self.hardware.device} memory; "
                "choose a smaller --model or another --device."
            ) from error
        except Exception as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0].rstrip(".")
            advice = "try again, which downloads it anew" if discard_damaged(self.name) else "check its files"
            raise LacunaError(f"Could not load the model in {folder} ({cause}); {advice}.") from error

    def _memory_shortage(self, download_bytes: int) -> str:
        billions = download_bytes / 1e9 / (4 if self.family in PROVEN_FAMILIES else 2)
        needed, present = gigabytes_needed(billions, self.family, self.hardware.precision), self.hardware.gigabytes
        shortage = f"it needs about {needed:.1f} GB of {self.hardware.device} memory, and there are {present:.1f}"
        return shortage if needed > present else ""


def choose(
    name: str, family: str | None = None, device: str = "auto", precision: str = "auto", adapter: str | None = None
) -> Choice:
    """Checks all that is quick to check, so that a mistake is reported before any long wait."""
    if family is not None and family not in FAMILIES:
        raise InputError(f"There is no model family '{family}'; use {', '.join(FAMILIES)}.")
    hardware = hardware_options(device, precision)
    if family is not None:
        read_config(name)
    family = family or _family_of(name)
    return Choice(name, family, hardware, _adapter(adapter, family))


def _adapter(name: str | None, family: str) -> Adapter | None:
    if name == "none" or (name is None and family != "modernbert"):
        return None
    adapter = read_adapter(SHIPPED if name is None or name == "bundled" else Path(name))
    if family != "modernbert":
        raise adapter.wrong_model_error()
    return replace(adapter, is_optional=name is None)


def _family_of(name: str) -> str:
    config = read_config(name)
    if name in KNOWN and not Path(name).is_dir():
        return KNOWN[name].family
    found = config["model_type"]
    # A config names its family, as a2d-qwen3 or diffusion_gemma do.
    if (family := re.sub(r"-qwen[23]", "", found.lower()).replace("_", "-")) in FAMILIES:
        return "dreamon" if "expand_token_id" in config else family
    if found in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        return "masked"
    raise InputError(
        f"'{name}' is a {found} model, which Lacuna cannot run as it stands; choose one from 'lacuna models' or, "
        f"if it was trained for diffusion, name its --family ({', '.join(FAMILIES[len(PROVEN_FAMILIES) :])})."
    )
