"""HumanEvalFix: bugs mended with no location and no tests given, and correct programs broken.

python -m benchmarks.bugs bugs-python.jsonl.gz
python -m benchmarks.bugs bugs-js.jsonl.gz    (needs Node)
"""

from dataclasses import replace
from statistics import median

from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, options, share
from lacuna.jobs.spec import parse_request
from lacuna.verify.command import MOST_TRIALS


def main() -> None:
    parser = options(__doc__, rows=82)
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--only-buggy", action="store_true", help="do not run the correct programs")
    only.add_argument("--only-correct", action="store_true", help="do not run the buggy programs")
    bench = Bench(parser.parse_args())
    rows = [row for row in bench.rows if _is_sound(row)]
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


def _is_sound(row: Row) -> bool:
    return _passes(row["prompt"] + row["canonical_solution"], row) and not _passes(
        row["prompt"] + row["buggy_solution"], row
    )


def _on_buggy(bench: Bench, row: Row) -> Row:
    code = row["prompt"] + row["buggy_solution"]
    request = parse_request("fix", {"text": code, "seed": bench.arguments.seed})
    _, reply = bench.run(replace(request, most_suggestions=MOST_TRIALS))
    versions = (code[: found.start] + found.text + code[found.end :] for found in reply.suggestions or ())
    rank = next((rank for rank, version in enumerate(versions, 1) if _passes(version, row)), None)
    return {
        "applied": bool(reply.edits) and rank == 1,
        "in_five": rank is not None and rank <= 5,
        "in_trials": rank is not None,
        "seconds": reply.stats.seconds,
    }


def _on_correct(bench: Bench, row: Row) -> Row:
    _, reply = bench.run(
        parse_request("fix", {"text": row["prompt"] + row["canonical_solution"], "seed": bench.arguments.seed})
    )
    return {"changed": bool(reply.edits), "broken": not _passes(reply.text, row)}


def _passes(program: str, row: Row) -> bool:
    return runs_clean(f"{program}\n{row['test']}\n", row["task_id"].partition("/")[0].lower())


if __name__ == "__main__":
    main()
