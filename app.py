"""Starts the editor, as the `lacuna` command does."""

from editor.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
