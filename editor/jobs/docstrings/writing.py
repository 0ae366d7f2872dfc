"""One docstring: the summary, and then all other descriptions on one canvas, in the parser's skeleton.

Linters want every entry or none. So if one description is empty or unsure, or the code does not bear it out, the
summary stands alone. A guide is small, so what it writes is cut short or dropped at any doubt. A served model is taken
at its word, and a doubt is only noted.
"""

import math
import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from lacuna.events import Alternative, Edit, Frame, GapState, Pieces, Proposed, pieces_between, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.claims import Facts, is_about_result, is_unclosed
from lacuna.jobs.docstrings.request import asking_again, prompt_for, shown_code
from lacuna.jobs.docstrings.templates import Blank, Template, bare, blanks_in, pieces_of, template_of
from lacuna.jobs.scoring import shares_of
from lacuna.jobs.writing import write
from lacuna.jobs.writing.ranking import Ranked
from lacuna.languages.definitions import Habits, is_third_person
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import Draft, Likelihood, Prompt, Task
from lacuna.text.english import is_small_word

_CODE_IN_PROMPT = (1024, 1536, 4096)  # characters, for each effort
_LONGEST_DESCRIPTION, _LONGEST_SERVED = 160, 400  # characters
_MOST_SUMMARIES = 4
_WORDINESS_NATS = 0.6  # given back for each token, or the shortest summary would always win
# A description that is less likely than this is often false. What raises an error is seldom mistaken.
_LEAST_NATS, _LEAST_NATS_FOR_ERROR = -4.5, -6.0
_MOST_INVENTED_NATS = 3.5
_LEAST_NATS_TO_STOP = -3.5
_FAR_FETCHED_NATS = 3.0
_UNFOUNDED_NATS = 100.0
_MOOD_NATS = 2.0  # for a summary that opens as the file's others do
_GUESSED_TYPE = re.compile(r"[\w.\[\], |]{1,40}: ")
_REPEATS = "only repeats the name"
# One sentence, without its full stop.
_ENDS = r'.*?(?=(?<!\be\.g)(?<!\bi\.e)\.[\s"*]|\n|"""| ?\*/)'
_BREAKS_OUT = re.compile(r'\\|/\*|"""|\A[\s/*]')  # of its string or comment
# What may be markup there is not left to a small model either.
_MARKUP = r'(?:(?!\.[\s"*]|\n).)*(?:(?<!\.)"|[\\@<>{}&]|/\*)'
_UNSAFE, _UNSAFE_AFTER_WORDS = rf"\W|{_MARKUP}", rf"(?!,? [\w`]|,? ?\Z)|{_MARKUP}"


class _Wording(NamedTuple):
    merit: float
    pieces: Pieces
    fault: str | None  # to follow "it"
    author: str

    @property
    def text(self) -> str:
        return text_of(self.pieces)


@dataclass(frozen=True)
class _Description:
    """Of one parameter, the result or one exception. NumPy's result has two, since its type is written too."""

    entry: Definition  # with nothing else to describe
    name: str
    number: int  # among its entry's


class Docstring:
    def __init__(
        self, job: JobContext, definition: Definition, form: DocstringForm, style: str, habits: Habits
    ) -> None:
        self._job, self._definition, self._habits = job, definition, habits
        self._template = partial(template_of, form=form, style=style)
        code = shown_code(job.outline, definition, _CODE_IN_PROMPT[job.params.effort])
        self._prompt = prompt_for(job.outline, definition, code)
        self._facts = Facts(job.outline, definition, code)
        self.lacking = ""  # the entry for want of which the others were left out

    def write(self) -> Generator[Frame, None, Edit | None]:
        definition, job = self._definition, self._job
        template = self._template(bare(definition))
        if not (summaries := (yield from self._summaries(template))[:_MOST_SUMMARIES]):
            yield job.frame("done")
            return None
        self._note_doubt(summaries[0])
        texts = [_cased(it.pieces, template[1]) for it in summaries]
        # Sections would only say again what such a summary says.
        is_all = is_about_result(text_of(texts[0])) and not (definition.parameters or definition.raises)
        details = (yield from self._details(texts[0])) if self._habits.lists_entries and not is_all else []
        template = self._template(definition) if details else template
        versions = [_filled(template, [summary, *details]) for summary in texts]
        yield job.frame("done", [job.state(definition.place, versions[0])])
        job.tokens += sum(map(len, [texts[0], *details]))
        best, *others = (
            Alternative(text_of(pieces), round(score, 6), it.origin if job.model.guides_used else None, it)
            for pieces, score in zip(versions, shares_of([each.merit for each in summaries]), strict=True)
            for it in [Proposed.of(pieces)]
        )
        return Edit.offering(*definition.place, best, others)

    def _summaries(self, template: Template) -> Generator[Frame, None, list[_Wording]]:
        """Those that may be offered, the best first. Where none is sound, the writer gets a second try."""
        job, name = self._job, self._definition.name
        (drafts,) = yield from self._drafts(template, {}, {1: str(template[0])}, self._prompt)
        found = self._wordings(drafts, None)
        # What says more, but is far less likely than what says little, is mostly made up.
        plain = max((it.merit for it in found if it.author == "guide" and it.fault == _REPEATS), default=-math.inf)
        found = [it for it in found if it.merit > plain - _FAR_FETCHED_NATS]
        if found and (fault := (first := found[0]).fault):
            if first.author == "served":
                prompt = asking_again(self._prompt, first.text, fault)
                (drafts,) = yield from self._drafts(template, {}, {1: str(template[0])}, prompt)
                found = self._wordings(drafts, None) + found
            elif first.author == "guide" and fault == _REPEATS:
                found = (yield from self._going_on(template, first.pieces)) + found
        sound = [it for it in found if not it.fault]
        # With no guide to read it, all that the denoiser writes is in doubt, so its best is offered all the same.
        others = (it for it in found if it.author != "guide")
        doubted = [it for it in others if not self._facts.repeats_name(it.text, is_strict=it.author != "served")]
        if not (sound or doubted):
            cause = f': "{found[0].text}" {found[0].fault}' if found else ""
            job.notes.append(f"Nothing sure could be said of {name}, so it was left as it is{cause}.")
        return list({it.text: it for it in sound or doubted}.values())

    def _going_on(self, template: Template, start: Pieces) -> Generator[Frame, None, list[_Wording]]:
        """Asked again, a small model says the same. Kept from stopping, it tells how, or with what."""
        opening = str(template[0]) + text_of(start)
        (drafts,) = yield from self._drafts(template, {}, {1: opening}, self._prompt, start)
        return [it for it in self._wordings(drafts, None, start) if not it.fault]

    def _drafts(
        self,
        template: Template,
        written: Mapping[int, Pieces],
        openings: Mapping[int, str],
        prompt: Prompt,
        start: Pieces = (),
    ) -> Generator[Frame, None, list[list[Ranked]]]:
        """For the blanks that have an opening, which is what a guide reads of the docstring before each."""
        job, place = self._job, self._definition.place
        (before, after), tasks = job.around(place), list[Task]()
        texts = [it if isinstance(it, str) else text_of(written.get(at, ())) for at, it in enumerate(template)]
        for earlier, at in zip([None, *openings], openings, strict=False):
            blank, follows = template[at], None if earlier is None else "".join(texts[earlier + 1 : at])
            assert isinstance(blank, Blank)
            head, tail = "".join(texts[:at]) + text_of(start), "".join(texts[at + 1 :])
            tasks.append(
                replace(
                    Task(before + head, tail + after, blank.kind, follows=follows),
                    prompt=prompt,
                    opening=openings[at],
                    ends=_ENDS,
                    refuses=_UNSAFE_AFTER_WORDS if start else _UNSAFE,
                    longest=_LONGEST_SERVED if job.model.served else _LONGEST_DESCRIPTION - len(text_of(start)),
                )
            )

        def states(gaps: Sequence[Pieces]) -> list[GapState]:
            own = {at: start + pieces for at, pieces in zip(openings, gaps, strict=True)}
            return [job.state(place, pieces_of(template, {**written, **own}))]

        return (yield from write(job, tasks, states))

    def _wordings(self, drafts: Sequence[Ranked], entry: str | None, start: Pieces = ()) -> list[_Wording]:
        """The best first, and those with a fault last."""
        wordings = []
        for each in drafts:
            author = next(it for it in ("served", "guide", "denoiser") if f"by_{it}" in each.features)
            text, likelihood = text_of(pieces := start + each.pieces), each.likelihood
            is_unsafe = _BREAKS_OUT.search(text) if author == "served" else re.match(_UNSAFE, text)
            if not each.text.strip() or is_unsafe:
                continue
            merit, fault = each.features.get("denoiser", 0.0), self._fault_in(text, entry)
            is_cut = author != "served" and (author == "denoiser" or not each.draft.is_whole)
            if author != "served" and (is_unclosed(text) or (is_cut and is_small_word(text.rpartition(" ")[2]))):
                if likelihood:
                    continue
                merit -= _UNFOUNDED_NATS
            if likelihood:
                if is_cut and likelihood.between(len(each.text)) <= _LEAST_NATS_TO_STOP:
                    continue
                invented = self._facts.invented_nats(each.text, likelihood)
                fault = fault or ("is a guess" if invented >= _MOST_INVENTED_NATS else None)
                merit = likelihood.between() - invented
            merit += _WORDINESS_NATS * len(each.pieces)
            merit += _MOOD_NATS * (is_third_person(text) == self._habits.is_third_person)
            wordings.append(_Wording(merit, pieces, fault, author))
        return sorted(wordings, key=lambda it: (bool(it.fault), it.fault != _REPEATS, -it.merit))

    def _fault_in(self, text: str, entry: str | None) -> str | None:
        facts = self._facts
        if doubt := facts.doubt_about(text, entry):
            return doubt
        if entry is not None:
            return _REPEATS if facts.repeats_entry(text, entry) else None
        return _REPEATS if facts.repeats_name(text) or text.startswith(f"{self._definition.name}:") else None

    def _note_doubt(self, wording: _Wording) -> None:
        if wording.fault not in (None, _REPEATS):
            self._job.notes.append(f"Check the docstring of {self._definition.name}: it {wording.fault}.")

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
        """All of them, or none. A guide reads each as if its entry were the only one."""
        template, descriptions = self._template(self._definition), self._descriptions()
        first, *places = blanks_in(template)
        written = {first: summary}
        for number in sorted({each.number for each in descriptions}):
            wanted = {at: each for at, each in zip(places, descriptions, strict=True) if each.number == number}
            openings = {}
            for at, each in wanted.items():
                alone, earlier = self._template(each.entry), [written[at - 2]] if number else []
                openings[at] = text_of(_filled(alone[: blanks_in(alone)[number + 1]], [summary, *earlier]))
            drafted = yield from self._drafts(template, written, openings, self._prompt)
            for (at, each), drafts in zip(wanted.items(), drafted, strict=True):
                said = {text_of(written[other]).lower() for other in wanted if other in written}
                if not (best := self._detail(drafts, each, said, is_type=template[at] == Blank("type"))):
                    self.lacking = each.name or "the result"
                    return []
                written[at] = _cased(best, template[at])
        return [written[at] for at in places]

    def _detail(self, drafts: Sequence[Ranked], wanted: _Description, said: set[str], *, is_type: bool) -> Pieces:
        least = _LEAST_NATS_FOR_ERROR if wanted.entry.raises else _LEAST_NATS
        sure = [it for it in drafts if not it.likelihood or _nats_of(it.draft, it.likelihood) > least]
        whole = [it.pieces for it in sure if is_type and it.draft.is_whole and not _BREAKS_OUT.search(it.text)]
        if whole:
            return whole[0]
        found = self._wordings(sure, wanted.name)
        found = [it if it.author == "served" else it._replace(pieces=_untyped(it.pieces)) for it in found]
        new = [it for it in found if it.text and it.text.lower() not in said and not it.fault]
        if not (usable := new or [it for it in found if it.text and it.author != "guide"]):
            return ()
        self._note_doubt(usable[0])
        return usable[0].pieces


def _nats_of(draft: Draft, likelihood: Likelihood) -> float:
    """With its full stop. A draft that was cut short does not answer for the rest."""
    return draft.log_probability if draft.is_whole and draft.log_probability is not None else likelihood.between()


def _filled(template: Template, written: Sequence[Pieces]) -> Pieces:
    return pieces_of(template, dict(zip(blanks_in(template), written, strict=True)))


def _untyped(pieces: Pieces) -> Pieces:
    """Without a type in front, which nothing has checked."""
    guess = _GUESSED_TYPE.match(text := text_of(pieces))
    return pieces_between(pieces, guess.end(), len(text)) if guess else pieces


def _cased(pieces: Pieces, blank: str | Blank) -> Pieces:
    """With the first letter that the form asks for, unless the first word is a name."""
    first, word = pieces[0], text_of(pieces).split()[0]
    if blank == Blank("type") or not (word.isalpha() and (word[1:].islower() or len(word) == 1)):
        return pieces
    letter = first.text[:1].upper() if blank in (Blank("summary"), Blank("detail")) else first.text[:1].lower()
    return (replace(first, text=letter + first.text[1:]), *pieces[1:])
