"""The entry point. Torch and Gradio are imported late, so that help and mistakes answer at once."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import distributions
from typing import Annotated

from typer import Exit, Option, Typer, TyperException
from typer.main import get_command

from lacuna.cli.batch import job_command, status_of
from lacuna.cli.flags import MODEL_FLAGS, with_flags
from lacuna.cli.lsp import lsp
from lacuna.cli.models import GUIDE_TO_CHECK, models
from lacuna.cli.output import write_out
from lacuna.cli.serve import serve
from lacuna.cli.terminal import Terminal
from lacuna.cli.train import train
from lacuna.errors import LacunaError
from lacuna.jobs import JOBS
from lacuna.project.revisions import USUAL_REVISION
from lacuna.text.files import label_of


def main(words: Sequence[str] | None = None) -> int:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Python's last collection takes a tenth of a second, and frees nothing that the exit does not.
    atexit.register(gc.freeze)
    words = list(sys.argv[1:] if words is None else words)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    _fill_in_values(words)
    command = get_command(_app())
    try:
        try:
            with command.make_context("lacuna", list(words)) as context:
                return command.invoke(context) or 0
        finally:
            write_out()
    except Exit as leaving:
        return leaving.exit_code
    except TyperException as error:
        name = f" {words[0]}" if words[0] in getattr(command, "commands", ()) else ""
        cause = error.format_message().replace("Value error, ", "").rstrip(".")
        message, status = f"{cause}; see 'lacuna{name} --help'.", 2
    except LacunaError as error:
        message, status = str(error), status_of(error)
    except OSError as error:
        subject = label_of(str(error.filename)) if error.filename else "A file or a stream"
        message, status = f"{subject} cannot be used ({error.strerror or error}); check it, and try again.", 1
    except KeyboardInterrupt:
        message, status = "Stopped.", 1
    Terminal().say(f"lacuna: {message}")
    return status


def _fill_in_values(words: list[str]) -> None:
    """Typer has no flag whose value may be left out. After --changed, a path is a file to work on."""
    flag, usual = ("--check", "") if words[0] == "models" else ("--changed", USUAL_REVISION)
    if flag in words[: words.index("--") if "--" in words else None]:
        value = "".join(words[(after := words.index(flag) + 1) : after + 1])
        if after == len(words) or value.startswith("-") or (usual and os.path.exists(value)):
            words.insert(after, usual)


def _app() -> Typer:
    # Without markup, which would take [[gap]] for its own.
    app = Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(_lacuna)
    for spec in JOBS:
        app.command(spec.command or spec.name, help=f"{spec.summary}.")(job_command(spec))
    for command in (serve, lsp):
        app.command()(with_flags(command, MODEL_FLAGS))
    app.command()(
        with_flags(train, {name: flag for name, flag in MODEL_FLAGS.items() if name not in ("guide", "writer")})
    )
    app.command()(with_flags(models, {**MODEL_FLAGS, "guide": GUIDE_TO_CHECK}))
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print("lacuna", next((found.version for found in distributions(name="lacuna-editor")), "(not installed)"))
        raise Exit


def _lacuna(version: Annotated[bool, Option("--version", callback=_print_version)] = False) -> None:
    """\b
    Examples:
      lacuna                                        open the editor
      lacuna fix sort.py --diff                     propose a repair
      echo 'The [[gap]] sat down.' | lacuna fill -  fill a gap
    """
