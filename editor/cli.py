"""The `lacuna` command. Torch and Gradio are imported late, so that help and mistakes answer at once."""

import json
import os
import sys
import threading
import webbrowser
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from editor.arguments import parse_arguments
from editor.diff import unified_diff
from editor.events import Frame, Reply
from editor.files import STANDARD_INPUT, read_text, replace_text
from editor.request import parse_fill_request
from editor.terminal import Terminal
from model.errors import InputError, LacunaError


def main(words: Sequence[str] | None = None) -> int:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    terminal = Terminal()
    try:
        arguments = parse_arguments(sys.argv[1:] if words is None else words)
        {"serve": _serve, "fill": _fill}[arguments.command](arguments, terminal)
    except LacunaError as error:
        terminal.say(f"lacuna: {error}")
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        terminal.say("lacuna: Stopped.")
        return 1
    return 0


def _fill(arguments: Namespace, terminal: Terminal) -> None:
    from_file = arguments.file != STANDARD_INPUT
    if arguments.write and not from_file:
        raise InputError("--write needs a file; leave it out to print the result.")
    text = read_text(arguments.file)
    options = {name: getattr(arguments, name) for name in ("language", "seed", "temperature", "steps")}
    request = parse_fill_request({"text": text, **options}, Path(arguments.file).name if from_file else None)

    from editor.jobs.fill import fill
    from model.loading import choose

    denoiser = choose(arguments.model, arguments.family, arguments.device).load(terminal.report)
    with terminal.frames(text) as draw:
        for event in fill(request, denoiser):
            if isinstance(event, Frame):
                draw(event)
            else:
                reply = event
    if arguments.write:
        replace_text(arguments.file, text, reply.text)
    terminal.say(f"Filled {reply.stats.tokens} tokens in {reply.stats.steps} steps, {reply.stats.seconds:.1f} s.")
    # Bytes, so that no platform translates the line ends or refuses a character.
    with suppress(BrokenPipeError):
        sys.stdout.buffer.write(_output(arguments, text, reply).encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _output(arguments: Namespace, text: str, reply: Reply) -> str:
    if arguments.json:
        return json.dumps(asdict(reply), ensure_ascii=False) + "\n"
    if arguments.diff:
        return unified_diff(text, reply.text, Path(os.path.relpath(arguments.file)).as_posix())
    return "" if arguments.write else reply.text


def _serve(arguments: Namespace, terminal: Terminal) -> None:
    from editor.ui.address import is_loopback, listen, url_of

    with listen(arguments.host, arguments.port) as listener:
        terminal.say("Starting Lacuna")
        from model.loading import choose

        choice = choose(arguments.model, arguments.family, arguments.device)

        from editor.engine import Engine
        from editor.ui.server import build_server

        engine = Engine(choice.load, lambda status: terminal.report(status.message, status.progress))
        with closing(engine), suppress(KeyboardInterrupt):
            server = build_server(engine, listener, f"{choice.name} on {choice.device}", arguments.seed)
            terminal.say(f"Lacuna is at {url_of(listener)} (Ctrl-C stops it)")
            if not is_loopback(listener.getsockname()[0]):
                terminal.say("Warning: anyone who can reach this address can use it; there is no password.")
            if not arguments.no_browser:
                threading.Thread(target=webbrowser.open, args=[url_of(listener)], daemon=True).start()
            server.run([listener])
