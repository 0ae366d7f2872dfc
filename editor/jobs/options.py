"""The options that jobs share. A job's command, its route and its method in Python all take the same ones."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, with_config
from typing_extensions import TypedDict

from lacuna.errors import InputError, NothingToDoError
from lacuna.languages import Language
from lacuna.model.types import USUAL_STEPS, SamplingParams
from lacuna.text.document import Span, checked_span

# Seed 0 asks for the best guess. Any other seed asks for a variation, which needs some randomness.
VARIATION_TEMPERATURE = 0.6

Instruction = Annotated[str, StringConstraints(max_length=2000)]
_Temperature = Annotated[float, Field(ge=0, le=2, allow_inf_nan=False)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True)


@with_config(strict=True, extra="forbid")
class Range(TypedDict):
    """Offsets are code points in the text."""

    start: int
    end: int


class Options(Body):
    # A misspelt selection would otherwise mean the whole text.
    model_config = ConfigDict(extra="forbid")

    language: str | None = Field(default=None, description="prose or a Pygments alias. Detected when left out.")
    seed: int | None = Field(default=None, ge=0, lt=2**63)
    temperature: _Temperature | None = Field(default=None, description=f"0 for seed 0, else {VARIATION_TEMPERATURE}.")
    steps: int | None = Field(default=None, ge=1, le=256, description=f"The most for one canvas ({USUAL_STEPS}).")
    order: Literal["confidence", "left-to-right"] | None = None

    def check(self, text: str, language: Language) -> None:
        """Refuses a text that the job cannot work on, before any model is loaded."""
        if is_blank(text):
            raise NothingToDoError("The document is empty; give some text.")

    def span_in(self, text: str) -> Span:
        return 0, len(text)

    @property
    def wants_variety(self) -> bool:
        """Even with seed 0."""
        return False

    def sampling_params(self, default_seed: int) -> SamplingParams:
        seed, order = default_seed if self.seed is None else self.seed, self.order or "confidence"
        usual = VARIATION_TEMPERATURE if seed or self.wants_variety else 0.0
        temperature = usual if self.temperature is None else self.temperature
        return SamplingParams(seed, temperature, self.steps or USUAL_STEPS, order)


class SelectionOptions(Options):
    selection: Range | None = Field(default=None, description="The part to work on. All of the text when left out.")

    def span_in(self, text: str) -> Span:
        if self.selection is None:
            return 0, len(text)
        span = checked_span(text, (self.selection["start"], self.selection["end"]), "selection")
        if not text[slice(*span)].strip():
            raise InputError("The selection holds no text; select some, or leave the selection out.")
        return span


def is_blank(text: str) -> bool:
    return not text.strip("\ufeff \t\r\n")


def refusal(problem: Mapping[str, Any], place: Sequence[str | int]) -> InputError:
    """One sentence for one of pydantic's errors."""
    field = ".".join(map(str, place[:3]))
    if problem["type"] == "missing":
        return InputError(f"'{field}' is missing; add it to the request.")
    if problem["type"] == "extra_forbidden":
        return InputError(f"'{field[:60]}' is not a field of this request; check its spelling, or leave it out.")
    causes = {
        "dict_type": "it should be an object",
        "string_pattern_mismatch": "it should be a word or a short phrase",
        "string_unicode": "it has a lone surrogate",
    }
    return InputError(f"'{field}' is not valid: {causes.get(problem['type'], problem['msg'].replace('Input', 'it'))}.")
