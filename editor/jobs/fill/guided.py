"""One gap with the guide: it drafts, the denoiser revises the drafts, and it ranks what both have written."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from lacuna.events import Frame, GapState, Pieces, pieces_until, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import effort_for
from lacuna.jobs.fill.blocks import Block
from lacuna.jobs.fill.chances import chances, evidence, shares_of
from lacuna.jobs.fill.code_drafts import code_drafts
from lacuna.jobs.fill.filling import Filling, Version
from lacuna.jobs.fill.judge import document_penalty, fill_penalty
from lacuna.jobs.fill.prose_drafts import gives_away, prose_drafts, sentences_in
from lacuna.jobs.fill.ranking import Finalist, Ranking
from lacuna.jobs.fill.window import Window
from lacuna.model.types import BROKEN, Prompt, Reference, Search, Snapshot

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

# No fill in prose is the right one, so these are set by reading, and not fitted.
_PASSAGE_WEIGHTS = {"fill": 0.4, "tokens": 0.45, "join": 1.0, "rest": 1.0, "penalty": -15.0}
_PHRASE_WEIGHTS = {"fill": 0.8, "join": 1.0, "rest": 1.0, "penalty": -15.0, "denoiser_score": 3.0}
_PASSAGE_SPREAD = 5.0  # nats of merit that count as one, since passages differ by many
_NEW_NAME = 0.2
_RESTATING = 1.0
_AGREED_FILL_NATS, _AGREED_JOIN_NATS = -1.5, -3.0
_MOST_VERSIONS = 5
_LONGEST_REVISED = 400  # characters
_ALIKE = 80  # percent, from which a passage is no alternative to a better one


@dataclass(frozen=True)
class Brief:
    """What the models read besides the document."""

    references: str  # from other files
    wishes: str  # the user's notes and hint


class GuidedGap:
    def __init__(
        self,
        job: JobContext,
        guide: "Guidance",
        window: Window,
        group: Sequence[Filling],
        filling: Filling,
        brief: Brief,
    ) -> None:
        self._job, self._guide, self._window, self._group = job, guide, window, group
        self._filling, self._brief, self._plan = filling, brief, filling.plan
        self._effort, self._place = effort_for(job.params), filling.within_margins(window.place(filling))
        self._is_passage = self._plan.kind in ("sentence", "paragraph")
        weights = _PHRASE_WEIGHTS if job.language.is_prose else guide.calibration.rank
        before = "".join(map(str, job.with_hint([self._place.before], brief.wishes)))
        prompt = Prompt(brief.references + recent_lines(before, self._effort.window, guide))
        weights = _PASSAGE_WEIGHTS if self._is_passage else weights
        self.ranking = Ranking(guide, prompt, self._place.after, self._penalty, weights, job.params)

    def write(self) -> Iterator[Frame]:
        own, ranking, effort = self._filling.versions(), self.ranking, self._effort
        # A seed asks for a variation, and a hint for something that the denoiser cannot see.
        may_stop = not (self._job.params.temperature or self._brief.wishes or self._is_passage)
        may_stop = may_stop and self._plan.kind != "block" and self._penalty(text_of(own[0].pieces)) <= 0
        ranking.add(own[0].pieces, "denoiser", own[0].score)
        yield self._job.frame("rank", self._states([own[0].pieces]))
        agrees = may_stop and effort.stops_on_agreement and self._agrees(ranking.ranked()[0])
        for version in own[1:]:
            ranking.add(version.pieces, "denoiser", version.score)
        if not agrees:
            yield from self._job.shown(self._drafts([version.pieces for version in own[:1]]), self._states)
            if not (effort.stops_on_agreement and ranking.ranked()[0].origin == "both"):
                yield from self._job.shown(self._revisions(), self._states)
            yield self._job.frame("rank", self._states([ranking.ranked()[0].pieces]))
        ranked = ranking.decided(1 if agrees else effort.finalists)
        # Otherwise the denoiser goes on with its own, which is only begun.
        if ranked[0].penalty < BROKEN or ranked[0].origin != "denoiser":
            self._filling.choose(self._versions(ranked))

    def _agrees(self, finalist: Finalist) -> bool:
        return (finalist.fill or 0.0) > _AGREED_FILL_NATS and finalist.join > _AGREED_JOIN_NATS

    def _drafts(self, first_lines: Sequence[Pieces]) -> Generator[Snapshot, None, None]:
        params, place, plan = self._job.params, self._place, self._plan
        sources = (*map(text_of, first_lines), place.after[:1000], self.ranking.prompt.text)
        search = Search(self._effort.drafts, temperature=params.temperature, seed=params.seed)
        if self._is_passage or (place.language.is_prose and plan.kind in ("word", "span")):
            return prose_drafts(self._guide, self.ranking, place, plan, search, self._brief.wishes)
        return code_drafts(self._guide, self.ranking, place, plan.kind, replace(search, sources=sources), first_lines)

    def _revisions(self) -> Generator[Snapshot, None, None]:
        job, block = self._job, self._filling.first_block
        best = (each for each in self.ranking.ranked(self._effort.finalists) if each.origin == "guide")
        drafts = [
            pieces for each in best if len(each.text) <= _LONGEST_REVISED and (pieces := _inside(each.pieces, block))
        ]
        if drafts and job.model.can_score:
            parts = [*self._window.parts_with(self._filling, block), Reference(self._brief.references)]
            drafts = drafts[: 1 if self._is_passage else self._effort.finalists // 2]
            for pieces in (yield from job.model.revise(job.with_hint(parts, self._brief.wishes), drafts, job.params)):
                self.ranking.add(block.framed(pieces), "revised")

    def _states(self, gaps: Sequence[Pieces]) -> list[GapState]:
        return [each.state_of(gaps[0]) if each is self._filling else each.state() for each in self._group]

    def _penalty(self, text: str) -> float:
        filling, place = self._filling, self._place
        whole = self._window.excerpt({filling: self._plan.lead + text + filling.trail})
        penalty = fill_penalty(text, place) + document_penalty(whole, place.language)
        if not re.search(".*".join(map(re.escape, self._plan.words)), text, re.DOTALL):
            penalty += 2 * BROKEN
        if self._is_passage:
            own, around = sentences_in(text), f"{place.before[-2000:]} {place.after[:2000]} {self._brief.wishes}"
            names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text))
            penalty += _NEW_NAME * sum(name not in around for name in names)
            penalty += _RESTATING * gives_away(text, place)
            penalty += BROKEN * (len(own) < (self._plan.count or 1) - ((self._plan.count or 1) > 2))
        return penalty

    def _versions(self, ranked: list[Finalist]) -> list[Version]:
        spread = _PASSAGE_SPREAD if self._is_passage else 1.0
        scores = shares_of([self.ranking.merit(finalist) / spread for finalist in ranked])
        if not (self._place.language.is_prose or self._is_passage):
            first = evidence(self.ranking.features(ranked[0]), scores[0], ranked[0].text)
            scores = chances(first, scores, self._guide.calibration.score)
        versions: list[Version] = []
        for finalist, score in zip(ranked, scores, strict=True):
            if not (self._is_passage and any(_is_alike(finalist.text, text_of(kept.pieces)) for kept in versions)):
                versions.append(Version(finalist.pieces, score, finalist.origin))
        return versions[:_MOST_VERSIONS]


def recent_lines(text: str, tokens: int, guide: "Guidance") -> str:
    """The end of a text, from where a paragraph starts if it can, so that the guide's cache outlives small edits."""
    if (count := guide.count_tokens(text)) <= tokens:
        return text
    text = text[-(len(text) * tokens // count) :]
    starts = (re.search(pattern, text[: len(text) // 2]) for pattern in (r"\n\n+(?=\S)", r"\n\n+", r"\n", r"[.!?] "))
    return text[next((start.end() for start in starts if start), 0) :]


def _inside(pieces: Pieces, block: Block) -> Pieces:
    """Without the spaces that the block puts around what the denoiser writes."""
    text = text_of(pieces)
    if not (text.startswith(block.lead) and text.endswith(block.trail)):
        return ()
    first, *others = pieces_until(pieces, len(text) - len(block.trail))
    return (replace(first, text=first.text.removeprefix(block.lead)), *others)


def _is_alike(text: str, other: str) -> bool:
    return sentences_in(text)[:1] == sentences_in(other)[:1] or fuzz.ratio(text, other) >= _ALIKE
