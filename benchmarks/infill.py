"""HumanEval infilling, pass@1.

python -m benchmarks.infill infill-single-line.jsonl.gz --rows 150
python -m benchmarks.infill infill-single-line.jsonl.gz --rows 50 --modes search true-length fixed-8
"""

import keyword
import re
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from benchmarks.diffusion import diffusion_in, diffusion_report
from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, events_of, options, share
from benchmarks.plot import draw_quality_by_steps
from lacuna import Edit
from lacuna.jobs.fill import read_ahead
from lacuna.model.types import Search

MARKERS = {
    "SingleLineInfilling": "[[gap:line]]\n",
    "MultiLineInfilling": "[[gap:block]]\n",
    "RandomSpanInfilling": "[[gap]]",
}
_SETTINGS: dict[str, Row] = {
    "uncorrected": {"remask": "none"},
    "uncached": {},
    **{f"steps-{steps}": {"steps": steps} for steps in (1, 2, 4, 8, 32)},
}
_SCORE_BANDS = (0.0, 0.5, 0.7, 0.9, 1.01)
_ALONE, _AFTER_IDLE = "guide-alone", "after-idle"
_WHOLE_DOCUMENT = 8000  # tokens
_MODES = ["search", "true-length", "true-length-uncached", "hint", "fixed-4", "fixed-8", "fixed-12", *_SETTINGS]
_MODES += [_ALONE, _AFTER_IDLE]


def main() -> None:
    parser = options(__doc__, rows=150)
    parser.add_argument(
        "--modes", nargs="+", choices=_MODES, default=["search"], metavar="MODE", help=", ".join(_MODES)
    )
    parser.add_argument("--plot", type=Path, help="draws pass@1 against steps for the modes, into this image")
    bench = Bench(parser.parse_args())
    for row in bench.rows:
        if not passes(row["prompt"] + row["canonical_solution"] + row["suffix"], row):
            raise SystemExit(f"The true answer to {row['task_id']} fails here, so no score would mean anything.")
    print(f"{'mode':22}{'pass@1':>18}{'steps':>8}{'median s':>10}{'remasked':>10}")
    points = {}
    for mode in bench.arguments.modes:
        results = [bench.result(attempt, f"{mode} {row['task_id']}", row, mode) for row in bench.rows]
        steps = fmean(result["steps"] for result in results)
        seconds = median(result["seconds"] for result in results)
        remasked = sum(result["remasked"] for result in results)
        print(f"{mode:22}{share(results, 'passed'):>18}{steps:8.1f}{seconds:10.2f}{remasked:10}", flush=True)
        print(f"  {diffusion_report(results)}")
        for low, high in pairwise(_SCORE_BANDS):
            if band := [result for result in results if low <= result["score"] < high]:
                print(f"  scored about {fmean(result['score'] for result in band):.2f}: {share(band, 'passed')}")
        points[mode] = (steps, fmean(result["passed"] for result in results), seconds)
    if bench.arguments.plot:
        draw_quality_by_steps(points, len(bench.rows), bench.arguments.plot)


def attempt(bench: Bench, row: Row, mode: str) -> Row:
    marker = MARKERS[row["task_id"].split("/")[0]]
    if mode.startswith(("true-length", "fixed-")):
        true_length = len(bench.denoiser.vocabulary.encode(row["canonical_solution"].removesuffix("\n")))
        length = int(mode.removeprefix("fixed-")) if mode.startswith("fixed-") else max(1, true_length)
        marker = f"[[gap:{length}]]" + marker.partition("]]")[2]
    hint = _hint(row) if mode == "hint" else None
    request = bench.request("fill", row["prompt"] + marker + row["suffix"], instruction=hint)
    request = replace(request, params=replace(request.params, **_SETTINGS.get(mode, {})))
    # With all the text in the margins, every pass runs all of it.
    window, margin = (
        [_WHOLE_DOCUMENT] * 2 if mode.endswith("uncached") else (bench.denoiser.window, bench.denoiser.margin)
    )
    # The same search and ranking, with no guess of the denoiser's.
    search = patch("lacuna.jobs.fill.guided.Search", partial(Search, guessed=0) if mode == _ALONE else Search)
    with patch.multiple(bench.denoiser, window=window, margin=margin), search:
        if mode == _AFTER_IDLE:
            events_of(replace(request, run=read_ahead), bench.denoiser, bench.guide)
        frames, reply = events_of(request, bench.denoiser, bench.guide)
    # A fill that breaks the code is dropped.
    (edit,) = reply.edits or [Edit(0, 0, "", 0.0)]
    return {
        "passed": passes(reply.text, row),
        "fill": edit.text,
        "score": edit.score,
        "origin": edit.origin,
        "steps": reply.stats.steps,
        "tokens": reply.stats.tokens,
        "seconds": reply.stats.seconds,
        "first_frame": next(frame.seconds for frame in frames if frame.phase != "context"),
        "remasked": any(frame.phase == "check" for frame in frames),
        "guides": reply.stats.guides,
        **diffusion_in(frames, reply),
    }


def _hint(row: Row) -> str:
    """What a person who knows the line might say: its names and numbers, in alphabetical order."""
    words = set(re.findall(r"\w+", row["canonical_solution"]))
    return "use " + ", ".join(sorted(words - set(keyword.kwlist) or words))


def passes(program: str, row: Row) -> bool:
    return runs_clean(f"{program}\n{row['test']}\ncheck({row['entry_point']})\n")


if __name__ == "__main__":
    main()
