"""HumanEvalFix: bugs mended with no location and no tests given, and correct programs broken.

python -m benchmarks.bugs bugs-python.jsonl.gz
python -m benchmarks.bugs bugs-js.jsonl.gz    (needs Node)
"""

from dataclasses import replace
from functools import partial
from statistics import median

from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, events_of, options, share
from lacuna.jobs.fix import MOST_TRIALS, fix
from lacuna.model.loading.catalog import NO_GUIDE


def main() -> None:
    parser = options(__doc__, rows=82)
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--only-buggy", action="store_true", help="do not run the correct programs")
    only.add_argument("--only-correct", action="store_true", help="do not run the buggy programs")
    parser.set_defaults(guide=NO_GUIDE)
    bench = Bench(parser.parse_args())
    rows = [row for row in bench.rows if is_sound(row)]
    print(f"{len(rows)} of {len(bench.rows)} rows pass when correct and fail when buggy; the others are left out")
    if not bench.arguments.only_correct:
        buggy = [bench.result(_on_buggy, f"buggy {row['task_id']}", row) for row in rows]
        print(f"applied fix passes        {share(buggy, 'applied')}")
        print(f"one of five passes        {share(buggy, 'in_five')}")
        print(f"--test finds one          {share(buggy, 'in_trials')}")
        print(f"median seconds            {median(result['seconds'] for result in buggy):.1f}", flush=True)
    if not bench.arguments.only_buggy:
        correct = [bench.result(_on_correct, f"correct {row['task_id']}", row) for row in rows]
        print(f"correct programs changed  {share(correct, 'changed')}")
        print(f"correct programs broken   {share(correct, 'broken')}")


def is_sound(row: Row) -> bool:
    return passes(row["prompt"] + row["canonical_solution"], row) and not passes(
        row["prompt"] + row["buggy_solution"], row
    )


def _on_buggy(bench: Bench, row: Row) -> Row:
    code = row["prompt"] + row["buggy_solution"]
    request = replace(bench.request("fix", code), run=partial(fix.run, most_suggestions=MOST_TRIALS))
    _, reply = events_of(request, bench.denoiser)
    versions = (code[: found.start] + found.text + code[found.end :] for found in reply.suggestions or ())
    rank = next((rank for rank, version in enumerate(versions, 1) if passes(version, row)), None)
    return {
        "applied": bool(reply.edits) and rank == 1,
        "in_five": rank is not None and rank <= 5,
        "in_trials": rank is not None,
        "seconds": reply.stats.seconds,
    }


def _on_correct(bench: Bench, row: Row) -> Row:
    reply = bench.reply("fix", row["prompt"] + row["canonical_solution"])
    return {"changed": bool(reply.edits), "broken": not passes(reply.text, row)}


def passes(program: str, row: Row) -> bool:
    return runs_clean(f"{program}\n{row['test']}\n", row["task_id"].partition("/")[0].lower())


if __name__ == "__main__":
    main()
