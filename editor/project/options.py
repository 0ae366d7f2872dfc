"""The options that a file's surroundings add to a job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lacuna.jobs.spec import JobSpec
from lacuna.project.imports import imported_files
from lacuna.project.settings import Settings


def with_project(
    spec: JobSpec, given: Mapping[str, Any], settings: Settings, path: Path | None, text: str
) -> dict[str, Any]:
    """What the user gave goes first. With no `path`, no other file is read."""
    options, fields = dict(given), spec.options.model_fields
    if "style" in fields:
        options["style"] = options.get("style") or settings.style
    if "dictionary" in fields:
        options["dictionary"] = [*(options.get("dictionary") or ()), *settings.words]
    if "context" in fields and path and settings.context:
        options["context"] = imported_files(path, text, settings) or None
    if "project" in fields and path and settings.context is not False:
        options["project"] = imported_files(path, text, settings, is_deep=True) or None
    return options
