"""A changed line, the evidence for it, and the chance that it is the fix."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Repair:
    start: int
    old: str
    new: str
    log_probability: float = 0.0  # of what changed, when it is masked
    doubt: float = 0.0  # in nats, about the text that it replaces
    names_mended: int = 0
    length_evidence: float = 0.0  # the nats a token by which a search preferred its length to the old one
    certainty: float | None = None  # where the parser, not the model, is the judge

    @property
    def features(self) -> dict[str, float]:
        old, new = (re.findall(r"\w+|[^\w\s]+", line) for line in (self.old, self.new))
        return {
            "log_probability": max(self.log_probability, -8.0),
            "log_doubt": math.log1p(self.doubt),
            # What is left after a cut always fits, since nothing in it is new.
            "deletes": float(len(new) < len(old)),
            "length_evidence": max(-1.0, min(self.length_evidence, 1.0)),
            # A pasted fragment has undefined names of its own, so the model must doubt the name too.
            "mends_name": float(self.names_mended > 0 and self.doubt > 1.5 and len(new) >= len(old)),
            "bias": 1.0,
        }

    def applied_to(self, code: str) -> str:
        return code[: self.start] + self.new + code[self.start + len(self.old) :]

    def score(self, weights: Mapping[str, float]) -> float:
        logit = sum(weights[name] * value for name, value in self.features.items())
        return self.certainty or 1 / (1 + math.exp(-logit))
