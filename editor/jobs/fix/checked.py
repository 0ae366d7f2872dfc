"""The search with checks to run: rounds of repairs, the cheapest first, until one passes."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial, reduce
from itertools import chain, islice

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import effort_for
from lacuna.jobs.fix.suspect import Suspect
from lacuna.jobs.scoring import Proposal
from lacuna.text.document import Span, apply_edits
from lacuna.text.whitespace import line_at
from lacuna.verify.checks import deletes_unchecked_code
from lacuna.verify.verifier import Verdict, Verifier

_Round = Callable[[Suspect], Generator[Frame, None, list[Proposal]]]
_Search = Generator[Frame, None, list[Proposal]]  # gives the repairs that pass, best first

_MOST_QUICK_TRIALS = 1500  # in a round
_MOST_SLOW_TRIALS = 300
# Slow trials in a row that get no nearer, after which a round is given up: the very first, and any other.
_FIRST_IN_VAIN, _LATER_IN_VAIN = 100, 20
_BATCH = 100
_RETRIES = 2  # of the versions that ran out of time when they were screened
# After this long, the search stops as soon as it has made this many trials.
_PATIENCE_SECONDS, _LEAST_TRIALS = 600, 30


class CheckedSearch:
    def __init__(self, job: JobContext, verifier: Verifier, before: Verdict) -> None:
        self._job, self._verifier, self._before = job, verifier, before
        self.verdict = before  # with the kept repairs, and in the end with the one that passes
        self.trials = 0
        self.weighed: list[Proposal] = []
        self._kept: list[Proposal] = []  # each mends the checks of its own function
        self._tried: dict[Proposal, tuple[Suspect, Verdict]] = {}
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def first_passing(self, repairs: Sequence[Proposal]) -> _Search:
        for repair in repairs:
            yield self._job.frame("verify")
            self.trials += 1
            if self._mends(repair, verdict := self._verifier.check(self._text(repair))):
                self.verdict = verdict
                return [repair]
        return []

    def run(self, suspects: Sequence[Suspect], complaint: str) -> _Search:
        drafts = effort_for(self._job.params).drafts
        rounds: list[_Round] = [
            partial(Suspect.propose, draft_count=drafts),
            Suspect.rewrite,
            partial(Suspect.propose_more, draft_count=drafts),
            lambda suspect: suspect.rewrite(f"{complaint} {self.verdict.briefing(self._job.source.text)}".strip()),
        ]
        if complaint:
            rounds.insert(1, rounds.pop())
        rounds.append(Suspect.refill)
        for propose in self._job.each(rounds, start=self._job.progress or 0.0):
            for suspect in suspects if propose is rounds[0] else suspects[:2]:
                if self.is_out_of_time:
                    return []
                found = yield from self._try(suspect, (yield from propose(suspect)))
                if found := found or (yield from self._keep_mended_functions()):
                    return found
        return []

    def nearest(self) -> tuple[Proposal, Verdict] | None:
        """The attempt that fails the fewest checks, if it fails fewer than the code does."""
        better = [r for r, (_, it) in self._tried.items() if it.improves_on(self.verdict) and not self._is_settled(r)]
        better.sort(key=lambda repair: (len(self._tried[repair][1].having("failed")), -repair.promise))
        for repair in better:
            suspect, verdict = self._tried[repair]
            if self._is_fair(repair) and suspect.shortlist([repair]):
                return self._with_kept(repair), verdict
        return (reduce(Proposal.joined, self._kept), self.verdict) if self._kept else None

    def _text(self, repair: Proposal) -> str:
        return apply_edits(
            self._job.original, [self._job.source.original_edit(e) for e in self._with_kept(repair).edits]
        )

    @property
    def is_out_of_time(self) -> bool:
        return self.trials >= _LEAST_TRIALS and time.monotonic() > self._deadline

    def _try(self, suspect: Suspect, proposed: list[Proposal]) -> _Search:
        fresh = [repair for repair in proposed if repair not in self._tried and not self._is_settled(repair)]
        repairs: Iterator[Proposal] = iter(fresh[:_MOST_QUICK_TRIALS])
        is_quick, patience = self._verifier.is_quick, _LATER_IN_VAIN if self._tried else _FIRST_IN_VAIN
        if not is_quick:
            yield self._job.frame("compare")
            best = sorted(suspect.shortlist(fresh), key=lambda repair: -repair.score)
            self.weighed += best
            rest = (repair for repair in fresh if repair not in best and suspect.is_sound(repair))
            repairs = islice(chain(best, rest), _MOST_SLOW_TRIALS)
        passing, slow, in_vain = [], [], 0
        while (
            not self.is_out_of_time
            and (is_quick or in_vain < patience)
            and (batch := list(islice(repairs, _BATCH if is_quick else 1)))
        ):
            yield self._job.frame("verify")
            for repair, verdict in zip(batch, self._screen(batch), strict=True):
                self._tried[repair] = (suspect, verdict)
                passing += [repair] * self._mends(repair, verdict)
                slow += [repair] * verdict.ran_out
                in_vain = 0 if verdict.improves_on(self.verdict) else in_vain + 1
            if passing and not is_quick:
                self.verdict = verdict
                return [self._with_kept((yield from self._smallest(passing[0])))]
        # A few checks let many wrong repairs through, so the guide chooses among those that pass.
        ranked = sorted(suspect.shortlist(passing), key=lambda repair: (-repair.score, repair.size))
        ranked = ranked or list(filter(suspect.is_sound, passing))[:1]
        if not (found := (yield from self.first_passing(ranked or slow[:_RETRIES]))):
            return []
        others = ranked[ranked.index(found[0]) + 1 :] if ranked else []
        return [self._with_kept(repair) for repair in [(yield from self._smallest(found[0])), *others]]

    def _smallest(self, repair: Proposal) -> Generator[Frame, None, Proposal]:
        """Without the parts of a rewrite that the checks do not need."""
        for edit in repair.edits if repair.kind == "rewrite" else ():
            edits = tuple(each for each in repair.edits if each is not edit)
            smaller = Proposal(edits, "rewrite", score=repair.score, drafted=repair.drafted)
            yield self._job.frame("verify")
            if edits and all(self._mends(smaller, verdict) for verdict in self._screen([smaller])):
                repair = smaller
        return repair

    def _keep_mended_functions(self) -> _Search:
        """For several bugs: a repair stays if no check that still fails runs its function."""
        by_function: dict[tuple[Suspect, Span], list[Proposal]] = defaultdict(list)
        for repair, (suspect, verdict) in self._tried.items():
            if verdict.improves_on(self._before) and not self._is_settled(repair) and self._is_fair(repair):
                function, failing = self._function_of(repair), {check.label for check in verdict.having("failed")}
                first, last = (self._job.source.text.count("\n", 0, offset) + 1 for offset in function)
                runs = [check.lines for check in self._before.checks if check.label in failing]
                if runs and all(runs) and not any(first <= line <= last for run in runs for line in run):
                    by_function[suspect, function].append(repair)
        for (suspect, _), repairs in by_function.items():
            if not (weighed := suspect.shortlist(repairs)):
                continue
            yield self._job.frame("verify")
            best = max(weighed, key=lambda repair: repair.score)
            if (verdict := self._verifier.check(self._text(best))).improves_on(self.verdict):
                self.verdict = verdict
                if verdict.mends(self._before):
                    return [self._with_kept(best)]
                self._kept.append(best)
        return []

    def _mends(self, repair: Proposal, verdict: Verdict) -> bool:
        return verdict.mends(self._before) and self._is_fair(repair)

    def _is_fair(self, repair: Proposal) -> bool:
        return not deletes_unchecked_code(code := self._job.source.text, repair.applied_to(code), self._before)

    def _screen(self, repairs: Sequence[Proposal]) -> Iterator[Verdict]:
        self.trials += len(repairs)
        return self._verifier.screen([self._text(repair) for repair in repairs])

    def _with_kept(self, repair: Proposal) -> Proposal:
        return reduce(lambda whole, kept: kept.joined(whole), self._kept, repair)

    def _is_settled(self, repair: Proposal) -> bool:
        functions = (self._function_of(kept) for kept in self._kept)
        return any(start <= repair.span[1] and repair.span[0] <= end for start, end in functions)

    def _function_of(self, repair: Proposal) -> Span:
        code = self._job.source.text
        start, end = self._job.outline.function_around(line_at(code, repair.span[0]))
        return start, max(start + len(code[start:end].rstrip()), repair.span[1])
