"""Starts the editor, as the `lacuna` command does, from this checkout whether or not it is installed."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parent
    # The second place holds lacuna.model and lacuna.assets.
    places = [str(root / "editor"), str(root)]
    spec = spec_from_file_location("lacuna", root / "editor" / "__init__.py", submodule_search_locations=places)
    assert spec and spec.loader  # noqa: PT018
    sys.modules["lacuna"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["lacuna"])

    from lacuna.cli.main import main

    raise SystemExit(main())
