"""The files of its own project that a file imports. What git ignores, or the settings leave out, is never read."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from lacuna.errors import LacunaError
from lacuna.jobs.fill.references import LONGEST_FILE, MOST_FILES, OtherFile
from lacuna.languages.detection import detect_language
from lacuna.project.settings import Settings, root_of
from lacuna.text.files import read_file
from lacuna.text.folders import visibility_in
from lacuna.text.whitespace import normalized

# For each import, the paths that it may mean, relative to the file's folder or to one above it.
_Candidates = Iterator[list[str]]
_PASSES_ON = ("__init__", "index", "mod", "lib")  # files that mostly export what others define
_MOST_IMPORTS = 200
_MOST_CHARACTERS = 600_000  # from which the imports of imported files are not followed


def imported_files(
    path: Path, text: str, settings: Settings, root: Path | None = None, *, is_deep: bool = False
) -> list[OtherFile]:
    """With `is_deep`, also what those import, which holds their bases and the types that they give."""
    path = path.resolve()
    if not (root := root or root_of(path.parent)):
        return []
    found, is_visible = list[OtherFile](), visibility_in(root)
    seen, importers = {path}, deque([(path, text)])
    while importers and len(found) < MOST_FILES and sum(len(it["text"]) for it in found) < _MOST_CHARACTERS:
        for other in _imported_by(*importers.popleft(), root):
            if other in seen or len(found) == MOST_FILES or settings.leaves_out(other) or not is_visible(other):
                continue
            seen.add(other)
            with suppress(LacunaError):
                content = read_file(str(other)).decoded.text[:LONGEST_FILE]
                found.append({"filename": other.relative_to(root).as_posix(), "text": content})
                importers += [(other, content)] * (is_deep or other.stem in _PASSES_ON)
    return found


def _imported_by(path: Path, text: str, root: Path) -> Iterator[Path]:
    finder = _FINDERS.get(detect_language(text, path.name).name)
    above = [folder for folder in path.parents if folder.is_relative_to(root)]
    for _, names in zip(range(_MOST_IMPORTS), finder(normalized(text)) if finder else (), strict=False):
        # A relative name starts at the file's folder. Any other may start further up, or in the usual src.
        folders = above[:1] if names[0].startswith(".") else [*above, root / "src"]
        places = (Path(os.path.normpath(folder / name)) for folder in folders for name in names)
        if place := next((each for each in places if each.is_relative_to(root) and os.path.exists(each)), None):
            own = sorted(place.glob(f"*{path.suffix}")) if place.is_dir() else [place]
            yield from (each for each in own if each.is_file() and not each.stem.endswith("_test"))


def _python(code: str) -> _Candidates:
    for found in re.finditer(r"(?m)^ *(?:from (\.*)([\w.]*) )?import +(\([^)]{0,4000}\)|.*)", code):
        dots, package = found[1] or "", found[2] or ""
        start = "./" * bool(dots) + "../" * (len(dots) - 1)
        names = re.findall(r"(?:^|[(,])\s*([\w.]+)", re.sub(r"#.*", "", found[3]))
        for module in [package] * (found[1] is not None) + [f"{package}.{name}" for name in names]:
            stem = start + module.strip(".").replace(".", "/")
            yield [f"{stem}/__init__.py", *[f"{stem}.py"] * bool(module)]


def _javascript(code: str) -> _Candidates:
    for name in re.findall(r"""(?:\bfrom|\bimport|\brequire)\s{0,9}\(?["'](\.[^"'\n\0]{0,300})["']""", code):
        # TypeScript's imports name the file that it will be compiled to.
        stem = re.sub(r"\.[cm]?[jt]sx?$", "", name)
        yield [f"{stem}{end}.{kind}" for end in ("", "/index") for kind in ("ts", "tsx", "js", "jsx", "mjs", "cjs")]


def _rust(code: str) -> _Candidates:
    for used, declared in re.findall(r"\buse (?:crate|super|self)::([\w:]{1,300})|\bmod (\w+);", code):
        parts = (used or declared).strip(":").split("::")
        yield [f"{'/'.join(parts[:count])}{end}.rs" for count in range(len(parts), 0, -1) for end in ("", "/mod")]


def _java(code: str) -> _Candidates:
    for name in re.findall(r"(?m)^import (?:static )?([\w.]{1,300})", code):
        yield [f"{each.strip('.').replace('.', '/')}.java" for each in (name, name.rpartition(".")[0])]


def _go(code: str) -> _Candidates:
    """A package is a folder. The file's own needs no import, and another's path begins with the module's name."""
    yield ["./"]
    for name in re.findall(r'(?m)^(?:import)? *(?:[\w.]+ )?"([\w.-]+/[\w./-]{1,300})"$', code):
        parts = name.split("/")
        yield ["/".join(parts[first:]) or "." for first in range(1, len(parts))]


_FINDERS: dict[str, Callable[[str], _Candidates]] = {
    **dict.fromkeys(("javascript", "typescript", "jsx", "tsx"), _javascript),
    **{"python": _python, "rust": _rust, "java": _java, "go": _go},
}
