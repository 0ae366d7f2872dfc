"""From the user's choice of guide to a loaded one."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, MODEL_FOR_MASKED_LM_MAPPING_NAMES

from lacuna.model.errors import InputError, LacunaError
from lacuna.model.guide import Guide
from lacuna.model.guides.causal import CausalGuide
from lacuna.model.judge import download_judge
from lacuna.model.loading.catalog import DEFAULT_GUIDE, GUIDES, SMALL_GUIDE
from lacuna.model.loading.checkpoints import checkpoint_folder, folder_on_disk, read_config
from lacuna.model.loading.choice import Choice
from lacuna.model.loading.placement import Placement
from lacuna.model.runtime.hardware import Hardware, give_back_memory
from lacuna.model.types import Report

# Of the device, for the larger guide beside the denoiser and the user's other programs.
_GIGABYTES_WANTED = {"int8": 10, "float32": 20}
_GIGABYTES_WANTED_IN_16_BITS = 7


def usual_guide(hardware: Hardware) -> str:
    wanted = _GIGABYTES_WANTED.get(hardware.precision, _GIGABYTES_WANTED_IN_16_BITS)
    return DEFAULT_GUIDE if hardware.gigabytes >= wanted else SMALL_GUIDE


def usual_guides(hardware: Hardware, options: Sequence[Hardware]) -> dict[str, "GuideChoice"]:
    """By name, with the default first. The larger one brings the smaller with it."""
    small = GuideChoice(SMALL_GUIDE, options)
    choices = {DEFAULT_GUIDE: GuideChoice(DEFAULT_GUIDE, options, small), SMALL_GUIDE: small}
    return {name: choices[name] for name in (usual_guide(hardware), *choices)}


@dataclass(frozen=True)
class GuideChoice:
    name: str
    options: Sequence[Hardware]
    quick: "GuideChoice | None" = None  # loaded beside it if it can be, since the larger one can do its work too

    @cached_property
    def placement(self) -> Placement:
        return Placement(self.options, "The guide")

    @property
    def is_on_disk(self) -> bool:
        with _naming_the_flag():
            return folder_on_disk(self.name) is not None and (not self.quick or self.quick.is_on_disk)

    def download(self, report: Report) -> None:
        with _naming_the_flag():
            self._check_kind()
            checkpoint_folder(self.name, report)
        with suppress(LacunaError):
            if self.quick:
                self.quick.download(report)
            # Otherwise the first instruction would wait for it.
            if self.name in GUIDES:
                download_judge(report)

    def load(self, report: Report, exclusively: AbstractContextManager[object] | None = None) -> Guide:
        with _naming_the_flag():
            self._check_kind()
            with Choice(self.name, "causal", self.options).loading(report) as folder:
                build = partial(CausalGuide, folder, exclusively=exclusively or nullcontext())
                guide = self.placement.load(self.name, folder, "causal", build)
        guide.name, guide.placement = self.name, self.placement
        give_back_memory()
        with suppress(LacunaError):
            if self.quick and self.quick.is_on_disk:
                # Where the larger one is, so that the two give way together.
                guide.quick = replace(self.quick, options=[self.placement.hardware]).load(report, exclusively)
        return guide

    def _check_kind(self) -> None:
        kind = read_config(self.name)["model_type"]
        if kind not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            raise InputError(f"'{self.name}' is a {kind} model; give --guide one that writes from left to right.")


@contextmanager
def _naming_the_flag() -> Iterator[None]:
    """A checkpoint's faults are worded for the denoiser."""
    try:
        yield
    except LacunaError as error:
        raise type(error)(str(error).replace("--model", "--guide")) from error
