"""A changed line, the evidence for it, and the chance that it is the fix."""

import math
import re
from dataclasses import dataclass

from lacuna.text.document import Edit, smallest_edit

# A logistic regression; docs/jobs.md says how it was fitted.
_WEIGHTS = {"fit": 0.29, "doubt": 0.64, "drops": -0.32, "edge": 0.49, "names": 2.5}
_BIAS = -2.86
CONVINCING = 0.16


@dataclass(frozen=True)
class Repair:
    start: int
    old: str
    new: str
    fit: float  # the log-probability of what changed, when it is masked
    doubt: float  # in nats, about the text that it replaces
    names_mended: int
    edge: float = 0.0  # by how much a search over lengths preferred it to the old length
    certainty: float | None = None  # where the parser, not the model, is the judge

    @property
    def features(self) -> dict[str, float]:
        old, new = (re.findall(r"\w+|[^\w\s]+", line) for line in (self.old, self.new))
        return {
            "fit": max(self.fit, -8.0),
            "doubt": math.log1p(self.doubt),
            # What is left after a cut always fits, since nothing in it is new.
            "drops": float(len(new) < len(old)),
            "edge": max(-1.0, min(self.edge, 1.0)),
            # A pasted fragment has undefined names of its own, so the model must doubt the name too.
            "names": float(self.names_mended > 0 and self.doubt > 1.5 and len(new) >= len(old)),
        }

    @property
    def score(self) -> float:
        logit = _BIAS + sum(_WEIGHTS[name] * value for name, value in self.features.items())
        return self.certainty or 1 / (1 + math.exp(-logit))

    @property
    def edit(self) -> Edit:
        return smallest_edit(self.start, self.old, self.new, round(self.score, 6))
