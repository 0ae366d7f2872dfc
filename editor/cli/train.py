"""`lacuna train`."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lacuna.cli.flags import between
from lacuna.cli.terminal import Terminal
from lacuna.model.training.recipe import Recipe
from lacuna.training.run import train_adapter


def train(
    folder: Annotated[Path, Argument(help="The text files to learn from.")],
    out: Annotated[Path, Option(metavar="FILE", help="The adapter to write.")] = Path("adapter.safetensors"),
    steps: Annotated[int, Option(metavar="N", min=0, help="Updates of the weights, or 0.")] = Recipe.steps,
    batch: Annotated[int, Option(metavar="N", min=1, help="Excerpts in a step.")] = Recipe.batch,
    rank: Annotated[int, Option(metavar="N", min=1, help="Of the LoRA factors.")] = Recipe.rank,
    lines: Annotated[int, Option(metavar="N", min=0, help="Lines to learn lengths from, or 0.")] = Recipe.lines,
    learning_rate: Annotated[float, Option(metavar="R", parser=between(0, 1))] = Recipe.learning_rate,
    **flags: Any,
) -> None:
    """Teach the model your own code or prose."""
    # Of several processes, only the first speaks.
    terminal = Terminal(quiet=os.environ.get("RANK", "0") != "0")
    recipe = Recipe(steps, batch, rank, learning_rate, flags.pop("seed"), lines)
    train_adapter(folder, out, recipe, terminal.say, terminal.report, flags)
