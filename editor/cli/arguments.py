"""The command line's grammar and help."""

import argparse
import re
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import NoReturn

from lacuna.jobs.spec import USUAL_STRENGTH, VARIATION_TEMPERATURE
from lacuna.languages.detection import language_named
from lacuna.model.errors import InputError
from lacuna.model.training.recipe import Recipe
from lacuna.model.types import SamplingParams
from lacuna.text.encodings import codec_named

DEFAULT_MODEL = "answerdotai/ModernBERT-large"
SMALL_MODEL = "answerdotai/ModernBERT-base"
_PRECISIONS = ("auto", "int8", "float32", "bfloat16", "float16")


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
        "  lacuna                                        open the editor\n"
        "  lacuna fix sort.py --diff                     propose a repair\n"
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
    serve.add_argument("--token", help="what callers must show; made up when --host is not loopback")
    serve.add_argument(
        "--allow-model", action="append", metavar="NAME|FOLDER", help="also offer this one; may be repeated"
    )

    def add_job(name: str, job: str, summary: str, example: str) -> argparse.ArgumentParser:
        command = add_command(name, summary, example)
        command.set_defaults(job=job)
        _add_file_options(command)
        if job != "fill":
            command.add_argument("--lines", type=_lines, metavar="A-B", help="work only on these lines")
        return command

    fill = add_job("fill", "fill", "fill the [[gap]] markers", "lacuna fill draft.py --diff")
    fill.add_argument("--marker", metavar="TEXT", help="what marks a gap, in place of [[gap]]")
    fill.add_argument("--words", type=_words, metavar="A,B", help="words that the fill must contain")
    fill.add_argument("--instruction", metavar="TEXT", help="a hint that the model reads, and the file never gets")
    fix = add_job("fix", "fix", "find and repair a bug", 'lacuna fix sort.py --test "pytest -x" --write')
    fix.add_argument("--traceback", metavar="FILE", help="an error report, which narrows the search")
    fix.add_argument("--test", metavar="COMMAND", help="try suggestions until this command passes")
    fix.add_argument("--timeout", type=_seconds, default=60.0, metavar="SECONDS", help="for each test (default: 60)")
    doc = add_job("doc", "docstrings", "add docstrings and doc comments", "lacuna doc src --write")
    doc.add_argument("--style", choices=["google", "numpy", "sphinx"], help="for Python (default: the file's own)")
    add_job("proofread", "proofread", "mend spelling and grammar", "lacuna proofread notes.md --diff")
    rewrite = add_job(
        "rewrite", "rewrite", "write text again, freely or by instruction", "lacuna rewrite a.md --lines 3-5"
    )
    rewrite.add_argument("--instruction", metavar="TEXT", help="how to change it; only a hint for the default model")
    rewrite.add_argument(
        "--strength", type=float, metavar="S", help=f"share of words, to 1 (default: {USUAL_STRENGTH})"
    )
    _add_training_options(add_command("train", "teach the model your own code or prose", "lacuna train src"))
    models = add_command("models", "list the known models, or check one", "lacuna models --check ./checkpoint")
    models.add_argument("--check", metavar="NAME|FOLDER", help="run a few fills whose answers are known")
    return parser


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="the text files to learn from")
    parser.add_argument("--out", default="adapter.safetensors", metavar="FILE", help="(default: %(default)s)")
    for option, kind, usual, meaning in (
        ("--steps", _count_or_zero, Recipe.steps, "updates of the weights; 0 leaves the model frozen"),
        ("--batch", _count, Recipe.batch, "excerpts in a step"),
        ("--rank", _count, Recipe.rank, "of the LoRA factors"),
        ("--lines", _count_or_zero, Recipe.lines, "lines of code from which to learn lengths, or 0"),
    ):
        parser.add_argument(option, type=kind, default=usual, metavar="N", help=f"{meaning} (default: {usual})")
    parser.add_argument(
        "--learning-rate", type=_rate, default=Recipe.learning_rate, metavar="R", help="(default: %(default)s)"
    )


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="text files, folders, or - for standard input")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="print a unified diff")
    output.add_argument("--json", action="store_true", help="print the reply that the HTTP API gives")
    parser.add_argument("--write", action="store_true", help="change the files instead of printing them")
    parser.add_argument("--encoding", type=codec_named, help="such as cp1251 (default: detected)")
    parser.add_argument("--language", type=language_named, help="prose or a Pygments alias (default: detected)")
    parser.add_argument(
        "--steps", type=int, metavar="N", help=f"most steps for one block (default: {SamplingParams.steps})"
    )
    parser.add_argument(
        "--temperature", type=float, metavar="T", help=f"0 to 2 (default: 0 for seed 0, else {VARIATION_TEMPERATURE})"
    )


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="NAME|FOLDER", help=f"default: {DEFAULT_MODEL}")
    group.add_argument("--family", help="the kind of checkpoint, where its config does not say")
    group.add_argument(
        "--adapter", metavar="PATH|bundled|none", help="a file that 'lacuna train' wrote, or Lacuna's own"
    )
    group.add_argument("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps (default: auto)")
    group.add_argument("--precision", default="auto", choices=_PRECISIONS, help="of the weights (default: auto)")
    group.add_argument("--seed", type=_seed, default=0, metavar="N", help="0 is the best guess; others vary it")


def _lines(word: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9][0-9]{0,8})(?:[-:,]([1-9][0-9]{0,8}))?", word)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise argparse.ArgumentTypeError(f"'{word}' is not a line or a range of lines, such as 12 or 12-30")
    return int(found[1]), int(found[2] or found[1])


def _words(word: str) -> list[str]:
    return [" ".join(part.split()) for part in word.split(",") if part.strip()]


def _seconds(word: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", word) or not float(word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a number of seconds above 0")
    return float(word)


def _count_or_zero(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number")
    return int(word)


def _count(word: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number above 0")
    return int(word)


def _rate(word: str) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+(e-[0-9]+)?", word) or not 0 < float(word) < 1:
        raise argparse.ArgumentTypeError(f"'{word}' is not a number between 0 and 1, such as 2e-4")
    return float(word)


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
