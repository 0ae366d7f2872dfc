"""The JSON bodies of the jobs. The OpenAPI description is made from these."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lacuna.model.errors import InputError
from lacuna.text.document import MOST_TOKENS

Words = Annotated[
    list[Annotated[str, StringConstraints(pattern=r"^\S+( \S+)*$", max_length=40)]],
    Field(max_length=8, description="Words that the fill must contain, in this order."),
]
Instruction = Annotated[str, StringConstraints(max_length=2000)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Temperature = Annotated[float, Field(ge=0, le=2, allow_inf_nan=False)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True)


class Range(Body):
    """Offsets are code points in the text."""

    start: int
    end: int


class GapBody(Range):
    shape: str | int | None = Field(None, description="word, sentence, paragraph, line, block or a number of tokens.")
    words: Words | None = None
    pieces: list[Annotated[str, Field(max_length=8000)] | None] | None = Field(
        None,
        max_length=2 * MOST_TOKENS,
        description="A part-written fill: text to keep, and null for each token to draw.",
    )


class JobBody(Body):
    text: str
    language: str | None = Field(None, description="prose or a Pygments alias. Detected when left out.")
    model: str | None = Field(None, description="One of the models that the server was started with.")
    seed: Seed | None = None
    temperature: Temperature | None = None
    steps: int | None = Field(None, ge=1, le=256, description="The most steps for one block.")
    order: Literal["confidence", "left-to-right"] | None = None
    stream: bool | None = Field(None, description="Send server-sent events: frames, then a result or an error.")


class FillBody(JobBody):
    gaps: list[GapBody] | None = Field(None, description="With these, markers in the text are plain text.")
    marker: str | None = Field(None, max_length=40, description="Stands for [[gap]] in the text.")
    words: Words | None = None
    instruction: Instruction | None = Field(None, description="A hint that the model reads, and the text never gets.")


class SelectionBody(JobBody):
    selection: Range | None = Field(None, description="The part to work on. All of the text when left out.")


class FixBody(SelectionBody):
    traceback: str | None = Field(None, max_length=100_000, description="An error report that names lines of the text.")


class DocstringsBody(SelectionBody):
    style: Literal["google", "numpy", "sphinx"] | None = Field(None, description="Follows the file when left out.")


class RewriteBody(SelectionBody):
    strength: float | None = Field(None, gt=0, le=1, description="The share of words to mask again.")
    instruction: Instruction | None = Field(
        None, description="How to change the selection. Only a hint, for a model that cannot follow instructions."
    )


BODIES: dict[str, type[JobBody]] = {
    "fill": FillBody,
    "fix": FixBody,
    "docstrings": DocstringsBody,
    "proofread": SelectionBody,
    "rewrite": RewriteBody,
}

AnyBody = TypeVar("AnyBody", bound=Body)


def validated(kind: type[AnyBody], body: Any) -> AnyBody:
    if not isinstance(body, dict):
        raise InputError('The request must be a JSON object, such as {"text": "The [[gap]] sat down."}.')
    try:
        return kind.model_validate(body)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(step) for step in problem["loc"][:3])
        if problem["type"] == "missing":
            raise InputError(f"'{field}' is missing; add it to the request.") from None
        causes = {
            "model_type": "it should be an object",
            "string_pattern_mismatch": "it should be a word or a short phrase",
            "string_unicode": "it has a lone surrogate",
        }
        cause = causes.get(problem["type"], problem["msg"].replace("Input", "it"))
        raise InputError(f"'{field}' is not valid: {cause}.") from None
