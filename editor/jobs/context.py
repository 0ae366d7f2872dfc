"""One job on one request: its clock, its counts, and its way to the model."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from lacuna.events import Frame, GapState, Heat, Pieces, Reply, Stats, Suggestion
from lacuna.jobs.hints import with_hint
from lacuna.jobs.spec import Request
from lacuna.languages.detection import PROSE
from lacuna.languages.outline import whole_statements
from lacuna.model.denoiser import Denoiser
from lacuna.model.passage import Passage
from lacuna.model.sampling.infill import Judge, denoise
from lacuna.model.types import Outcome, Part, Phase, SamplingParams, Snapshot
from lacuna.text.document import Edit, Span, apply_edits
from lacuna.text.english import reads_as_english
from lacuna.text.normalized import NormalizedText
from lacuna.verify.syntax import problems_in

Events = Iterator[Frame | Reply]

# On each side. More than the model's window holds, so that the parser can see whole functions.
CONTEXT_CHARACTERS = 4000


class JobContext:
    def __init__(self, request: Request, denoiser: Denoiser, interrupt: Callable[[], None]) -> None:
        self.request, self.denoiser, self.interrupt = request, denoiser, interrupt
        self.tokens = 0
        self.progress: float | None = None
        self.notes: list[str] = []
        self._steps = 0
        self._passage: Passage | None = None
        self._started = time.perf_counter()

    @cached_property
    def source(self) -> NormalizedText:
        return NormalizedText(self.request.text, self.request.language)

    @property
    def selection(self) -> Span:
        """In the source's offsets."""
        return self.source.span_of(self.request.selection)

    def around(self, span: Span, characters: int = CONTEXT_CHARACTERS) -> tuple[str, str]:
        text, (start, end) = self.source.text, span
        return text[max(0, start - characters) : start], text[end : end + characters]

    def statements_around(self, span: Span) -> tuple[str, str]:
        """As much code on each side as can parse with the span."""
        before, after = self.around(span)
        is_cut_after = span[1] + len(after) < len(self.source.text)
        return whole_statements(before, after, cut_before=len(before) < span[0], cut_after=is_cut_after)

    def note_if_foreign(self, offset: int) -> None:
        if self.denoiser.vocabulary.is_only_english and not reads_as_english(self.request.text, offset):
            self.notes.append(
                "This text does not read as English, which is all that this model knows; "
                "use a multilingual one, such as --model FacebookAI/xlm-roberta-base."
            )

    def count_tokens(self, text: str) -> int:
        return len(self.denoiser.vocabulary.encode(text))

    def denoise(
        self,
        parts: Sequence[Part],
        judge: Judge,
        states: Callable[[tuple[Pieces, ...]], Iterable[GapState]],
        settings: SamplingParams | None = None,
    ) -> Generator[Frame, None, list[Outcome]]:
        """`states` turns the holes' pieces into the gaps that a frame shows."""
        parts = with_hint(parts, self.request.instruction, self.request.language)
        for event in denoise(
            self.denoiser, parts, settings or self.request.settings, judge, self.interrupt, self._steps
        ):
            if not isinstance(event, Snapshot):
                return event
            yield self.shown(event, states(event.holes))
        return []

    def shown(self, snapshot: Snapshot, gaps: Iterable[GapState]) -> Frame:
        self._steps = snapshot.passes
        return self.frame(snapshot.phase, gaps)

    def breaks_code(self, span: Span, new: str) -> bool:
        if self.request.language == PROSE:
            return False
        before, after = self.statements_around(span)
        old, now = (
            problems_in(before + middle + after, self.request.language)
            for middle in (self.source.text[slice(*span)], new)
        )
        return now.syntax > old.syntax or now.names > old.names

    @contextmanager
    def reviewing(self, span: Span, context_characters: int = CONTEXT_CHARACTERS) -> Iterator[Passage]:
        before, after = self.around(span, context_characters)
        self._passage = passage = Passage(self.denoiser, before, self.source.text[slice(*span)], after, self.interrupt)
        try:
            yield passage
        finally:
            self._steps += passage.passes
            self._passage = None

    def frame(self, phase: Phase, gaps: Iterable[GapState] = (), heat: Sequence[Heat] | None = None) -> Frame:
        steps = self._steps + (self._passage.passes if self._passage else 0)
        return Frame(steps, phase, tuple(gaps), self._seconds(), self.tokens, self.progress, self._original_heat(heat))

    def reply(
        self, edits: Iterable[Edit], suggestions: Sequence[Edit] | None = None, heat: Sequence[Heat] | None = None
    ) -> Reply:
        """Edits and suggestions are in the request's offsets."""
        ordered = tuple(sorted(edits, key=lambda edit: (edit.start, edit.end)))
        return Reply(
            apply_edits(self.request.text, ordered),
            ordered,
            Stats(self._steps, self.tokens, self._seconds()),
            tuple(dict.fromkeys(self.notes)) or None,
            None if suggestions is None else tuple(Suggestion(s.start, s.end, s.text, s.score) for s in suggestions),
            self._original_heat(heat),
        )

    def _original_heat(self, heat: Sequence[Heat] | None) -> tuple[Heat, ...] | None:
        if heat is None:
            return None
        spans = [self.source.original_span((spot.start, spot.end)) for spot in heat]
        return tuple(replace(spot, start=start, end=end) for spot, (start, end) in zip(heat, spans, strict=True))

    def _seconds(self) -> float:
        return round(time.perf_counter() - self._started, 3)
