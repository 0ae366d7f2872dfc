"""A request for a job, checked in one way for every surface."""

import re
from dataclasses import dataclass, replace
from typing import Any

from lacuna.jobs.options import BODIES, FillBody, GapBody, SelectionBody, validated
from lacuna.languages.detection import PROSE, detect_language, language_named
from lacuna.model.errors import InputError
from lacuna.model.types import SamplingParams
from lacuna.text.document import MOST_TOKENS, Gap, Span, checked_gaps, checked_span, parse_shape
from lacuna.text.markers import USUAL_MARKER, find_markers

MOST_CHARACTERS = 2 * 2**20
# Seed 0 asks for the best guess. Any other seed asks for a variation, which needs some randomness.
VARIATION_TEMPERATURE = 0.6
USUAL_STRENGTH = 0.35
_DOCUMENTED_LANGUAGES = ("python", "javascript", "jsx", "typescript", "tsx", "go", "rust", "java")


@dataclass(frozen=True)
class Request:
    job: str
    text: str
    language: str
    settings: SamplingParams
    selection: Span
    model: str | None = None
    stream: bool = False
    gaps: tuple[Gap, ...] = ()
    preamble: str = ""  # other text that the model may read before the document
    instruction: str = ""
    traceback: str = ""
    style: str | None = None
    strength: float = USUAL_STRENGTH
    most_suggestions: int = 5


def parse_request(job: str, body: Any, filename: str | None = None, default_seed: int = 0) -> Request:
    fields = validated(BODIES[job], body)
    text = checked_text(fields.text)
    instruction = (getattr(fields, "instruction", None) or "").strip()
    if not text.strip("\ufeff \t\r\n") and not (instruction and job == "rewrite"):
        raise EmptyDocumentError(f"The document is empty; give some text{' with a gap in it' * (job == 'fill')}.")
    seed = default_seed if fields.seed is None else fields.seed
    usual_temperature = VARIATION_TEMPERATURE if seed or (job == "rewrite" and not instruction) else 0.0
    request = Request(
        job=job,
        text=text,
        language=language_named(fields.language) if fields.language else detect_language(text, filename),
        settings=SamplingParams(
            seed=seed,
            temperature=usual_temperature if fields.temperature is None else fields.temperature,
            steps=fields.steps or SamplingParams.steps,
            from_left=fields.order == "left-to-right",
        ),
        selection=(0, len(text)),
        model=fields.model,
        instruction=instruction,
        stream=bool(fields.stream),
        **fields.model_dump(include={"traceback", "style", "strength"}, exclude_none=True),
    )
    _check_language(request)
    if isinstance(fields, FillBody):
        return replace(request, gaps=_gaps(fields))
    if isinstance(fields, SelectionBody) and fields.selection:
        span = checked_span(text, (fields.selection.start, fields.selection.end), "selection")
        if not text[slice(*span)].strip():
            raise InputError("The selection holds no text; select some, or leave the selection out.")
        return replace(request, selection=span)
    return request


def checked_text(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The document has {len(text):,} characters; give at most {MOST_CHARACTERS:,}.")
    if surrogate := re.search("[\ud800-\udfff]", text):
        raise InputError(f"The text has a lone surrogate at offset {surrogate.start()}; remove it.")
    return text


class EmptyDocumentError(InputError):
    pass


class WrongLanguageError(InputError):
    """The job has nothing to do in this kind of text."""


def _check_language(request: Request) -> None:
    if request.job == "fix" and request.language == PROSE:
        raise WrongLanguageError("This reads as prose, not code; proofread it instead, or name its language.")
    if request.job == "docstrings" and request.language not in _DOCUMENTED_LANGUAGES:
        raise WrongLanguageError(
            f"Docstrings need Python, JavaScript, TypeScript, Go, Rust or Java, and this reads as {request.language}; "
            "name its language if that is wrong."
        )


def _gaps(fields: FillBody) -> tuple[Gap, ...]:
    if fields.gaps is None:
        marker = USUAL_MARKER if fields.marker is None else fields.marker
        gaps = checked_gaps(fields.text, find_markers(fields.text, marker), marker)
    else:
        gaps = checked_gaps(fields.text, map(_gap, fields.gaps), USUAL_MARKER)
    if fields.words:
        if len(gaps) > 1:
            raise InputError(f"Words to include need one gap, and there are {len(gaps)}; fill that gap by itself.")
        gaps = (replace(gaps[0], words=tuple(fields.words)),)
    if any(gap.words and (gap.shape == "word" or isinstance(gap.shape, int) or gap.pieces) for gap in gaps):
        raise InputError("Words to include need a gap of free length; use a sentence, a paragraph or a plain gap.")
    return gaps


def _gap(body: GapBody) -> Gap:
    if body.pieces is not None and body.pieces.count(None) > MOST_TOKENS:
        raise InputError(f"A gap asks for {body.pieces.count(None)} tokens; ask for at most {MOST_TOKENS}.")
    pieces = None if body.pieces is None else tuple(body.pieces)
    return Gap(body.start, body.end, parse_shape(body.shape), tuple(body.words or ()), pieces)
