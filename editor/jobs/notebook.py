"""A request whose text is a notebook's JSON runs on the script of its cells."""

from collections.abc import Callable
from typing import Any

from lacuna.events import Events
from lacuna.jobs.options import Options
from lacuna.text.notebooks import Notebook, is_json, is_notebook


def opened(text: str, options: Options, filename: str | None) -> tuple[str, Options, Callable[[Events], Events]]:
    """The text and options to run, and what puts the events back in the caller's terms."""
    if not (is_notebook(filename) and is_json(text)):
        return text, options, lambda events: events
    notebook = Notebook(text, "The text")
    notebook.require_cells()

    def moved(given: dict[str, Any]) -> dict[str, Any]:
        return given | dict(zip(("start", "end"), notebook.span_in_script((given["start"], given["end"])), strict=True))

    gaps, selection = getattr(options, "gaps", None), getattr(options, "selection", None)
    changes = {"gaps": list(map(moved, gaps))} if gaps else {"selection": moved(selection)} if selection else {}
    return notebook.script, options.model_copy(update=changes), notebook.events_in_json
