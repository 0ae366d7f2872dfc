"""The entry point. Torch and Gradio are imported late, so that help and mistakes answer at once."""

import os
import sys
from collections.abc import Sequence

from lacuna.cli.arguments import parse_arguments
from lacuna.cli.batch import Batch, status_of
from lacuna.cli.models import models
from lacuna.cli.serve import serve
from lacuna.cli.terminal import Terminal
from lacuna.cli.train import train
from lacuna.model.errors import LacunaError

_COMMANDS = {"serve": serve, "train": train, "models": models}


def main(words: Sequence[str] | None = None) -> int:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    terminal = Terminal()
    try:
        arguments = parse_arguments(sys.argv[1:] if words is None else words)
        if arguments.command not in _COMMANDS:
            return Batch(arguments, terminal).run()
        _COMMANDS[arguments.command](arguments, terminal)
    except LacunaError as error:
        terminal.say(f"lacuna: {error}")
        return status_of(error)
    except KeyboardInterrupt:
        terminal.say("lacuna: Stopped.")
        return 1
    return 0
