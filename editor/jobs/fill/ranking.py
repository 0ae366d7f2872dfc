"""The guide's ranking of the fills for one gap, whichever model wrote them.

A left-to-right model sees what follows a gap through how likely a fill makes it. So a fill's features are the guide's
log-probabilities of the `fill` itself, of the first words after it, its `join`, and of the `rest` of the next words.
Beside those stand its `tokens`, the `penalty` for its faults, and its `denoiser_score` if it is one whole guess.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING

from lacuna.events import Pieces, text_of
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.model.types import BROKEN, Prompt, SamplingParams

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

# Words and marks after the gap. The first few are read after every fill, and the rest after the best.
_JOIN, _REST = 3, 15
_CONTENDING_NATS = 5.0
_MOST_NEW = 12  # fills that are scored at once; their penalties and the denoiser choose which
_VARIATION_NATS = 3.0  # of noise, at a temperature of 1


class Ranking:
    def __init__(
        self,
        guide: "Guidance",
        prompt: Prompt,
        after: str,
        judge: Callable[[str], float],
        scorer: Scorer,
        params: SamplingParams,
    ) -> None:
        self.guide, self.prompt, self._judge, self.scorer = guide, prompt, cache(judge), scorer
        self._join, self._rest = _opening(after, _JOIN), _opening(after, _REST)
        self._temperature, self._random = params.temperature, Random(params.seed)
        self._fills: dict[str, Proposal] = {}

    def add(self, pieces: Pieces, denoiser_score: float = 0.0) -> None:
        if not (fill := self._fills.get(text := text_of(pieces))):
            fill = self._fills[text] = Proposal.written(pieces, penalty=self._judge(text), denoiser_score=0.0)
            fill.promise = -_VARIATION_NATS * self._temperature * math.log(self._random.expovariate(1) or 1e-300)
        fill.features["denoiser_score"] = fill.features["denoiser_score"] or denoiser_score

    def add_guesses(self, guesses: Sequence[tuple[Pieces, float]], most: int) -> None:
        """The best of the denoiser's own, by its score and their penalties."""
        judged = ((math.log(score or 1e-300) - self._judge(text_of(own)), own, score) for own, score in guesses)
        for merit, pieces, score in sorted(judged, key=lambda entry: -entry[0])[:most]:
            if merit > -BROKEN / 2 or not self._fills:
                self.add(pieces, score)

    def ranked(self) -> list[Proposal]:
        """Best first, by the first words after the gap, and by the rest where that has been read."""
        new = [fill for fill in self._sound() if "fill" not in fill.features]
        new.sort(key=lambda fill: (not fill.features["denoiser_score"], fill.features["penalty"]))
        for fill in new[_MOST_NEW:]:
            del self._fills[fill.text]
        self._score(new[:_MOST_NEW], self._join)
        return sorted(self._sound(), key=self.merit, reverse=True)

    def decided(self, most: int) -> list[Proposal]:
        """Reads on after the best few, and puts those first."""
        ranked = self.ranked()
        contenders = [fill for fill in ranked[:most] if self.merit(fill) > self.merit(ranked[0]) - _CONTENDING_NATS]
        if len(contenders) > 1:
            self._score([fill for fill in contenders if "rest" not in fill.features], self._rest)
        return [*sorted(contenders, key=self.merit, reverse=True), *(f for f in self.ranked() if f not in contenders)]

    def features(self, fill: Proposal) -> dict[str, float]:
        """Where the rest has not been read, it is taken to be as unlikely as the worst that has."""
        others = [other.features for other in self._fills.values()]
        rest = min((other["rest"] for other in others if "rest" in other), default=0.0)
        penalty = fill.features["penalty"] - min(other["penalty"] for other in others)
        return {"rest": rest} | fill.features | {"penalty": penalty}

    def merit(self, fill: Proposal) -> float:
        return self.scorer.merit(self.features(fill)) + fill.promise

    def _sound(self) -> list[Proposal]:
        least = min((fill.features["penalty"] for fill in self._fills.values()), default=0.0)
        return [fill for fill in self._fills.values() if fill.features["penalty"] < least + BROKEN / 2]

    def _score(self, fills: list[Proposal], after: str) -> None:
        likelihoods = self.guide.score(self.prompt, [fill.text + after for fill in fills]) if fills else []
        for fill, likelihood in zip(fills, likelihoods, strict=True):
            end, joined = len(fill.text), len(fill.text) + len(self._join)
            fill.features |= {"fill": likelihood.between(end=end), "join": likelihood.between(end, joined)}
            fill.features["tokens"] = sum(at <= end for at in likelihood.ends)
            fill.features |= {"rest": likelihood.between(joined)} if after == self._rest else {}


def winner_features(features: dict[str, float], share: float, text: str) -> dict[str, float]:
    """For the chance that it is right. Its share alone would not know when every fill is wrong."""
    own = {name: features[name] for name in ("fill", "join", "denoiser_score") if name in features}
    return own | {"log_share": math.log(share), "log_lines": math.log(text.count("\n") + 1)}


def _opening(text: str, words: int) -> str:
    found = re.match(rf"(?:\s{{0,200}}(?>\w{{1,30}}|[^\w\s]{{1,8}})){{{words}}}", text)
    return found[0] if found else text[:400]
