"""Reads the public data sets, and fills their documents as any caller would."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from editor.events import Frame, Reply
from editor.jobs.fill import fill
from editor.request import parse_fill_request
from model.denoiser import Denoiser

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def filled(denoiser: Denoiser, body: Row, settings: Row) -> tuple[Reply, bool]:
    """The reply, and whether any token was masked again on the way. `settings` override the sampler's."""
    request = parse_fill_request(body)
    *frames, reply = fill(replace(request, settings=replace(request.settings, **settings)), denoiser)
    assert isinstance(reply, Reply)
    return reply, _any_remasked(frames)


def _any_remasked(events: Iterable[Frame | Reply]) -> bool:
    return any(isinstance(event, Frame) and event.phase == "check" for event in events)
