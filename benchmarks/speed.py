"""Lacuna beside the stock loop and the floor, on a CPU with a ModernBERT model.

python -m benchmarks.speed infill-single-line.jsonl.gz --bugs bugs-python.jsonl.gz

Each contender has a process of its own, so that its memory is its own, and they take turns row by row,
so that a busy machine slows them alike.
"""

import math
import resource
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property, partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from typing import Any

import psutil
import torch
from transformers import AutoConfig

from benchmarks import infill
from benchmarks.floor import Floor, Metered
from benchmarks.harness import Bench, Row, events_of, options, read_rows, share
from benchmarks.peer import Dllm
from benchmarks.stock import timed_stock_fill
from lacuna.model.families.modernbert import read_network
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.runtime.hardware import choose_hardware
from lacuna.model.vocabulary import Vocabulary

# Each one's mode, and whether it has the guide.
_CONTENDERS = {
    "stock": ("", False),
    "true-length": ("true-length", False),
    "no-guide": ("balanced", False),
    "fast": ("fast", True),
    "balanced": ("balanced", True),
    "after-idle": ("after-idle", True),
    "thorough": ("thorough", True),
}
_WARM_UP: Row = {
    "task_id": "SingleLineInfilling",
    "prompt": "def one():\n",
    "canonical_solution": "    return 1\n",
    "suffix": "",
    "test": "check = id",
    "entry_point": "one",
}


def main() -> None:
    parser = options(__doc__, rows=50)
    parser.add_argument("--bugs", type=Path, help="also times Fix bugs on these programs")
    parser.add_argument("--bug-rows", type=int, default=21)
    parser.add_argument("--contenders", nargs="+", choices=list(_CONTENDERS)[1:], default=list(_CONTENDERS)[1:])
    parser.add_argument("--stock-passes", type=int, help="times only so many, which all cost the same, and scales up")
    parser.add_argument("--dllm", type=Path, metavar="CHECKOUT", help="also times its sampler")
    parser.add_argument("--dllm-steps", type=int, nargs="+", default=[1, 2, 4, 8])
    parser.add_argument("--dllm-precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--dllm-plain", action="store_true", help="gives it plain weights and the true length")
    parser.set_defaults(device="cpu")
    arguments = parser.parse_args()
    bench = Bench(arguments)
    names = list(dict.fromkeys(["stock", *arguments.contenders, *["balanced"] * bool(arguments.bugs)]))
    pools = {name: ProcessPoolExecutor(1, get_context("spawn"), _start, (arguments, name)) for name in names}
    steps = {f"dllm-{count}": [count] for count in arguments.dllm_steps if arguments.dllm}
    pools |= dict.fromkeys(steps, ProcessPoolExecutor(1, get_context("spawn"), _start, (arguments, "dllm")))
    names += steps

    def result(name: str, job: str, row: Row) -> Row:
        work = partial(_work, job, row, *steps.get(name, ()))
        return bench.result(lambda _: pools[name].submit(work).result(), f"{name} {job} {row['task_id']}")

    by_row = [[result(name, "fill", row) for name in names] for row in bench.rows]
    _report(dict(zip(names, map(list, zip(*by_row, strict=True)), strict=True)), arguments)
    if arguments.bugs:
        rows = read_rows(arguments.bugs)[: arguments.bug_rows]
        pairs = [(result("balanced", "fix", row), result("stock", "fix", row)["seconds"]) for row in rows]
        for field, name in (("first_heat", "The first heat"), ("seconds", "Fix bugs")):
            seconds, ratio = median(fix[field] for fix, _ in pairs), median(fix[field] / one for fix, one in pairs)
            print(f"{name}, at the median of {len(rows)}: {seconds:.1f} s, or {ratio:.1f} stock passes")


def _report(results: dict[str, list[Row]], arguments: Namespace) -> None:
    config = AutoConfig.from_pretrained(checkpoint_folder(arguments.model, lambda *_: None))
    stock_floor, own_floor = (
        Floor.measured("float32"),
        Floor.measured(choose_hardware("cpu", arguments.precision).precision),
    )
    print(f"the cores have {torch.backends.cpu.get_cpu_capability()}")
    print(f"floor for the stock loop: {stock_floor}\nfloor for Lacuna: {own_floor}\nmeans over the rows:")
    titles = ("first s", "total s", "floor s", "speed-up", "tokens/s", "passes", "MB", "peak MB")
    print(f"{'':12}", *(f"{title:>9}" for title in titles), " pass@1")
    for name, rows in results.items():
        seconds = fmean(row["seconds"] for row in rows)
        floor = fmean((stock_floor if name == "stock" else own_floor).seconds(row["passes"], config) for row in rows)
        figures = (
            fmean(row["first_frame"] for row in rows),
            seconds,
            floor if name in _CONTENDERS and not _CONTENDERS[name][1] else math.nan,
            fmean(row["seconds"] for row in results["stock"]) / seconds,
            fmean(row["tokens"] for row in rows) / seconds,
            fmean(len(row["passes"]) for row in rows),
            max(row["megabytes"] for row in rows),
            max(row["peak_megabytes"] for row in rows),
        )
        passed = "" if name == "stock" and arguments.stock_passes else share(rows, "passed")
        print(f"{name:12}", *(f"{figure:9.2f}" for figure in figures), "", passed, flush=True)


class _Lacuna(Bench):
    def __init__(self, arguments: Namespace, name: str) -> None:
        self._mode, is_guided = _CONTENDERS[name]
        super().__init__(arguments if is_guided else Namespace(**vars(arguments) | {"guide": NO_GUIDE}))

    @cached_property
    def denoiser(self) -> Metered:
        return Metered(Bench(self.arguments).denoiser)

    def fill(self, row: Row) -> Row:
        self.forget()
        self.denoiser.passes.clear()
        return infill.attempt(self, row, self._mode) | {"passes": self.denoiser.passes}

    def fix(self, row: Row) -> Row:
        frames, reply = events_of(self.request("fix", row["prompt"] + row["buggy_solution"]), self.denoiser, self.guide)
        first_heat = next(frame.seconds for frame in frames if frame.heat is not None)
        return {"seconds": reply.stats.seconds, "first_heat": first_heat}


class _Stock:
    def __init__(self, model: str, most_passes: int | None) -> None:
        self._most_passes = most_passes
        self._network: Any
        self._words: Vocabulary
        self._network, self._words = read_network(checkpoint_folder(model, lambda *_: None))

    def fill(self, row: Row) -> Row:
        length = max(1, len(self._words.encode(row["canonical_solution"].removesuffix("\n"))))
        tokens = self._canvas(row["prompt"], length, "\n" + row["suffix"])
        fill, times = timed_stock_fill(self._network, tokens, self._words.mask, self._most_passes)
        return {
            "passed": infill.is_right(self._words.decode(tuple(fill)), row),
            "tokens": length,
            "first_frame": times[0],
            "seconds": times[-1] * length / len(times),
            "passes": [(len(tokens), len(tokens))] * length,
        }

    def fix(self, row: Row) -> Row:
        """One pass over the program, at the median of three."""
        tokens = self._canvas(row["prompt"] + row["buggy_solution"], 1, "")
        return {"seconds": median(timed_stock_fill(self._network, tokens, self._words.mask)[1][0] for _ in range(3))}

    def _canvas(self, before: str, length: int, after: str) -> list[int]:
        words = self._words
        return [*words.begin, *words.encode(before), *[words.mask] * length, *words.encode(after), *words.end]


_in_this_process: list[_Stock | _Lacuna | Dllm] = []


def _start(arguments: Namespace, name: str) -> None:
    if name == "dllm":
        _in_this_process.append(
            Dllm(arguments.dllm, arguments.model, arguments.dllm_precision, is_plain=arguments.dllm_plain)
        )
    elif name == "stock":
        _in_this_process.append(_Stock(arguments.model, arguments.stock_passes))
    else:
        _in_this_process.append(_Lacuna(arguments, name))
    _work("fill", _WARM_UP, *[1] * (name == "dllm"))


def _work(job: str, row: Row, *more: int) -> Row:
    result: Row = getattr(_in_this_process[0], job)(row, *more)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result | {"megabytes": psutil.Process().memory_info().rss / 1e6, "peak_megabytes": peak / 1e6}


if __name__ == "__main__":
    main()
