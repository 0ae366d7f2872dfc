"""One fill at a cursor, as editor plug-ins ask for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fastapi import Request as HttpRequest
from pydantic import Field

from lacuna.engine import Engine
from lacuna.events import Reply
from lacuna.jobs.catalog import run_job
from lacuna.jobs.context import Events
from lacuna.jobs.options import Body
from lacuna.jobs.spec import checked_text, parse_request
from lacuna.languages.detection import PROSE, detect_language
from lacuna.model.denoiser import Denoiser
from lacuna.server.transport import final_reply, submit
from lacuna.text.document import Edit

_NEARBY_CHARACTERS = 3000


class CompletionBody(Body):
    """What both protocols share. Clients send -1 for no seed, and names of their own for the model."""

    model: str | None = None
    stop: str | list[str] | None = None
    stream: bool | None = None
    seed: int | None = Field(None, lt=2**63)
    temperature: float | None = Field(None, allow_inf_nan=False)


@dataclass(frozen=True)
class Cursor:
    before: str
    after: str
    most_tokens: int | None
    other_files: Sequence[str] = ()


@dataclass
class Completion:
    model: str
    text: str = ""
    ending: Literal["whole", "stop", "limit"] = "whole"
    stop_word: str = ""
    tokens: int = 0
    context_tokens: int = 0
    seconds: float = 0.0


async def complete(engine: Engine, http: HttpRequest, cursor: Cursor, body: CompletionBody, seed: int) -> Completion:
    completion = Completion(body.model if body.model in engine.models else engine.models[0])
    text = checked_text(cursor.before + cursor.after)
    if cursor.most_tokens == 0 or not text.strip():
        completion.ending = "limit" if cursor.most_tokens == 0 else "whole"
        return completion
    nearby = cursor.before[-_NEARBY_CHARACTERS:] + cursor.after[:_NEARBY_CHARACTERS]
    language, place = detect_language(nearby), len(cursor.before)
    ends_line = language != PROSE and cursor.before.rpartition("\n")[2].strip() and cursor.after[:1] in ("", "\r", "\n")
    fields = {
        "text": text,
        "gaps": [{"start": place, "end": place, "shape": "line" if ends_line else None}],
        "language": language,
        "seed": body.seed if body.seed is not None and body.seed >= 0 else seed,
        "temperature": None if body.temperature is None else min(max(body.temperature, 0.0), 2.0),
    }
    preamble = checked_text("".join(f"{other.rstrip()}\n\n" for other in cursor.other_files)[-_NEARBY_CHARACTERS:])
    request = replace(parse_request("fill", fields), preamble=preamble)

    def job(denoiser: Denoiser, interrupt: Callable[[], None]) -> Events:
        completion.context_tokens = min(len(denoiser.vocabulary.encode(preamble + nearby)), denoiser.window)
        for event in run_job(request, denoiser, interrupt):
            if isinstance(event, Reply):
                _cut(completion, event.edits, cursor.most_tokens, body.stop, denoiser)
            yield event

    completion.seconds = (await final_reply(submit(engine, job, http, completion.model))).stats.seconds
    return completion


def _cut(
    completion: Completion, edits: Sequence[Edit], most: int | None, stop: str | list[str] | None, denoiser: Denoiser
) -> None:
    text = edits[0].text if edits else ""
    tokens, offsets = denoiser.vocabulary.split(text)
    if most is not None and len(tokens) > most:
        text, completion.ending = text[: offsets[most]], "limit"
    stops = [word for word in ([stop] if isinstance(stop, str) else stop or []) if word and word in text]
    if stops:
        completion.ending, completion.stop_word = "stop", min(stops, key=text.index)
        text = text[: text.index(completion.stop_word)]
    completion.text = text
    completion.tokens = sum(offset < len(text) for offset in offsets[: len(tokens)])
