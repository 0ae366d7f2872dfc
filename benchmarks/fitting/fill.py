"""How the drafts for a gap in code are ranked, and the chance that the first is right.

python -m benchmarks.calibrate fill infill-single-line.jsonl.gz:150:150 real-lines.jsonl:0:140 --log fills.jsonl

Each file comes with the rows to pass over and the rows to take. Every writer drafts and reads, however sure the one
before it was, and the log keeps the drafts and their features, so a ranking can be fitted again without the models.
"""

import math
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks import infill
from benchmarks.harness import Bench, Row, read_rows
from benchmarks.regression import Fitted, Sample, logistic, softmax_choice
from lacuna.jobs import writing
from lacuna.jobs.scoring import shares_of
from lacuna.jobs.writing import ranking
from lacuna.model.calibration import Weights
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.text.whitespace import normalized

_RIDGE = 0.3
_RANK_ALONE = ("denoiser", "penalty", "tokens")
_RANK = (*_RANK_ALONE, "fill", "join", "rest")
_SCORE_ALONE = ("denoiser", "denoiser_score", "log_share", "partly_read")
_SCORE = (*_SCORE_ALONE, "join")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE:SKIP:ROWS")
    parser.add_argument("--alone", action="store_true", help="fits the denoiser's own, from a run with a guide")


def fitted(bench: Bench) -> Fitted:
    arguments, rows, sources = bench.arguments, list[Row](), {}
    for path, skip, count in (file.rsplit(":", 2) for file in arguments.files):
        rows += (own := read_rows(Path(path))[int(skip) :][: int(count)])
        sources[Path(path).name.partition(".")[0]] = f"rows {int(skip) + 1} to {int(skip) + len(own)}"
    found = [bench.result(_contests, row["task_id"], row)["contests"] for row in rows]
    if arguments.alone:
        arguments.guide = NO_GUIDE
    names = (_RANK_ALONE, _SCORE_ALONE) if arguments.guide == NO_GUIDE else (_RANK, _SCORE)
    contests = [contest for each in found if (contest := each[0 if arguments.guide == NO_GUIDE else -1])]
    rank = softmax_choice([[_only(it, names[0]) for it in _samples(contest)] for contest in contests], _RIDGE)
    winners = [_only(winner(contest, rank), names[1]) for contest in contests]
    print(f"{sum(is_right for _, is_right in winners)} of {len(rows)} winners are right")
    # The same weights give the score once the guide has only read, on which the gap may end.
    earlier = [] if arguments.guide == NO_GUIDE else [contest for each in found for contest in each[1:-1] if contest]
    winners += [_only(winner(contest, rank), names[1]) for contest in earlier]
    return {"rank": rank, "score": logistic(winners, _RIDGE)}, sources


def winner(contest: list[Row], weights: Weights) -> Sample:
    samples = _samples(contest)
    merits = [ranking.merit_of(features, weights) for features, _ in samples]
    (features, is_right), text = samples[best := merits.index(max(merits))], contest[best]["text"]
    return ranking.winner_features(features, shares_of(sorted(merits, reverse=True))[0], text), is_right


def _samples(contest: list[Row]) -> list[Sample]:
    table = ranking.filled_in([each["features"] for each in contest])
    return list(zip(table, (each["is_right"] for each in contest), strict=True))


def _only(sample: Sample, names: tuple[str, ...]) -> Sample:
    return {name: sample[0].get(name, 0.0) for name in names}, sample[1]


def _contests(bench: Bench, row: Row) -> Row:
    """The drafts after each writer's turn."""
    contests, with_drafts, writers_for = list[list[Row]](), ranking.Ranking.with_drafts, writing.writers_for

    def noted(*given: Any) -> list[ranking.Ranked]:
        ranked = with_drafts(*given)
        contests.append([{"text": it.text, "features": dict(it.features)} for it in ranked])
        return ranked

    def everyone(*given: Any) -> list[ranking.Turn]:
        return [turn._replace(sure=math.inf) for turn in writers_for(*given)]

    with (
        patch.object(ranking.Ranking, "with_drafts", noted),
        patch.multiple(ranking, _FINALISTS=8, _CONTENDING_NATS=8.0),
        patch.object(writing, "writers_for", everyone),
    ):
        infill.attempt(bench, row, "balanced")
    # The drafts are as the models see them, with spaces for tabs.
    laid_out = row | {"canonical_solution": normalized(row["canonical_solution"])}
    verdicts = {text: infill.is_right(text, laid_out) for text in {it["text"] for each in contests for it in each}}
    return {"contests": [[it | {"is_right": verdicts[it["text"]]} for it in each] for each in contests]}
