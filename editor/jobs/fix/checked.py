"""The search with checks to run: rounds of repairs, the cheapest first, until one passes."""

import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product

from lacuna.events import Edit, Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.clues import Clues
from lacuna.jobs.fix.rewrites import Attempt, is_served, request_to_mend, rewrites
from lacuna.jobs.fix.search import find_suspects
from lacuna.jobs.fix.suspect import Suspect
from lacuna.jobs.scoring import Proposal
from lacuna.languages.outline import Outline
from lacuna.text.document import Span, apply_edits
from lacuna.text.whitespace import line_at
from lacuna.verify.checks import deletes_unchecked_code
from lacuna.verify.swallowing import replaces_what_error_names, swallows_more
from lacuna.verify.verifier import Verdict, Verifier

_MOST_QUICK_TRIALS = 1500  # in a round
_MOST_SLOW_TRIALS = 300
# Slow trials in a row that get no nearer, after which a round is given up: the very first, and the least.
_FIRST_IN_VAIN, _LEAST_IN_VAIN = 100, 20
_ENDLESS_TRIALS = 5  # that one counts for if it runs out of time, since it takes as long
_ROUNDS_PER_LOT = 0.9  # by which the search of each lot of places is behind that of the one before
_LOTS_IN_DEPTH = 2  # the others get only the first round
_MOST_RIVALS = 6
_MOST_CURES = 20
_MOST_REWRITES, _MOST_PARTS = 3, 8
_ALIKE_NATS = 2.0
_BATCH = 100
_SWALLOWS = "only swallows the error"
_RETRIES = 2  # of the versions that ran out of time when they were screened
_LEAST_TRIALS = 30  # however late it is


class CheckedSearch:
    def __init__(self, job: JobContext, verifier: Verifier, before: Verdict, deadline: float) -> None:
        self.job, self.verifier, self.before, self.deadline = job, verifier, before, deadline
        self.passing: list[Proposal] = []  # best first
        self.doubtful: dict[Proposal, str] = {}  # that pass too, each with why it is only a suggestion
        self.nearest: Proposal | None = None  # of the attempts that fail fewer checks than the code
        self.verdict = before  # with that one, and in the end with the one that passes
        self.trials = 0
        self.weighed: list[Proposal] = []
        self._patience = _LEAST_IN_VAIN
        self._tried: set[tuple[Edit, ...]] = set()

    def text_with(self, repair: Proposal) -> str:
        return apply_edits(self.job.original, [self.job.source.original_edit(edit) for edit in repair.edits])

    def try_in_turn(self, repairs: Iterable[Proposal]) -> Generator[Frame, None, bool]:
        """Under the full limit on time. Gives whether one passes."""
        for repair in repairs:
            yield self.job.frame("verify")
            self.trials += 1
            verdict = self.verifier.check(self.text_with(repair))
            if self._mends(repair, verdict) and (yield from self._take(repair, verdict)):
                break
        return bool(self.passing)

    def run(
        self, clues: Clues, lots: Sequence[Sequence[Span]], complaint: str, cures: Sequence[Proposal]
    ) -> Iterator[Frame]:
        """Each lot of places is read only when its turn comes, which is between the rounds of the likelier ones."""
        job, rounds = self.job, self._rounds(f"{complaint} {self.before.briefing(self.job.source.text)}".strip())
        # With a slow test, the time is better spent on more places than on a better order of repairs.
        guide = job.guide and (job.model.guide if self.verifier.is_quick else job.model.quick_guide)
        suspects = [(yield from find_suspects(job, clues, lots[0], guide=guide))]
        slips = int(is_served(job))  # the number of their round
        turns = sorted(product(range(len(lots)), range(len(rounds))), key=lambda it: _ROUNDS_PER_LOT * it[0] + it[1])
        for lot, number in job.each(
            [it for it in turns if it[0] < _LOTS_IN_DEPTH or it[1] <= slips], job.progress or 0.0
        ):
            if lot == len(suspects) and not self._is_over:
                suspects.append((yield from find_suspects(job, clues, lots[lot], guide=guide)))
            if self._is_over:
                return
            for suspect in suspects[lot][: None if number == slips else 2]:
                is_likeliest = number == slips and suspect is suspects[lot][0]
                self._patience = max(_LEAST_IN_VAIN, _FIRST_IN_VAIN // (1 + lot) * is_likeliest)
                if not self._is_over:
                    yield from rounds[number](suspect)
                # A guard makes many a check pass, so the slips that might have caused the error have their turn first.
                if (lot, number) == (0, slips) and suspect is suspects[0][0] and not self._is_over:
                    yield from self.try_in_turn(it for it in cures[:_MOST_CURES] if it.edits not in self._tried)

    def _rounds(self, told: str) -> list[Callable[[Suspect], Iterator[Frame]]]:
        def usual(suspect: Suspect) -> Iterator[Frame]:
            yield from self._try(suspect, (yield from suspect.propose()))

        def omitted(suspect: Suspect) -> Iterator[Frame]:
            return self._try(suspect, suspect.omissions(told))

        def both(suspect: Suspect) -> Iterator[Frame]:
            yield from self._try(suspect, _varied((yield from suspect.propose()) + suspect.omissions(told)))

        def by_larger_guide(suspect: Suspect) -> Iterator[Frame]:
            return usual(other) if (other := suspect.read_by(self.job.guide)) is not suspect else iter(())

        def rewritten(suspect: Suspect) -> Iterator[Frame]:
            if place := suspect.body():
                yield from self._try(suspect, suspect.adopted((yield from rewrites(self.job, *place))))

        # A few quick examples would let too many omissions through, before the likelier repairs had their turn.
        first, third = (usual, omitted) if self.verifier.is_quick else (both, by_larger_guide)
        converse = partial(self._converse, told=told)
        return [converse, first, third, rewritten] if is_served(self.job) else [first, converse, third, rewritten]

    def _converse(self, suspect: Suspect, told: str) -> Iterator[Frame]:
        """The writer is told the failure, and then how its own rewrite fails. Only the checks judge what it writes."""
        place, attempt = suspect.body(told), None
        for _ in range(_MOST_REWRITES if place else 0):
            assert place
            repairs = yield from rewrites(self.job, *place, request_to_mend(told), attempt)
            if not repairs or (attempt and attempt.repair.edits == repairs[0].edits):
                return
            for repair in repairs[:_MOST_PARTS]:
                yield self.job.frame("verify")
                self._tried.add(repair.edits)
                (verdict,) = self._screen([repair])
                if self._mends(repair, verdict) and (yield from self._take(repair, verdict)):
                    return
                is_nearer = verdict.blames_code and verdict.improves_on(self.verdict)
                if is_nearer and self._is_fair(repair) and not self._swallows(repair):
                    self.nearest, self.verdict = repair, verdict
                if repair is repairs[0]:
                    failure = verdict.briefing(repair.applied_to(self.job.source.text))
                    attempt = Attempt(repair, failure or "it hides the error, and does not remove its cause")
            if self._is_over:
                return

    @property
    def _is_over(self) -> bool:
        return bool(self.passing) or self.is_out_of_time or self.has_mended_function

    @property
    def is_out_of_time(self) -> bool:
        return self.trials >= _LEAST_TRIALS and time.monotonic() > self.deadline

    @property
    def has_mended_function(self) -> bool:
        """Whether no check that the nearest attempt still fails runs its function, so that they show another bug."""
        if not self.nearest:
            return False
        code, failing = self.job.source.text, {check.label for check in self.verdict.having("failed")}
        function = self.job.outline.function_around(line_at(code, self.nearest.span[0]))
        first, last = (code.count("\n", 0, offset) + 1 for offset in function)
        runs = [check.lines for check in self.before.checks if check.label in failing]
        return any(runs) and all(run and not any(first <= line <= last for line in run) for run in runs)

    def _try(self, suspect: Suspect, proposed: list[Proposal]) -> Iterator[Frame]:
        fresh = [repair for repair in proposed if repair.edits not in self._tried]
        repairs: Iterator[Proposal] = iter(fresh[:_MOST_QUICK_TRIALS])
        is_quick = self.verifier.is_quick
        if not is_quick:
            yield self.job.frame("compare")
            self.weighed += (best := suspect.shortlist(fresh))
            rest = (repair for repair in fresh if repair not in best and suspect.is_sound(repair))
            repairs = islice((it for it in chain(best, rest) if it.edits not in self._tried), _MOST_SLOW_TRIALS)
        passing, slow, nearer, in_vain = [], [], {}, 0
        while (
            not self._is_over
            and (is_quick or in_vain < self._patience)
            and (batch := list(islice(repairs, _BATCH if is_quick else 1)))
        ):
            yield self.job.frame("verify")
            self._tried.update(repair.edits for repair in batch)
            for repair, verdict in zip(batch, self._screen(batch), strict=True):
                passing += [repair] * self._mends(repair, verdict)
                slow += [repair] * verdict.ran_out
                in_vain += _ENDLESS_TRIALS if verdict.ran_out else 1
                is_nearer = verdict.blames_code and verdict.improves_on(self.before)
                if is_nearer and self._is_fair(repair) and not self._swallows(repair):
                    nearer[repair], in_vain = verdict, 0
            if passing and not is_quick:
                yield from self._settle(suspect, passing.pop(), verdict, fresh)
        if self.passing:
            return
        # A few checks let many wrong repairs through, so the guide chooses among those that pass.
        ranked = suspect.shortlist(passing) or list(filter(suspect.is_sound, passing))[:1]
        untried = iter(ranked)
        if (yield from self.try_in_turn(untried if ranked else slow[:_RETRIES])):
            self.passing += untried
            return
        failures = {repair: len(verdict.having("failed")) for repair, verdict in nearer.items()}
        if 0 < (fewest := min(failures.values(), default=0)) < len(self.verdict.having("failed")):
            for repair in suspect.shortlist(repair for repair in nearer if failures[repair] == fewest)[:1]:
                self.nearest, self.verdict = repair, nearer[repair]

    def _settle(
        self, suspect: Suspect, found: Proposal, verdict: Verdict, others: Sequence[Proposal]
    ) -> Iterator[Frame]:
        """A test that `==` passes, `>=` may pass too. The guide chooses among such changes of one place."""
        rivals = (it for it in others if it.span == found.span and it.edits not in self._tried and suspect.is_sound(it))
        verdicts = {found: verdict}
        for rival in () if found.kind == "rewrite" else islice(rivals, _MOST_RIVALS):
            yield self.job.frame("verify")
            self._tried.add(rival.edits)
            if self._mends(rival, own := next(self._screen([rival]))):
                verdicts[rival] = own
        ranked = iter(suspect.weighed(list(verdicts)) if len(verdicts) > 1 else [found])
        for repair in ranked:
            if (yield from self._take(repair, verdicts[repair])):
                self.passing += ranked

    def _take(self, repair: Proposal, verdict: Verdict) -> Generator[Frame, None, bool]:
        """One that passes the checks. Gives whether nothing else speaks against it."""
        repair = yield from self._smallest(repair)
        if doubt := self._doubt_about(repair):
            self.doubtful[repair] = doubt
        else:
            self.passing, self.verdict = [repair], verdict
        return not doubt

    def _doubt_about(self, repair: Proposal) -> str:
        if self._swallows(repair):
            return _SWALLOWS
        # Checks that a handler satisfies are satisfied by any wrong code that ends in it, too.
        is_blind = _SWALLOWS in self.doubtful.values()
        if is_blind and not replaces_what_error_names(self.job.outline, self._outline_with(repair), self.before):
            return "may only hide the error"
        return f"breaks {test}" if (test := self.verifier.broken_by(self.text_with(repair))) else ""

    def _swallows(self, repair: Proposal) -> bool:
        return swallows_more(self.job.outline, self._outline_with(repair))

    def _outline_with(self, repair: Proposal) -> Outline:
        return Outline(repair.applied_to(self.job.source.text), self.job.language)

    def _smallest(self, repair: Proposal) -> Generator[Frame, None, Proposal]:
        """Without the parts of a rewrite that the checks do not need."""
        for edit in repair.edits if repair.kind == "rewrite" else ():
            edits = tuple(each for each in repair.edits if each is not edit)
            smaller = Proposal(edits, "rewrite", score=repair.score, drafted=repair.drafted)
            yield self.job.frame("verify")
            if edits and all(self._mends(smaller, verdict) for verdict in self._screen([smaller])):
                repair = smaller
        return repair

    def _mends(self, repair: Proposal, verdict: Verdict) -> bool:
        return verdict.mends(self.before) and self._is_fair(repair)

    def _is_fair(self, repair: Proposal) -> bool:
        return not deletes_unchecked_code(code := self.job.source.text, repair.applied_to(code), self.before)

    def _screen(self, repairs: Sequence[Proposal]) -> Iterator[Verdict]:
        self.trials += len(repairs)
        return self.verifier.screen([self.text_with(repair) for repair in repairs])


def _varied(repairs: Sequence[Proposal]) -> list[Proposal]:
    """The likeliest first. Those that start alike have one promise between them, and would crowd out all others."""
    alike, merits = Counter[tuple[int, float | None]](), {}
    for repair in sorted(repairs, key=lambda repair: -repair.promise):
        alike[start := (repair.span[0], repair.features.get("guide_new"))] += 1
        merits[repair] = repair.promise - _ALIKE_NATS * math.log(alike[start])
    return sorted(repairs, key=lambda repair: -merits[repair])
