"""Fits how a guide ranks the finalists for a gap in code, and the winner's score.

python -m benchmarks.calibrate_guide infill-single-line.jsonl.gz:80 infill-random-span.jsonl.gz:20 --log finalists.jsonl

Each file comes with its number of rows. By default it passes over the rows that the other benchmarks report.
"""

import json
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks import infill
from benchmarks.harness import Bench, Row, options, read_rows
from benchmarks.regression import Constants, logistic, softmax_choice
from lacuna.jobs.fill.chances import evidence, merit_of, shares_of
from lacuna.jobs.fill.ranking import Finalist, Ranking
from lacuna.model.calibration import calibration_path

_RIDGE = 0.3


def main() -> None:
    parser = options(__doc__, rows=40, takes_data=False)
    parser.add_argument("files", nargs="*", metavar="FILE:ROWS")
    parser.add_argument("--out", type=Path, help="default: where Lacuna reads this guide's calibration")
    parser.set_defaults(skip=150, one_guide=True)
    bench = Bench(arguments := parser.parse_args())
    own = calibration_path(arguments.guide)
    fitted: Row = json.loads(own.read_bytes()) if own.is_file() else {"fitted_on": {}, "version": 1}
    contests = []
    for path, _, count in (file.rpartition(":") for file in arguments.files):
        rows = read_rows(Path(path))[arguments.skip :][: int(count)]
        contests += [bench.result(_finalists, row["task_id"], row)["finalists"] for row in rows]
        fitted["fitted_on"][Path(path).name.partition(".")[0]] = (
            f"rows {arguments.skip + 1} to {arguments.skip + len(rows)}"
        )
    if contests:
        fitted["rank"] = softmax_choice([[(f["features"], f["passed"]) for f in each] for each in contests], _RIDGE)
        winners = [_winner(finalists, fitted["rank"]) for finalists in contests]
        fitted["score"] = logistic(winners, _RIDGE)
        print(f"{sum(passed for _, passed in winners)} of {len(winners)} winners pass")
    (arguments.out or own).write_text(json.dumps(fitted, indent=2) + "\n")


def _winner(finalists: list[Row], weights: Constants) -> tuple[Constants, bool]:
    best, *_ = ranked = sorted(finalists, key=lambda each: -merit_of(each["features"], weights))
    share, *_ = shares_of([merit_of(each["features"], weights) for each in ranked])
    return evidence(best["features"], share, best["text"]), best["passed"]


def _finalists(bench: Bench, row: Row) -> Row:
    found: list[Row] = []
    decided, ending = Ranking.decided, infill.MARKERS[row["task_id"].split("/")[0]].partition("]]")[2]

    def noted(ranking: Ranking, *arguments: Any) -> list[Finalist]:
        ranked = decided(ranking, *arguments)
        found.extend({"text": f.text, "features": ranking.features(f)} for f in ranked)
        return ranked

    with patch.object(Ranking, "decided", noted):
        seconds = infill.attempt(bench, row, "search")["seconds"]
    for each in found:
        each["passed"] = infill.passes(row["prompt"] + each["text"] + ending + row["suffix"], row)
    return {"finalists": found, "seconds": seconds}


if __name__ == "__main__":
    main()
