"""Starts the editor, as the `lacuna` command does."""

from editor.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
