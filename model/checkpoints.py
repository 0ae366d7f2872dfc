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

from model.errors import InputError, LacunaError

Report = Callable[[str, float | None], None]  # what is happening, and the fraction done if it is known

_CONFIG, _TOKENIZER, _WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


def model_type(name: str) -> str:
    """The `model_type` in a checkpoint's config, which is all that this fetches."""
    if not Path(name).is_dir() and (cached := _cached(name, _CONFIG)) and not _is_whole(cached):
        discard_damaged(name)
    path = Path(name, _CONFIG) if Path(name).is_dir() else _cached(name, _CONFIG) or _download(name, _CONFIG)
    try:
        return str(json.loads(path.read_text(encoding="utf-8"))["model_type"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"'{name}' has no {_CONFIG} that names a model_type; give --model a Hugging Face checkpoint."
        ) from error


def checkpoint_folder(name: str, report: Report) -> Path:
    """Files already on disk are used without touching the network."""
    if Path(name).is_dir():
        return Path(name)
    files = [_cached(name, file) for file in (_CONFIG, _TOKENIZER, _WEIGHTS)]
    if files[0] is not None and all(files):
        return files[0].parent
    _download(name, _CONFIG)
    _download(name, _TOKENIZER)
    with suppress(InputError):  # it may not exist; without it, a cased model could be read as uncased
        _download(name, "tokenizer_config.json")
    return _download(name, _WEIGHTS, report).parent


def discard_damaged(name: str) -> bool:
    """Removes downloaded files that cannot be read, so that the next load fetches them again."""
    if Path(name).is_dir():
        return False
    damaged = [
        path for file in (_CONFIG, _TOKENIZER, _WEIGHTS) if (path := _cached(name, file)) and not _is_whole(path)
    ]
    for path in damaged:
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    return bool(damaged)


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


def _download(name: str, file: str, report: Report | None = None) -> Path:
    try:
        # The download itself hides why the Hub refused, and retries for long when there is no network.
        size = get_hf_file_metadata(hf_hub_url(name, file)).size
        amount = f" ({size / 1e6:,.0f} MB, once)" if size else ""
        bar = _progress_bar(f"Downloading {name}{amount}", size, report)
        return Path(hf_hub_download(name, file, tqdm_class=bar))
    except Exception as error:
        raise _explained(error, name, file) from error


def _explained(error: Exception, name: str, file: str) -> LacunaError:
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return _unknown(name) if file == _CONFIG else InputError(f"'{name}' has no {file}; choose another --model.")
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


def _progress_bar(message: str, size: int | None, report: Report | None) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self._received = float(initial)
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            self._received += n or 0
            if report:
                report(message, min(self._received / size, 1.0) if size else None)

    return Bar
