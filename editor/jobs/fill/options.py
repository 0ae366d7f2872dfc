"""How a caller says where the gaps are."""

from dataclasses import replace
from typing import Annotated, NotRequired

from pydantic import Field, StringConstraints, with_config

from lacuna.errors import InputError, NothingToDoError
from lacuna.jobs.fill.references import MOST_FILES, OtherFile
from lacuna.jobs.options import Instruction, Options, Range, is_blank
from lacuna.languages import Language
from lacuna.text.document import MOST_TOKENS, Gap, checked_gaps, parse_shape
from lacuna.text.markers import USUAL_MARKER, find_markers

_Words = Annotated[list[Annotated[str, StringConstraints(pattern=r"^\S+( \S+)*$", max_length=40)]], Field(max_length=8)]
_Pieces = Annotated[list[Annotated[str, Field(max_length=8000)] | None], Field(max_length=2 * MOST_TOKENS)]


@with_config(strict=True, extra="forbid")
class GapBody(Range):
    """`pieces` is a part-written fill: text to keep, and null for each token to draw."""

    shape: NotRequired[Annotated[str | int | None, Field(description="A named shape, or a number of tokens.")]]
    words: NotRequired[_Words | None]
    pieces: NotRequired[_Pieces | None]


class FillOptions(Options):
    gaps: list[GapBody] | None = Field(default=None, description="With these, markers in the text are plain text.")
    marker: str | None = Field(default=None, max_length=40, description="Stands for [[gap]] in the text.")
    continues: bool | None = Field(default=None, description="Go on from the end of the text.")
    words: _Words | None = Field(default=None, description="Words that the fill must contain, in this order.")
    instruction: Instruction | None = Field(default=None, description="A hint that only the model reads.")
    notes: Instruction | None = Field(default=None, description="Characters, setting and style, to steer a story.")
    context: list[OtherFile] | None = Field(default=None, max_length=MOST_FILES, description="Other files, to read.")
    project: list[OtherFile] | None = Field(
        default=None, max_length=MOST_FILES, description="Other files, whose names a fill may use. No model reads them."
    )

    def check(self, text: str, language: Language) -> None:
        if is_blank(text):
            raise NothingToDoError("The document is empty; give some text with a gap in it.")
        self.gaps_in(text)

    def gaps_in(self, text: str) -> tuple[Gap, ...]:
        marker = USUAL_MARKER if self.marker is None or self.gaps is not None else self.marker
        given, end = find_markers(text, marker) if self.gaps is None else list(map(_gap, self.gaps)), len(text.rstrip())
        is_open = self.continues and all(gap.end < end for gap in given)
        gaps = checked_gaps(text, given + [Gap(end, end, "continue")] * bool(is_open), marker)
        if self.words:
            if len(gaps) > 1:
                raise InputError(f"Words to include need one gap, and there are {len(gaps)}; fill that gap by itself.")
            gaps = (replace(gaps[0], words=tuple(self.words)),)
        if any(gap.words and not _has_room(gap) for gap in gaps):
            raise InputError("Words to include need a gap of free length; use a sentence, a paragraph or a plain gap.")
        return gaps


def _has_room(gap: Gap) -> bool:
    return None in gap.pieces if gap.pieces else gap.shape != "word" and not isinstance(gap.shape, int)


def _gap(body: GapBody) -> Gap:
    pieces = None if (given := body.get("pieces")) is None else tuple(given)
    if pieces and pieces.count(None) > MOST_TOKENS:
        raise InputError(f"A gap asks for {pieces.count(None)} tokens; ask for at most {MOST_TOKENS}.")
    return Gap(body["start"], body["end"], parse_shape(body.get("shape")), tuple(body.get("words") or ()), pieces)
