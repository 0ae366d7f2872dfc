"""The denoiser's prior on the length of a gap. A kind of gap whose data is not given keeps its weights.

python -m benchmarks.calibrate lengths --model NAME --lines infill-single-line.jsonl.gz \\
    --spans infill-random-span.jsonl.gz --stories stories.jsonl.gz
"""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from benchmarks import infill
from benchmarks.harness import Bench, Row, read_rows
from benchmarks.regression import Constants, Fitted
from benchmarks.scores import rouge_l
from lacuna.model.denoiser import Prediction, Query
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.model.types import Interrupt, Tokens

_LEAST_GAIN = 1.0  # points; a smaller one is noise, and the constant stays


def add_options(parser: ArgumentParser) -> None:
    for name in _FITS:
        parser.add_argument(f"--{name}", type=Path)
    parser.set_defaults(rows=120, guide=NO_GUIDE)


def fitted(bench: Bench) -> Fitted:
    arguments, weights, sources = bench.arguments, dict(bench.denoiser.calibration.length), {}
    for name, fit in _FITS.items():
        if path := getattr(arguments, name):
            found = fit(bench, rows := read_rows(path)[arguments.skip :][: arguments.rows])
            print(name, *(f"\n  {key:16}{weights[key]:7.2f} ->{found[key]:7.2f}" for key in found), flush=True)
            weights |= found
            sources[name] = f"rows {arguments.skip + 1} to {arguments.skip + len(rows)}"
    return {"length": weights}, sources


def _search(steps: Constants, attempt: Callable[[Bench, Row], float], bench: Bench, rows: Sequence[Row]) -> Constants:
    """Moves each constant alone, up to two steps either way. Running it again goes on from there."""
    denoiser, start = bench.denoiser, bench.denoiser.calibration
    values = start.length
    trials = [{}, *({key: round(values[key] + n * step, 3)} for key, step in steps.items() for n in (-1, 1, -2, 2))]

    def tried(_: Bench, row: Row) -> Row:
        results = []
        with patch.object(denoiser, "prefill", partial(_remembered, cache(partial(_Remembering, denoiser.prefill)))):
            for trial in trials:
                with patch.object(denoiser, "calibration", replace(start, length={**values, **trial})):
                    results.append(attempt(bench, row))
        return {"results": results}

    by_row = [bench.result(tried, json.dumps([values, steps, row]), row)["results"] for row in rows]
    scores = [fmean(results) for results in zip(*by_row, strict=True)]
    found = {key: values[key] for key in steps}
    # Each constant's best trial comes last, and of equals the nearest.
    for score, trial in sorted(zip(scores[::-1], trials[::-1], strict=True), key=lambda pair: pair[0]):
        found |= trial if score >= scores[0] + _LEAST_GAIN else {}
    return found


class _Remembering:
    """A context that answers each query once, since a row's trials ask mostly the same."""

    def __init__(self, prefill: Callable[..., Any], frozen: Sequence[Tokens], live: Sequence[Tokens]) -> None:
        self._context = prefill(frozen, live, lambda: None)
        self._answers: dict[Query, Prediction] = {}

    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        new = [query for query in queries if query not in self._answers]
        self._answers |= zip(new, self._context.predict(new), strict=True)
        return [self._answers[query] for query in queries]


def _remembered(contexts: Callable[..., Any], frozen: Sequence[Tokens], live: Sequence[Tokens], _: Interrupt) -> Any:
    return contexts(tuple(frozen), tuple(live))


def _passes(bench: Bench, row: Row) -> float:
    return 100.0 * float(infill.attempt(bench, row, "search")["passed"])


def _story_overlap(bench: Bench, row: Row) -> float:
    """ROUGE-L of the middle sentence, and of a phrase cut from it."""
    story, words = row["sentences"], row["sentences"][2].split()
    end = min(2 + len(story[2]) % 4, len(words) - 1)
    gaps = {"[[gap:sentence]]": story[2], " ".join([words[0], "[[gap]]", *words[end:]]): " ".join(words[1:end])}
    fills = (bench.reply("fill", " ".join([*story[:2], gap, *story[3:]])).edits[0].text for gap in gaps)
    return fmean(map(rouge_l, fills, gaps.values()))


_FITS = {
    "lines": partial(_search, {"line": 0.25, "entropy": 0.2, "head": 0.3}, _passes),
    "spans": partial(_search, {"code_span": 0.25}, _passes),
    "stories": partial(_search, {"sentence": 0.4, "phrase": 0.2}, _story_overlap),
}
