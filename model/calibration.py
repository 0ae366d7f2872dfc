"""The constants that are fitted to a model. `python -m benchmarks.calibrate` writes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL

Weights = Mapping[str, float]  # of named features; a regression's also hold its "bias", and perhaps a "threshold"


@dataclass(frozen=True, kw_only=True)
class Calibration:
    score: Weights  # a logistic regression for the chance that a fill in code is right
    shortlist: Weights  # picks the repairs that are worth a closer look
    fix: Weights  # a logistic regression on those repairs
    proofread: Weights  # a logistic regression on its changes
    fitted_on: Mapping[str, str]  # the rows of each kind of data
    version: int = 1


@dataclass(frozen=True, kw_only=True)
class DenoiserCalibration(Calibration):
    length: Weights  # of the prior on a gap's length, in nats a token


@dataclass(frozen=True, kw_only=True)
class GuideCalibration(Calibration):
    rank: Weights  # orders the fills for one gap in code


def calibration_path(model: str) -> Path:
    return Path(str(files("lacuna.assets") / "calibrations")) / f"{Path(model).name}.json"


def calibration_for(model: str = DEFAULT_MODEL) -> DenoiserCalibration:
    """A model gets the default model's for each part that it has none of its own."""
    return DenoiserCalibration(**parts_of(DEFAULT_MODEL) | parts_of(model))


def guide_calibration_for(guide: str = DEFAULT_GUIDE) -> GuideCalibration:
    """Likewise, but without thresholds: guides differ too much in how sure they are."""
    borrowed: dict[str, Any] = {
        name: {key: value for key, value in part.items() if key != "threshold"} if isinstance(part, dict) else part
        for name, part in parts_of(DEFAULT_GUIDE).items()
    }
    return GuideCalibration(**borrowed | parts_of(guide))


def parts_of(model: str) -> dict[str, Any]:
    """Those that were fitted to it."""
    return json.loads(path.read_bytes()) if (path := calibration_path(model)).is_file() else {}
