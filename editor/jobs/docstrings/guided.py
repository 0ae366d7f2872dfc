"""A docstring by both models: the summary, and then all other descriptions on one canvas, in the parser's skeleton.

A description that is empty or unsure, or that the code does not bear out, is left out with its entry. Python's linters
want all entries or none, so there a fact from the code takes its place, or the summary stands alone.
"""

import re
import textwrap
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from lacuna.events import Alternative, Edit, Frame, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.claims import is_informative, is_supported, misstates_default
from lacuna.jobs.docstrings.facts import fact_about
from lacuna.jobs.docstrings.templates import Template, bare, blanks_in, pieces_of, template_of
from lacuna.jobs.effort import effort_for
from lacuna.jobs.fill.prose_drafts import ends_in_stop
from lacuna.jobs.scoring import shares_of
from lacuna.languages.python import PYTHON
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import REFUSED, MaskSpec, Part, Prompt, Search, Start, Unwritten, Work

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

_LONGEST_DESCRIPTION = 36  # tokens
_CHARACTERS_PER_TOKEN = 4
_CODE_IN_VIEW = 700  # characters, for the denoiser
_TOLERANCE = 1.0  # lower than in a story, since the denoiser does not understand the code
_SUMMARY_LENGTHS, _ENTRY_LENGTHS = (6, 10), (5,)
_WORDINESS_NATS = 0.5  # given back for each token, or the shortest summary would always win
# Of the descriptions that are less likely than this, about half are false. What raises an error is seldom mistaken.
_LEAST_NATS, _LEAST_NATS_FOR_ERROR = -2.6, -4.0
_GUESSED_TYPE = re.compile(r"[\w.\[\], |]{1,40}: ")
# A clause that trails a whole description, and is where a model makes things up.
_AFTERTHOUGHT = re.compile(r"(?<=.{30}), (?:each|where|which|[a-z]+ing) ")
# These could end or escape the string or comment, or be read as markup in it.
_UNSAFE = re.compile(r'["\\@<>{}]|\*/|/\*|\A\W')
_DANGLING = re.compile(r"(?i)(\b(the|an?|of|and|or|that|is|its)|[,:;(-])\Z")


@dataclass
class _Entry:
    """One parameter, the result or one exception."""

    alone: Definition  # with nothing else to describe
    name: str
    written: list[Pieces] = field(default_factory=list)

    @property
    def least_nats(self) -> float:
        return _LEAST_NATS_FOR_ERROR if self.alone.raises else _LEAST_NATS


class GuidedDocstring:
    def __init__(
        self, job: JobContext, guide: "Guidance", definition: Definition, form: DocstringForm, style: str
    ) -> None:
        self._job, self._guide, self._definition = job, guide, definition
        self._template, self._effort = partial(template_of, form=form, style=style), effort_for(job.params)
        text, (start, end) = job.source.text, definition.span
        start = text.rfind("\n", 0, start) + 1 if not text[text.rfind("\n", 0, start) + 1 : start].strip() else start
        self._code, self._header = text[start:end], text[start : definition.header_end]
        shown = textwrap.dedent(self._code[: max(self._effort.window, 256) * _CHARACTERS_PER_TOKEN])
        name = job.language.name
        request = f"```{name}\n{shown}\n```\n\nDocument {definition.name}. Say briefly and exactly what this code does."
        self._prompt = Prompt(f"```{name}\n{text[start : definition.place[0]]}", (request,))
        temperature, seed = job.params.temperature, job.params.seed
        self._search = Search(
            _LONGEST_DESCRIPTION, temperature, seed, _TOLERANCE, guessed=3, least_masks=4, looks_whole=ends_in_stop
        )
        before, after = job.around(definition.place, _CODE_IN_VIEW)
        self._around = (before[max(0, len(before) - max(0, definition.place[0] - start) - 40) :], after)

    def write(self) -> Generator[Frame, None, Edit | None]:
        if not (summaries := (yield from self._summaries())):
            yield self._job.frame("done")
            return None
        entries = yield from self._described(wanted := self._entries(), summaries[0][0])
        if self._job.language is PYTHON:
            entries = self._all_or_none(wanted, entries)
        else:
            # Java's callers must handle what a signature declares, so that is never left out.
            for entry in (each for each in wanted if each.alone.raises and not each.written):
                if re.search(rf"(?s)\bthrows\b.*\b{re.escape(entry.name)}\b", self._header):
                    entries.append(replace(entry, written=[fixed("as declared")]))
        yield self._job.frame("done", self._states(entries, [summaries[0][0]]))
        self._job.tokens += len(summaries[0][0]) + sum(len(pieces) for entry in entries for pieces in entry.written)
        alternatives = []
        for summary, score in summaries:
            proposed = Proposed.of(pieces := self._pieces(entries, [summary]))
            alternatives.append(Alternative(text_of(pieces), round(score, 6), proposed.origin, proposed))
        return Edit.offering(*self._definition.place, alternatives[0], alternatives[1:])

    def _summaries(self) -> Generator[Frame, None, list[tuple[Pieces, float]]]:
        start, spec, end = self._template(bare(self._definition))
        assert isinstance(start, str) and isinstance(spec, MaskSpec)  # noqa: PT018
        parts: list[Part] = [self._around[0], start, replace(spec, lengths=_SUMMARY_LENGTHS), end, self._around[1]]
        writing = self._guide.writing(Work(parts, self._prompt, _description_end, [Start(start)]), self._search)
        (drafts,) = yield from self._job.shown(writing.drafts(self._effort.drafts - 1), partial(self._states, []))
        usable = (_cased(draft.pieces, spec) for draft in drafts if draft.is_whole and self._holds(draft.text, ""))
        finalists = {text_of(pieces): pieces for pieces in usable}
        likelihoods = self._guide.score(self._prompt, [f"{start}{text}." for text in finalists]) if finalists else []
        merits = [likelihood.between() + _WORDINESS_NATS * len(likelihood.ends) for likelihood in likelihoods]
        ranked = sorted(zip(merits, finalists.values(), strict=True), key=lambda pair: -pair[0])
        shares = shares_of([merit for merit, _ in ranked])
        return [(pieces, share) for (_, pieces), share in zip(ranked, shares, strict=False)]

    def _entries(self) -> list[_Entry]:
        whole, none = self._definition, bare(self._definition)
        return [
            *(_Entry(replace(none, parameters=(each,)), each.name) for each in whole.parameters),
            _Entry(replace(none, gives=whole.gives, result_type=whole.result_type), ""),
            *(_Entry(replace(none, raises=(error,)), error) for error in whole.raises),
        ]

    def _described(self, entries: list[_Entry], summary: Pieces) -> Generator[Frame, None, list[_Entry]]:
        """The guide reads each as if it were the only one. An entry may have two blanks, as NumPy's result has."""
        while waiting := [e for e in entries if len(e.written) + 1 < len(blanks_in(self._template(e.alone)))]:
            starts: list[Start] = []
            specs = []
            for entry in waiting:
                template = self._template(entry.alone)
                blanks, own = blanks_in(template), [summary, *entry.written]
                opening = pieces_of(template[: blanks[len(own)]], dict(zip(blanks, own, strict=False)))
                starts.append(Start(text_of(opening), gap=len(starts)))
                specs.append(template[blanks[len(own)]])

            def states(gaps: Sequence[Pieces], entries: list[_Entry] = entries) -> list[GapState]:
                drafts = {id(entry): pieces for entry, pieces in zip(waiting, gaps, strict=True)}
                shown = [replace(e, written=[*e.written, drafts[id(e)]]) if id(e) in drafts else e for e in entries]
                return self._states(shown, [summary])

            width = 2 if len(waiting) <= self._effort.drafts else 1
            least = min(entry.least_nats for entry in waiting)
            work = Work(self._canvas(entries, summary), self._prompt, _entry_end, starts)
            writing = self._guide.writing(work, replace(self._search, least_nats=least, guessed=width))
            drafted = yield from self._job.shown(writing.drafts(width, width), states)
            for entry, spec, drafts in zip(waiting, specs, drafted, strict=True):
                assert isinstance(spec, MaskSpec)
                is_type = spec.lengths == (1,)
                said = {text_of(pieces).lower() for other in entries if other is not entry for pieces in other.written}
                sure = (_untyped(d.pieces) for d in drafts if d.is_whole and d.log_probability > entry.least_nats)
                new = (pieces for pieces in sure if pieces and text_of(pieces).lower() not in said)
                if best := next((pieces for pieces in new if is_type or self._holds(text_of(pieces), entry.name)), ()):
                    entry.written.append(best if is_type else _cased(best, spec))
                else:
                    entries = [other for other in entries if other is not entry]
        return entries

    def _canvas(self, entries: Sequence[_Entry], summary: Pieces) -> list[Part]:
        """With a gap for the next blank of each entry that has one."""
        template = self._whole(entries)
        specs = (template[blank] for blank in blanks_in(template)[1:])
        contents: list[Part] = [text_of(summary)]
        for entry in entries:
            for number in range(len(blanks_in(self._template(entry.alone))) - 1):
                spec = next(specs)
                if number < len(entry.written):
                    contents.append(text_of(entry.written[number]))
                elif number == len(entry.written) and isinstance(spec, MaskSpec):
                    contents.append(spec if spec.lengths == (1,) else replace(spec, lengths=_ENTRY_LENGTHS))
                else:
                    contents.append(Unwritten(3))
        filled = dict(zip(blanks_in(template), contents, strict=True))
        return [self._around[0], *(filled.get(at, item) for at, item in enumerate(template)), self._around[1]]

    def _all_or_none(self, wanted: list[_Entry], described: list[_Entry]) -> list[_Entry]:
        for entry in wanted:
            if blanks := len(blanks_in(self._template(entry.alone))) - 1 - len(entry.written):
                if blanks > 1 or not (fact := fact_about(entry.alone, self._code)):
                    return []
                entry.written.append(fixed(fact))
        # Facts alone say no more than the code does, except for what it raises.
        return wanted if self._definition.raises or any(entry.written for entry in described) else []

    def _holds(self, text: str, name: str) -> bool:
        is_parameter = any(name == parameter.name for parameter in self._definition.parameters)
        if _DANGLING.search(text) or (is_parameter and misstates_default(text, name, self._header)):
            return False
        return is_supported(text, self._code) and is_informative(text, name)

    def _states(self, entries: Sequence[_Entry], summary: Sequence[Pieces]) -> list[GapState]:
        return [self._job.state(self._definition.place, self._pieces(entries, summary))]

    def _whole(self, entries: Sequence[_Entry]) -> Template:
        result = next((entry.alone for entry in entries if not entry.name), bare(self._definition))
        parameters = tuple(each for entry in entries for each in entry.alone.parameters)
        return self._template(replace(result, parameters=parameters, raises=sum((e.alone.raises for e in entries), ())))

    def _pieces(self, entries: Sequence[_Entry], summary: Sequence[Pieces]) -> Pieces:
        template = self._whole(entries)
        written = [*summary, *(pieces for entry in entries for pieces in entry.written)]
        return pieces_of(template, dict(zip(blanks_in(template), written, strict=False)))


def _description_end(start: str, text: str) -> int | None:
    """One sentence, without its full stop."""
    if end := re.search(r'(?<!\be\.g)(?<!\bi\.e)\.(?=\s|"|\*)|\n|"""| ?\*/', text) or _AFTERTHOUGHT.search(text):
        return len(text[: end.start()].rstrip(". ")) or REFUSED
    return REFUSED if _UNSAFE.search(text.removesuffix('"') if text.endswith('."') else text) else None


def _entry_end(start: str, text: str) -> int | None:
    """Before an aside in brackets, which is mostly a guess at a range or a type."""
    aside = re.search(r"(?<=.{12}) \(", text)
    return _description_end(start, text[: aside.start()] + "\n" if aside else text)


def _untyped(pieces: Pieces) -> Pieces:
    """Without a type in front, which nothing has checked."""
    guess = _GUESSED_TYPE.match(text_of(pieces))
    length, kept = guess.end() if guess else 0, []
    for piece in pieces:
        if length < len(piece.text):
            kept.append(replace(piece, text=piece.text[length:], runners_up=None) if length > 0 else piece)
        length -= len(piece.text)
    return tuple(kept)


def _cased(pieces: Pieces, spec: MaskSpec) -> Pieces:
    """With the first letter that the form asks for, unless the first word is a name."""
    first, word = pieces[0], text_of(pieces).split()[0]
    other = first.text[:1].swapcase() + first.text[1:]
    is_plain = word.isalpha() and (word[1:].islower() or len(word) == 1)
    if is_plain and not re.fullmatch(spec.first, first.text) and re.fullmatch(spec.first, other):
        return (replace(first, text=other), *pieces[1:])
    return pieces
