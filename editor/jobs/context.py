"""A checked request, and one run of it: its clock, its counts, and its way to the model."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from lacuna.errors import InputError, NothingToDoError
from lacuna.events import Edit, Events, Frame, GapState, Heat, Pieces, Reply, Stats, Suggestion
from lacuna.jobs.guard import Keeps, guarded
from lacuna.jobs.options import Options
from lacuna.languages import Language
from lacuna.languages.excerpts import whole_statements
from lacuna.languages.outline import Outline, outline_of
from lacuna.model.types import Phase, SamplingParams, Snapshot
from lacuna.text.document import Span, apply_edits
from lacuna.text.english import reads_as_english
from lacuna.text.normalized import NormalizedText
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import problems_in

if TYPE_CHECKING:
    from lacuna.model.inference import Causal, Inference
    from lacuna.model.passage import Passage

# On each side. More than the model's window holds, so that the parser can see whole functions.
CONTEXT_CHARACTERS = 4000

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Request:
    run: Callable[..., Events]
    options: Options
    text: str
    language: Language
    selection: Span
    params: SamplingParams
    filename: str | None = None
    keeps: Keeps | None = None

    def events(self, model: "Inference") -> Events:
        job = JobContext(self, model)
        for event in self.run(job, self.options):
            # The user's own checks know better than a grammar.
            if isinstance(event, Reply) and job.keeps and not event.checks:
                event = guarded(event, self.text, self.language, job.keeps, model.interrupt)
            yield event


class JobContext:
    def __init__(self, request: Request, model: "Inference") -> None:
        if not (request.language.is_prose or model.reads_code):
            raise NothingToDoError("This model reads no line breaks, so it serves only prose; choose another.")
        self.model, self.language, self.params = model, request.language, request.params
        self.original, self.original_selection = request.text, request.selection
        self.filename, self.keeps = request.filename, request.keeps
        self.tokens = 0
        self.progress: float | None = None
        self.notes: list[str] = []
        self._started = time.perf_counter()

    @property
    def guide(self) -> "Causal | None":
        """A job that asks for it says so when it has to do without."""
        self.notes += filter(None, [self.model.caveat])
        return self.model.guide

    @cached_property
    def source(self) -> NormalizedText:
        return NormalizedText(self.original, prefers_tabs=self.language.prefers_tabs)

    @cached_property
    def outline(self) -> Outline:
        """Of the source."""
        return outline_of(self.source.text, self.language)

    @property
    def selection(self) -> Span:
        """In the source's offsets."""
        return self.source.span_of(self.original_selection)

    def around(self, span: Span, characters: int = CONTEXT_CHARACTERS) -> tuple[str, str]:
        text, (start, end) = self.source.text, span
        return text[max(0, start - characters) : start], text[end : end + characters]

    def statements_around(self, span: Span) -> tuple[str, str]:
        """As much code on each side as can parse with the span."""
        before, after = self.around(span)
        is_cut_after = span[1] + len(after) < len(self.source.text)
        return whole_statements(before, after, cut_before=len(before) < span[0], cut_after=is_cut_after)

    def note_if_foreign(self, offset: int) -> None:
        if self.model.is_only_english and not reads_as_english(self.original, offset):
            self.notes.append(
                "This text does not read as English, which is all that this model knows; "
                "use a multilingual one, such as --model FacebookAI/xlm-roberta-base."
            )

    def each(self, items: Sequence[_Item], start: float = 0.0, end: float = 1.0) -> Iterator[_Item]:
        """Moves the progress from `start` toward `end` as they are taken."""
        for number, item in enumerate(items):
            self.progress = round(start + (end - start) * number / len(items), 3)
            yield item

    def state(self, span: Span, pieces: Pieces) -> GapState:
        """A gap of the source, as a frame shows it."""
        return self.source.original_state(GapState(*span, pieces))

    def with_hint(self, before: str, hint: str) -> str:
        """The text before a gap, with the hint in a comment above the gap's line, or at the head of its paragraph."""
        if not (hint := " ".join(hint.split())):
            return before
        if self.language.is_prose:
            start = before.rfind("\n\n") + 2 if "\n\n" in before else 0
            return f"{before[:start]}({hint})\n{before[start:]}"
        start, indent = before.rfind("\n") + 1, " " * indent_width(before.rstrip().rpartition("\n")[2])
        return f"{before[:start]}{indent}{self.language.comment} {hint}\n{before[start:]}"

    def require_scores(self, verb: str) -> None:
        if not self.model.can_score:
            raise InputError(
                f"This model has no mask with which to score text, so it cannot {verb}; "
                "rewrite with an instruction instead, or choose another model."
            )

    def shown(
        self, snapshots: Generator[Snapshot, None, _Item], states: Callable[[Sequence[Pieces]], Iterable[GapState]]
    ) -> Generator[Frame, None, _Item]:
        """Turns the model's snapshots into frames, and gives its result. `states` places the pieces in the text."""
        while True:
            try:
                snapshot = next(snapshots)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            yield self.frame(snapshot.phase, states(snapshot.gaps))

    def breaks_code(self, span: Span, new: str) -> bool:
        if self.language.is_prose:
            return False
        before, after = self.statements_around(span)
        old, now = (problems_in(before + text + after, self.language) for text in (self.source.text[slice(*span)], new))
        return now.syntax > old.syntax or now.names > old.names

    def passage(self, span: Span, context_characters: int = CONTEXT_CHARACTERS) -> "Passage":
        before, after = self.around(span, context_characters)
        return self.model.passage(before, self.source.text[slice(*span)], after)

    def frame(self, phase: Phase, gaps: Iterable[GapState] = (), heat: Sequence[Heat] | None = None) -> Frame:
        steps, seconds = self.model.passes, self._seconds()
        return Frame(steps, phase, tuple(gaps), seconds, self.tokens, self.progress, self._original_heat(heat))

    def reply(
        self, edits: Iterable[Edit], suggestions: Sequence[Edit] | None = None, heat: Sequence[Heat] | None = None
    ) -> Reply:
        """Edits and suggestions are in the original's offsets."""
        ordered = tuple(sorted(edits, key=lambda edit: (edit.start, edit.end)))
        return Reply(
            apply_edits(self.original, ordered),
            ordered,
            Stats(self.model.passes, self.tokens, self._seconds(), self.model.guides_used or None),
            tuple(dict.fromkeys(self.notes)) or None,
            None if suggestions is None else tuple(Suggestion(s.start, s.end, s.text, s.score) for s in suggestions),
            self._original_heat(heat),
        )

    def _original_heat(self, heat: Sequence[Heat] | None) -> tuple[Heat, ...] | None:
        if heat is None:
            return None
        return tuple(Heat(*self.source.original_span((spot.start, spot.end)), spot.value) for spot in heat)

    def _seconds(self) -> float:
        return round(time.perf_counter() - self._started, 3)
