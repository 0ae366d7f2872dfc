"""HumanEval infilling, pass@1.

python -m benchmarks.infill infill-single-line.jsonl.gz --rows 150
python -m benchmarks.infill infill-single-line.jsonl.gz --rows 50 --modes search true-length fixed-8
"""

import argparse
import json
from pathlib import Path
from statistics import fmean, median

from benchmarks.execution import runs_clean
from benchmarks.tasks import Row, filled, read_rows
from editor.arguments import DEFAULT_MODEL
from model.denoiser import Denoiser
from model.loading import choose

_MARKERS = {
    "SingleLineInfilling": "[[gap:line]]\n",
    "MultiLineInfilling": "[[gap:block]]\n",
    "RandomSpanInfilling": "[[gap]]",
}
_SETTINGS: dict[str, Row] = {
    "uncorrected": {"corrects": False},
    "uncached": {"caches": False},
    **{f"steps-{steps}": {"steps": steps} for steps in (1, 2, 4, 8)},
}
_MODES = ["search", "true-length", "true-length-uncached", "fixed-4", "fixed-8", "fixed-12", *_SETTINGS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=150)
    parser.add_argument("--skip", type=int, default=0, help="rows to pass over first")
    parser.add_argument(
        "--modes", nargs="+", choices=_MODES, default=["search"], metavar="MODE", help=", ".join(_MODES)
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="keeps each result; a run of the same code resumes from it")
    arguments = parser.parse_args()

    rows = read_rows(arguments.data)[arguments.skip :][: arguments.rows]
    for row in rows:
        if not _passes(row["prompt"] + row["canonical_solution"] + row["suffix"], row):
            raise SystemExit(f"The true answer to {row['task_id']} fails here, so no score would mean anything.")
    denoiser = choose(arguments.model, device=arguments.device).load(lambda *_: None)
    logged = read_rows(arguments.log) if arguments.log and arguments.log.exists() else []
    known = {tuple(result["key"]): result for result in logged}

    print(f"{'mode':22}{'pass@1':>18}{'steps':>8}{'median s':>10}{'remasked':>10}")
    for mode in arguments.modes:
        results = []
        for row in rows:
            key = (arguments.model, arguments.seed, mode, row["task_id"])
            results.append(known.get(key) or {"key": key, **_attempt(denoiser, row, mode, arguments.seed)})
            if arguments.log and key not in known:
                with arguments.log.open("a", encoding="utf-8") as log:
                    print(json.dumps(results[-1]), file=log)
        print(_summary(mode, results), flush=True)


def _attempt(denoiser: Denoiser, row: Row, mode: str, seed: int) -> Row:
    marker = _MARKERS[row["task_id"].split("/")[0]]
    if mode.startswith(("true-length", "fixed-")):
        true_length = len(denoiser.vocabulary.encode(row["canonical_solution"].removesuffix("\n")))
        length = int(mode.removeprefix("fixed-")) if mode.startswith("fixed-") else max(1, true_length)
        marker = f"[[gap:{length}]]" + marker.partition("]]")[2]
    body = {"text": row["prompt"] + marker + row["suffix"], "seed": seed}
    reply, remasked = filled(denoiser, body, _SETTINGS.get(mode.removeprefix("true-length-"), {}))
    return {
        "passed": _passes(reply.text, row),
        "fill": reply.edits[0].text,
        "steps": reply.stats.steps,
        "seconds": reply.stats.seconds,
        "remasked": remasked,
    }


def _passes(program: str, row: Row) -> bool:
    return runs_clean(f"{program}\n{row['test']}\ncheck({row['entry_point']})\n")


def _summary(mode: str, results: list[Row]) -> str:
    passed = sum(result["passed"] for result in results)
    score = f"{passed}/{len(results)} = {passed / len(results):.1%}"
    steps = fmean(result["steps"] for result in results)
    seconds = median(result["seconds"] for result in results)
    return f"{mode:22}{score:>18}{steps:8.1f}{seconds:10.2f}{sum(result['remasked'] for result in results):10}"


if __name__ == "__main__":
    main()
