"""Filling code: HumanEval's gaps, which must pass their tests, or real lines, which must come back exactly.

python -m benchmarks.infill infill-single-line.jsonl.gz --rows 150 --modes balanced thorough
python -m benchmarks.infill real-lines.jsonl --rows 100 --modes balanced fast --against OTHER/.venv/bin/python

With `--against`, the Lacuna of another environment fills each row too, with its defaults and in turn with this one.
"""

import json
import subprocess
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from benchmarks.diffusion import diffusion_in, diffusion_report
from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, events_of, options, share
from lacuna import Edit
from lacuna.jobs.fill import read_ahead
from lacuna.model.types import FAST_STEPS, THOROUGH_STEPS, USUAL_STEPS

MARKERS = {
    "SingleLineInfilling": "[[gap:line]]\n",
    "MultiLineInfilling": "[[gap:block]]\n",
    "RandomSpanInfilling": "[[gap]]",
    "RealLine": "[[gap:line]]\n",
}
_STEPS = {"fast": FAST_STEPS, "thorough": THOROUGH_STEPS, "steps-1": 1, "steps-2": 2}
_MODES = ["balanced", *_STEPS, "no-guide", "true-length", "after-idle", "context", "no-project"]
_SCORE_BANDS = (0.0, 0.5, 0.7, 0.9, 1.01)
_OTHER = """
import json, sys
from lacuna import Lacuna
editor = Lacuna()
editor.load()
for line in sys.stdin:
    reply = editor.fill(**json.loads(line))
    fill = "".join(edit.text for edit in reply.edits)
    print(json.dumps({"fill": fill, "seconds": reply.stats.seconds}), flush=True)
"""


def main() -> None:
    parser = options(__doc__, rows=150)
    parser.add_argument(
        "--modes", nargs="+", choices=_MODES, default=_MODES[:1], metavar="MODE", help=", ".join(_MODES)
    )
    parser.add_argument("--against", type=Path, metavar="PYTHON")
    bench = Bench(arguments := parser.parse_args())
    if wrong := next((row for row in bench.rows if not is_right(true_fill(row), row)), None):
        raise SystemExit(f"The true answer to {wrong['task_id']} fails here, so no score would mean anything.")
    attempts = dict.fromkeys(arguments.modes, attempt) | ({"against": _by_other} if arguments.against else {})
    # Row by row, so that a busy moment slows all alike.
    table = [
        [bench.result(own, f"{mode} {row['task_id']}", row, mode) for mode, own in attempts.items()]
        for row in bench.rows
    ]
    print(f"{'mode':14}{'right':>18}{'mean s':>10}{'median s':>10}")
    for mode, results in zip(attempts, map(list, zip(*table, strict=True)), strict=True):
        seconds = [result["seconds"] for result in results]
        print(f"{mode:14}{share(results, 'passed'):>18}{fmean(seconds):10.2f}{median(seconds):10.2f}")
        if mode != "against":
            print(f"  the denoiser wrote {share(results, 'by_denoiser')}; a guide ran for {share(results, 'guides')}")
            print(f"  {diffusion_report(results)}")
            held = [result for result in results if result["held"]]
            print(
                f"  held back: {share(results, 'held')}"
                + f", of which right: {held and share(held, 'passed')}" * bool(held)
            )
            for low, high in pairwise(_SCORE_BANDS):
                if band := [result for result in results if low <= result["score"] < high]:
                    print(f"  scored {low} to {min(high, 1)}: {share(band, 'passed')}")


def attempt(bench: Bench, row: Row, mode: str) -> Row:
    marker, guide = _marker(row), None if mode == "no-guide" else bench.guide
    if mode == "true-length":
        marker = f"[[gap:{max(1, len(bench.denoiser.vocabulary.encode(true_fill(row))))}]]" + marker.partition("]]")[2]
    text, steps = row["prompt"] + marker + row["suffix"], _STEPS.get(mode, USUAL_STEPS)
    others = {
        name: row.get(name) for name in {"no-project": [], "context": ["project", "context"]}.get(mode, ["project"])
    }
    request = bench.request("fill", text, row.get("filename"), steps=steps, **others)
    bench.forget()
    if mode == "after-idle":
        events_of(replace(request, run=read_ahead), bench.denoiser, guide)
    frames, reply = events_of(request, bench.denoiser, guide)
    # A fill that breaks the code is dropped.
    (edit,) = reply.edits or [Edit(0, 0, "", 0.0)]
    return {
        "passed": is_right(edit.text, row),
        "fill": edit.text,
        "score": edit.score,
        "held": edit.held,
        "by_denoiser": bool(edit.proposed and edit.proposed.origin == "denoiser"),
        "steps": reply.stats.steps,
        "tokens": reply.stats.tokens,
        "seconds": reply.stats.seconds,
        "first_frame": next(frame.seconds for frame in frames if frame.phase != "context"),
        "guides": reply.stats.guides,
        **diffusion_in(frames, reply),
    }


def true_fill(row: Row) -> str:
    return str(row["canonical_solution"]).removesuffix(_marker(row).partition("]]")[2])


def is_right(fill: str, row: Row) -> bool:
    """A real line may differ only in spaces at its end."""
    if "test" not in row:
        return fill.rstrip() == true_fill(row).rstrip()
    program = row["prompt"] + fill + _marker(row).partition("]]")[2] + row["suffix"]
    return runs_clean(f"{program}\n{row['test']}\ncheck({row['entry_point']})\n")


def _marker(row: Row) -> str:
    return MARKERS[row["task_id"].split("/")[0]]


def _by_other(bench: Bench, row: Row, mode: str) -> Row:
    other = _started(bench.arguments.against)
    assert other.stdin and other.stdout  # noqa: PT018
    request = {"text": row["prompt"] + _marker(row) + row["suffix"], "filename": row.get("filename")}
    print(json.dumps(request), file=other.stdin, flush=True)
    result: Row = json.loads(other.stdout.readline())
    return result | {"passed": is_right(result["fill"], row)}


@cache
def _started(python: Path) -> subprocess.Popen[str]:
    return subprocess.Popen([python, "-I", "-c", _OTHER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


if __name__ == "__main__":
    main()
