"""`lacuna train`."""

import os
from argparse import Namespace
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

from lacuna.cli.choice import chosen
from lacuna.cli.terminal import Terminal
from lacuna.model.errors import InputError, LacunaError
from lacuna.model.training.recipe import Recipe
from lacuna.text.folders import files_in
from lacuna.training.corpus import training_data


def train(arguments: Namespace, terminal: Terminal) -> None:
    folder, out = Path(arguments.folder), Path(arguments.out)
    if not folder.is_dir():
        raise InputError(f"'{folder}' is not a folder; give one that holds your code or prose.")
    if out.suffix != ".safetensors" or not os.access(out.parent, os.W_OK):
        raise InputError(f"'{out}' cannot hold the adapter; give --out a .safetensors file in a writable folder.")
    if out.exists() and not out.with_name(f"{out.name}.checkpoint").exists():
        raise InputError(f"'{out}' exists; give another --out. To train that adapter further, name it in --adapter.")
    data = training_data(folder, files_in(folder))
    if not (arguments.steps or (arguments.lines and data.lines)):
        cause = f"'{folder}' holds too little code" if arguments.lines else "--lines is 0"
        raise InputError(f"There is nothing to learn, since --steps is 0 and {cause}; give some --steps.")
    if not (find_spec("peft") and find_spec("accelerate")):
        raise LacunaError("Training needs peft and accelerate; install them with: pip install 'lacuna-editor[train]'")

    from lacuna.model.training.trainer import Trainer

    choice = chosen(arguments)
    if choice.family != "modernbert":
        raise InputError(f"Only ModernBERT models can be trained, and '{choice.name}' is none; choose another --model.")
    recipe = Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})
    excerpts = ", ".join(f"{count:,} of {language}" for language, count in data.description["excerpts"].items())
    # Of several processes, only the first speaks.
    is_first = os.environ.get("RANK", "0") == "0"
    say = terminal.say if is_first else lambda _: None
    say(f"Training on {choice.hardware} with excerpts of {data.description['files']:,} files: {excerpts}.")
    with choice.loading(terminal.report if is_first else lambda *_: None) as checkpoint:
        trainer = Trainer(choice.name, checkpoint, choice.hardware, recipe, data, out, choice.adapter)
    trainer.run(say)
