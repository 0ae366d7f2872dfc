"""The one ranking of the drafts for a gap, whoever wrote them.

A left-to-right model sees what follows a gap through how likely a draft makes it. So its features are the
log-probabilities of the `fill` itself, of the first words after it, its `join`, and of the `rest` of the next words.
The `denoiser` sees both sides, and gives one log-probability.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from random import Random
from typing import NamedTuple

from lacuna.events import Pieces
from lacuna.jobs.scoring import Scorer, shares_of, with_rivals
from lacuna.jobs.writing import serving
from lacuna.jobs.writing.cuts import versions_of
from lacuna.jobs.writing.faults import BROKEN, DOUBTED, is_flawed, penalty_of
from lacuna.jobs.writing.naming import Beyond, mended
from lacuna.languages import Language
from lacuna.model.calibration import Calibration, Weights
from lacuna.model.types import DESCRIPTIONS, Draft, Likelihood, SamplingParams, Task, Writer

# No fill in prose is the right one, so these are set by reading, and not fitted.
_PHRASE = {"denoiser": 0.8, "fill": 0.5, "join": 0.6, "rest": 0.6, "penalty": -15.0}
_ALONE = {"denoiser": 1.0, "penalty": -15.0}
# Words and marks after the gap. The first few are read after every draft, and the rest after the best.
_JOIN, _REST = 3, 15
_MOST_KEPT, _MOST_NEW, _FINALISTS = 6, 10, 4
_READ_CHARACTERS = 2500  # about what the models read. What they have not read, they do not doubt.
_CONTENDING_NATS = 4.0
_LEAST_NATS = -8.0
_FOR_BLOCKS = {"later_lines": 0.08}  # of the guide's nats. Scores are fitted on single lines, so this is set.
_WITH_FLAW = 0.15  # of its chance. Too few winners have one for that to be fitted.
_VARIATION_NATS = 3.0  # of noise, at a temperature of 1


class Turn(NamedTuple):
    writer: Writer
    calibration: Calibration  # for the ranking once it has written
    sure: float = math.inf  # the score from which no other is asked
    only_reads: bool = False
    is_told: bool = True  # the task's request
    varies: bool = False  # from what the same writer gave before


@dataclass(eq=False)
class Ranked:
    draft: Draft
    features: dict[str, float] = field(default_factory=dict)
    likelihood: Likelihood | None = None  # as a guide has it, with the words after it
    score: float = 0.0  # in code, the chance that it is right; otherwise its share of the ranking

    @property
    def pieces(self) -> Pieces:
        return self.draft.pieces

    @property
    def text(self) -> str:
        return self.draft.text

    @property
    def is_sound(self) -> bool:
        return self.features["penalty"] < BROKEN


class Ranking:
    def __init__(self, task: Task, language: Language, params: SamplingParams, beyond: Beyond | None = None) -> None:
        self._task, self._language, self._params = task, language, params
        self.names = beyond.names_for(task, language) if beyond else None
        self.penalty = cache(partial(penalty_of, task, language, names=self.names))
        self._entries: dict[str, Ranked] = {}
        self._ranked: list[Ranked] = []
        self._has_served = False
        self._readers: dict[str, Writer] = {}
        random = Random(params.seed)
        self._noise = cache(lambda _: -_VARIATION_NATS * params.temperature * math.log(random.expovariate(1) or 1e-300))

    def with_drafts(self, turn: Turn, drafts: Sequence[Draft]) -> list[Ranked]:
        """All so far, the best first. One that is sound always beats one that is not."""
        task, author = self._task, turn.writer.author
        if task.kind == "again":
            return [Ranked(draft, {"penalty": 0.0}) for draft in drafts]
        if author == "served":
            return self._with_served(drafts)
        self._readers[author] = turn.writer
        for draft in drafts:
            self._enter(draft, author)
        others = mended(drafts[0], task, self.names) if drafts and self.names and not task.pieces else ()
        made = [entry for draft in others for entry in self._enter(draft, "rule")]
        if author == "denoiser":
            self._read_by_denoiser([entry for entry in made if entry.is_sound][:_FINALISTS])
            # One that no model has read would win for its lack of faults alone.
            self._entries = {
                text: it for text, it in self._entries.items() if it not in made or "denoiser" in it.features
            }
        least = min((entry.features["penalty"] for entry in self._entries.values()), default=0.0)
        sound = [entry for entry in self._entries.values() if entry.features["penalty"] < least + DOUBTED / 2]
        if task.kind in DESCRIPTIONS:
            self._read_by_guide(sound, ".")
            return sound
        weights = self._weights(turn)
        if author == "guide":
            sound = self._finalists(sound, weights)
        if not sound:
            return []
        table = filled_in([entry.features for entry in sound])
        merits = [merit_of(own, weights) + self._noise(entry.text) for own, entry in zip(table, sound, strict=True)]
        order = sorted(range(len(sound)), key=lambda at: -merits[at])
        scores = shares_of([merits[at] for at in order])
        if task.language and not task.is_passage:
            features = winner_features(table[order[0]], scores[0], sound[order[0]].text)
            scoring = {**({} if "fill" in turn.calibration.score else _FOR_BLOCKS), **turn.calibration.score}
            chance = Scorer(scoring).chance(_known(features, scoring))
            chance *= _WITH_FLAW if is_flawed(sound[order[0]].text, task, self.names) else 1.0
            scores = with_rivals(chance, scores)
        elif author == "denoiser" and not task.is_passage:
            scores = with_rivals(max(table[order[0]]["denoiser_score"], 1e-9), scores)
        for at, score in zip(order, scores, strict=True):
            sound[at].score = score
        self._ranked = [sound[at] for at in order]
        return self._ranked

    def _enter(self, draft: Draft, author: str) -> list[Ranked]:
        entries = []
        for version in versions_of(draft, self._task, self._language):
            entries.append(entry := self._entries.setdefault(version.text, Ranked(version)))
            entry.features |= {"penalty": self.penalty(version.text), "tokens": len(entry.pieces), f"by_{author}": 1.0}
            entry.features["partly_read"] = float(len(self._task.before) + len(self._task.after) > _READ_CHARACTERS)
            if author == "denoiser" and version.log_probability is not None:
                entry.features.setdefault("denoiser", version.log_probability)
        return entries

    def can_use(self, drafts: Sequence[Draft]) -> bool:
        """A served model's, which are versions of one answer."""
        return bool(drafts if self._task.kind == "again" else self._served_version(drafts))

    def _served_version(self, drafts: Sequence[Draft]) -> Draft | None:
        task, least = self._task, min((it.features["penalty"] for it in self._ranked), default=math.inf)
        versions = [it for draft in drafts for it in versions_of(draft, task, self._language)]
        best = serving.best_version(versions, task, self.penalty, DOUBTED / 2)
        return best if best and self.penalty(best.text) < min(least + DOUBTED / 2, 2 * BROKEN) else None

    def _with_served(self, drafts: Sequence[Draft]) -> list[Ranked]:
        if not (draft := self._served_version(drafts)):
            return self._ranked
        task, penalty = self._task, self.penalty(draft.text)
        entry = self._entries.setdefault(draft.text, Ranked(draft))
        entry.features |= {"penalty": penalty, "by_served": 1.0, "tokens": len(entry.pieces)}
        if task.kind in DESCRIPTIONS:
            return [it for it in self._entries.values() if "by_served" in it.features]
        rivals = [it for it in self._ranked if it.features["penalty"] < penalty + DOUBTED / 2 and it is not entry]
        least = rivals[0].features["penalty"] if rivals else penalty
        # In a passage a score is only a share, and the denoiser's is seldom worth keeping.
        trust = serving.TRUST_IN_PASSAGE if task.is_passage and not self._has_served else 1.0
        local = [trust * it.score * math.exp(min(0.0, penalty - least)) for it in (entry, *rivals)]
        chance = serving.chance_of(draft) * math.exp(min(0.0, least - penalty) * (not task.is_passage))
        chance *= _WITH_FLAW if self.names and is_flawed(draft.text, task, self.names) else 1.0
        for each, score in zip((entry, *rivals), serving.joined(local, chance), strict=True):
            each.score = score
        self._ranked, self._has_served = sorted((entry, *rivals), key=lambda it: -it.score), True
        return self._ranked

    def _weights(self, turn: Turn) -> Weights:
        task, is_alone = self._task, turn.writer.author == "denoiser"
        if task.is_passage:
            return turn.calibration.passage
        return turn.calibration.rank if task.language else _ALONE if is_alone else _PHRASE

    def _finalists(self, entries: list[Ranked], weights: Weights) -> list[Ranked]:
        """The guide reads the new drafts and the best earlier ones, and then both models read on in the best few."""
        old = [entry for entry in self._ranked if entry in entries][:_MOST_KEPT]
        new = sorted((entry for entry in entries if not entry.score), key=lambda entry: entry.features["penalty"])
        entries = list(dict.fromkeys([*old, *new[: _MOST_NEW * (1 + (self._task.kind == "block"))]]))
        for entry in entries:
            entry.features.pop("rest", None)  # which was another guide's
        self._read_by_guide(entries, _opening(self._task.after, _JOIN))
        # What the denoiser has not read yet is given the benefit of the doubt.
        table = filled_in([entry.features for entry in entries], max)
        merits = {entry: merit_of(own, weights) for entry, own in zip(entries, table, strict=True)}
        ranked = sorted(entries, key=lambda entry: -merits[entry])[: _FINALISTS + self._params.effort // 2 * 2]
        best = [entry for entry in ranked if merits[entry] > merits[ranked[0]] - _CONTENDING_NATS]
        self._read_by_denoiser(best if weights.get("denoiser") else [])
        if len(best) > 1:
            self._read_by_guide(best, _opening(self._task.after, _REST))
        return entries

    def _read_by_denoiser(self, entries: Sequence[Ranked]) -> None:
        unread = [entry for entry in entries if "denoiser" not in entry.features]
        if unread and (denoiser := self._readers.get("denoiser")):
            found = denoiser.read(self._task, [entry.text for entry in unread], self._params)
            for entry, likelihood in zip(unread, found or (), strict=False):
                entry.features["denoiser"] = likelihood.between()

    def _read_by_guide(self, entries: Sequence[Ranked], after: str) -> None:
        guide, join = self._readers.get("guide"), _opening(self._task.after, _JOIN)
        found = guide.read(self._task, [it.text + after for it in entries], self._params) if guide and entries else None
        for entry, likelihood in zip(entries, found or (), strict=False):
            end, joined = len(entry.text), len(entry.text) + len(join)
            entry.likelihood = likelihood
            entry.features |= {"fill": likelihood.between(end=end), "join": likelihood.between(end, joined)}
            entry.features |= {"rest": likelihood.between(joined)} if len(after) > len(join) else {}


def filled_in(table: Sequence[Mapping[str, float]], choose: Callable[..., float] = min) -> list[dict[str, float]]:
    """What has not been read of a draft is taken to be as unlikely as the worst that has. Faults are relative."""
    read = {name: [it[name] for it in table if name in it] for name in ("denoiser", "fill", "join", "rest")}
    unread = {name: choose(values) for name, values in read.items() if values}
    # Past a point, the denoiser's doubt says only that it did not think of the draft.
    table = [
        {**it, "denoiser": max(it["denoiser"], _LEAST_NATS)} if "fill" in it and "denoiser" in it else it
        for it in table
    ]
    unread |= {"denoiser": max(unread["denoiser"], _LEAST_NATS)} if read["fill"] and read["denoiser"] else {}
    least = min((it["penalty"] for it in table), default=0.0)
    return [
        unread | {**it, "penalty": it["penalty"] - least, "denoiser_score": math.exp(it.get("denoiser", -math.inf))}
        for it in table
    ]


def merit_of(features: Mapping[str, float], weights: Weights) -> float:
    return Scorer(weights).merit(_known(features, weights))


def winner_features(features: Mapping[str, float], share: float, text: str) -> dict[str, float]:
    """For the chance that it is right. Its share alone would not know when every draft is wrong."""
    sizes = {"log_lines": math.log(text.count("\n") + 1), "log_tokens": math.log(max(features["tokens"], 1))}
    later_lines = features.get("fill", 0.0) * text.count("\n") / (text.count("\n") + 1)
    return {**features, **sizes, "later_lines": later_lines, "log_share": math.log(share)}


def _known(features: Mapping[str, float], weights: Weights) -> dict[str, float]:
    """Which features count depends on which models have read the drafts, so the weights choose."""
    return {name: value for name, value in features.items() if name in weights}


def _opening(text: str, words: int) -> str:
    found = re.match(rf"(?:\s{{0,200}}(?>\w{{1,30}}|[^\w\s]{{1,8}})){{{words}}}", text)
    return found[0] if found else text[:400]
