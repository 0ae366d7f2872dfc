"""The model that the command line's options ask for."""

from argparse import Namespace
from typing import TYPE_CHECKING

from editor.cli.arguments import DEFAULT_MODEL

if TYPE_CHECKING:
    from model.loading import Choice


def chosen(arguments: Namespace) -> "Choice":
    from model.loading import choose

    name = arguments.model or DEFAULT_MODEL
    return choose(name, arguments.family, arguments.device, arguments.precision, arguments.adapter)
