"""`lacuna serve`."""

import atexit
import html
import os
import secrets
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import quote

from typer import Option

from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.model.loading.catalog import SMALL_MODEL
from lacuna.server.address import is_loopback, listen, url_of
from lacuna.session import SharedLacuna
from lacuna.sharing import announced

# A tab that has lost its server asks for it twice a second, or once if it is hidden.
_SECONDS_FOR_A_TAB = 2


def serve(
    port: Annotated[int, Option(min=0, max=2**16 - 1, metavar="N", help="0 takes a free one.")] = 7860,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False,
    token: Annotated[
        str, Option(metavar="TEXT", help="What callers must show. Made up when --host is not loopback.")
    ] = "",
    allow_model: Annotated[list[str] | None, Option(metavar="NAME|FOLDER", help="Offer it too; repeatable.")] = None,
    **flags: Any,
) -> None:
    """Start the editor and the HTTP API. This is the default."""
    terminal = Terminal()
    with listen(host, port) as listener:
        token = token or os.environ.get("LACUNA_TOKEN", "")
        if not all("!" <= character <= "~" for character in token):
            raise InputError("The token cannot travel in a header; use only ASCII letters, digits and marks.")
        is_new_token = not token and not is_loopback(listener.getsockname()[0])
        token = secrets.token_urlsafe(24) if is_new_token else token
        terminal.say("Starting Lacuna")
        editor = SharedLacuna(**flags, on_status=terminal.serving)
        if editor.writer and editor.writer.notice:
            terminal.say(editor.writer.notice)
        editor.offer(allow_model or ([] if flags["model"] else [SMALL_MODEL]))

        from lacuna.server.app import build_server
        from lacuna.server.pyodide import fetch_ahead

        with editor, suppress(KeyboardInterrupt):
            page_is_open = threading.Event()
            server = build_server(editor, listener, token or None, page_is_open)
            url = url_of(listener) + (f"/?token={quote(token, safe='')}" if token else "")
            terminal.say(f"Lacuna is at {url if is_new_token else url_of(listener)} (Ctrl-C stops it)")
            if is_new_token:
                terminal.say("Other machines can reach this address, so every request needs that token.")
            if not no_browser:
                threading.Thread(target=open_page, args=[url, page_is_open, terminal], daemon=True).start()
            fetch_ahead()
            with announced(url_of(listener), token or None, flags):
                server.run([listener])


def open_page(url: str, page_is_open: threading.Event, terminal: Terminal) -> None:
    if page_is_open.wait(_SECONDS_FOR_A_TAB):
        terminal.say("It is already open in a tab of your browser.")
    elif "?token=" not in url:
        webbrowser.open(url)
    else:
        # Other users can read a browser's command line, so the token goes by a file that they cannot read.
        folder = TemporaryDirectory(prefix="lacuna-")
        atexit.register(folder.cleanup)
        page = Path(folder.name, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">', encoding="utf-8")
        webbrowser.open(page.as_uri())
