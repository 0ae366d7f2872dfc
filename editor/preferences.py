"""The user's own settings, which no project or document can reach."""

import os
import tomllib
from pathlib import Path

from typer import get_app_dir

from lacuna.errors import InputError
from lacuna.model.serving.address import NO_WRITER, Address
from lacuna.model.serving.server import ModelServer, server_at
from lacuna.text.files import label_of, read_file
from lacuna.text.whitespace import LINE_END

_FORMAT = 1


def writer_named(name: str | None) -> ModelServer | None:
    name = writer_name(name)
    return None if name in ("", NO_WRITER) else server_at(Address.named(name))


def writer_name(given: str | None) -> str:
    """With none given, the one in the environment, or else in the user's settings. It may be empty."""
    return (given or os.environ.get("LACUNA_WRITER") or _stored_writer()).strip()


def _stored_writer() -> str:
    # A relative folder would lie in whatever project is being worked on.
    if not ((path := Path(get_app_dir("lacuna")) / "settings.toml").is_absolute() and path.is_file()):
        return ""
    label = label_of(str(path))
    try:
        settings = tomllib.loads(LINE_END.sub("\n", read_file(str(path)).decoded.text).lstrip("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{label} is not valid TOML ({error}); mend it.") from None
    if settings.pop("format", _FORMAT) != _FORMAT:
        raise InputError(f"{label} has settings for a newer Lacuna; upgrade.")
    writer = settings.pop("writer", "")
    if settings or not isinstance(writer, str):
        raise InputError(f'{label} may only set the writer, as in: writer = "qwen2.5-coder:7b@ollama"')
    return writer
