"""One fill at a cursor, as editor plug-ins ask for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from lacuna.events import reply_of
from lacuna.jobs.fill import fill
from lacuna.jobs.fill.options import FillOptions, GapBody
from lacuna.languages.detection import detect_language
from lacuna.text.document import checked_text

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


@dataclass(frozen=True)
class Cursor:
    before: str
    after: str
    most_tokens: int | None
    other_files: Sequence[str] = ()

    def without_model(self) -> Completion | None:
        """The answer, where there is nothing to write."""
        if checked_text(self.before + self.after).strip() and self.most_tokens != 0:
            return None
        return Completion(ending="limit" if self.most_tokens == 0 else "whole")

    def complete(
        self, stops: Sequence[str], seed: int, temperature: float | None, model: "Inference"
    ) -> Iterator[Completion]:
        nearby = self.before[-_NEARBY_CHARACTERS:] + self.after[:_NEARBY_CHARACTERS]
        language, place = detect_language(nearby), len(self.before)
        ends_line = not language.is_prose and self.before.rpartition("\n")[2].strip() and self.after[:1] in "\r\n"
        gap = GapBody(start=place, end=place, shape="line" if ends_line else None)
        options = FillOptions(gaps=[gap], language=language.name, temperature=temperature)
        preamble = checked_text("".join(f"{other.rstrip()}\n\n" for other in self.other_files)[-_NEARBY_CHARACTERS:])
        request = fill.request(self.before + self.after, options, seed)
        # Code that is being typed may be unfinished.
        reply = reply_of(replace(request, run=partial(fill.run, preamble=preamble), keeps=None).events(model))
        result = Completion(reply.edits[0].text if reply.edits else "", seconds=reply.stats.seconds)
        starts = model.token_starts(result.text)
        if self.most_tokens is not None and len(starts) > self.most_tokens:
            result = replace(result, text=result.text[: starts[self.most_tokens]], ending="limit")
        if stop := min((word for word in stops if word and word in result.text), key=result.text.index, default=""):
            result = replace(result, text=result.text.partition(stop)[0], ending="stop", stop_word=stop)
        tokens = sum(start < len(result.text) for start in starts)
        yield replace(result, tokens=tokens, context_tokens=min(model.count_tokens(preamble + nearby), model.window))
