"""Finds a checkpoint on disk or on the Hugging Face Hub, and downloads its files once."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from lacuna.model.errors import InputError, LacunaError
from lacuna.model.types import Report

_CONFIG, _WEIGHTS, _INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
_TOKENIZER, _OLD_TOKENIZER = "tokenizer.json", ("vocab.json", "merges.txt")
# Any of these may not exist. Without the first, a cased model could be read as uncased.
_EXTRAS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")


class _MissingFileError(InputError):
    pass


def read_config(name: str) -> dict[str, Any]:
    """A checkpoint's config, which is all that this fetches."""
    if not Path(name).is_dir() and (cached := _cached(name, _CONFIG)) and not _is_whole(cached):
        discard_damaged(name)
    path = Path(name, _CONFIG) if Path(name).is_dir() else _cached(name, _CONFIG) or _download(name, _CONFIG)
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
    folder = _download(name, _CONFIG).parent
    if not _download_if_there(name, _TOKENIZER) and not all(_download_if_there(name, file) for file in _OLD_TOKENIZER):
        raise InputError(f"'{name}' has no {_TOKENIZER}; choose another --model.")
    for file in (*_EXTRAS, _INDEX):
        _download_if_there(name, file)
    sizes = {file: _size(name, file) for file in _weights(name)}
    total, done = sum(sizes.values()), 0
    if warning := shortage(total):
        report(f"Warning: {name} will not fit: {warning}. Ctrl-C stops the download.", None)
    message = f"Downloading {name} ({total / 1e6:,.0f} MB, once{warning and f'; {warning}'})"
    for file, size in sizes.items():
        _download(name, file, _progress_bar(message, done, total, report))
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
        raise _unknown(name) from error
    return Path(path) if isinstance(path, str) else None


def _size(name: str, file: str) -> int:
    try:
        return get_hf_file_metadata(hf_hub_url(name, file)).size or 0
    except Exception as error:
        raise _explained(error, name, file) from error


def _download(name: str, file: str, bar: Any = None) -> Path:
    # The download itself hides why the Hub refused, and retries for long when there is no network.
    _size(name, file)
    try:
        return Path(hf_hub_download(name, file, tqdm_class=bar or _progress_bar("", 0, 0, lambda *_: None)))
    except Exception as error:
        raise _explained(error, name, file) from error


def _download_if_there(name: str, file: str) -> Path | None:
    try:
        return _download(name, file)
    except _MissingFileError:
        return None


def _explained(error: Exception, name: str, file: str) -> LacunaError:
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        missing = _MissingFileError(f"'{name}' has no {file}; choose another --model.")
        return _unknown(name) if file == _CONFIG else missing
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return LacunaError(f"Could not save '{name}' ({error.strerror}); set HF_HOME to a writable disk with room.")
    return LacunaError(
        f"Could not download '{name}' from huggingface.co; connect to the network for this first start, "
        "or give --model a folder that holds the weights."
    )


def _unknown(name: str) -> InputError:
    return InputError(
        f"The model '{name}' is neither a folder nor a public model on huggingface.co; check the name given to --model."
    )


def _progress_bar(message: str, done: int, total: int, report: Report) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self._received = float(done + initial)
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            self._received += n or 0
            report(message, min(self._received / total, 1.0) if total else None)

    return Bar
