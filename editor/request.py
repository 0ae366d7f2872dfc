"""A fill request, checked in one way for every surface."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from editor.document import Gap, checked_gaps, parse_shape
from editor.languages import detect_language, language_named
from editor.markers import find_markers
from model.errors import InputError
from model.frames import Settings

MOST_CHARACTERS = 2 * 2**20
# Seed 0 asks for the best guess. Any other seed asks for a variation, which needs some randomness.
VARIATION_TEMPERATURE = 0.6


@dataclass(frozen=True)
class FillRequest:
    text: str
    gaps: tuple[Gap, ...]
    language: str
    settings: Settings
    stream: bool = False


class _GapFields(BaseModel):
    model_config = ConfigDict(strict=True)
    start: int
    end: int
    shape: str | int | None = None


class _Fields(BaseModel):
    model_config = ConfigDict(strict=True)
    text: str
    gaps: list[_GapFields] | None = None
    language: str | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)
    temperature: float | None = Field(None, ge=0, le=2, allow_inf_nan=False)
    steps: int | None = Field(None, ge=1, le=256)
    stream: bool | None = None


def parse_fill_request(body: Any, filename: str | None = None, default_seed: int = 0) -> FillRequest:
    fields = _fields(body)
    text = fields.text
    if not text.strip("\ufeff \t\r\n"):
        raise InputError("The document is empty; give some text with a gap in it.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The document has {len(text):,} characters; give at most {MOST_CHARACTERS:,}.")
    if surrogate := re.search("[\ud800-\udfff]", text):
        raise InputError(f"The text has a lone surrogate at offset {surrogate.start()}; remove it.")
    if fields.gaps is None:
        gaps = find_markers(text)
    else:
        gaps = [Gap(gap.start, gap.end, parse_shape(gap.shape)) for gap in fields.gaps]
    seed = default_seed if fields.seed is None else fields.seed
    usual_temperature = VARIATION_TEMPERATURE if seed else 0.0
    return FillRequest(
        text=text,
        gaps=checked_gaps(text, gaps),
        language=language_named(fields.language) if fields.language else detect_language(text, filename),
        settings=Settings(
            seed=seed,
            temperature=usual_temperature if fields.temperature is None else fields.temperature,
            steps=fields.steps or Settings.steps,
        ),
        stream=bool(fields.stream),
    )


def _fields(body: Any) -> _Fields:
    if not isinstance(body, dict):
        raise InputError('The request must be a JSON object, such as {"text": "The [[gap]] sat down."}.')
    try:
        return _Fields.model_validate(body)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(step) for step in problem["loc"][:3])
        cause = "it should be an object" if problem["type"] == "model_type" else problem["msg"].replace("Input", "it")
        if problem["type"] == "missing":
            raise InputError(f"'{field}' is missing; add it to the request.") from None
        raise InputError(f"'{field}' is not valid: {cause}.") from None
