"""From a folder to an adapter."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lacuna.errors import InputError, LacunaError
from lacuna.model.loading.catalog import DEFAULT_MODEL
from lacuna.model.training.recipe import Recipe, Say
from lacuna.model.types import Report
from lacuna.training.corpus import training_data


def train_adapter(
    folder: Path, shares: dict[str, float], out: Path, recipe: Recipe, say: Say, report: Report, options: dict[str, Any]
) -> None:
    """`options` name the model and its device, as for `Lacuna`."""
    if not folder.is_dir():
        raise InputError(f"'{folder}' is not a folder; give one that holds your code or prose.")
    if out.suffix != ".safetensors" or not os.access(out.parent, os.W_OK):
        raise InputError(f"'{out}' cannot hold the adapter; give --out a .safetensors file in a writable folder.")
    if out.exists() and not out.with_name(f"{out.name}.checkpoint").exists():
        raise InputError(f"'{out}' exists; give another --out. To train that adapter further, name it in --adapter.")
    data = training_data(folder, shares)
    if not find_spec("accelerate"):
        raise LacunaError("Training needs accelerate; install it with: pip install 'lacuna-editor[train]'")

    from lacuna.model.loading.choice import choose
    from lacuna.model.training.trainer import Trainer

    choice = choose(options.pop("model") or DEFAULT_MODEL, **options)
    if choice.family != "modernbert":
        raise InputError(f"Only ModernBERT models can be trained, and '{choice.name}' is none; choose another --model.")
    sizes = ", ".join(f"{count:,} of {language}" for language, count in data.description["characters"].items())
    if choice.placement.note:
        say(choice.placement.note)
    say(f"Training on {choice.hardware} with {data.description['files']:,} files. Characters: {sizes}.")
    with choice.loading(report) as checkpoint:
        trainer = Trainer(choice.name, checkpoint, choice.hardware, recipe, data, choice.adapter)
    trainer.run(out, say)
    say(f"Wrote the adapter; use it with --model {choice.name} --adapter {out}")
