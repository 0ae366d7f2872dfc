"""The constants that `benchmarks.calibrate` fits to a denoiser, alone or beside one guide."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL, SHIPPED_DENOISER

Weights = Mapping[str, float]  # of named features; a regression's also hold its "bias", and perhaps a "threshold"


@dataclass(frozen=True, kw_only=True)
class Calibration:
    denoiser: str
    rank: Weights = field(default_factory=dict)  # orders the fills for one gap in code
    passage: Weights  # orders sentences and paragraphs; none is the right one, so it is set by reading
    score: Weights  # a logistic regression for the chance that a fill in code is right
    shortlist: Weights  # picks the repairs that are worth a closer look
    fix: Weights  # a logistic regression on those repairs
    proofread: Weights  # a logistic regression on its changes
    length: Weights = field(default_factory=dict)  # of the prior on a gap's length, in nats a token
    fitted_on: Mapping[str, str]  # the rows of each kind of data
    version: int = 1


def calibration_for(denoiser: str = DEFAULT_MODEL, guide: str | None = None, *, ends_gaps: bool = False) -> Calibration:
    """A part that was not fitted to these very models is borrowed from the nearest that Lacuna ships.

    It comes without its threshold, since models differ too much in how sure they are.
    """
    lenders = (DEFAULT_MODEL, SHIPPED_DENOISER)[: 1 + ends_gaps]
    borrowed: dict[str, Any] = {
        name: {key: value for key, value in part.items() if key != "threshold"} if isinstance(part, dict) else part
        for lender in lenders
        for other in ((DEFAULT_GUIDE, guide) if guide else (None,))
        for name, part in parts_of(lender, other).items()
    }
    return Calibration(denoiser=denoiser, **borrowed | parts_of(denoiser, guide))


def calibration_path(denoiser: str, guide: str | None = None) -> Path:
    name = "+".join(Path(model).name for model in (denoiser, guide) if model)
    return Path(str(files("lacuna.assets") / "calibrations")) / f"{name}.json"


def parts_of(denoiser: str, guide: str | None = None) -> dict[str, Any]:
    """Those that were fitted to these models."""
    return json.loads(path.read_bytes()) if (path := calibration_path(denoiser, guide)).is_file() else {}
