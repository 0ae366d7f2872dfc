"""`lacuna models`."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Annotated, Any

from typer import Option

from lacuna.cli.flags import flag
from lacuna.cli.terminal import Terminal
from lacuna.errors import LacunaError, NothingToDoError
from lacuna.model.loading.catalog import DEFAULT_MODEL, GUIDES, KNOWN, NO_GUIDE, Known, gigabytes_needed
from lacuna.model.serving.address import NO_WRITER
from lacuna.model.serving.connection import begun
from lacuna.model.serving.trial import tried
from lacuna.preferences import writer_named
from lacuna.session import Lacuna

GUIDE_TO_CHECK = flag(str, NO_GUIDE, "NAME|FOLDER", "A guide to check beside it.", "--guide")
# A request, and what a working model's edit matches. Only the text after the gap gives away the third and fourth.
_FILLS = (
    ("prose", "The capital of France is [[gap:word]].", r"\AParis\Z"),
    ("python", "def add(a, b):\n    return [[gap]]\n", r"a ?\+ ?b"),
    ("python", "import [[gap:word]]\n\nprint(json.dumps([1, 2]))\n", r"\Ajson\Z"),
    ("prose", "[[gap:word]] is the capital of Italy.", r"\ARome\Z"),
    ("prose", "Monday, Tuesday, [[gap:word]], Thursday, Friday.", r"\AWednesday\Z"),
)
_REWRITE = ("She have two cats.", {"instruction": "Fix the grammar.", "language": "prose"}, "She has two cats")


def models(
    check: Annotated[
        str | None,
        Option(metavar="[NAME|FOLDER]", help="Test any --writer and the devices, and run a few known fills."),
    ] = None,
    **flags: Any,
) -> None:
    """List the known models, or check one."""
    if check is None:
        print("\n\n".join(map(_description, KNOWN.values())))
        print("\nGuides, for --guide, which also takes any other causal model:")
        for name, billions in GUIDES.items():
            print(f"  {name}, Apache-2.0, about {2 * billions:.1f} GB to download")
    else:
        # First, since it is quick. The known fills are the local models' own test.
        if server := writer_named(flags.pop("writer")):
            _tell("writer", begun(tried(server)).result().account)
        from lacuna.model.loading.machine import machine_facts, memory_in_use

        flags["model"] = check or flags["model"] or DEFAULT_MODEL
        for fact in machine_facts(*(flags[name] for name in ("model", "family", "device", "precision", "adapter"))):
            _tell(*fact)
        _check(Lacuna(**flags, writer=NO_WRITER, on_status=Terminal().loading), memory_in_use)


def _description(model: Known) -> str:
    on_gpu, on_cpu = (gigabytes_needed(model.billions, model.family, precision) for precision in ("bfloat16", "int8"))
    return (
        f"{model.name}\n"
        f"  family {model.family}, {model.billions:.2g}B weights, {model.licence}\n"
        f"  about {model.download_gigabytes:.1f} GB to download; "
        f"{on_gpu:.0f} GB of GPU memory, or {on_cpu:.0f} GB on a CPU\n"
        f"  {model.jobs}{'; follows instructions' * model.follows_instructions}\n"
        f"  {'run' if model.is_proven else 'NOT RUN'} with real weights"
    )


def _tell(label: str, fact: str) -> None:
    print(f"{label + ':':11}{fact}", flush=True)


def _check(editor: Lacuna, memory_in_use: Callable[[], str]) -> None:
    started = time.perf_counter()
    status, results, seconds = editor.load(), [], []
    _tell("loading", f"{time.perf_counter() - started:.1f} s")
    cases = [("fill", text, {"language": language}, expected) for language, text, expected in _FILLS]
    for job, text, options, expected in cases + [("rewrite", *_REWRITE)] * bool(status.follows_instructions):
        with suppress(NothingToDoError):
            reply = editor.run(job, text, **options)
            written = "".join(edit.text for edit in reply.edits) if job == "fill" else reply.text
            results.append(bool(re.search(expected, written)))
            seconds.append(reply.stats.seconds)
            print(f"{'ok   ' if results[-1] else 'wrong'} {reply.stats.seconds:5.1f} s  {reply.text!r}", flush=True)
    # Asked again, since a model may have moved to another device meanwhile.
    for label, model in {"model": (status := editor.load()), "guide": status.guide}.items():
        if model:
            _tell(
                label,
                f"{Path(model.model).name} on {model.hardware}. {model.note or ''}".strip()
                if model.hardware
                else model.message,
            )
    _tell("memory", memory_in_use())
    _tell("timing", f"{median(seconds or [0]) * 1000:.0f} ms for the median fill")
    score = f"{sum(results)} of {len(results)} right"
    if sum(results) * 2 <= len(results):
        raise LacunaError(f"'{status.model}' got only {score}; check its --family and files.")
    print(f"{status.model} works: {score}.")
