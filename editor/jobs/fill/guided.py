"""One gap with both models: their loop writes several fills, and the guide ranks them by the text after the gap."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from lacuna.events import Frame, GapState, Pieces, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import effort_for, effort_for_line
from lacuna.jobs.fill.code_drafts import CodeDrafts
from lacuna.jobs.fill.filling import Filling
from lacuna.jobs.fill.judge import document_penalty, fill_penalty
from lacuna.jobs.fill.openings import lacking_names, opening_for
from lacuna.jobs.fill.prose_drafts import (
    gives_away,
    passage_drafts,
    passage_prompt,
    phrase_drafts,
)
from lacuna.jobs.fill.ranking import Ranking, winner_features
from lacuna.jobs.fill.window import Window
from lacuna.jobs.scoring import Proposal, Scorer, shares_of, with_rivals
from lacuna.model.types import BROKEN, Part, Prompt, Reference, Search, Snapshot, Work
from lacuna.text.sentences import sentences_in

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

# No fill in prose is the right one, so these are set by reading, and not fitted.
_PASSAGE_WEIGHTS = {"fill": 0.4, "tokens": 0.45, "join": 1.0, "rest": 1.0, "penalty": -15.0, "denoiser_score": 0.0}
_PHRASE_WEIGHTS = {"fill": 0.8, "tokens": 0.0, "join": 1.0, "rest": 1.0, "penalty": -15.0, "denoiser_score": 3.0}
_PASSAGE_SPREAD = 5.0  # nats of merit that count as one, since passages differ by many
# The guide pays for spelling a new name. Without this, a fill that leaves the name undefined would be spared that.
_LACKING_NAME = 2.0
_NEW_NAME = 0.2
_RESTATING = 1.0
_MOST_VERSIONS = 5
_SECOND_OPINION_DRAFTS = 3
_VARIATION_NATS = 5.0  # of slack, at a temperature of 1
_ALIKE = 80  # percent, from which a passage is no alternative to a better one

_Ranked = Generator[Snapshot, None, tuple[Ranking, list[Proposal]]]


@dataclass(frozen=True)
class Brief:
    """What the models read besides the document."""

    references: str  # from other files
    wishes: str  # the user's notes and hint


class GuidedGap:
    def __init__(
        self, job: JobContext, window: Window, group: Sequence[Filling], filling: Filling, brief: Brief
    ) -> None:
        self._job, self._window, self._group = job, window, group
        self._filling, self._brief, self._blank = filling, brief, filling.blank
        self._place = filling.within_margins(window.place(filling))
        self._is_passage = self._blank.kind in ("sentence", "paragraph")
        self._is_code = not (self._place.language.is_prose or self._is_passage)
        is_line = self._is_code and self._blank.kind in ("line", "word")
        self._effort = (effort_for_line if is_line else effort_for)(job.params)
        large, quick = job.writing_guide, job.model.quick_guide
        assert large and quick  # noqa: PT018
        self._large, self._guide = large, quick if is_line else large
        temperature, seed = job.params.temperature, job.params.seed
        self._search = Search(temperature=temperature, seed=seed, window=self._effort.denoiser_window)

    def write(self) -> Iterator[Frame]:
        ranking, ranked = yield from self._job.shown(self._work(), self._states)
        # A first guess of the denoiser's that does not parse may be only begun, so it goes on alone.
        if ranked and (ranked[0].features["penalty"] < BROKEN or not ranked[0].features["denoiser_score"]):
            self._filling.offer(self._distinct(ranking, ranked))
            self._filling.is_done = self._filling.is_ranked = True

    def read_ahead(self) -> Iterator[None]:
        for guide in dict.fromkeys([self._guide, self._large]):
            prompt = self._ranking(guide).prompt
            if self._is_passage and guide.follows_instructions:
                prompt = passage_prompt(prompt.text, self._place, self._blank, self._brief.wishes)
            yield from guide.writing(Work(self._parts(), prompt, lambda *_: None), self._search).read_ahead()

    def _work(self) -> _Ranked:
        place, blank, effort, ranking = self._place, self._blank, self._effort, self._ranking(self._guide)
        if self._is_passage:
            wishes = self._brief.wishes
            yield from passage_drafts(ranking, self._parts(), place, blank, self._search, effort.drafts, wishes)
        elif place.language.is_prose and blank.kind in ("word", "span"):
            yield from phrase_drafts(ranking, self._parts(), place, blank, self._search, effort.drafts)
        else:
            yield from self._code(ranking, effort.drafts)
        ranked = ranking.decided(effort.finalists)
        if self._guide is self._large or self._chance(ranking, ranked) >= effort.doubt:
            return ranking, ranked
        second = self._ranking(self._large)
        for finalist in ranked[: effort.finalists]:
            second.add(finalist.pieces, finalist.features["denoiser_score"])
        yield from self._code(second, _SECOND_OPINION_DRAFTS)
        return second, second.decided(effort.finalists)

    def _code(self, ranking: Ranking, width: int) -> Iterator[Snapshot]:
        def opening(line: str) -> str:
            return opening_for(line, self._lacking(line), self._place, self._job.original)

        # A seed asks for a variation, which the likeliest fill should not cut short.
        slack = self._effort.slack + _VARIATION_NATS * self._search.temperature
        drafts = CodeDrafts(ranking, self._parts(), self._place, self._blank.kind, self._search)
        return drafts.write(replace(self._effort, drafts=width, slack=slack), opening)

    def _ranking(self, guide: "Guidance") -> Ranking:
        before = "".join(map(str, self._job.with_hint([self._place.before], self._brief.wishes)))
        head = self._brief.references or (self._fence() if self._is_code else "")
        prompt = Prompt(head + recent_lines(before, self._effort.window, guide))
        prompt = replace(prompt, after="") if self._is_code else prompt
        weights = guide.calibration.rank if self._is_code else _PASSAGE_WEIGHTS if self._is_passage else _PHRASE_WEIGHTS
        ranking = Ranking(guide, prompt, self._place.after, self._penalty, Scorer(weights), self._job.params)
        # Those of a canvas that several gaps shared, or that had words pinned in it.
        for fill in self._filling.fills:
            ranking.add(fill.pieces, fill.score)
        return ranking

    def _fence(self) -> str:
        """Comments alone do not tell the guide which language to write."""
        language, lines = self._place.language, self._place.before.split("\n")
        has_code = any(line.strip() and not line.lstrip().startswith(language.comment) for line in lines)
        return "" if has_code else f"```{language.name}\n"

    def _parts(self) -> list[Part]:
        parts: list[Part] = [self._place.before, self._blank, self._place.after]
        return [*self._job.with_hint(parts, self._brief.wishes), Reference(self._brief.references)]

    def _states(self, gaps: Sequence[Pieces]) -> list[GapState]:
        return [each.state(gaps[0] if each is self._filling else None) for each in self._group]

    def _excerpt(self, text: str) -> str:
        return self._window.excerpt({self._filling: text})

    def _lacking(self, text: str) -> list[str]:
        return lacking_names(self._excerpt(text), self._place, self._job.original)

    def _penalty(self, text: str) -> float:
        place = self._place
        penalty = fill_penalty(text, place) + document_penalty(self._excerpt(text), place.language)
        if not re.search(".*".join(map(re.escape, self._blank.words)), text, re.DOTALL):
            penalty += 2 * BROKEN
        penalty += _LACKING_NAME * len(self._lacking(text))
        if self._is_passage:
            own, around = sentences_in(text), f"{place.before[-2000:]} {place.after[:2000]} {self._brief.wishes}"
            names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text))
            penalty += _NEW_NAME * sum(name not in around for name in names)
            penalty += _RESTATING * gives_away(text, place)
            penalty += BROKEN * (len(own) < (self._blank.count or 1) - ((self._blank.count or 1) > 2))
        return penalty

    def _chance(self, ranking: Ranking, ranked: list[Proposal]) -> float:
        return self._scores(ranking, ranked)[0] if ranked and ranked[0].features["penalty"] < BROKEN else 0.0

    def _scores(self, ranking: Ranking, ranked: list[Proposal]) -> list[float]:
        spread = _PASSAGE_SPREAD if self._is_passage else 1.0
        shares = shares_of([ranking.merit(finalist) / spread for finalist in ranked])
        if not self._is_code:
            return shares
        first = winner_features(ranking.features(ranked[0]), shares[0], ranked[0].text)
        return with_rivals(Scorer(ranking.guide.calibration.score).chance(first), shares)

    def _distinct(self, ranking: Ranking, ranked: list[Proposal]) -> list[tuple[Pieces, float]]:
        kept: list[tuple[Pieces, float]] = []
        for fill, score in zip(ranked, self._scores(ranking, ranked), strict=True):
            if not (self._is_passage and any(_is_alike(fill.text, text_of(other)) for other, _ in kept)):
                kept.append((fill.pieces, score))
        return kept[:_MOST_VERSIONS]


def recent_lines(text: str, tokens: int, guide: "Guidance") -> str:
    """The end of a text, from where a paragraph starts if it can, so that the guide's cache outlives small edits."""
    if (count := guide.count_tokens(text)) <= tokens:
        return text
    text = text[-(len(text) * tokens // count) :]
    starts = (re.search(pattern, text[: len(text) // 2]) for pattern in (r"\n\n+(?=\S)", r"\n\n+", r"\n", r"[.!?] "))
    return text[next((start.end() for start in starts if start), 0) :]


def _is_alike(text: str, other: str) -> bool:
    return sentences_in(text)[:1] == sentences_in(other)[:1] or fuzz.ratio(text, other) >= _ALIKE
