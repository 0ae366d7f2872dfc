"""The weights with which Fix shortlists and scores repairs.

python -m benchmarks.calibrate fix bugs-python.jsonl.gz --folds folds.json

The calibration is fitted on all rows. The figures printed are cross-validated, and `--folds` keeps each row's weights
from the other folds, with which `benchmarks.bugs` reports on rows that they were not fitted on. The finalists are
those that the present calibration shortlists.
"""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks import bugs
from benchmarks.harness import Bench, Row, events_of, share
from benchmarks.regression import Constants, Fitted, Sample, logistic, softmax_choice
from lacuna.events import Events
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.search import find_suspects
from lacuna.jobs.fix.suspect import KINDS
from lacuna.jobs.fix.unchecked import count_offered
from lacuna.jobs.scoring import Scorer
from lacuna.languages.python import PYTHON
from lacuna.verify.local import LocalExamples

_RARE = ["also_drafted", *(f"is_{kind}" for kind in KINDS)]  # features that a few rows may not show
_FOLDS = 5
_RIDGE, _SCORE_RIDGE = 0.5, 2.0
_MOST_ALARMS = 0.1  # the share of correct programs of which Fix may say that they look wrong
_LEAST_LIKELY = 0.35  # however seldom a lower score is a false alarm, it is no likely bug


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=Path, help="where to write each row's weights from the other folds")
    parser.add_argument("--correct", type=int, help="run the correct programs of only so many rows")
    parser.set_defaults(rows=82, skip=0)


def fitted(bench: Bench) -> Fitted:
    arguments = bench.arguments
    rows = [row for row in bench.rows if bugs.is_sound(row)]
    buggy, correct = (
        [bench.result(_repairs, f"{kind} {row['task_id']}", row, kind) for row in rows[:most]]
        for kind, most in {"buggy_solution": None, "canonical_solution": arguments.correct}.items()
    )
    if not any(passes for each in buggy for _, passes in each["pool"]):
        raise SystemExit("No repair of these rows passes, so there is nothing to fit; give more --rows.")
    count = min(_FOLDS, len(rows))

    def without(fold: int, runs: list[Any]) -> list[Any]:
        return [each for n, each in enumerate(runs) if n % count != fold or count == 1]

    # The last is of all rows, as is the only one of a single row.
    weights = [_weights(without(fold, buggy), without(fold, correct)) for fold in range(count + 1)]
    # Weights make little of the correct programs that they were fitted on, so each is scored by those of its fold.
    alarms = [_ranked(each, weights[n % count]["fix"])[:1] for n, each in enumerate(correct)]
    for fold, own in enumerate(weights):
        own["fix"]["threshold"] = _threshold([it[0][0] if it else 0.0 for it in without(fold, alarms)])
    for name, runs in {"buggy": buggy, "correct": correct}.items():
        outcomes = [_outcome(each, weights[n % count]["fix"]) for n, each in enumerate(runs)]
        for field in outcomes[0] if runs is buggy else ["looks_wrong", "gets_suggestions"]:
            print(f"{name}: {field.replace('_', ' '):22}{share(outcomes, field)}")
    if arguments.folds:
        arguments.folds.write_text(json.dumps({row["task_id"]: weights[n % count] for n, row in enumerate(rows)}))
    return weights[-1], {"bugs": f"rows {arguments.skip + 1} to {arguments.skip + len(bench.rows)}"}


def _weights(buggy: Sequence[Row], correct: Sequence[Row]) -> dict[str, Constants]:
    """A score is the chance that a repair mends a bug, where half of all programs have none."""
    samples = [sample for each in buggy for sample in each["finalists"]]
    samples += [(features, False) for each in islice(cycle(correct), len(buggy)) for features, _ in each["finalists"]]
    scores = logistic(samples, _SCORE_RIDGE, _RARE)
    shortlist = softmax_choice([each["pool"] for each in buggy if each["pool"]], _RIDGE, _RARE)
    return {"shortlist": shortlist, "fix": scores}


def _threshold(alarms: Sequence[float]) -> float:
    allowed = int(_MOST_ALARMS * len(alarms))
    return round(max([_LEAST_LIKELY, *(it + 0.01 for it in sorted(alarms, reverse=True)[allowed:])]), 2)


def _ranked(run: Row, weights: Constants) -> list[tuple[float, bool]]:
    scored = ((Scorer(weights).chance(features), passes) for features, passes in run["finalists"])
    return sorted(scored, key=lambda pair: -pair[0])


def _outcome(run: Row, weights: Constants) -> Row:
    finalists = _ranked(run, weights)
    ranked = finalists[: count_offered([score for score, _ in finalists])]
    return {
        "any_repair_passes": any(passes for _, passes in run["pool"]),
        "a_finalist_passes": any(passes for _, passes in finalists),
        "one_of_five_passes": any(passes for _, passes in ranked[:5]),
        "first_passes": any(passes for _, passes in ranked[:1]),
        "looks_wrong": any(Scorer(weights).is_sure(score) for score, _ in ranked[:1]),
        "gets_suggestions": bool(ranked),
    }


def _repairs(bench: Bench, row: Row, kind: str) -> Row:
    """The features of every sound repair and of the finalists, and whether the row's test passes with each."""
    found: dict[str, list[Sample]] = {"pool": [], "finalists": []}
    # Far quicker than a process for each. The row's test is the last check.
    verifier = LocalExamples("", PYTHON, extra=row["test"])
    verifier.check(row["prompt"] + row["canonical_solution"])

    def search(job: JobContext, _: object) -> Events:
        for suspect in (yield from find_suspects(job, {}, guide=job.guide)):
            proposed = yield from suspect.propose()
            cheap = {repair: dict(repair.features) for repair in proposed}
            finalists = suspect.shortlist(proposed)
            sound = list(filter(suspect.is_sound, proposed)) if kind == "buggy_solution" else []
            verdicts = verifier.screen([repair.applied_to(job.source.text) for repair in sound])
            passing = {repair for repair, it in zip(sound, verdicts, strict=True) if it.passed[-1:] == (True,)}
            found["pool"] += [(cheap[repair], repair in passing) for repair in sound]
            found["finalists"] += [(repair.features, repair in passing) for repair in finalists]
        yield job.reply([])

    events_of(replace(bench.request("fix", row["prompt"] + row[kind]), run=search), bench.denoiser, bench.guide)
    return found
