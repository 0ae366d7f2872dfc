"""One line under suspicion: which other versions of it are sound, and what the model makes of them."""

import math
from bisect import bisect_right
from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.proposals import contests, deletions, exchanges, syntax_mends
from lacuna.jobs.fix.repair import Repair
from lacuna.jobs.fix.scan import Doubt
from lacuna.text.document import Span, smallest_edit
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import first_error, meaning_of, problems_in

if TYPE_CHECKING:
    from lacuna.model.passage import Passage

_DELETIONS = 3
_EXCHANGES = 4
_SYNTAX_MENDS = 24
_SYNTAX_STRIDE = 4


class Line:
    """A line with the breaks that follow it, among the statements that it must parse with."""

    def __init__(self, job: JobContext, span: Span, doubts: Sequence[Doubt] = ()) -> None:
        self._job, self._language, self._doubts = job, job.language, doubts
        breaks = job.source.text[span[1] : span[1] + 3]
        self._start, end = span[0], span[1] + len(breaks) - len(breaks.lstrip("\n"))
        self._span = (self._start, end)
        self._text = job.source.text[self._start : end]
        self._before, self._after = job.statements_around(self._span)
        self._problems = problems_in(self._with(self._text), self._language)
        self._meanings = {meaning_of(self._with(self._text), self._language)}

    def swapped(self, doubt: Doubt, text: str, log_probability: float) -> Repair | None:
        """The scan has weighed this already."""
        new = self._text[: doubt.span[0] - self._start] + text + self._text[doubt.span[1] - self._start :]
        if not self._is_sound(new):
            return None
        return Repair(self._start, self._text, new, log_probability, doubt.nats, self._names_mended(new))

    def reworked(self) -> Generator[Frame, None, list[Repair]]:
        hottest = max(self._doubts, key=lambda doubt: doubt.nats)
        offset = hottest.span[1] - 1 - self._start
        passage = self._job.passage(self._span)
        evidence = yield from self._resampled(passage, bisect_right(passage.offsets, hottest.span[0] - self._start) - 1)
        versions = [
            *self._sound(evidence),
            *self._sound([*deletions(self._text, offset), ""], _DELETIONS),
            *self._sound(exchanges(self._text, offset, self._before), _EXCHANGES),
        ]
        yield self._job.frame("compare")
        return [
            Repair(self._start, self._text, new, log_p, self._doubt(new), self._names_mended(new), evidence.get(new, 0))
            for new, log_p in zip(versions, passage.change_log_probabilities(versions), strict=True)
        ]

    def syntax_repairs(self, error: int) -> Generator[Frame, None, list[Repair]]:
        nearby = self._before.split("\n")[-12:] + self._after.split("\n")[:6]
        widths = sorted({indent_width(line) + deeper for line in nearby if line.strip() for deeper in (0, 4)} | {0})
        versions = self._parsing(syntax_mends(self._text, widths))
        passage = self._job.passage(self._span)
        if not versions:
            hot = bisect_right(passage.offsets, max(0, error - self._start)) - 1
            versions = self._parsing((yield from self._resampled(passage, hot)))
        yield self._job.frame("compare")
        # Each of these parses, so each scores from 0.5 up; the likelier, the higher.
        return [
            Repair(self._start, self._text, new, certainty=0.75 + math.atan(nats / 20) / (2 * math.pi))
            for new, nats in zip(versions, passage.log_likelihood_ratios(versions, _SYNTAX_STRIDE), strict=True)
        ]

    def _resampled(self, passage: "Passage", hot: int) -> Generator[Frame, None, dict[str, float]]:
        """Each version, with the evidence for its length."""
        resampler = passage.resample(contests(passage.texts, hot), r" ?\S+")
        for (first, last), pieces in resampler:
            start, end = (self._start + passage.offsets[index] for index in (first, last))
            yield self._job.frame("denoise", [self._job.state((start, end), pieces)])
        self._job.tokens += sum(entry.length for entry, _, _ in resampler.results)
        return {passage.replaced(entry.span, text): evidence for entry, text, evidence in resampler.results}

    def _doubt(self, version: str) -> float:
        """About the tokens that the version changes or, for an insertion, stands beside."""
        change = smallest_edit(self._start, self._text, version, 0.0)
        touched = (d.nats for d in self._doubts if d.span[0] <= change.end and change.start <= d.span[1])
        return max(touched, default=0.0)

    def _names_mended(self, version: str) -> int:
        return self._problems.names - problems_in(self._with(version), self._language).names

    def _sound(self, versions: Iterable[str], most: int | None = None) -> list[str]:
        return list(islice(filter(self._is_sound, versions), most))

    def _is_sound(self, version: str) -> bool:
        """Whether it parses, and differs in more than layout from the line and from all versions so far."""
        code = self._with(version)
        problems = problems_in(code, self._language)
        if "\ufffd" in version or problems.syntax > self._problems.syntax or problems.names > self._problems.names:
            return False
        known = len(self._meanings)
        self._meanings.add(meaning_of(code, self._language))
        return len(self._meanings) > known

    def _parsing(self, versions: Iterable[str]) -> list[str]:
        """Those after which all parses or, failing that, after which the first error is a later one."""
        whole, partly = [], []
        old_error = first_error(self._with(self._text), self._language) or 0
        for version in dict.fromkeys(versions):
            self._job.model.interrupt()
            error = first_error(self._with(version), self._language)
            if version != self._text and error is None:
                whole.append(version)
            elif error and error > max(len(self._before) + len(version), old_error + 4):
                partly.append(version)
        return (whole or partly)[:_SYNTAX_MENDS]

    def _with(self, version: str) -> str:
        return self._before + version + self._after
