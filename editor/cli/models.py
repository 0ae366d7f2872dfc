"""`lacuna models`."""

import re
from argparse import Namespace

from lacuna.cli.choice import chosen
from lacuna.cli.terminal import Terminal
from lacuna.events import Reply
from lacuna.jobs.spec import parse_request
from lacuna.model.errors import LacunaError
from lacuna.model.loading.catalog import KNOWN, Known, gigabytes_needed

# A request, and what a working model's edit matches. Only the text after the gap gives away the third and fourth.
_FILLS = (
    ("prose", "The capital of France is [[gap:word]].", r"\AParis\Z"),
    ("python", "def add(a, b):\n    return [[gap]]\n", r"a ?\+ ?b"),
    ("python", "import [[gap:word]]\n\nprint(json.dumps([1, 2]))\n", r"\Ajson\Z"),
    ("prose", "[[gap:word]] is the capital of Italy.", r"\ARome\Z"),
    ("prose", "Monday, Tuesday, [[gap:word]], Thursday, Friday.", r"\AWednesday\Z"),
)
_INSTRUCTION = ("Fix the grammar.", "She have two cats.", r"She has two cats")


def models(arguments: Namespace, terminal: Terminal) -> None:
    if arguments.check is None:
        print("\n\n".join(map(_description, KNOWN.values())))
    else:
        _check(Namespace(**vars(arguments) | {"model": arguments.check}), terminal)


def _description(model: Known) -> str:
    on_gpu, on_cpu = (gigabytes_needed(model.billions, model.family, precision) for precision in ("bfloat16", "int8"))
    return (
        f"{model.name}\n"
        f"  family {model.family}, {model.billions:.2g}B weights, {model.licence}\n"
        f"  about {model.download_gigabytes:.1f} GB to download; "
        f"{on_gpu:.0f} GB of GPU memory, or {on_cpu:.0f} GB on an x86 CPU\n"
        f"  {model.jobs}{'; follows instructions' * model.follows_instructions}\n"
        f"  {'run' if model.is_proven else 'NOT RUN'} with real weights"
    )


def _check(arguments: Namespace, terminal: Terminal) -> None:
    from lacuna.jobs.catalog import run_job

    denoiser = chosen(arguments).load(terminal.report)
    cases = [
        ("fill", {"text": text, "language": language}, expected)
        for language, text, expected in _FILLS
        if language == "prose" or denoiser.vocabulary.spells_layout
    ]
    if denoiser.chat:
        instruction, text, expected = _INSTRUCTION
        cases.append(("rewrite", {"text": text, "instruction": instruction, "language": "prose"}, expected))
    passed = 0
    for job, body, expected in cases:
        *_, reply = run_job(parse_request(job, body | {"seed": arguments.seed}), denoiser)
        assert isinstance(reply, Reply)
        is_right = bool(re.search(expected, reply.edits[0].text if job == "fill" else reply.text))
        passed += is_right
        print(f"{'ok   ' if is_right else 'wrong'} {reply.stats.seconds:5.1f} s  {reply.text!r}", flush=True)
    if passed * 2 <= len(cases):
        raise LacunaError(f"'{arguments.model}' got only {passed} of {len(cases)} right; check its --family and files.")
    print(f"{arguments.model} works: {passed} of {len(cases)} right.")
