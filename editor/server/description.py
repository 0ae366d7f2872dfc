"""The OpenAPI description of /api/v1."""

from typing import Any

from pydantic import BaseModel, TypeAdapter

from lacuna.engine import Status
from lacuna.events import Frame, Reply
from lacuna.jobs.options import BODIES

_SUMMARIES = {
    "fill": "Fill the gaps in a text",
    "fix": "Find and repair a bug",
    "docstrings": "Document what is undocumented",
    "proofread": "Mend spelling and grammar",
    "rewrite": "Mask words at random and write them again",
}
_REFUSALS = {
    "400": "The request is wrong.",
    "401": "The token is missing or wrong.",
    "403": "The Host or Origin header names another site.",
    "500": "The run failed.",
    "503": "The queue is full, or the model could not be loaded. See Retry-After.",
}


class Error(BaseModel):
    error: str


def description() -> dict[str, Any]:
    kinds: list[Any] = [*BODIES.values(), Reply, Frame, Status, Error]
    _, schemas = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    stream = {"schema": {"type": "string", "description": "Any number of `frame` (Frame), then `result` or `error`."}}
    responses = {
        "200": {"description": "The reply.", "content": _json(Reply) | {"text/event-stream": stream}},
        **{code: {"description": meaning, "content": _json(Error)} for code, meaning in _REFUSALS.items()},
    }
    paths: dict[str, Any] = {
        f"/api/v1/{job}": {
            "post": {
                "operationId": job,
                "summary": _SUMMARIES[job],
                "requestBody": {"required": True, "content": _json(body)},
                "responses": responses,
            }
        }
        for job, body in BODIES.items()
    }
    states = {"200": "The model is ready.", "503": "The model is loading, or failed to load."}
    health = {code: {"description": meaning, "content": _json(Status)} for code, meaning in states.items()}
    paths["/api/v1/health"] = {"get": {"operationId": "health", "responses": health}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Lacuna", "version": "1"},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _json(kind: type) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}
