"""The routes under /api/v1, and their OpenAPI description."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, TypeAdapter

from lacuna.errors import LacunaError
from lacuna.events import Frame, Reply, Status, as_json, reply_of
from lacuna.jobs import JOBS
from lacuna.jobs.notebook import opened
from lacuna.jobs.spec import JobSpec
from lacuna.server.transport import Aside, JsonRoute, Stream, result_of, server_event, submit
from lacuna.session import SharedLacuna


class Error(BaseModel):
    error: str


_STREAM = {"schema": {"type": "string", "description": "Any number of `frame` (Frame), then `result` or `error`."}}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Reply, "description": "The reply.", "content": {"text/event-stream": _STREAM}},
    400: {"model": Error, "description": "The request is wrong."},
    401: {"model": Error, "description": "The token is missing or wrong."},
    403: {"model": Error, "description": "The Host or Origin header names another site."},
    500: {"model": Error, "description": "The run failed."},
    503: {"model": Error, "description": "The queue is full, or the model could not be loaded. See Retry-After."},
    # Also keeps FastAPI from listing a 422, which no route gives.
    "default": {"model": Error, "description": "Any other refusal."},
}


def jobs_router(editor: SharedLacuna) -> APIRouter:
    router = APIRouter(route_class=JsonRoute)
    for spec in JOBS:
        _add_job(router, editor, spec)
    unready: dict[int | str, Any] = {503: {"model": Status, "description": "The model is loading, or failed to load."}}

    @router.get("/api/v1/health", operation_id="health", response_model=Status, responses=unready)
    async def health() -> Response:
        status = editor.status
        return JSONResponse(asdict(status), 200 if status.status == "ready" else 503)

    # The second path is where tools look first.
    for path in ("/api/v1/openapi.json", "/openapi.json"):
        router.get(path, include_in_schema=False)(lambda: description(router))
    return router


def description(router: APIRouter) -> dict[str, Any]:
    document = get_openapi(title="Lacuna", version="1", routes=router.routes, separate_input_output_schemas=False)
    # FastAPI sees neither the events of a stream that is optional, nor the guard in front of it.
    frames = TypeAdapter(list[Frame]).json_schema(ref_template="#/components/schemas/{model}")["$defs"]
    document["components"]["schemas"] |= frames
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return document | {"security": [{}, {"token": []}]}


def _add_job(router: APIRouter, editor: SharedLacuna, spec: JobSpec) -> None:
    async def route(body: Any, http: Request) -> Response:
        text, options, restored = await asyncio.to_thread(opened, body.text, body, body.filename)
        request = await asyncio.to_thread(spec.request, text, options, editor.seed, body.filename)
        if reply := await asyncio.to_thread(spec.unaided, request):
            events = _at_once(await asyncio.to_thread(reply_of, restored(iter([reply]))))
        else:
            events = submit(editor, lambda model: restored(request.events(model)), http, body.model, body.guide)
        if body.stream:
            return event_stream(events)
        return JSONResponse(as_json(await result_of(events)))

    route.__annotations__["body"] = spec.body
    router.post(f"/api/v1/{spec.name}", operation_id=spec.name, summary=spec.summary, responses=_RESPONSES)(route)


async def _at_once(reply: Reply) -> Stream[Reply]:
    yield reply


def event_stream(events: Stream[Reply]) -> Response:
    return EventSourceResponse(_server_sent(events), headers={"Cache-Control": "no-store"})


async def _server_sent(events: Stream[Reply]) -> AsyncIterator[bytes]:
    async with aclosing(events):
        async for event in events:
            if isinstance(event, LacunaError):
                yield server_event({"error": str(event)}, "error")
            elif isinstance(event, Aside):
                yield server_event(*event)
            else:
                yield server_event(as_json(event), "frame" if isinstance(event, Frame) else "result")
