"""The guide's ranking of the finalists for one gap, whichever model wrote them.

A left-to-right model sees what follows a gap through how likely a fill makes it.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TYPE_CHECKING

from lacuna.events import Pieces, text_of
from lacuna.jobs.fill.chances import merit_of
from lacuna.model.types import BROKEN, Prompt, SamplingParams

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

# Words and marks after the gap. The first few are read after every finalist, and the rest after the best.
_JOIN, _REST = 3, 15
_CONTENDING_NATS = 5.0
_MOST_NEW = 12  # finalists that are scored at once; the judge and the denoiser choose which
_VARIATION_NATS = 3.0  # of noise, at a temperature of 1


@dataclass(eq=False)
class Finalist:
    pieces: Pieces
    penalty: float  # the judge's
    denoiser_score: float = 0.0  # where it is a whole guess of the denoiser's
    noise: float = 0.0
    tokens: int = 0
    # The guide's log-probabilities: of the fill, of the first words after it, and of the further ones.
    fill: float | None = None
    join: float = 0.0
    rest: float | None = None

    @property
    def text(self) -> str:
        return text_of(self.pieces)


class Ranking:
    def __init__(
        self,
        guide: "Guidance",
        prompt: Prompt,
        after: str,
        judge: Callable[[str], float],
        weights: Mapping[str, float],
        params: SamplingParams,
    ) -> None:
        self.guide, self.prompt, self._judge, self.weights = guide, prompt, cache(judge), weights
        self._join, self._rest = _opening(after, _JOIN), _opening(after, _REST)
        self._temperature, self._random = params.temperature, Random(params.seed)
        self._finalists: dict[str, Finalist] = {}

    def add(self, pieces: Pieces, denoiser_score: float = 0.0) -> None:
        text = text_of(pieces)
        if known := self._finalists.get(text):
            known.denoiser_score = known.denoiser_score or denoiser_score
        else:
            noise = -_VARIATION_NATS * self._temperature * math.log(self._random.expovariate(1) or 1e-300)
            self._finalists[text] = Finalist(pieces, self._judge(text), denoiser_score, noise=noise)

    def add_guesses(self, guesses: Sequence[tuple[Pieces, float]], most: int) -> None:
        """The best of the denoiser's own, by its score and the judge's penalty."""
        judged = ((math.log(score or 1e-300) - self._judge(text_of(own)), own, score) for own, score in guesses)
        for merit, pieces, score in sorted(judged, key=lambda entry: -entry[0])[:most]:
            if merit > -BROKEN / 2 or not self._finalists:
                self.add(pieces, score)

    def ranked(self, most: int | None = None) -> list[Finalist]:
        """Best first, by the first words after the gap, and by the rest where that has been read."""
        new = sorted((each for each in self._sound() if each.fill is None), key=_promise)
        for finalist in new[_MOST_NEW:]:
            del self._finalists[finalist.text]
        self._score(new[:_MOST_NEW], self._join)
        sound = self._sound()
        ranked = sorted(sound, key=self.merit, reverse=True)
        if most is None:
            return ranked
        return [each for each in ranked[:most] if self.merit(each) > self.merit(ranked[0]) - _CONTENDING_NATS]

    def decided(self, most: int) -> list[Finalist]:
        """Reads on after the best few, and puts those first."""
        contenders = self.ranked(most)
        if len(contenders) > 1:
            self._score([finalist for finalist in contenders if finalist.rest is None], self._rest)
        return [*sorted(contenders, key=self.merit, reverse=True), *(f for f in self.ranked() if f not in contenders)]

    def features(self, finalist: Finalist) -> dict[str, float]:
        """Where the rest has not been read, it is taken to be as unlikely as the worst that has."""
        others = self._finalists.values()
        rest = min((other.rest for other in others if other.rest is not None), default=0.0)
        return {
            "fill": finalist.fill or 0.0,
            "join": finalist.join,
            "rest": rest if finalist.rest is None else finalist.rest,
            "tokens": finalist.tokens,
            "penalty": finalist.penalty - min(other.penalty for other in others),
            "denoiser_score": finalist.denoiser_score,
        }

    def merit(self, finalist: Finalist) -> float:
        return merit_of(self.features(finalist), self.weights) + finalist.noise

    def _sound(self) -> list[Finalist]:
        least = min((finalist.penalty for finalist in self._finalists.values()), default=0.0)
        return [finalist for finalist in self._finalists.values() if finalist.penalty < least + BROKEN / 2]

    def _score(self, finalists: list[Finalist], after: str) -> None:
        if not finalists:
            return
        likelihoods = self.guide.score(self.prompt, [finalist.text + after for finalist in finalists])
        for finalist, likelihood in zip(finalists, likelihoods, strict=True):
            end = len(finalist.text)
            joined = end + len(self._join)
            finalist.fill, finalist.join = likelihood.between(end=end), likelihood.between(end, joined)
            finalist.tokens = sum(at <= end for at in likelihood.ends)
            finalist.rest = likelihood.between(joined) if after == self._rest else None


def _promise(finalist: Finalist) -> tuple[bool, float]:
    return not finalist.denoiser_score, finalist.penalty


def _opening(text: str, words: int) -> str:
    found = re.match(rf"(?:\s{{0,200}}(?>\w{{1,30}}|[^\w\s]{{1,8}})){{{words}}}", text)
    return found[0] if found else text[:400]
