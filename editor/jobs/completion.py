"""One fill at a cursor, as editor plug-ins ask for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from lacuna.events import Frame, Reply
from lacuna.jobs.fill import fill
from lacuna.jobs.fill.options import FillOptions, GapBody
from lacuna.jobs.fill.references import BUDGET_TOKENS, LONGEST_FILE, MOST_FILES, OtherFile
from lacuna.languages.detection import language_of
from lacuna.languages.headers import header_depth
from lacuna.text.document import checked_text
from lacuna.text.whitespace import normalized

if TYPE_CHECKING:
    from lacuna.model.inference import Inference

_NEARBY_CHARACTERS = 3000


@dataclass(frozen=True)
class Completion:
    text: str = ""
    ending: Literal["whole", "stop", "limit"] = "whole"
    stop_word: str = ""
    tokens: int = 0
    context_tokens: int = 0
    seconds: float = 0.0
    reading_seconds: float = 0.0  # of those, until the first step of writing
    window: int = 0  # the most tokens of context
    held: str | None = None  # what speaks against it

    @property
    def warning(self) -> dict[str, str]:
        """For a reply. Neither protocol has a field for it, and clients pass over one that they do not know."""
        return {"held": self.held} if self.held else {}


@dataclass(frozen=True)
class Cursor:
    before: str
    after: str
    most_tokens: int | None
    other_files: Sequence[OtherFile] = ()
    language: str | None = None

    def without_model(self) -> Completion | None:
        """The answer, where there is nothing to write."""
        if checked_text(self.before + self.after).strip() and self.most_tokens != 0:
            return None
        return Completion(ending="limit" if self.most_tokens == 0 else "whole")

    def options(self, temperature: float | None = None) -> FillOptions:
        """Of the fill that it is."""
        language, place = language_of(self._nearby, self.language, None), len(self.before)
        ends_line = not language.is_prose and self.before.rpartition("\n")[2].strip() and self.after[:1] in "\r\n"
        # After a header, Fill knows whether a line or a whole body is due.
        is_line = ends_line and header_depth(normalized(self.before[-_NEARBY_CHARACTERS:]), language) is None
        gap = GapBody(start=place, end=place, shape="line" if is_line else None)
        others: list[OtherFile] = [
            {"text": checked_text(other["text"][:LONGEST_FILE]), "filename": (other.get("filename") or "")[-200:]}
            for other in self.other_files[-MOST_FILES:]
        ]
        # Chunks are parts of files, so they cannot tell what a file lacks.
        return FillOptions(gaps=[gap], language=language.name, temperature=temperature, context=others, project=[])

    @property
    def _nearby(self) -> str:
        return self.before[-_NEARBY_CHARACTERS:] + self.after[:_NEARBY_CHARACTERS]

    def complete(
        self, stops: Sequence[str], seed: int, temperature: float | None, model: "Inference"
    ) -> Iterator[Completion]:
        options = self.options(temperature)
        others = options.context or []
        # Code that is being typed may be unfinished.
        *frames, reply = replace(fill.request(self.before + self.after, options, seed), keeps=None).events(model)
        assert isinstance(reply, Reply)
        read = next((each.seconds for each in frames if isinstance(each, Frame) and each.step), 0.0)
        text, held = next(((edit.text, edit.held) for edit in reply.edits), ("", None))
        result = Completion(text, seconds=reply.stats.seconds, reading_seconds=read, held=held)
        starts = model.token_starts(result.text)
        if self.most_tokens is not None and len(starts) > self.most_tokens:
            result = replace(result, text=result.text[: starts[self.most_tokens]], ending="limit")
        if stop := min((word for word in stops if word and word in result.text), key=result.text.index, default=""):
            result = replace(result, text=result.text.partition(stop)[0], ending="stop", stop_word=stop)
        tokens = sum(start < len(result.text) for start in starts)
        extra = min(model.count_tokens("".join(each["text"] for each in others)[:_NEARBY_CHARACTERS]), BUDGET_TOKENS)
        context = min(model.count_tokens(self._nearby), model.window) + extra
        yield replace(result, tokens=tokens, context_tokens=context, window=model.window + BUDGET_TOKENS)
