"""A changed line, the evidence for it, and the chance that it is the fix."""

import math
import re
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from editor.document import Edit, smallest_edit

# A logistic regression; docs/jobs.md says how it was fitted.
_WEIGHTS = {"fit": 0.4, "doubt": 0.5, "size": -0.3, "drops": -0.5, "swap": 0.0, "edge": 0.0, "names": 1.0}
_BIAS = -2.3
CONVINCING = 0.2


@dataclass(frozen=True)
class Repair:
    start: int
    old: str
    new: str
    fit: float  # the log-probability of what changed, when it is masked
    doubt: float  # in nats, about the text that it replaces
    names_mended: int
    is_swap: bool = False
    edge: float = 0.0  # by how much a search over lengths preferred it to the old length
    certainty: float | None = None  # where the parser, not the model, is the judge

    @property
    def features(self) -> dict[str, float]:
        old, new = (re.findall(r"\w+|[^\w\s]+", line) for line in (self.old, self.new))
        return {
            "fit": max(self.fit, -8.0),
            "doubt": math.log1p(self.doubt),
            "size": math.log(max(1, Levenshtein.distance(old, new))),
            # What is left after a cut always fits, since nothing in it is new.
            "drops": float(len(new) < len(old)),
            "swap": float(self.is_swap),
            "edge": max(-1.0, min(self.edge, 1.0)),
            "names": float(self.names_mended > 0),
        }

    @property
    def score(self) -> float:
        logit = _BIAS + sum(_WEIGHTS[name] * value for name, value in self.features.items())
        return self.certainty or 1 / (1 + math.exp(-logit))

    @property
    def edit(self) -> Edit:
        return smallest_edit(self.start, self.old, self.new, round(self.score, 6))
