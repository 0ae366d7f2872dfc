"""The files that a command's arguments stand for, and their projects' settings."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from lacuna.project.settings import Settings, patterns, settings_for
from lacuna.text.files import STANDARD_INPUT
from lacuna.text.folders import files_in


class Targets:
    def __init__(self, exclude: Sequence[str]) -> None:
        """The patterns are from the working folder."""
        own = [pattern.removeprefix("./") for pattern in exclude]
        self._excluded = Settings(Path.cwd().resolve(), exclude=patterns(own, "--exclude"))
        self._settings = cache(settings_for)
        self.left_out = 0

    def settings(self, name: str) -> Settings:
        return self._settings(Path() if name == STANDARD_INPUT else Path(name).resolve().parent)

    def names(self, given: Sequence[str], on_closed: Callable[[Path], None]) -> dict[str, bool]:
        """Each file once, and whether the user named it. Even a named one is left out, as a hook names them all."""
        found: dict[Path, tuple[str, bool]] = {}
        for path in given:
            is_folder = path != STANDARD_INPUT and os.path.isdir(path)
            for name in map(str, files_in(Path(path), on_closed)) if is_folder else [path]:
                if self.leaves_out(name, Path(path) if is_folder else Path(path).parent):
                    self.left_out += 1
                else:
                    found.setdefault(Path(os.path.realpath(name)), (name, not is_folder))
        return dict(found.values())

    def leaves_out(self, name: str, folder: Path) -> bool:
        """In a `folder` outside the working one, the patterns start at that folder."""
        if name == STANDARD_INPUT or not os.path.isfile(name):
            return False
        path, excluded = Path(name).resolve(), self._excluded
        if not path.is_relative_to(excluded.folder):
            excluded = Settings(folder.resolve(), exclude=excluded.exclude)
        return excluded.leaves_out(path) or self.settings(name).leaves_out(path)
