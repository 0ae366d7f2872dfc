"""One docstring: the summary, and then all other descriptions on one canvas, in the parser's skeleton.

Linters want every entry or none. So if one description is empty or unsure, or the code does not bear it out, the
summary stands alone.
"""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from lacuna.events import Alternative, Edit, Frame, GapState, Pieces, Proposed, pieces_between, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings import claims
from lacuna.jobs.docstrings.request import calls_of, prompt_for, shown_code
from lacuna.jobs.docstrings.templates import Blank, Template, bare, blanks_in, pieces_of, template_of
from lacuna.jobs.scoring import shares_of
from lacuna.jobs.writing import write
from lacuna.jobs.writing.ranking import Ranked
from lacuna.languages.definitions import Habits, is_third_person
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import Task

_CODE_IN_PROMPT = (1024, 1536, 4096)  # characters, for each effort
_LONGEST_DESCRIPTION = 160  # characters
_MOST_SUMMARIES = 4
_WORDINESS_NATS = 0.6  # given back for each token, or the shortest summary would always win
# A description that is less likely than this is often false. What raises an error is seldom mistaken.
_LEAST_NATS, _LEAST_NATS_FOR_ERROR = -4.5, -6.0
_MOST_INVENTED_NATS = 3.5
_LEAST_NATS_TO_STOP = -3.5
_UNFOUNDED_NATS = 100.0
_MOOD_NATS = 2.0  # for a summary that opens as the file's others do
_GUESSED_TYPE = re.compile(r"[\w.\[\], |]{1,40}: ")
# One sentence, without its full stop. A clause that trails it is where a model makes things up.
_ENDS = r'.*?(?=(?<!\be\.g)(?<!\bi\.e)\.[\s"*]|\n|"""| ?\*/|(?<=.{30}), (?:each|where|which|[a-z]+ing) %s)'
_ASIDE = r"|(?<=.{12}) \("  # in an entry, mostly a guess at a range or a type
# These could end or escape the string or comment, or be read as markup in it.
_UNSAFE = r'\W|(?:(?!\.[\s"*]|\n).)*(?:(?<!\.)"|[\\@<>{}&]|/\*)'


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
        self._code = "\n".join([code, job.source.text[slice(*definition.span)], *calls_of(job.outline, definition)])

    def write(self) -> Generator[Frame, None, Edit | None]:
        definition, job = self._definition, self._job
        template = self._template(bare(definition))
        (drafts,) = yield from self._drafts(template, {}, {1: str(template[0])}, _ENDS % "")
        if not (summaries := self._ranked(drafts, "")[:_MOST_SUMMARIES]):
            yield job.frame("done")
            return None
        texts = [_cased(pieces, template[1]) for _, pieces in summaries]
        # Sections would only say again what such a summary says.
        is_all = claims.promises_result(text_of(texts[0])) and not (definition.parameters or definition.raises)
        details = (yield from self._details(texts[0])) if self._habits.lists_entries and not is_all else []
        template = self._template(definition) if details else template
        versions = [_filled(template, [summary, *details]) for summary in texts]
        yield job.frame("done", [job.state(definition.place, versions[0])])
        job.tokens += sum(map(len, [texts[0], *details]))
        best, *others = (
            Alternative(text_of(pieces), round(score, 6), it.origin if job.model.guides_used else None, it)
            for pieces, score in zip(versions, shares_of([merit for merit, _ in summaries]), strict=True)
            for it in [Proposed.of(pieces)]
        )
        return Edit.offering(*definition.place, best, others)

    def _drafts(
        self, template: Template, written: Mapping[int, Pieces], openings: Mapping[int, str], ends: str
    ) -> Generator[Frame, None, list[list[Ranked]]]:
        """For the blanks that have an opening, which is what a guide reads of the docstring before each."""
        job, place = self._job, self._definition.place
        (before, after), tasks = job.around(place), list[Task]()
        texts = [it if isinstance(it, str) else text_of(written.get(at, ())) for at, it in enumerate(template)]
        for earlier, at in zip([None, *openings], openings, strict=False):
            blank, follows = template[at], None if earlier is None else "".join(texts[earlier + 1 : at])
            assert isinstance(blank, Blank)
            task = Task(before + "".join(texts[:at]), "".join(texts[at + 1 :]) + after, blank.kind, follows=follows)
            tasks.append(
                replace(
                    task,
                    prompt=self._prompt,
                    opening=openings[at],
                    ends=ends,
                    refuses=_UNSAFE,
                    longest=_LONGEST_DESCRIPTION,
                )
            )

        def states(gaps: Sequence[Pieces]) -> list[GapState]:
            return [job.state(place, pieces_of(template, {**written, **dict(zip(openings, gaps, strict=True))}))]

        return (yield from write(job, tasks, states))

    def _ranked(self, drafts: Sequence[Ranked], name: str) -> list[tuple[float, Pieces]]:
        ranked = []
        for each in (each for each in drafts if each.text.strip() and not re.match(_UNSAFE, each.text)):
            holds, likelihood = self._holds(each.text, name), each.likelihood
            # With no guide to read it, every description is in doubt, so the best is offered all the same.
            merit = each.features.get("denoiser", 0.0) - _UNFOUNDED_NATS * (not holds)
            if likelihood:
                invented = claims.invented_nats(each.text, likelihood, self._code)
                may_stop = each.draft.is_whole or likelihood.between(len(each.text)) > _LEAST_NATS_TO_STOP
                if invented >= _MOST_INVENTED_NATS or not (holds and may_stop):
                    continue
                merit = likelihood.between() - invented
            merit += _WORDINESS_NATS * len(each.pieces)
            ranked.append(
                (merit + _MOOD_NATS * (is_third_person(each.text) == self._habits.is_third_person), each.pieces)
            )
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
            drafted = yield from self._drafts(template, written, openings, _ENDS % _ASIDE)
            for (at, each), drafts in zip(wanted.items(), drafted, strict=True):
                least = _LEAST_NATS_FOR_ERROR if each.entry.raises else _LEAST_NATS
                sure = [it for it in drafts if not it.likelihood or (it.draft.log_probability or 0.0) > least]
                is_type = template[at] == Blank("type")
                ranked = [it.pieces for it in sure if it.draft.is_whole] if is_type else []
                said = {"", *(text_of(written[other]).lower() for other in wanted if other in written)}
                ranked = ranked or [_untyped(pieces) for _, pieces in self._ranked(sure, each.name)]
                new = [pieces for pieces in ranked if text_of(pieces).lower() not in said]
                if not (best := next(iter(new or ranked * (not any(it.likelihood for it in drafts))), ())):
                    return []
                written[at] = _cased(best, template[at])
        return [written[at] for at in places]

    def _holds(self, text: str, name: str) -> bool:
        definition, own = self._definition, self._definition.name
        if any(claims.misstates_default(text, it) for it in definition.parameters if it.name == name):
            return False
        if claims.promises_result(text) and definition.result_type and not (name or definition.gives):
            return False
        if not name and (text.startswith(f"{own}:") or claims.asks_another_question(text, own)):
            return False
        if claims.hides_stub(text, definition.stub) and not (name and name in definition.raises):
            return False
        is_informative = claims.is_informative(text, name or own * (own in text))
        return is_informative and not claims.dangles(text) and claims.is_supported(text, self._code)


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
