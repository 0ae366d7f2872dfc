"""Finds a checkpoint on disk or on the Hugging Face Hub, and downloads its files once."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError, safe_open

from lacuna.model.errors import InputError
from lacuna.model.loading.hub import MissingFileError, download, remove_abandoned, size_of, unknown_model
from lacuna.model.types import Report

_CONFIG, _WEIGHTS, _INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
_TOKENIZER, _OLD_TOKENIZER = "tokenizer.json", ("vocab.json", "merges.txt")
# Any of these may not exist. Without the first, a cased model could be read as uncased.
_EXTRAS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")


def read_config(name: str) -> dict[str, Any]:
    """A checkpoint's config, which is all that this fetches."""
    if not Path(name).is_dir() and (cached := _cached(name, _CONFIG)) and not _is_whole(cached):
        discard_damaged(name)
    path = Path(name, _CONFIG) if Path(name).is_dir() else _cached(name, _CONFIG) or _download_config(name)
    try:
        config: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        return config | {"model_type": str(config["model_type"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"'{name}' has no {_CONFIG} that names a model_type; give --model a Hugging Face checkpoint."
        ) from error


def checkpoint_folder(name: str, report: Report, shortage: Callable[[int], str] = lambda _: "") -> Path:
    """Files already on disk are used without touching the network.

    `shortage` says why weights of so many bytes would not fit in memory, if they would not.
    """
    if found := folder_on_disk(name):
        return found
    remove_abandoned(folder := _download_config(name).parent)
    if not _download_if_there(name, _TOKENIZER) and not all(_download_if_there(name, file) for file in _OLD_TOKENIZER):
        raise InputError(f"'{name}' has no {_TOKENIZER}; choose another --model.")
    for file in (*_EXTRAS, _INDEX):
        _download_if_there(name, file)
    sizes = {file: size_of(name, file) for file in _weights(name)}
    total, done = sum(sizes.values()), 0
    if warning := shortage(total):
        report(f"Warning: {name} will not fit: {warning}. Ctrl-C stops the download.", None)
    message = f"Downloading {name} ({total / 1e6:,.0f} MB, once{warning and f'; {warning}'})"

    def show(earlier: int, size: int, count: float) -> None:
        report(message, (earlier + min(count, size)) / total if total else None)

    for file, size in sizes.items():
        download(name, file, partial(show, done, size))
        done += size
    return folder


def folder_on_disk(name: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name)
    has_tokenizer = _cached(name, _TOKENIZER) or all(_cached(name, file) for file in _OLD_TOKENIZER)
    if (config := _cached(name, _CONFIG)) and has_tokenizer and all(_cached(name, file) for file in _weights(name)):
        return config.parent
    return None


def discard_damaged(name: str) -> bool:
    """Removes downloaded files that cannot be read, so that the next load fetches them again."""
    if Path(name).is_dir():
        return False
    files = (_CONFIG, _TOKENIZER, _INDEX, *_weights(name))
    damaged = [path for file in files if (path := _cached(name, file)) and not _is_whole(path)]
    for path in damaged:
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    return bool(damaged)


def _weights(name: str) -> list[str]:
    """The one file, or the shards that an index on disk names."""
    with suppress(ValueError, KeyError):
        if index := _cached(name, _INDEX):
            return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    return [_WEIGHTS]


def _is_whole(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        else:
            with safe_open(path, "numpy"):
                pass
    except (ValueError, SafetensorError):
        return False
    return True


def _cached(name: str, file: str) -> Path | None:
    try:
        path = try_to_load_from_cache(name, file)
    except HFValidationError as error:
        raise unknown_model(name) from error
    return Path(path) if isinstance(path, str) else None


def _download_config(name: str) -> Path:
    if not (path := _download_if_there(name, _CONFIG)):
        raise unknown_model(name)
    return path


def _download_if_there(name: str, file: str) -> Path | None:
    try:
        return download(name, file)
    except MissingFileError:
        return None
