"""Which of a project's files an import names."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

Texts = Mapping[Path, str]
_SCRIPTS = ("ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "d.ts")


@dataclass(frozen=True)
class Modules:
    # From an import's words and its file. No files, if it surely lies outside the project; None, if that is unknown.
    find: Callable[[str, Path, Texts], list[Path] | None]
    private: str  # how the name of a member starts that no code outside the project has
    implicit: str  # the methods that its runtime calls
    needs_export: bool = False
    is_folder: bool = False  # whether a folder's files share their names


def _python(module: str, importer: Path, texts: Texts) -> list[Path] | None:
    parts = module.lstrip(".").replace(".", "/")
    if dots := len(module) - len(module.lstrip(".")):
        return _python_at(Path(os.path.normpath(importer.parent / ("../" * (dots - 1)) / parts)), texts)
    # A script's own folder is searched, and so is the one above its packages.
    roots = [folder for folder in importer.parents if folder / "__init__.py" not in texts]
    if near := next(filter(None, (_python_at(root / parts, texts) for root in roots)), None):
        return near
    if (top := module.partition(".")[0]) in sys.stdlib_module_names or not _is_named(top, texts):
        return []
    endings = (f"/{parts}.py", f"/{parts}/__init__.py")
    found = {path: name.removesuffix(it) for path in texts for it in endings if (name := path.as_posix()).endswith(it)}
    installed = [path for path, root in found.items() if Path(root, "__init__.py") not in texts]
    return installed if len(installed) == 1 else None


def _python_at(stem: Path, texts: Texts) -> list[Path] | None:
    return [path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path in texts][:1] or None


def _javascript(module: str, importer: Path, texts: Texts) -> list[Path] | None:
    # TypeScript's imports name the file that it will be compiled to.
    stem = re.sub(r"\.[cm]?[jt]sx?$", "", module)
    endings = [module[len(stem) :], *(f"{index}.{kind}" for index in ("", "/index") for kind in _SCRIPTS)]
    if module.startswith("."):
        places = (Path(os.path.normpath(importer.parent / stem) + ending) for ending in endings)
        return [path for path in places if path in texts][:1] or None
    if module.startswith(("@/", "~/")):  # the usual aliases of a source folder
        places = (
            Path(f"{up / source}{stem[1:]}{it}") for up in importer.parents for source in ("", "src") for it in endings
        )
        return found if len(found := list(texts.keys() & places)) == 1 else None
    # A workspace's package, or an alias of the compiler's.
    top = re.escape(first := module.partition("/")[0])
    signs = {"package.json": rf'"name": *"{top}["/]', "tsconfig.json": f'"{top}["/]', "jsconfig.json": f'"{top}["/]'}
    is_configured = any(re.search(signs[path.name], texts[path]) for path in texts if path.name in signs)
    return None if is_configured or _is_named(first, texts) or not re.match(r"@?\w", module) else []


def _is_named(name: str, texts: Texts) -> bool:
    """Whether any file or folder is."""
    return any(name == path.stem or name in path.parts for path in texts)


def _go(module: str, importer: Path, texts: Texts) -> list[Path] | None:
    declared = {
        path.parent: re.search(r"(?m)^module\s+\"?([^\s\"]+)", texts[path]) for path in texts if path.name == "go.mod"
    }
    roots = {found[1]: folder for folder, found in declared.items() if found}
    if not (own := max((name for name in roots if f"{module}/".startswith(f"{name}/")), key=len, default=None)):
        return [] if roots or "." not in module.partition("/")[0] else None
    folder = roots[own] / module[len(own) + 1 :]
    sources = (path for path in texts if path.parent == folder and path.suffix == ".go")
    return [path for path in sources if not path.stem.endswith("_test")] or None


PYTHON_MODULES = Modules(_python, r"_(?!_\w*__$)", r"__\w+__")
JAVASCRIPT_MODULES = Modules(_javascript, "[#_]", "constructor|toString|toJSON|valueOf|then", needs_export=True)
GO_MODULES = Modules(
    _go,
    "[a-z_]",
    r"(?:Go)?String|Error|Format|Unwrap|Is|As|(?:Unm|M)arshal\w+|Len|Less|Swap|Read|Write|Close|ServeHTTP",
    is_folder=True,
)
