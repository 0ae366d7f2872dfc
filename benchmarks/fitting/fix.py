"""The weights with which Fix shortlists and scores repairs.

python -m benchmarks.calibrate fix bugs-python.jsonl.gz --folds folds.json

The calibration is fitted on all rows. The figures printed are cross-validated, and `--folds` keeps each row's weights
from the other folds, with which `benchmarks.bugs` reports on rows that they were not fitted on.
"""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import bugs
from benchmarks.harness import Bench, Row, events_of, share
from benchmarks.regression import Constants, Fitted, Sample, logistic, softmax_choice
from lacuna.events import Events
from lacuna.jobs.context import JobContext
from lacuna.jobs.effort import effort_for
from lacuna.jobs.fix.search import find_suspects
from lacuna.jobs.fix.suspect import KINDS
from lacuna.jobs.fix.unchecked import ranked_repairs
from lacuna.jobs.scoring import Scorer
from lacuna.languages.python import PYTHON
from lacuna.verify.local import LocalExamples

_RARE = ["also_drafted", *(f"is_{kind}" for kind in KINDS)]  # features that a few rows may not show
_FOLDS = 5
_RIDGE, _SCORE_RIDGE = 0.5, 2.0
_MOST_BROKEN = 0.03  # the share of correct programs
_MENDED_PER_BROKEN = 4  # at least


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=Path, help="where to write each row's weights from the other folds")
    parser.set_defaults(rows=82, skip=0)


def fitted(bench: Bench) -> Fitted:
    arguments = bench.arguments
    rows = [row for row in bench.rows if bugs.is_sound(row)]
    count = min(_FOLDS, len(rows))
    # The last is of all rows, as is the only one of a single row.
    others = [[n for n in range(len(rows)) if n % count != fold or count == 1] for fold in range(count + 1)]
    pools = [bench.result(_pool, f"pool {row['task_id']}", row)["repairs"] for row in rows]
    if not any(passes for pool in pools for _, passes in pool):
        raise SystemExit("No repair of these rows passes, so there is nothing to fit; give more --rows.")
    shortlists = [softmax_choice([pools[n] for n in own if pools[n]], _RIDGE, _RARE) for own in others]
    finalists = [
        bench.result(_finalists, json.dumps([row["task_id"], shortlists[n % count]]), row, shortlists[n % count])
        for n, row in enumerate(rows)
    ]
    weights = [
        {"shortlist": shortlist, "fix": fitted_scores([finalists[n] for n in own])}
        for shortlist, own in zip(shortlists, others, strict=True)
    ]
    outcomes = [outcome(each, weights[n % count]["fix"]) for n, each in enumerate(finalists)]
    print(f"any repair passes         {sum(any(passes for _, passes in pool) for pool in pools)}/{len(pools)}")
    for field in outcomes[0]:
        print(f"{field.replace('_', ' '):26}{share(outcomes, field)}")
    if arguments.folds:
        arguments.folds.write_text(json.dumps({row["task_id"]: weights[n % count] for n, row in enumerate(rows)}))
    return weights[-1], {"bugs": f"rows {arguments.skip + 1} to {arguments.skip + len(bench.rows)}"}


def fitted_scores(finalists: Sequence[Row]) -> Constants:
    """For the chance that a repair mends a bug, where half of all programs have none. And the lowest safe threshold."""
    samples = [sample for each in finalists for sample in each["buggy"]]
    samples += [(features, False) for each in finalists for features, _ in each["correct"]]
    found = logistic(samples, _SCORE_RIDGE, _RARE)
    for threshold in (percent / 100 for percent in range(5, 101)):
        outcomes = [outcome(each, found | {"threshold": threshold}) for each in finalists]
        mended, broken = (sum(each[field] for each in outcomes) for field in ("applied_passes", "correct_broken"))
        if broken <= min(_MOST_BROKEN * len(finalists), mended / _MENDED_PER_BROKEN):
            break
    return found | {"threshold": threshold}


def outcome(finalists: Row, weights: Constants) -> Row:
    buggy, correct = (
        sorted(
            ((Scorer(weights).chance(features), passes) for features, passes in finalists[kind]), key=lambda it: -it[0]
        )
        for kind in ("buggy", "correct")
    )
    return {
        "first_passes": any(passes for _, passes in buggy[:1]),
        "applied_passes": any(passes and score >= weights["threshold"] for score, passes in buggy[:1]),
        "one_of_five_passes": any(passes for _, passes in buggy[:5]),
        "a_finalist_passes": any(passes for _, passes in buggy),
        "correct_broken": any(not passes and score >= weights["threshold"] for score, passes in correct[:1]),
    }


def _pool(bench: Bench, row: Row) -> Row:
    """The features of every sound repair, and whether the row's test passes with it."""
    code, found = row["prompt"] + row["buggy_solution"], list[Sample]()
    # Far quicker than a process for each. The row's test is the last check.
    verifier = LocalExamples("", PYTHON, extra=row["test"])
    verifier.check(row["prompt"] + row["canonical_solution"])

    def search(job: JobContext, _: object) -> Events:
        for suspect in (yield from find_suspects(job, {})):
            proposed = yield from suspect.propose(effort_for(job.params).drafts)
            sound = [(repair.features, repair) for repair in proposed if suspect.is_sound(replace(repair, features={}))]
            verdicts = verifier.screen([repair.applied_to(job.source.text) for _, repair in sound])
            found.extend(
                (each[0], verdict.passed[-1:] == (True,)) for each, verdict in zip(sound, verdicts, strict=True)
            )
        yield job.reply([])

    events_of(replace(bench.request("fix", code), run=search), bench.denoiser, bench.guide)
    return {"repairs": found}


def _finalists(bench: Bench, row: Row, shortlist: Constants) -> Row:
    found: dict[str, list[Sample]] = {}

    def search(job: JobContext, _: object) -> Events:
        ranked = yield from ranked_repairs(job, (yield from find_suspects(job, {})), "")
        found[kind] = [(each.features, bugs.passes(each.applied_to(job.source.text), row)) for each in ranked]
        yield job.reply([])

    with bugs.weighing(bench, {"shortlist": shortlist}):
        for kind, body in {"buggy": row["buggy_solution"], "correct": row["canonical_solution"]}.items():  # noqa: B007
            events_of(replace(bench.request("fix", row["prompt"] + body), run=search), bench.denoiser, bench.guide)
    return found
