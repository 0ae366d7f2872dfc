"""The model that the command line's options ask for."""

from argparse import Namespace
from typing import TYPE_CHECKING

from lacuna.cli.arguments import DEFAULT_MODEL

if TYPE_CHECKING:
    from lacuna.model.loading.choice import Choice


def chosen(arguments: Namespace) -> "Choice":
    from lacuna.model.loading.choice import choose

    name = arguments.model or DEFAULT_MODEL
    return choose(name, arguments.family, arguments.device, arguments.precision, arguments.adapter)
