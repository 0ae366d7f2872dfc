"""A docstring by both models: the summary, and then all other descriptions on one canvas, in the parser's skeleton.

Linters want every entry or none. So if one description is empty or unsure, or the code does not bear it out, the
summary stands alone.
"""

import re
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from lacuna.events import Alternative, Edit, Frame, GapState, Pieces, Proposed, pieces_between, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.claims import (
    asks_another_question,
    dangles,
    hides_stub,
    invented_nats,
    is_informative,
    is_supported,
    misstates_default,
    promises_result,
)
from lacuna.jobs.docstrings.request import calls_of, prompt_for, shown_code
from lacuna.jobs.docstrings.templates import Template, bare, blanks_in, pieces_of, template_of
from lacuna.jobs.effort import effort_for
from lacuna.jobs.fill.prose_drafts import ends_in_stop
from lacuna.jobs.scoring import shares_of
from lacuna.languages.definitions import Habits, is_third_person
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import REFUSED, Blank, Draft, Part, Search, Start, Unwritten, Work

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

_LONGEST_DESCRIPTION = 36  # tokens
_CHARACTERS_PER_TOKEN = 4
_CODE_IN_VIEW = 700  # characters, for the denoiser
_TOLERANCE = 1.0  # lower than in a story, since the denoiser does not understand the code
_WORDINESS_NATS = 0.6  # given back for each token, or the shortest summary would always win
# Of the descriptions that are less likely than this, about half are false. What raises an error is seldom mistaken.
_LEAST_NATS, _LEAST_NATS_FOR_ERROR = -2.6, -4.0
_MOST_INVENTED_NATS = 3.5
_LEAST_NATS_TO_STOP = -3.5
_MOOD_NATS = 2.0  # for a summary that opens as the file's others do
_GUESSED_TYPE = re.compile(r"[\w.\[\], |]{1,40}: ")
# A clause that trails a whole description, and is where a model makes things up.
_AFTERTHOUGHT = re.compile(r"(?<=.{30}), (?:each|where|which|[a-z]+ing) ")
# These could end or escape the string or comment, or be read as markup in it.
_UNSAFE = re.compile(r'["\\@<>{}&]|\*/|/\*|\A\W')


@dataclass(frozen=True)
class _Description:
    """Of one parameter, the result or one exception. NumPy's result has two, since its type is written too."""

    entry: Definition  # with nothing else to describe
    name: str
    number: int  # among its entry's

    @property
    def least_nats(self) -> float:
        return _LEAST_NATS_FOR_ERROR if self.entry.raises else _LEAST_NATS


class GuidedDocstring:
    def __init__(
        self,
        job: JobContext,
        guide: "Guidance",
        definition: Definition,
        form: DocstringForm,
        style: str,
        habits: Habits,
    ) -> None:
        self._job, self._guide, self._definition, self._habits = job, guide, definition, habits
        self._template, self._effort = partial(template_of, form=form, style=style), effort_for(job.params)
        code = shown_code(job.outline, definition, max(self._effort.window, 256) * _CHARACTERS_PER_TOKEN)
        self._prompt = prompt_for(job.outline, definition, code)
        self._code = "\n".join([code, job.source.text[slice(*definition.span)], *calls_of(job.outline, definition)])
        temperature, seed = job.params.temperature, job.params.seed
        self._search = Search(
            _LONGEST_DESCRIPTION, temperature, seed, _TOLERANCE, guessed=3, least_masks=4, looks_whole=ends_in_stop
        )
        before, after = job.around(definition.place, _CODE_IN_VIEW)
        self._around = (before[max(0, len(before) - max(0, definition.place[0] - definition.span[0]) - 40) :], after)

    def write(self) -> Generator[Frame, None, Edit | None]:
        if not (summaries := (yield from self._summaries())):
            yield self._job.frame("done")
            return None
        # Sections would only say again what such a summary says.
        is_all = promises_result(text_of(summaries[0][0])) and not (
            self._definition.parameters or self._definition.raises
        )
        details = (yield from self._details(summaries[0][0])) if self._habits.lists_entries and not is_all else []
        template = self._template(self._definition if details else bare(self._definition))
        yield self._job.frame("done", self._states(template, [summaries[0][0], *details]))
        self._job.tokens += sum(map(len, [summaries[0][0], *details]))
        alternatives = []
        for summary, score in summaries:
            proposed = Proposed.of(pieces := _filled(template, [summary, *details]))
            alternatives.append(Alternative(text_of(pieces), round(score, 6), proposed.origin, proposed))
        return Edit.offering(*self._definition.place, alternatives[0], alternatives[1:])

    def _summaries(self) -> Generator[Frame, None, list[tuple[Pieces, float]]]:
        start, blank, _ = template = self._template(bare(self._definition))
        assert isinstance(start, str) and isinstance(blank, Blank)  # noqa: PT018
        parts: list[Part] = [self._around[0], *template, self._around[1]]
        writing = self._guide.writing(Work(parts, self._prompt, _description_end, [Start(start)]), self._search)
        (drafts,) = yield from self._job.shown(writing.drafts(self._effort.drafts - 1), partial(self._states, template))
        ranked = self._ranked(start, drafts, "")[: self._effort.drafts]
        shares = shares_of([merit for merit, _ in ranked])
        return [(_cased(pieces, blank), share) for (_, pieces), share in zip(ranked, shares, strict=False)]

    def _ranked(self, start: str, drafts: Sequence[Draft], name: str) -> list[tuple[float, Pieces]]:
        """A draft may also stop wherever the guide could have, since what is false comes mostly at the end."""
        versions = {
            draft.text[:end]: (pieces_between(draft.pieces, 0, end), draft.is_whole and end == len(draft.text))
            for draft in sorted(drafts, key=lambda draft: -len(draft.text))
            for end in (word.end() for word in re.finditer(r"\S*[^\s,]", draft.text))
            if self._holds(draft.text[:end], name)
        }
        likelihoods = self._guide.score(self._prompt, [f"{start}{text}." for text in versions]) if versions else []
        ranked = []
        for (text, (pieces, is_whole)), likelihood in zip(versions.items(), likelihoods, strict=True):
            invented = invented_nats(text, len(start), likelihood, self._code)
            if invented < _MOST_INVENTED_NATS and (is_whole or likelihood.log_probabilities[-1] > _LEAST_NATS_TO_STOP):
                merit = likelihood.between() + _WORDINESS_NATS * len(likelihood.ends) - invented
                ranked.append((merit + _MOOD_NATS * (is_third_person(text) == self._habits.is_third_person), pieces))
        return sorted(ranked, key=lambda pair: -pair[0])

    def _descriptions(self) -> list[_Description]:
        """In the order of the docstring's blanks."""
        whole, none = self._definition, bare(self._definition)
        entries = [
            *((replace(none, parameters=(each,)), each.name) for each in whole.parameters),
            (replace(none, gives=whole.gives, result_type=whole.result_type), ""),
            *((replace(none, raises=(error,)), error) for error in whole.raises),
        ]
        counts = (len(blanks_in(self._template(entry))) - 1 for entry, _ in entries)
        return [_Description(*entry, n) for entry, count in zip(entries, counts, strict=True) for n in range(count)]

    def _details(self, summary: Pieces) -> Generator[Frame, None, list[Pieces]]:
        """All of them, or none. The guide reads each as if its entry were the only one."""
        template, descriptions = self._template(self._definition), self._descriptions()
        first, *places = blanks_in(template)
        written = {first: summary}
        for number in sorted({each.number for each in descriptions}):
            wanted = {at: each for at, each in zip(places, descriptions, strict=True) if each.number == number}
            starts = []
            for gap, (at, each) in enumerate(wanted.items()):
                alone, earlier = self._template(each.entry), [written[at - 2]] if number else []
                opening = _filled(alone[: blanks_in(alone)[number + 1]], [summary, *earlier])
                starts.append(Start(text_of(opening), gap=gap))
            parts = [
                text_of(written[at]) if at in written else Unwritten(3) if at in places and at not in wanted else item
                for at, item in enumerate(template)
            ]

            def states(gaps: Sequence[Pieces], wanted: Iterable[int] = wanted) -> list[GapState]:
                pieces = pieces_of(template, written | dict(zip(wanted, gaps, strict=True)))
                return [self._job.state(self._definition.place, pieces)]

            width = 2 if len(wanted) <= self._effort.drafts else 1
            search = replace(self._search, least_nats=min(each.least_nats for each in wanted.values()), guessed=width)
            work = Work([self._around[0], *parts, self._around[1]], self._prompt, _entry_end, starts)
            drafted = yield from self._job.shown(self._guide.writing(work, search).drafts(width, width), states)
            for (at, each), start, drafts in zip(wanted.items(), starts, drafted, strict=True):
                blank = template[at]
                assert isinstance(blank, Blank)
                said = {"", *(text_of(written[other]).lower() for other in wanted if other in written)}
                sure = [it for it in drafts if it.is_whole and it.log_probability > each.least_nats]
                ranked = (
                    [(0.0, it.pieces) for it in sure]
                    if blank.kind == "type"
                    else self._ranked(start.text, sure, each.name)
                )
                new = (pieces for _, own in ranked if text_of(pieces := _untyped(own)).lower() not in said)
                if not (best := next(new, ())):
                    return []
                written[at] = _cased(best, blank)
        return [written[at] for at in places]

    def _holds(self, text: str, name: str) -> bool:
        if any(misstates_default(text, each) for each in self._definition.parameters if each.name == name):
            return False
        if promises_result(text) and self._definition.result_type and not (name or self._definition.gives):
            return False
        own = self._definition.name
        if not name and (text.startswith(f"{own}:") or asks_another_question(text, own)):
            return False
        if hides_stub(text, self._definition.stub) and not (name and name in self._definition.raises):
            return False
        name = name or own * (own in text)
        return not dangles(text) and is_supported(text, self._code) and is_informative(text, name)

    def _states(self, template: Template, written: Sequence[Pieces]) -> list[GapState]:
        return [self._job.state(self._definition.place, _filled(template, written))]


def _filled(template: Template, written: Sequence[Pieces]) -> Pieces:
    return pieces_of(template, dict(zip(blanks_in(template), written, strict=True)))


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
    guess = _GUESSED_TYPE.match(text := text_of(pieces))
    return pieces_between(pieces, guess.end(), len(text)) if guess else pieces


def _cased(pieces: Pieces, blank: Blank) -> Pieces:
    """With the first letter that the form asks for, unless the first word is a name."""
    first, word = pieces[0], text_of(pieces).split()[0]
    if blank.kind == "type" or not (word.isalpha() and (word[1:].islower() or len(word) == 1)):
        return pieces
    letter = first.text[0].upper() if blank.kind in ("summary", "detail") else first.text[0].lower()
    return (replace(first, text=letter + first.text[1:]), *pieces[1:])
