"""The constants that are fitted to a model. `python -m benchmarks.calibrate` writes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL


@dataclass(frozen=True)
class Calibration:
    length: Mapping[str, float]  # the weights of the length prior, in nats a token
    shortlist: Mapping[str, float]  # the weights that pick the repairs worth a closer look, without a guide
    fix: Mapping[str, float]  # a logistic regression on those repairs, and the score from which one is applied
    proofread: Mapping[str, float]  # a logistic regression on its changes, and the score from which one is made
    fitted_on: Mapping[str, str]  # the rows of each kind of data
    version: int = 1


@dataclass(frozen=True)
class GuideCalibration:
    rank: Mapping[str, float]  # the weight of each feature of a finalist, in nats
    score: Mapping[str, float]  # a logistic regression for the chance that the winner is right
    shortlist: Mapping[str, float]  # as the denoiser's, with the guide's evidence too
    fix: Mapping[str, float]
    proofread: Mapping[str, float]
    fitted_on: Mapping[str, str]
    version: int = 1


def calibration_path(model: str) -> Path:
    return Path(str(files("lacuna.assets") / "calibrations")) / f"{Path(model).name}.json"


def calibration_for(model: str = DEFAULT_MODEL) -> Calibration:
    return Calibration(**_fields(model, DEFAULT_MODEL))


def guide_calibration_for(guide: str = DEFAULT_GUIDE) -> GuideCalibration:
    return GuideCalibration(**_fields(guide, DEFAULT_GUIDE))


def _fields(model: str, default: str) -> Any:
    """A model gets the default model's for each part that it has none of its own."""
    paths = (calibration_path(name) for name in (default, model))
    return {name: part for path in paths if path.is_file() for name, part in json.loads(path.read_bytes()).items()}
