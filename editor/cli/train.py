"""`lacuna train`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from lacuna.cli.flags import between
from lacuna.cli.terminal import Terminal
from lacuna.model.training.recipe import Recipe
from lacuna.training.run import train_adapter


def train(
    folder: Annotated[Path, Argument(help="The text files to learn from.")],
    out: Annotated[Path, Option(metavar="FILE", help="The adapter to write.")] = Path("adapter.safetensors"),
    steps: Annotated[int, Option(metavar="N", min=1, help="Updates of the weights.")] = Recipe.steps,
    batch: Annotated[int, Option(metavar="N", min=1, help="Rows of 640 tokens in a step.")] = Recipe.batch,
    rank: Annotated[int, Option(metavar="N", min=1, help="Of new LoRA factors.")] = Recipe.rank,
    learning_rate: Annotated[
        float | None, Option(metavar="R", parser=between(0, 1), help="At its peak; by default, to suit the --adapter.")
    ] = None,
    share: Annotated[
        list[str] | None, Option(metavar="SUBFOLDER=PERCENT", help="Its part of the examples; may be repeated.")
    ] = None,
    lines: Annotated[int, Option(hidden=True)] = 0,
    **flags: Any,
) -> None:
    """Teach the model your own code or prose."""
    if lines:
        raise BadParameter("the model learns where a gap ends during its --steps, so leave --lines out")
    # Of several processes, only the first speaks.
    terminal = Terminal(quiet=os.environ.get("RANK", "0") != "0")
    recipe = Recipe(steps, batch, rank, learning_rate or Recipe.learning_rate, flags.pop("seed"))
    train_adapter(folder, dict(map(_share, share or ())), out, recipe, terminal.say, terminal.report, flags)


def _share(word: str) -> tuple[str, float]:
    if not (found := re.fullmatch(r"(.+)=([0-9]+(?:\.[0-9]+)?)%?", word)):
        raise BadParameter(f"--share '{word}' is not a subfolder and a percentage, such as docs=20")
    return found[1], float(found[2])
