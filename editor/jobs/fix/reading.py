"""The guide's reading of a stretch of code: what surprises it, what is written there, and how it weighs a change."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lacuna.events import Frame, GapState, Pieces, fixed
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.scan import LONGEST_LINE
from lacuna.jobs.scoring import Drafted, Proposal
from lacuna.languages.lexing import comment_start
from lacuna.model.types import Likelihood, Prompt, SamplingParams, Task
from lacuna.text.changes import changed_words
from lacuna.text.document import Span, Spans, apply_edits, smallest_edit, words_of
from lacuna.text.whitespace import line_at, lines_in

if TYPE_CHECKING:
    from lacuna.model.inference import Causal

_CHARACTERS_BEFORE, _BRIEFLY_BEFORE = 1400, 600
_CHARACTERS_AFTER = 60
_MOST_EARLIER_LINES = 8
_TOKENS_AFTER = 10  # a change is weighed with these
_LEAST_REGRET = 0.5
_STARTS_PER_LINE = 2
_LONGEST_DRAFT = 160  # characters
_LEAST_DRAFT_NATS = -9.0
_MOST_DRAFTED_LINES = 3
_MOST_NATS = 15.0  # beyond which more evidence says no more


class Reading:
    def __init__(self, job: JobContext, guide: "Causal", span: Span, *, is_brief: bool = True) -> None:
        """The span is of whole lines."""
        code, function = job.source.text, job.outline.function_around(line_at(job.source.text, span[1]))
        # Where the function goes on, a change at the end must be weighed with what follows it.
        end = max(span[1], line_at(code, min(function[1], span[1] + _CHARACTERS_AFTER))[1])
        self._job, self._guide, self._span, self._code = job, guide, (span[0], end), code
        self._prompt = Prompt(_text_before(job, self._span, _BRIEFLY_BEFORE if is_brief else _CHARACTERS_BEFORE))
        # One line break says that no indented line follows, so a missing last statement is a surprise.
        self._text = code[slice(*self._span)] + "\n"
        (self._likelihood,) = guide.score(self._prompt, [self._text])

    def glance(self, repairs: Sequence[Proposal]) -> None:
        """Adds the evidence of each one's first token, which costs no pass."""
        partings = self._guide.partings(self._prompt, self._text, [self._version(repair) for repair in repairs])
        for repair, parting in zip(repairs, partings, strict=True):
            repair.features |= {"guide_old": _bounded(parting.old), "guide_new": _bounded(parting.new)}

    def weigh(self, repairs: Sequence[Proposal]) -> None:
        """Adds the evidence of all that each one changes, and of the tokens after it."""
        old = self._likelihood
        for repair, (new, stop) in zip(repairs, self._read(repairs), strict=True):
            start, gain = repair.span[0] - self._span[0], _bounded(new.between() - old.between(end=stop))
            # A bug is one sharp surprise, where another style is many mild ones.
            regrets = (regret for at, regret in zip(old.ends, old.regrets, strict=True) if start < at <= stop)
            repair.features |= {
                "old_regret": _bounded(max(regrets, default=0.0)),
                "gain": gain,
                "clear_gain": max(0.0, gain),
                "nats_left": _bounded(new.between(start)),
            }

    def gains(self, repairs: Sequence[Proposal]) -> list[float]:
        """The nats by which each makes the code likelier."""
        return [new.between() - self._likelihood.between(end=stop) for new, stop in self._read(repairs)]

    def _read(self, repairs: Sequence[Proposal]) -> Iterator[tuple[Likelihood, int]]:
        """Each version, as far as a few tokens past its change; and where those end in the old text."""
        old, versions = self._likelihood, [self._version(repair) for repair in repairs]
        ends = [repair.span[1] - self._span[0] for repair in repairs]
        stops = [old.ends[min(bisect_left(old.ends, end + 1) + _TOKENS_AFTER, len(old.ends)) - 1] for end in ends]
        texts = [
            version[: stop + len(version) - len(self._text)] for version, stop in zip(versions, stops, strict=True)
        ]
        return zip(self._guide.score(self._prompt, texts), stops, strict=True)

    def _surprises(self, lines: Spans) -> list[int]:
        """The offsets on these lines at which the guide would have written something else, the most surely first."""
        starts = (self._span[0] + max(0, end) for end in (0, *self._likelihood.ends))
        found, count = [], Counter[Span]()
        for regret, start in sorted(zip(self._likelihood.regrets, starts, strict=False), reverse=True):
            count[line := line_at(self._code, start)] += 1
            if regret >= _LEAST_REGRET and lines.cover(start) and count[line] <= _STARTS_PER_LINE:
                found.append(start)
        return found

    def drafts(self, suspected: Spans, count: int, steps: int) -> Generator[Frame, None, list[Proposal]]:
        """At the greatest surprises, the rest of the line is noise, and is written again."""
        if not (offsets := self._surprises(suspected)[:count]):
            return []
        code, tasks = self._code, []
        for offset in offsets:
            opening, old = self._text[: offset - self._span[0]], code[offset : line_at(code, offset)[1]]
            task = Task("", "", "again", old=old, prompt=self._prompt, opening=opening, longest=_LONGEST_DRAFT)
            tasks.append(self._with_ending(task))

        def states(gaps: Sequence[Pieces]) -> Iterator[GapState]:
            """A line shows its first draft."""
            shown = {line_at(code, offset): (offset, own) for offset, own in [*zip(offsets, gaps, strict=True)][::-1]}
            return (self._job.state(line, fixed(code[line[0] : at]) + own) for line, (at, own) in sorted(shown.items()))

        repairs = []
        written = yield from self._job.shown(self._guide.write(tasks, SamplingParams(), steps), states)
        for offset, drafts in zip(offsets, written, strict=True):
            self._job.tokens += sum(len(draft.pieces) for draft in drafts)
            for draft in (it for it in drafts if it.is_whole and (it.log_probability or 0.0) > _LEAST_DRAFT_NATS):
                for repair in self._uses(offset, self._without_comment(offset, draft.text)):
                    repair.drafted = (self._drafted(offset, draft.pieces, repair),)
                    repairs.append(repair)
        return [repair for repair in repairs if self._span[0] <= repair.span[0] and repair.span[1] <= self._span[1]]

    def _drafted(self, offset: int, pieces: Pieces, repair: Proposal) -> Drafted:
        start, end = line_at(self._code, offset)
        if repair.kind == "insertion":
            return Drafted(repair.span, fixed(self._code[start:offset]) * (repair.span[0] == start) + pieces)
        return Drafted((offset, end) if repair.span[0] <= end else line_at(self._code, repair.span[0]), pieces)

    def _with_ending(self, task: Task) -> Task:
        """One line. A new line that opens a block goes on to the end of that block."""
        head, comment = task.opening.rpartition("\n")[2], re.escape(self._job.language.comment)
        indent = r"\n+(?P<at> *)" if head.strip() else r"\n*(?P<at> *)"
        # On a line that is begun, the draft lacks the indentation that it would be measured by.
        same = "(?P=at)" if not head or head.strip() else f"(?P=at){head}"
        body = rf"(?:\n{same} [^\n]*){{1,{_MOST_DRAFTED_LINES - 1}}}"
        block = rf"{indent}\S[^\n]*[:{{]{body}(?:\n{same}}}|(?=\n\n|\n(?!{same} ) *[^\s}}]))"
        line = rf"(?!{indent.replace('?P<at>', '')}\S[^\n]*[:{{]\n)\n*[^\n]+(?=\n)"
        refuses = r"\n" * bool(head.strip()) + rf'\s*(?:{comment}|""")'
        return replace(task, ends=f"{block}|{line}", refuses=refuses)

    def _without_comment(self, offset: int, draft: str) -> str:
        head = self._code[line_at(self._code, offset)[0] : offset]
        return (head + draft)[len(head) : comment_start(head + draft, self._job.language)].rstrip()

    def _uses(self, offset: int, draft: str) -> Iterator[Proposal]:
        """In place of the rest of its line, or as new lines; whole, or only as far as its first change."""
        code, (start, end) = self._code, line_at(self._code, offset)
        if draft.startswith("\n") and not code[offset:end].strip():
            yield Proposal.of("insertion", (end, end, "\n" + draft.strip("\n")))
            following = next((line for line in lines_in(code, end + 1, self._span[1]) if line[0] < line[1]), None)
            yield from self._replacements(*following, draft.strip("\n")) if following else ()
        elif not draft.startswith("\n"):
            new = code[start:offset] + draft
            yield from self._replacements(start, end, new)
            if len(words_of(code[start:offset].strip())) < 4:
                yield Proposal.of("insertion", (start, start, new + "\n"))
                yield from [Proposal.of("insertion", (start, start, new.partition("\n")[0] + "\n"))] * ("\n" in new)

    def _replacements(self, start: int, end: int, new: str) -> Iterator[Proposal]:
        """The old line keeps its spacing, its kind of quotes and its comment."""
        old = self._code[start:end]
        old = old[: comment_start(old, self._job.language)].rstrip()
        changes = changed_words(old, new.partition("\n")[0])
        changes = [it for it in changes if old[it.start : it.end].replace("'", '"') != it.text.replace("'", '"')]
        for count in {1, 2, len(changes)}:
            yield Proposal((smallest_edit(start, old, apply_edits(old, changes[:count]), 0.0),), "draft")

    def _version(self, repair: Proposal) -> str:
        return repair.applied_to(self._code, self._span) + "\n"


def _text_before(job: JobContext, span: Span, characters: int) -> str:
    """With the earlier lines of its function that bring in the span's names, which would else all be surprises."""
    code, outline = job.source.text, job.outline
    if span[0] <= characters:
        return code[: span[0]]
    start = min(span[0], line_at(code, span[0] - characters)[1] + 1)
    unseen = {it.text for it in outline.lexemes(span) if it.is_word} - set(words_of(code[start : span[0]]))
    function = outline.function_around(line_at(code, span[0]))
    firsts = {
        it.text: line_at(code, it.start) for it in outline.lexemes((function[0], start))[::-1] if it.text in unseen
    }
    lines = sorted({line_at(code, function[0]), *firsts.values()})[:_MOST_EARLIER_LINES] if function[0] < start else []
    return "".join(code[a : b + 1] for a, b in lines if b - a <= LONGEST_LINE) + code[start : span[0]]


def _bounded(nats: float) -> float:
    return max(-_MOST_NATS, min(nats, _MOST_NATS))
