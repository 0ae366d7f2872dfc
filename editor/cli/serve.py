"""`lacuna serve`."""

import os
import secrets
import threading
import webbrowser
from argparse import Namespace
from contextlib import closing, suppress
from urllib.parse import quote

from lacuna.cli.arguments import SMALL_MODEL
from lacuna.cli.choice import chosen
from lacuna.cli.terminal import Terminal
from lacuna.model.errors import InputError
from lacuna.server.address import is_loopback, listen, url_of


def serve(arguments: Namespace, terminal: Terminal) -> None:
    with listen(arguments.host, arguments.port) as listener:
        token = arguments.token or os.environ.get("LACUNA_TOKEN")
        if token and not all("!" <= character <= "~" for character in token):
            raise InputError(
                "The token cannot travel in a header; use ASCII letters, digits and marks, without spaces."
            )
        is_new_token = not token and not is_loopback(listener.getsockname()[0])
        token = secrets.token_urlsafe(24) if is_new_token else token
        terminal.say("Starting Lacuna")
        from lacuna.engine import Engine

        first = chosen(arguments)
        others = arguments.allow_model or ([] if arguments.model else [SMALL_MODEL])
        # The others are looked up only when they are picked, so that a start needs no network for them.
        loaders = {first.name: first.load} | {name: first.loader_for(name) for name in others if name != first.name}

        from lacuna.server.app import build_server

        engine = Engine(loaders, lambda status: terminal.report(status.message, status.progress))
        with closing(engine), suppress(KeyboardInterrupt):
            server = build_server(engine, listener, str(first.hardware), arguments.seed, token)
            url = url_of(listener) + (f"/?token={quote(token, safe='')}" if token else "")
            terminal.say(f"Lacuna is at {url if is_new_token else url_of(listener)} (Ctrl-C stops it)")
            if is_new_token:
                terminal.say("Other machines can reach this address, so every request needs that token.")
            if not arguments.no_browser:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            server.run([listener])
