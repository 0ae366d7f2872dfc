"""The files of a project that may use a file's names."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from lacuna.errors import InputError, LacunaError, NothingToDoError
from lacuna.languages.record import Language
from lacuna.languages.symbols.project import Project, is_kin
from lacuna.project.settings import outermost_folder, root_of, settings_for
from lacuna.text.files import TextFile, label_of, read_file
from lacuna.text.folders import files_in

# That one change may touch unless the user has seen their list.
MOST_UNSEEN_FILES = 20

_MOST_FILES, _MOST_CHARACTERS = 50_000, 2**27
_INSTALLED = {"node_modules", "site-packages", "vendor"}
# Besides code: what says where modules are, and what may name a function without being read as code.
_OTHER_NAMES = {"go.mod", "package.json", "tsconfig.json", "jsconfig.json"}
_OTHER_SUFFIXES = {".md", ".mdx", ".rst", ".toml", ".cfg", ".vue", ".svelte", ".astro", ""}


class Neighbours:
    def __init__(
        self,
        path: Path,
        text: str,
        language: Language,
        leaves_out: Callable[[Path], bool] = lambda _: False,
        unsaved: Mapping[Path, str] = {},
    ) -> None:
        """Nothing is read until a name has to be followed. What is `unsaved` stands for its file."""
        self._leaves_out, self._unsaved = leaves_out, unsaved
        self.files: dict[Path, TextFile] = {}
        self.unread: list[str] = []  # why, for each file of code that could not be
        self.root = outermost_folder(path.resolve().parent)
        self.project = Project(path.resolve(), text, language, self._texts)

    def _texts(self) -> dict[Path, str]:
        texts, size = {}, 0
        for path in self._paths():
            try:
                self.files[path] = read_file(str(path))
            except LacunaError as error:
                self.unread += [str(error)] * (
                    is_kin(path, self.project.language) and not isinstance(error, NothingToDoError)
                )
                continue
            texts[path] = self._unsaved.get(path, self.files[path].decoded.text)
            if (size := size + len(texts[path])) > _MOST_CHARACTERS:
                raise self._too_large(f"{_MOST_CHARACTERS:,} characters of code")
        return texts

    def _paths(self) -> Iterator[Path]:
        root, language = self.root, self.project.language
        # A folder of loose files may be the user's home, so only its own are read.
        is_deep = root_of(root) or (root / "__init__.py").is_file()
        found = files_in(root, enters=lambda folder: bool(is_deep) and folder.name not in _INSTALLED)
        if len(paths := list(islice(found, _MOST_FILES + 1))) > _MOST_FILES:
            raise self._too_large(f"{_MOST_FILES:,} files")
        settings = {folder: settings_for(folder) for folder in {path.parent for path in paths}}
        for path in paths:
            is_wanted = is_kin(path, language) or path.name in _OTHER_NAMES or path.suffix in _OTHER_SUFFIXES
            if is_wanted and not (self._leaves_out(path) or settings[path.parent].leaves_out(path)):
                yield path

    def _too_large(self, amount: str) -> InputError:
        return InputError(
            f"{label_of(str(self.root))} holds over {amount}, too much to follow a name through, so nothing was "
            "changed; have git ignore some, or give the file on standard input to change it alone."
        )
