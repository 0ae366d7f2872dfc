"""What the plug-ins' protocols share."""

from functools import partial

from fastapi import Request
from pydantic import Field

from lacuna.jobs.completion import Completion, Cursor
from lacuna.jobs.options import Body
from lacuna.server.transport import result_of, submit
from lacuna.session import SharedLacuna


class CompletionBody(Body):
    """Clients send -1 for no seed, and names of their own for the model."""

    model: str | None = None
    stop: str | list[str] | None = None
    stream: bool | None = None
    seed: int | None = Field(None, lt=2**63)
    temperature: float | None = Field(None, allow_inf_nan=False)


async def complete(editor: SharedLacuna, http: Request, cursor: Cursor, body: CompletionBody) -> tuple[str, Completion]:
    """Also gives the name of the model that serves it."""
    model = body.model if body.model in editor.models else editor.models[0]
    stops = [body.stop] if isinstance(body.stop, str) else body.stop or []
    seed = body.seed if body.seed is not None and body.seed >= 0 else editor.seed
    temperature = None if body.temperature is None else min(max(body.temperature, 0.0), 2.0)
    work = partial(cursor.complete, stops, seed, temperature)
    return model, cursor.without_model() or await result_of(submit(editor, work, http, model))
