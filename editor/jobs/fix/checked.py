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
from lacuna.verify.verifier import Verdict, Verifier

_Round = Callable[[Suspect], Generator[Frame, None, list[Proposal]]]
_Search = Generator[Frame, None, list[Proposal]]  # gives the repairs that pass, best first

_MOST_QUICK_TRIALS = 1500  # in a round
_MOST_SLOW_TRIALS = 300
_BATCH = 100
_RETRIES = 2  # of the versions that ran out of time when they were screened
_FIRST_STEPS = 2
_SECOND_STEPS = 500
# After this long, the search stops as soon as it has made this many trials.
_PATIENCE_SECONDS, _LEAST_TRIALS = 600, 30
_LONGEST_FAILURE = 300


class CheckedSearch:
    def __init__(self, job: JobContext, verifier: Verifier, before: Verdict) -> None:
        self._job, self._verifier, self._before = job, verifier, before
        self.verdict = before  # with the kept repairs, and in the end with the one that passes
        self.trials = 0
        self.kept: list[Proposal] = []  # each mends the checks of its own function
        self.weighed: list[Proposal] = []
        self._tried: dict[Proposal, tuple[Suspect, Verdict]] = {}
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def first_passing(self, repairs: Sequence[Proposal]) -> _Search:
        for repair in repairs:
            yield self._job.frame("verify")
            if self._passes(repair):
                return [repair]
        return []

    def run(self, suspects: Sequence[Suspect], complaint: str) -> _Search:
        drafts = effort_for(self._job.params).drafts
        rounds: list[_Round] = [
            partial(Suspect.propose, draft_count=drafts),
            Suspect.rewrite,
            partial(Suspect.propose_more, draft_count=drafts),
            lambda suspect: suspect.rewrite(complaint or _gist(self.verdict.failure)),
        ]
        if complaint:
            rounds.insert(1, rounds.pop())
        rounds.append(Suspect.refill)
        for propose in self._job.each(rounds, start=self._job.progress or 0.0):
            for suspect in suspects if propose is rounds[0] else suspects[:2]:
                if self._is_out_of_time:
                    return []
                found = yield from self._try(suspect, (yield from propose(suspect)))
                if found := found or (yield from self._keep_mended_functions()):
                    return found
        return (yield from self._in_two_steps())

    def _try(self, suspect: Suspect, proposed: list[Proposal]) -> _Search:
        fresh = [repair for repair in proposed if repair not in self._tried and not self._is_settled(repair)]
        repairs: Iterator[Proposal] = iter(fresh[:_MOST_QUICK_TRIALS])
        if not self._verifier.is_quick:
            yield self._job.frame("compare")
            best = sorted(suspect.shortlist(fresh), key=lambda repair: -repair.score)
            self.weighed += best
            rest = (repair for repair in fresh if repair not in best and suspect.is_sound(repair))
            repairs = islice(chain(best, rest), _MOST_SLOW_TRIALS)
        passing, slow = [], []
        while not self._is_out_of_time and (batch := list(islice(repairs, _BATCH if self._verifier.is_quick else 1))):
            yield self._job.frame("verify")
            for repair, verdict in zip(batch, self._screen(batch), strict=True):
                self._tried[repair] = (suspect, verdict)
                passing += [repair] * verdict.passes
                slow += [repair] * verdict.ran_out
            if passing and not self._verifier.is_quick:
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
            smaller = Proposal(
                tuple(e for e in repair.edits if e is not edit), "rewrite", score=repair.score, drafted=repair.drafted
            )
            yield self._job.frame("verify")
            if smaller.edits and all(verdict.passes for verdict in self._screen([smaller])):
                repair = smaller
        return repair

    def _keep_mended_functions(self) -> _Search:
        """For several bugs: a repair stays if no check that still fails runs its function."""
        by_function: dict[tuple[Suspect, Span], list[Proposal]] = defaultdict(list)
        for repair, (suspect, verdict) in self._tried.items():
            if verdict.improves_on(self._before) and not self._is_settled(repair):
                function = self._function_of(repair)
                first, last = (self._job.source.text.count("\n", 0, offset) + 1 for offset in function)
                runs = [run for run, passed in zip(self._before.lines, verdict.passed, strict=False) if not passed]
                if runs and all(runs) and not any(first <= line <= last for run in runs for line in run):
                    by_function[suspect, function].append(repair)
        for (suspect, _), repairs in by_function.items():
            if not (weighed := suspect.shortlist(repairs)):
                continue
            yield self._job.frame("verify")
            best = max(weighed, key=lambda repair: repair.score)
            if (verdict := self._verifier.check(self._text(best))).improves_on(self.verdict):
                self.verdict = verdict
                if verdict.passes:
                    return [self._with_kept(best)]
                self.kept.append(best)
        return []

    def _in_two_steps(self) -> _Search:
        """For two slips in one function: a repair that mends some checks, and then any other."""
        better = [r for r, (_, it) in self._tried.items() if it.improves_on(self.verdict) and not self._is_settled(r)]
        better.sort(key=lambda repair: (-sum(self._tried[repair][1].passed), -repair.promise))
        seconds = sorted(self._tried, key=lambda repair: -repair.promise)[:_SECOND_STEPS]
        for first in better[:_FIRST_STEPS]:
            self.weighed += self._tried[first][0].shortlist([first])
            pairs = [
                first.joined(other) for other in seconds if not (first.collides_with(other) or self._is_settled(other))
            ]
            for start in range(0, len(pairs), _BATCH):
                yield self._job.frame("verify")
                batch = pairs[start : start + _BATCH]
                passing = [pair for pair, verdict in zip(batch, self._screen(batch), strict=True) if verdict.passes]
                if found := (yield from self.first_passing(passing)):
                    return [self._with_kept(found[0])]
        return []

    def _passes(self, repair: Proposal) -> bool:
        self.trials += 1
        if (verdict := self._verifier.check(self._text(repair))).passes:
            self.verdict = verdict
        return verdict.passes

    def _screen(self, repairs: Sequence[Proposal]) -> Iterator[Verdict]:
        self.trials += len(repairs)
        return self._verifier.screen([self._text(repair) for repair in repairs])

    def _text(self, repair: Proposal) -> str:
        return apply_edits(
            self._job.original, [self._job.source.original_edit(e) for e in self._with_kept(repair).edits]
        )

    def _with_kept(self, repair: Proposal) -> Proposal:
        return reduce(lambda whole, kept: kept.joined(whole), self.kept, repair)

    def _is_settled(self, repair: Proposal) -> bool:
        functions = (self._function_of(kept) for kept in self.kept)
        return any(start <= repair.span[1] and repair.span[0] <= end for start, end in functions)

    def _function_of(self, repair: Proposal) -> Span:
        code = self._job.source.text
        start, end = self._job.outline.function_around(line_at(code, repair.span[0]))
        return start, max(start + len(code[start:end].rstrip()), repair.span[1])

    @property
    def _is_out_of_time(self) -> bool:
        return self.trials >= _LEAST_TRIALS and time.monotonic() > self._deadline


def _gist(failure: str) -> str:
    """A check's one line, or those of a test's output that state the fault."""
    lines = [line.strip() for line in failure.split("\n") if line.strip()]
    stated = [line.removeprefix("E").strip() if line.startswith("E ") else line for line in lines]
    stated = [line for line in stated if "assert" in line.lower() or "Error" in line] or lines[-1:]
    return " ".join(dict.fromkeys(stated))[:_LONGEST_FAILURE] or "it fails its tests."
