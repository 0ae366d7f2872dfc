"""The options that a file's surroundings add to a job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lacuna.jobs.spec import JobSpec
from lacuna.project.imports import imported_files
from lacuna.project.settings import Settings, outermost_folder, root_of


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
        root = outermost_folder(folder := path.resolve().parent)
        # A package is imported by its name, from the folder above it.
        root = root.parent if (root / "__init__.py").is_file() and not root_of(folder) else root
        if files := imported_files(path, text, settings, root, is_deep=True):
            options |= {"project": files, "filename": (folder / path.name).relative_to(root).as_posix()}
    return options
