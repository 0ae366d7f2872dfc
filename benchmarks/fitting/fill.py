"""The chance that a fill in code is right and, for a guide, how it ranks the fills for one gap.

python -m benchmarks.calibrate fill infill-single-line.jsonl.gz:80 infill-random-span.jsonl.gz:20 --log fills.jsonl

Each file comes with its number of rows.
"""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks import infill
from benchmarks.harness import Bench, Row, read_rows
from benchmarks.regression import Fitted, Sample, logistic, softmax_choice
from lacuna.jobs.fill.ranking import Ranking, winner_features
from lacuna.jobs.scoring import Proposal, Scorer, shares_of
from lacuna.model.loading.catalog import NO_GUIDE

_RIDGE = 0.3


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE:ROWS")


def fitted(bench: Bench) -> Fitted:
    skip, rows, sources = bench.arguments.skip, list[Row](), {}
    for path, _, count in (file.rpartition(":") for file in bench.arguments.files):
        rows += (own := read_rows(Path(path))[skip:][: int(count)])
        sources[Path(path).name.partition(".")[0]] = f"rows {skip + 1} to {skip + len(own)}"
    if bench.arguments.guide == NO_GUIDE:
        parts, winners = {}, [each for row in rows for each in bench.result(_alone, row["task_id"], row)["winners"]]
    else:
        contests = [bench.result(_finalists, row["task_id"], row)["finalists"] for row in rows]
        parts = {"rank": softmax_choice([[(f["features"], f["passed"]) for f in each] for each in contests], _RIDGE)}
        winners = [_winner(finalists, Scorer(parts["rank"])) for finalists in contests]
    print(f"{sum(passed for _, passed in winners)} of {len(winners)} winners pass")
    return parts | {"score": logistic(winners, _RIDGE)}, sources


def _winner(finalists: list[Row], scorer: Scorer) -> Sample:
    best, *_ = ranked = sorted(finalists, key=lambda each: -scorer.merit(each["features"]))
    share, *_ = shares_of([scorer.merit(each["features"]) for each in ranked])
    return winner_features(best["features"], share, best["text"]), best["passed"]


def _alone(bench: Bench, row: Row) -> Row:
    with patch.object(Scorer, "chance", autospec=True, return_value=0.5) as chance:
        passed = infill.attempt(bench, row, "search")["passed"]
    return {"winners": [(call.args[1], passed) for call in chance.call_args_list]}


def _finalists(bench: Bench, row: Row) -> Row:
    found: list[Row] = []
    decided, ending = Ranking.decided, infill.MARKERS[row["task_id"].split("/")[0]].partition("]]")[2]

    def noted(ranking: Ranking, *arguments: Any) -> list[Proposal]:
        ranked = decided(ranking, *arguments)
        found.extend({"text": f.text, "features": ranking.features(f)} for f in ranked)
        return ranked

    with patch.object(Ranking, "decided", noted):
        infill.attempt(bench, row, "search")
    for each in found:
        each["passed"] = infill.passes(row["prompt"] + each["text"] + ending + row["suffix"], row)
    return {"finalists": found}
