"""The command line's grammar and help."""

import argparse
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import NoReturn

from editor.request import VARIATION_TEMPERATURE
from model.errors import InputError
from model.frames import Settings

DEFAULT_MODEL = "answerdotai/ModernBERT-large"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["serve", *words]
    return _parser().parse_args(words)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="lacuna",
        description="examples:\n"
        "  lacuna                                       open the editor\n"
        "  echo 'The [[gap]] sat down.' | lacuna fill -  fill a gap",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"lacuna {_version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"example: {example}", allow_abbrev=False)
        _add_model_options(command)
        return command

    serve = add_command("serve", "start the editor and the HTTP API (the default)", "lacuna serve --port 8000")
    serve.add_argument("--port", type=_port, default=7860, metavar="N", help="0 takes a free one (default: 7860)")
    serve.add_argument("--host", default="127.0.0.1", metavar="H", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--no-browser", action="store_true", help="do not open the page")

    fill = add_command("fill", "fill the [[gap]] markers in a file", "lacuna fill draft.py --diff")
    fill.add_argument("file", metavar="FILE", help="a UTF-8 text file, or - for standard input")
    output = fill.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="print a unified diff")
    output.add_argument("--json", action="store_true", help="print the reply that the HTTP API gives")
    fill.add_argument("--write", action="store_true", help="change the file instead of printing it")
    fill.add_argument("--language", help="prose or a Pygments alias (default: detected)")
    fill.add_argument("--steps", type=int, metavar="N", help=f"most steps for one block (default: {Settings.steps})")
    fill.add_argument(
        "--temperature", type=float, metavar="T", help=f"0 to 2 (default: 0 for seed 0, else {VARIATION_TEMPERATURE})"
    )
    return parser


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME|FOLDER", help=f"default: {DEFAULT_MODEL}")
    group.add_argument("--family", help="the kind of checkpoint, where its config does not say: modernbert")
    group.add_argument("--adapter", type=_adapter, metavar="none", help="this release runs no adapters")
    group.add_argument("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps (default: auto)")
    group.add_argument("--seed", type=_seed, default=0, metavar="N", help="0 is the best guess; others vary it")


def _adapter(word: str) -> str:
    if word != "none":
        raise argparse.ArgumentTypeError("this release runs no adapters, so it takes only none")
    return word


def _whole_number(word: str, below: int) -> int:
    if not (word.isascii() and word.isdigit() and int(word) < below):
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number from 0 to {below - 1}")
    return int(word)


def _port(word: str) -> int:
    return _whole_number(word, 2**16)


def _seed(word: str) -> int:
    return _whole_number(word, 2**63)


def _version() -> str:
    try:
        return version("lacuna-editor")
    except PackageNotFoundError:
        return "(not installed)"
