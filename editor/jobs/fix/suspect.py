"""A stretch of code under suspicion, and the repairs that have been thought of for it."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lacuna.events import Frame, Piece
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.futility import is_futile
from lacuna.jobs.fix.mutations import mutations
from lacuna.jobs.fix.omissions import omissions
from lacuna.jobs.fix.reading import Reading
from lacuna.jobs.fix.rewrites import whole_body
from lacuna.jobs.fix.scan import Doubt, only_closes
from lacuna.jobs.fix.statements import statement_changes
from lacuna.jobs.scoring import Drafted, Proposal, Scorer
from lacuna.text.document import Span, Spans, smallest_edit, words_of
from lacuna.text.whitespace import indent_width, line_at, lines_in
from lacuna.verify.checks import check_spans
from lacuna.verify.syntax import meaning_of, problems_in

if TYPE_CHECKING:
    from lacuna.model.inference import Causal

# The first seven are made by rule, the next by the denoiser, and the last three by both models.
KINDS = (
    "operator",
    "value",
    "name",
    "cut",
    "addition",
    "exchange",
    "statement",
    "swap",
    "draft",
    "insertion",
    "rewrite",
)
_DRAFTS = (2, 4, 6)  # for each effort
_STEPS_PER_DRAFT = 3  # a draft that takes longer is nearly always the guide's own way to write the code
_SWAPS = 3
_LEAST_SWAP = -6.0
_UNGUESSED = -9.0  # the log-probability of a token that is not among the denoiser's guesses
_NATS_PER_TOKEN = 0.06
_FINALISTS_PER_DRAFT = 3
_LONGEST_WEIGHED = 200  # characters
_MOST_ALIKE = 3  # on a shortlist, of repairs that only their later tokens tell apart


class Suspect:
    def __init__(
        self,
        job: JobContext,
        doubts: Sequence[Doubt],
        favoured: Mapping[Span, float],
        guide: "Causal | None",
        *,
        is_brief: bool = False,
    ) -> None:
        """It is the lines of these doubts. A line may be `favoured` by some nats, for what a failure says of it.

        A brief one is one of many, so less is read before it, and less is drafted.
        """
        self._is_brief = is_brief
        self._job, self._code, self._doubts, self._favoured = job, job.source.text, doubts, favoured
        self._lines: dict[Span, list[Doubt]] = defaultdict(list)
        for doubt in doubts:
            self._lines[line_at(self._code, doubt.span[0])].append(doubt)
        self._lines = {line: own for line, own in self._lines.items() if self._code[slice(*line)].strip()}
        self._functions: dict[Span, list[Span]] = defaultdict(list)
        for line in self._lines:
            function = job.outline.function_around(line)
            self._functions[function if function != line else (0, len(self._code))].append(line)
        self.span = (min(self._lines)[0], _with_closers(self._code, max(self._lines)[1]))
        self._before, self._after = job.statements_around(self.span)
        self._problems = problems_in(self._with(None), job.language)
        self._meanings: dict[str, Proposal | None] = {meaning_of(self._with(None), job.language): None}
        # What says how the code should behave is not for a repair to change.
        start, end = self.span
        self._promises = [self._code[max(a, start) : min(b, end)] for a, b in check_spans(job.outline)]
        self._pool: dict[str, Proposal] = {}
        self._guide, self._drafts = guide, _DRAFTS[max(0, job.params.effort - is_brief)]
        calibration = (self._guide or job.model).calibration
        self._shortlister, self._scorer = Scorer(calibration.shortlist), Scorer(calibration.fix)
        self._reading: Reading | None = None

    def read_by(self, guide: "Causal | None") -> "Suspect":
        if guide is self._guide:
            return self
        return Suspect(self._job, self._doubts, self._favoured, guide, is_brief=self._is_brief)

    def propose(self) -> Generator[Frame, None, list[Proposal]]:
        """By rule, by the denoiser's guesses, and by short drafts where the guide is most surprised."""
        found = [*self._by_rule(), *self._swaps()]
        if self._guide:
            yield self._job.frame("rank")
            self._reading = Reading(self._job, self._guide, self.span, is_brief=self._is_brief)
            lines = Spans((start, end + 1) for start, end in self._lines)
            found += yield from self._reading.drafts(lines, self._drafts, _STEPS_PER_DRAFT * self._drafts)
        return self._added(found)

    def omissions(self, failure: str) -> list[Proposal]:
        outline = self._job.outline
        return self._added(
            repair
            for function, lines in self._functions.items()
            for repair in omissions(outline, lines, function, failure)
        )

    def body(self, complaint: str = "") -> tuple[Span, Span] | None:
        """The most suspect function, or the one that the complaint names; and what of it may be written again."""

        def suspicion(function: Span) -> tuple[bool, float]:
            scope = self._job.outline.scope_at(function[0])
            is_named = scope is not None and scope.name in words_of(complaint)
            return is_named, max(map(self._suspicion, self._functions[function]))

        function = max(self._functions, key=suspicion)
        if body := whole_body(self._job, function):
            return function, body
        lines = self._functions[function]
        if not (lines := lines[self._job.outline.is_header(lines[0]) :]):
            return None
        depth = indent_width(self._code[slice(*lines[0])])
        return function, (lines[0][0], _with_closers(self._code, lines[-1][1], depth))

    def adopted(self, repairs: Iterable[Proposal]) -> list[Proposal]:
        """Rewrites, with this stretch's evidence, as far as they lie in it."""
        return self._added(repairs, again=True)

    def shortlist(self, repairs: Iterable[Proposal]) -> list[Proposal]:
        """The first that are sound, in the order of their scores."""
        alike = Counter[tuple[int, float | None]]()

        def is_fresh(repair: Proposal) -> bool:
            key = (repair.span[0], repair.features.get("guide_new"))
            # The guide would have to read all that lies between its ends.
            if len(repair.applied_to(self._code, repair.span)) > _LONGEST_WEIGHED and repair.kind != "rewrite":
                return False
            if (key[1] is not None and alike[key] >= _MOST_ALIKE) or not self.is_sound(repair):
                return False
            alike[key] += 1
            return True

        return self.weighed(list(islice(filter(is_fresh, repairs), _FINALISTS_PER_DRAFT * self._drafts)))

    def weighed(self, repairs: list[Proposal]) -> list[Proposal]:
        if self._reading and (new := [repair for repair in repairs if "gain" not in repair.features]):
            self._reading.weigh(new)
        for repair in repairs:
            repair.score = self._scorer.chance(repair.features)
        return sorted(repairs, key=lambda repair: (-repair.score, repair.size))

    def is_sound(self, repair: Proposal) -> bool:
        """Whether it parses, and differs in more than layout from the code and from all other repairs so far."""
        self._job.model.interrupt()
        code, old = self._with(repair), self._problems
        problems = problems_in(code, self._job.language)
        if (
            problems.syntax > old.syntax
            or problems.names > old.names
            or code.count("\ufffd") > self._code.count("\ufffd")
        ):
            return False
        if is_futile(self._job.outline, repair):
            return False
        # A pasted fragment has undefined names of its own, so the denoiser must doubt the name too.
        is_doubted = repair.features.get("doubt", 0.0) > 0.9
        repair.features["mends_name"] = problems.names < old.names and is_doubted and repair.kind != "cut"
        return self._meanings.setdefault(meaning_of(code, self._job.language), repair) is repair

    def _added(self, repairs: Iterable[Proposal], *, again: bool = False) -> list[Proposal]:
        """Those that are new, or with `again` all of them, the most promising first."""
        old, new = self._code[slice(*self.span)], {}
        for repair in (each for each in repairs if self.span[0] <= each.span[0] <= each.span[1] <= self.span[1]):
            version = repair.applied_to(self._code, self.span)
            if version == old or any(each not in version for each in self._promises):
                continue
            if len(repair.edits) == 1 and repair.kind == "addition":
                repair.edits = (smallest_edit(self.span[0], old, version, 0.0),)
            known = self._pool.setdefault(version, repair)
            known.drafted = known.drafted or repair.drafted
            if known is repair or again:
                new[version] = known
            elif repair.kind in ("draft", "insertion") and known.kind not in ("draft", "insertion"):
                known.features["also_drafted"] = 1.0
        found = list(new.values())
        fresh = [repair for repair in found if "doubt" not in repair.features]
        if self._reading:
            self._reading.glance(fresh)
        for repair in fresh:
            repair.features |= self._denoiser_evidence(repair) | {f"is_{repair.kind}": 1.0}
            favour = self._favoured.get(line_at(self._code, repair.span[0]), 0.0)
            repair.promise = self._shortlister.merit(repair.features) + favour
        return sorted(found, key=lambda repair: -repair.promise)

    def _denoiser_evidence(self, repair: Proposal) -> dict[str, float]:
        edit = repair.edits[0]
        touched = [
            d.nats for d in self._doubts if any(d.span[0] <= e.end and e.start < d.span[1] for e in repair.edits)
        ]
        # The token in which the change begins may start a little earlier.
        doubt = self._doubts[max(0, bisect_right(self._doubts, edit.start, key=lambda d: d.span[0]) - 1)]
        written = self._code[doubt.span[0] : edit.start] + edit.text + self._code[edit.end : edit.end + 16]
        own = self._code[slice(*doubt.span)]
        guessed = [
            value for text, value in doubt.swaps.items() if written.startswith(text) and not own.startswith(text)
        ]
        # A guess that only starts the token speaks for one repair: the name that is cut to it, as "item" from "items".
        name = written[: edit.start - doubt.span[0] + len(edit.text)]
        guessed += [doubt.swaps.get(name, -math.inf)] * (repair.kind == "name" and edit.end == doubt.span[1])
        added = sum(len(words_of(each.text.replace(" ", ""))) for each in repair.edits)
        removed = sum(len(words_of(self._code[each.start : each.end].replace(" ", ""))) for each in repair.edits)
        return {
            "doubt": math.log1p(max(0.0, *touched, 0.0)),
            "denoiser_new": max(_UNGUESSED, max(guessed, default=-math.inf) + doubt.lean),
            "words_added": math.log1p(added),
            "words_removed": math.log1p(removed),
        }

    def _by_rule(self) -> Iterator[Proposal]:
        outline = self._job.outline
        for function, lines in self._functions.items():
            near = (max(function[0], self.span[0] - 2000), min(function[1], self.span[1]))
            whole = [each for each in outline.lexemes(near) if not outline.wording.cover(each.start)]
            mutable = filter(None, (outline.lexemes(line) for line in lines if not outline.is_header(line)))
            yield from mutations(self._code, list(mutable), whole, outline.language)
            yield from statement_changes(outline, lines, (near[0], function[1]))

    def _swaps(self) -> Iterator[Proposal]:
        for doubt in self._doubts:
            own = self._code[slice(*doubt.span)]
            for text, value in islice(doubt.swaps.items(), _SWAPS):
                if value + doubt.lean > _LEAST_SWAP and "\n" not in text + own:
                    start, end = line_at(self._code, doubt.span[0])
                    new = self._code[start : doubt.span[0]] + text + self._code[doubt.span[1] : end]
                    drafted = Drafted(doubt.span, (Piece(text, "settled", round(math.exp(value), 4), doubt.step),))
                    yield Proposal((smallest_edit(start, self._code[start:end], new, 0.0),), "swap", drafted=(drafted,))

    def _suspicion(self, line: Span) -> float:
        return suspicion_of(self._lines[line]) + self._favoured.get(line, 0.0)

    def _with(self, repair: Proposal | None) -> str:
        own = repair.applied_to(self._code, self.span) if repair else self._code[slice(*self.span)]
        return self._before + own + self._after


def suspicion_of(doubts: Sequence[Doubt]) -> float:
    """What is missing from a line raises no doubt about any token, and a long line has more room to miss things."""
    return max(doubt.nats for doubt in doubts) + _NATS_PER_TOKEN * min(len(doubts), 20)


def _with_closers(code: str, end: int, depth: int = 0) -> int:
    """The scan passes over lines that only close brackets. These are those that follow, at least so deep."""
    for line in lines_in(code, end + 1):
        if (text := code[slice(*line)]).strip():
            if not only_closes(text) or indent_width(text) < depth:
                break
            end = line[1]
    return end
