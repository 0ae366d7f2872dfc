"""Bugs mended with no location given, and correct programs broken.

python -m benchmarks.bugs bugs-python.jsonl.gz --folds folds.json
python -m benchmarks.bugs bugs-js.jsonl.gz    (needs Node)
python -m benchmarks.bugs benchmarks/bugs.toml
"""

import json
import math
import shlex
import sys
import tempfile
import time
import tomllib
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks.diffusion import diffusion_in, diffusion_report
from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, options, share
from lacuna.errors import LacunaError
from lacuna.events import Frame, Reply, Stats
from lacuna.jobs.context import Request
from lacuna.jobs.fix import fix
from lacuna.model.inference import Inference
from lacuna.text.files import read_file
from lacuna.verify.command import CommandVerifier
from lacuna.verify.local import LocalExamples
from lacuna.verify.verifier import Verifier

# Whether each runs the correct program, and what it reports beside its time.
_MODES = {
    "unchecked": (False, "first_passes one_of_five_passes"),
    "complaint": (False, "first_passes one_of_five_passes"),
    "examples": (False, "applied_passes checks_failed_before checks_pass"),
    "test": (False, "applied_passes"),
    "correct": (True, "changed broken"),
    "correct-examples": (True, "changed broken"),
}
_TEST_SECONDS = 10


def main() -> None:
    parser = options(__doc__, rows=82)
    usual = [mode for mode in _MODES if mode != "complaint"]
    parser.add_argument("--modes", nargs="+", choices=_MODES, default=usual, metavar="MODE", help=", ".join(_MODES))
    parser.add_argument("--folds", type=Path, help="from `calibrate fix`: weights that were not fitted on their row")
    bench = Bench(arguments := parser.parse_args())
    folds = json.loads(arguments.folds.read_bytes()) if arguments.folds else {}
    given = (
        _written_rows(arguments.data)[arguments.skip :][: arguments.rows]
        if arguments.data.suffix == ".toml"
        else bench.rows
    )
    rows = [row for row in given if is_sound(row)]
    print(f"{len(rows)} of {len(given)} rows pass when correct and fail when buggy; the others are left out")
    for mode in arguments.modes:
        results = [bench.result(_attempt, f"{mode} {r['task_id']}", r, mode, folds.get(r["task_id"], {})) for r in rows]
        print(f"{mode}: median {median(result['seconds'] for result in results):.1f} s; {diffusion_report(results)}")
        for field in _MODES[mode][1].split():
            print(f"  {field.replace('_', ' '):24}{share(results, field)}", flush=True)


def is_sound(row: Row) -> bool:
    correct, buggy = (passes(row["prompt"] + row[kind], row) for kind in ("canonical_solution", "buggy_solution"))
    return correct and not buggy


def passes(program: str, row: Row) -> bool:
    return runs_clean(f"{program}\n{row['test']}\n", _language(row))


def weighing(bench: Bench, weights: Row) -> AbstractContextManager[Any]:
    if not bench.guide:
        return patch.object(bench.denoiser, "calibration", replace(bench.calibration, **weights))
    return patch.object(bench.guide, "calibration_beside", return_value=replace(bench.calibration, **weights))


def mended(
    bench: Bench, request: Request, verifier: Verifier | None, seconds: float = math.inf
) -> tuple[list[Frame], Reply]:
    """A search that fails, or is stopped after so many seconds, gives its message as a note."""

    def interrupt() -> None:
        if time.perf_counter() > deadline:
            raise LacunaError(f"Stopped after {seconds:g} s.")

    model = Inference(bench.denoiser, interrupt, bench.guide)
    frames: list[Frame] = []
    deadline = time.perf_counter() + seconds
    assert fix.checked
    try:
        events = fix.checked(request, verifier, lambda it: it.events(model)) if verifier else request.events(model)
        for reply in events:
            interrupt()
            frames += [reply] if isinstance(reply, Frame) else []
    except LacunaError as error:
        return [], Reply(request.text, (), Stats(0, 0, 0.0), (str(error),))
    assert isinstance(reply, Reply)
    return frames, reply


def _written_rows(path: Path) -> list[Row]:
    """In the form of HumanEvalFix's."""
    return [
        bug
        | {
            "task_id": f"Python/{bug['name']}",
            "prompt": "",
            "canonical_solution": bug["code"],
            "buggy_solution": bug["code"].replace(bug["right"], bug["wrong"]),
        }
        for bug in tomllib.loads(path.read_text(encoding="utf-8"))["bugs"]
    ]


def _attempt(bench: Bench, row: Row, mode: str, weights: Row) -> Row:
    code = row["prompt"] + row["canonical_solution" if _MODES[mode][0] else "buggy_solution"]
    request = bench.request("fix", code, instruction=row["complaint"] if mode == "complaint" else None)
    with weighing(bench, weights), tempfile.TemporaryDirectory() as folder:
        verifier: Verifier | None = LocalExamples(code, request.language) if mode.endswith("examples") else None
        verifier = _test_command(code, row, Path(folder)) if mode == "test" else verifier
        started = time.perf_counter()
        frames, reply = mended(bench, request, verifier)
        seconds = time.perf_counter() - started
    versions = [code[: found.start] + found.text + code[found.end :] for found in reply.suggestions or ()]
    return {
        "applied_passes": (is_right := passes(reply.text, row)),
        "first_passes": any(passes(version, row) for version in versions[:1]),
        "one_of_five_passes": any(passes(version, row) for version in versions),
        "checks_failed_before": bool(reply.checks and reply.checks.failed_before),
        "checks_pass": bool(reply.checks and reply.checks.passed == reply.checks.total),
        "changed": bool(reply.edits),
        "broken": not is_right,
        "edits": [(code[edit.start : edit.end], edit.text) for edit in reply.edits],
        "notes": reply.notes,
        "seconds": seconds,
        **diffusion_in(frames, reply),
    }


def _test_command(code: str, row: Row, folder: Path) -> Verifier:
    """As `--test` with a command that runs the program and then the row's test."""
    program, test = folder / "program", folder / "test"
    program.write_text(code, encoding="utf-8")
    is_python = _language(row) == "python"
    throwing = 'console.assert = (holds) => { if (!holds) throw new Error("assertion failed") };'
    test.write_text(f"\n{throwing * (not is_python)}\n{row['test']}\n", encoding="utf-8")
    runner = f"{shlex.quote(sys.executable)} -I -S" if is_python else "node --max-old-space-size=512"
    command = f"ulimit -d 2000000; cat program test | {runner} -"
    return CommandVerifier(read_file(str(program)), command, _TEST_SECONDS, lambda _: None, folder)


def _language(row: Row) -> str:
    return str(row["task_id"].partition("/")[0].lower())


if __name__ == "__main__":
    main()
