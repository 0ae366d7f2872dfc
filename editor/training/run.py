"""From a folder to an adapter."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lacuna.errors import InputError, LacunaError
from lacuna.model.loading.catalog import DEFAULT_MODEL
from lacuna.model.training.recipe import Recipe, Say
from lacuna.model.types import Report
from lacuna.text.folders import files_in
from lacuna.training.corpus import training_data


def train_adapter(folder: Path, out: Path, recipe: Recipe, say: Say, report: Report, options: dict[str, Any]) -> None:
    """`options` name the model and its device, as for `Lacuna`."""
    if not folder.is_dir():
        raise InputError(f"'{folder}' is not a folder; give one that holds your code or prose.")
    if out.suffix != ".safetensors" or not os.access(out.parent, os.W_OK):
        raise InputError(f"'{out}' cannot hold the adapter; give --out a .safetensors file in a writable folder.")
    if out.exists() and not out.with_name(f"{out.name}.checkpoint").exists():
        raise InputError(f"'{out}' exists; give another --out. To train that adapter further, name it in --adapter.")
    data = training_data(folder, files_in(folder))
    if not (recipe.steps or (recipe.lines and data.lines)):
        cause = f"'{folder}' holds too little code" if recipe.lines else "--lines is 0"
        raise InputError(f"There is nothing to learn, since --steps is 0 and {cause}; give some --steps.")
    if not (find_spec("peft") and find_spec("accelerate")):
        raise LacunaError("Training needs peft and accelerate; install them with: pip install 'lacuna-editor[train]'")

    from lacuna.model.loading.choice import choose
    from lacuna.model.training.trainer import Trainer

    choice = choose(options.pop("model") or DEFAULT_MODEL, **options)
    if choice.family != "modernbert":
        raise InputError(f"Only ModernBERT models can be trained, and '{choice.name}' is none; choose another --model.")
    excerpts = ", ".join(f"{count:,} of {language}" for language, count in data.description["excerpts"].items())
    if choice.placement.note:
        say(choice.placement.note)
    say(f"Training on {choice.hardware} with excerpts of {data.description['files']:,} files: {excerpts}.")
    with choice.loading(report) as checkpoint:
        trainer = Trainer(choice.name, checkpoint, choice.hardware, recipe, data, out, choice.adapter)
    trainer.run(say)
