"""A project's own settings. They come with a checkout, so none can name a command or a model."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pathspec import GitIgnoreSpec
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from lacuna.errors import InputError
from lacuna.jobs.options import refusal
from lacuna.text.files import label_of, read_file
from lacuna.text.whitespace import LINE_END

_FORMAT = 1
_OWN_FILE, _SHARED_FILE = "lacuna.toml", "pyproject.toml"
_MARKS_OF_A_ROOT = (_OWN_FILE, _SHARED_FILE, "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml")


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)
    format: int = _FORMAT
    style: Literal["google", "numpy", "sphinx"] | None = None
    words: list[Annotated[str, StringConstraints(max_length=200)]] = []
    exclude: list[str] = []
    context: bool | None = None


@dataclass(frozen=True)
class Settings:
    folder: Path = Path()
    style: str | None = None
    words: tuple[str, ...] = ()
    exclude: GitIgnoreSpec | None = None
    context: bool | None = None  # where it is not set, imported files give only their names

    def leaves_out(self, path: Path) -> bool:
        path = path.resolve()
        if not (self.exclude and path.is_relative_to(self.folder)):
            return False
        return self.exclude.match_file(path.relative_to(self.folder).as_posix())


def root_of(folder: Path) -> Path | None:
    """The repository or, outside one, the nearest folder that is marked as a project."""
    above = [folder := folder.resolve(), *folder.parents]
    marked = (each for marks in ([".git"], _MARKS_OF_A_ROOT) for each in above if _holds_any(each, marks))
    return next(marked, None)


def outermost_folder(folder: Path) -> Path:
    """The project's root or, outside one, the folder itself or its outermost Python package."""
    if root := root_of(folder):
        return root
    while (folder.parent / "__init__.py").is_file():
        folder = folder.parent
    return folder


def settings_for(folder: Path) -> Settings:
    """Those of the nearest file that has any, up to the project's root."""
    root = root_of(folder := folder.resolve())
    for above in (each for each in (folder, *folder.parents) if root and each.is_relative_to(root)):
        for path in (above / name for name in (_OWN_FILE, _SHARED_FILE) if os.path.isfile(above / name)):
            if (table := _table_in(path)) is not None:
                return _checked(table, path)
    return Settings()


def patterns(lines: list[str], source: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(re.sub(r"\A(!?)\./", r"\1/", line) for line in lines)
    except (ValueError, re.error) as error:
        raise InputError(f"{source} has a pattern that is not valid ({error}); write it as in .gitignore.") from None


def _holds_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _table_in(path: Path) -> Any:
    """What is wrong with a file that does not mention Lacuna is not Lacuna's concern."""
    if path.name == _SHARED_FILE and not (
        os.access(path, os.R_OK) and b"lacuna" in path.read_bytes().replace(b"\0", b"")
    ):
        return None
    try:
        document = tomllib.loads(LINE_END.sub("\n", read_file(str(path)).decoded.text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{label_of(str(path))} is not valid TOML ({error}); mend it.") from None
    tools = document.get("tool")
    own = tools.get("lacuna") if isinstance(tools, dict) else None
    if own is not None and path.name == _OWN_FILE and (beside := document.keys() - {"tool"}):
        raise InputError(f"{label_of(str(path))} sets '{min(beside)[:40]}' outside [tool.lacuna]; move it there.")
    return document if own is None and path.name == _OWN_FILE else own


def _checked(table: Any, path: Path) -> Settings:
    label = label_of(str(path))
    if not isinstance(table, dict):
        raise InputError(f"{label} has a 'tool.lacuna' that is not a table; write [tool.lacuna].")
    if isinstance(version := table.get("format"), int) and version > _FORMAT:
        raise InputError(f"{label} has settings for a newer Lacuna; upgrade.")
    if unknown := table.keys() - _Table.model_fields.keys():
        raise InputError(
            f"{label} sets '{min(unknown)[:40]}', which a project cannot; use style, words, exclude or context."
        )
    try:
        found = _Table.model_validate(table)
    except ValidationError as error:
        raise InputError(f"In {label}, {refusal(error.errors()[0], error.errors()[0]['loc'])}") from None
    return Settings(path.parent, found.style, tuple(found.words), patterns(found.exclude, label), found.context)
