"""Edits by instruction, half in code and half in prose, each with a check that the unedited text fails.

python -m benchmarks.instructions

The cases were written by a model, for this project. In a text, « and » mark the selection.
"""

import re
import tomllib
from pathlib import Path
from statistics import median

from benchmarks.diffusion import diffusion_report
from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, options, share


def main() -> None:
    bench = Bench(options(__doc__, rows=40, takes_data=False).parse_args())
    cases = read_cases()[bench.arguments.skip :][: bench.arguments.rows]
    results = [bench.result(attempt, case["text"], case) for case in cases]
    for case, result in zip(cases, results, strict=True):
        print(f"{'ok   ' if result['passed'] else 'wrong'} {case['ask']}\n{result['text']!r} {result['notes'] or ''}")
    for kind, is_code in (("code", True), ("prose", False)):
        if own := [result for case, result in zip(cases, results, strict=True) if ("run" in case) == is_code]:
            print(kind, share(own, "passed"), f"{median(result['seconds'] for result in own):.1f} s")
    print(diffusion_report(results))


def read_cases() -> list[Row]:
    cases: list[Row] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["case"]
    return cases


def attempt(bench: Bench, case: Row) -> Row:
    marked, language = case["text"], case.get("language", "python" if "run" in case else "prose")
    selection = {"start": marked.index("«"), "end": marked.index("»") - 1} if "«" in marked else None
    reply = bench.reply("rewrite", unmarked(case), instruction=case["ask"], language=language, selection=selection)
    return {
        "passed": passes(reply.text, case),
        "text": reply.text,
        "notes": reply.notes,
        "seconds": reply.stats.seconds,
    }


def unmarked(case: Row) -> str:
    return re.sub("[«»]", "", case["text"])


def passes(text: str, case: Row) -> bool:
    low, high = case.get("length", (0, 3))
    return (
        low <= len(text) / len(unmarked(case)) <= high
        and all(re.search(pattern, text) for pattern in case.get("has", ()))
        and not any(re.search(pattern, text) for pattern in case.get("lacks", ()))
        and (
            "run" not in case
            or runs_clean(f"{text}\n{case['run']}", case.get("runs_as") or case.get("language", "python"))
        )
    )


if __name__ == "__main__":
    main()
