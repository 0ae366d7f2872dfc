"""What the plug-ins' protocols share."""

import re
from functools import partial
from typing import Any

from fastapi import Request
from pydantic import Field

from lacuna.jobs.completion import Completion, Cursor
from lacuna.jobs.fill.references import OtherFile
from lacuna.jobs.options import Body
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.server.transport import result_of, submit
from lacuna.session import SharedLacuna, Urgency

# What a client puts before the prefix, before the suffix and at the end, for the model that it believes it has.
_TEMPLATES = (
    ("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
    ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
    ("<[fim-prefix]>", "<[fim-suffix]>", "<[fim-middle]>"),
    ("<|code_prefix|>", "<|code_suffix|>", "<|code_middle|>"),
    ("<PRE> ", " <SUF>", " <MID>"),
    ("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"),
)
_NEXT_FILE = re.compile(r"<\|?file_sep(?:arator)?\|?>|<\|?repo_name\|?>[^<\n]*")
_CODEGEEX_TURN = re.compile(r"(?s)<\|user\|>(.*<\|code_middle\|>)<\|assistant\|>\n?")
# Codestral's has the suffix first and no end. Other files go before the prefix, each under its name.
_CODESTRAL = re.compile(r"(?s)(?:<s>)?\[SUFFIX\](.*?)\[PREFIX\](.*)")
_CODESTRAL_FILE = re.compile(r"(?m)^\+{5} (.*)\n")


class CompletionBody(Body):
    """Clients send -1 for no seed, and names of their own for the model."""

    model: str | None = None
    guide: Any = None
    stop: str | list[str] | None = None
    stream: bool | None = None
    seed: int | None = Field(None, lt=2**63)
    temperature: float | None = Field(None, allow_inf_nan=False)


def cursor_in(prompt: str, suffix: str | None, most_tokens: int | None) -> Cursor:
    """Only a prompt with no suffix that starts or ends as a template does is one. Anywhere else a marker is text."""
    if not suffix and (sides := _CODESTRAL.fullmatch(prompt)):
        *others, before = _CODESTRAL_FILE.split(sides[2])[::2]
        return Cursor(before, sides[1], most_tokens, _as_files(others))
    marked = turn[1] if (turn := _CODEGEEX_TURN.fullmatch(prompt)) else prompt
    for *marks, closing in () if suffix else _TEMPLATES:
        if not (marked.endswith(closing) and all(mark in marked for mark in marks)):
            continue
        # Either side may come first: Seed-Coder and CodeGeeX were trained with the suffix there.
        first, second = sorted(marks, key=marked.index)
        head, _, rest = marked.removesuffix(closing).partition(first)
        one, _, other = rest.partition(second)
        before, after = (one, other) if first == marks[0] else (other, one)
        return Cursor(before, after, most_tokens, _as_files(_NEXT_FILE.split(head)))
    return Cursor(prompt, suffix or "", most_tokens)


def _as_files(texts: list[str]) -> list[OtherFile]:
    return [{"text": text} for text in texts if text.strip()]


async def complete(editor: SharedLacuna, http: Request, cursor: Cursor, body: CompletionBody) -> tuple[str, Completion]:
    """Also gives the name of the model that serves it."""
    model = body.model if body.model in editor.models else editor.models[0]
    stops = [body.stop] if isinstance(body.stop, str) else body.stop or []
    seed = body.seed if body.seed is not None and body.seed >= 0 else editor.seed
    temperature = None if body.temperature is None else min(max(body.temperature, 0.0), 2.0)
    guide = NO_GUIDE if body.guide == NO_GUIDE else None
    work = partial(cursor.complete, stops, seed, temperature)
    return model, cursor.without_model() or await result_of(
        submit(editor, work, http, model, guide, urgency=Urgency.TYPING)
    )
