"""The routes under /api/v1."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import asdict
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from lacuna.engine import Engine, Event
from lacuna.events import Frame, as_json
from lacuna.jobs.catalog import run_job
from lacuna.jobs.options import BODIES
from lacuna.jobs.spec import parse_request
from lacuna.model.errors import LacunaError
from lacuna.server.description import description
from lacuna.server.transport import final_reply, json_body, server_event, submit


def jobs_router(engine: Engine, default_seed: int) -> APIRouter:
    router = APIRouter()

    @router.get("/api/v1/health")
    async def health() -> Response:
        status = engine.status
        return JSONResponse(asdict(status), 200 if status.status == "ready" else 503)

    def route_for(job: str) -> Callable[[Request], Awaitable[Response]]:
        async def route(http: Request) -> Response:
            request = await asyncio.to_thread(parse_request, job, await json_body(http), default_seed=default_seed)
            events = submit(engine, partial(run_job, request), http, request.model)
            if not request.stream:
                return JSONResponse(as_json(await final_reply(events)))
            headers = {"Cache-Control": "no-store"}
            return StreamingResponse(_server_sent(events), media_type="text/event-stream", headers=headers)

        return route

    for job in BODIES:
        router.post(f"/api/v1/{job}")(route_for(job))
    # The second path is where tools look first.
    for path in ("/api/v1/openapi.json", "/openapi.json"):
        router.get(path)(lambda: JSONResponse(description()))
    return router


async def _server_sent(events: AsyncGenerator[Event, None]) -> AsyncIterator[str]:
    async with aclosing(events):
        async for event in events:
            if isinstance(event, LacunaError):
                yield server_event({"error": str(event)}, "error")
            else:
                yield server_event(as_json(event), "frame" if isinstance(event, Frame) else "result")
