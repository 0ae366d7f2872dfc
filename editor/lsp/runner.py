"""Runs a job on an open document, with the user's preferences and its project's settings."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from lacuna.events import Frame, Reply
from lacuna.jobs import JOBS
from lacuna.jobs.completion import Cursor
from lacuna.lsp.actions import Options
from lacuna.lsp.buffer import Buffer
from lacuna.lsp.models import Models
from lacuna.project.imports import imported_files
from lacuna.project.options import with_project
from lacuna.project.settings import Settings, settings_for
from lacuna.project.words import dictionary_words
from lacuna.session import Urgency
from lacuna.text.notebooks import is_notebook


class Preferences(BaseModel):
    diagnostics: bool | list[Literal["proofread", "fix"]] = False
    instructions: list[str] = []
    steps: int | None = Field(default=None, ge=1, le=256)


class Runner:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        self.models, self.preferences = Models(flags), Preferences()

    async def run(
        self, job: str, buffer: Buffer, given: Options, urgency: Urgency, show: Callable[[Frame], None]
    ) -> Reply:
        options = await asyncio.to_thread(self.options, job, buffer, given)
        return await self.models.run(job, buffer.text, options, urgency, show)

    def options(self, job: str, buffer: Buffer, given: Options) -> Options:
        spec = next(spec for spec in JOBS if spec.name == job)
        own = {"dictionary": dictionary_words(None)} if "dictionary" in spec.options.model_fields else {}
        filename = buffer.path.name if buffer.path else None
        language = None if is_notebook(filename) else buffer.language.markup or buffer.language.name
        named = {"language": language, "steps": self.preferences.steps}
        found = with_project(spec, given | own | named, settings_of(buffer.path), buffer.path, buffer.text)
        return {"filename": filename} | found


def cursor_at(buffer: Buffer, place: int) -> Cursor:
    settings = settings_of(buffer.path)
    others = imported_files(buffer.path, buffer.text, settings) if buffer.path and settings.context else []
    return Cursor(buffer.text[:place], buffer.text[place:], None, others, buffer.language.name)


def settings_of(path: Path | None) -> Settings:
    return settings_for(path.parent) if path else Settings()
