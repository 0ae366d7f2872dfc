"""One file from the Hugging Face Hub: its progress, what it leaves behind, and why it was refused."""

import atexit
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError
from tqdm import tqdm

from lacuna.model.errors import InputError, LacunaError
from lacuna.model.faults import first_line

_PARTIAL = ".incomplete"
_ABANDONED_SECONDS = 3600
_LOG_IN = "run 'hf auth login' or set HF_TOKEN"


class MissingFileError(InputError):
    pass


def size_of(name: str, file: str) -> int:
    try:
        return get_hf_file_metadata(hf_hub_url(name, file)).size or 0
    except Exception as error:
        raise _explained(error, name, file) from error


def download(name: str, file: str, on_bytes: Callable[[float], None] = lambda _: None) -> Path:
    # The download itself hides why the Hub refused, and retries for long when there is no network.
    size_of(name, file)
    # The Hub's library removes a partial file as its stack unwinds, which that of a daemon thread never does.
    atexit.unregister(_remove_own_partial_files)
    atexit.register(_remove_own_partial_files)
    try:
        return Path(hf_hub_download(name, file, tqdm_class=_progress_bar(on_bytes)))
    except Exception as error:
        raise _explained(error, name, file) from error


def remove_abandoned(snapshot: Path) -> None:
    """What a kill has left of this model. A partial file has a name of its own, and is never resumed."""
    for path in (snapshot.parents[1] / "blobs").glob(f"*{_PARTIAL}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def unknown_model(name: str) -> InputError:
    return InputError(
        f"The model '{name}' is neither a folder nor a public model on huggingface.co; check the name given to --model."
    )


def _remove_own_partial_files() -> None:
    with suppress(OSError, psutil.Error):
        for file in psutil.Process().open_files():
            if file.path.endswith(_PARTIAL):
                os.unlink(file.path)


def _explained(error: BaseException, name: str, file: str) -> LacunaError:
    if isinstance(refusal := error.__cause__, HfHubHTTPError):
        error = refusal
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else 0
    if isinstance(error, GatedRepoError):
        return InputError(f"'{name}' is gated; accept its terms at huggingface.co/{name}, and then {_LOG_IN}.")
    if isinstance(error, RepositoryNotFoundError):
        return unknown_model(name)
    if status == 404:
        return MissingFileError(f"'{name}' has no {file}; choose another --model.")
    if status == 401:
        return LacunaError(f"huggingface.co refused your token for '{name}'; {_LOG_IN} anew, or remove the token.")
    if status == 403:
        return LacunaError(
            f"huggingface.co forbids the download of '{name}'; check your token's rights, and any proxy."
        )
    if status == 429:
        return LacunaError(f"huggingface.co has had too many requests from here; wait a few minutes, or {_LOG_IN}.")
    if status:
        return LacunaError(f"huggingface.co could not serve '{name}' (status {status}); try again later.")
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return LacunaError(f"Could not save '{name}' ({error.strerror}); set HF_HOME to a writable disk with room.")
    return LacunaError(
        f"Could not download '{name}' from huggingface.co ({first_line(error)}); connect to the network for this "
        "first start, or give --model a folder that holds the weights."
    )


def _progress_bar(on_bytes: Callable[[float], None]) -> Any:
    """Xet makes two bars for a file, of bytes received and of bytes written. The one that is ahead counts."""
    furthest = 0.0

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self._count = float(initial)
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            self._count += n or 0
            on_bytes(furthest := max(furthest, self._count))

    return Bar
