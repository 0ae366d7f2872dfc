"""Checks a device against the CPU, and times both models there beside the stock loops in the same precision.

python -m benchmarks.device                       (CUDA, with the default models)
python -m benchmarks.device --random-weights      (their sizes; downloads nothing)
python -m benchmarks.device --device cpu --repeats 1

The status is 1 if the device's predictions stray from the CPU's.
"""

import argparse
import inspect
import textwrap
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import chain, count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from benchmarks.harness import events_of
from benchmarks.random_models import write_denoiser, write_guide
from benchmarks.stock import timed_stock_fill
from lacuna.jobs.fill import fill
from lacuna.model.denoiser import Denoiser, Query
from lacuna.model.families.masked import load_whole
from lacuna.model.families.modernbert import ModernBert, read_network
from lacuna.model.guides.causal import CausalGuide
from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.runtime.hardware import Hardware, choose_hardware
from lacuna.model.types import Prompt

_GAP = 16
_MOST_DIVERGENCE = 0.05  # nats, as a mean over positions
_BEFORE, _, _AFTER = inspect.getsource(textwrap.indent).partition("        def predicate(line):")
_LINE = fill.request(f"{_BEFORE}[[gap:line]]{_AFTER}", fill.options(language="python"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--guide", default=DEFAULT_GUIDE)
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    hardware = choose_hardware(arguments.device, arguments.precision)
    with TemporaryDirectory() as scratch:
        if arguments.random_weights:
            folders = [write_denoiser(Path(scratch, "denoiser")), write_guide(Path(scratch, "guide"))]
        else:
            folders = [checkpoint_folder(name, lambda *_: None) for name in (arguments.model, arguments.guide)]
        denoiser, guide = ModernBert(folders[0], hardware), CausalGuide(folders[1], hardware, nullcontext())
        started = time.perf_counter()
        list(chain(denoiser.warming, guide.warming))
        print(f"warming took {time.perf_counter() - started:.1f} s")
        _show("the first line, with both", _milliseconds(partial(events_of, _LINE, denoiser, guide), 0))
        agrees = _check(denoiser, ModernBert(folders[0], choose_hardware("cpu", "float32")))
        agrees &= _check_guide(guide, CausalGuide(folders[1], choose_hardware("cpu", "float32"), nullcontext()))
        print(f"medians on {hardware}, after a first round:")
        _time_steps(denoiser, guide, arguments.repeats)
        _time_denoiser(denoiser, folders[0], hardware, arguments.repeats)
        _time_guide(guide, folders[1], hardware, arguments.repeats)
        _time_line(denoiser, guide, arguments.repeats)
    if not agrees:
        raise SystemExit(f"The predictions on {hardware} stray from the CPU's.")


def _check(denoiser: Denoiser, on_cpu: Denoiser) -> bool:
    """Several shapes, each used again after another context, since a recorded graph must hold nothing stale."""
    words, divergences, agreements = denoiser.vocabulary, [], []
    for before in (_BEFORE, _BEFORE[-200:], _BEFORE * 2, _BEFORE):
        frozen = [(*words.begin, *words.encode(before)), (*words.encode(_AFTER), *words.end)]
        contexts = [each.prefill(frozen, [(words.mask,) * 8], lambda: None) for each in (on_cpu, denoiser)]
        for lengths in ((8,), (3, 9, 20)):
            queries = [Query(((words.mask,) * length,), tuple(range(length))) for length in lengths]
            exact, near = (
                torch.cat([answer.logits for answer in context.predict(queries)]).cpu().log_softmax(dim=-1)
                for context in contexts
            )
            divergences += (exact.exp() * (exact - near)).sum(dim=-1).tolist()
            agreements += (exact.argmax(dim=-1) == near.argmax(dim=-1)).tolist()
    divergence = sum(divergences) / len(divergences)
    print(f"against float32 on the CPU: {divergence:.5f} nats, same top token {sum(agreements)}/{len(agreements)}")
    return bool(divergence < _MOST_DIVERGENCE)


def _check_guide(guide: CausalGuide, on_cpu: CausalGuide) -> bool:
    """As for the denoiser, with branches. The measure is the difference in a token's log-probability, over its size."""
    errors = []
    for before in (_BEFORE, _BEFORE[-200:], _BEFORE * 2, _BEFORE):
        texts = [_AFTER[:20], _AFTER[:200], _AFTER[40:90]]
        exact, near = (each.score(Prompt(before), texts, interrupt=lambda: None) for each in (on_cpu, guide))
        for wanted, found in zip(exact, near, strict=True):
            pairs = zip(wanted.log_probabilities, found.log_probabilities, strict=True)
            errors += [abs(own - other) / (1 - own) for own, other in pairs]
    print(f"the guide against float32 on the CPU: {(error := sum(errors) / len(errors)):.5f}")
    return error < 2 * _MOST_DIVERGENCE


def _time_steps(denoiser: Denoiser, guide: CausalGuide, repeats: int) -> None:
    words, checker, tokens = denoiser.vocabulary, guide.checker(Prompt(_BEFORE), lambda: None), count(1)
    query = Query(((words.mask,) * _GAP,), tuple(range(_GAP)))
    context = denoiser.prefill([words.encode(_BEFORE), words.encode(_AFTER)], query.spans, lambda: None)

    def write() -> None:
        checker.read(paths := [(next(tokens),)])
        checker.best(paths)

    _show("a step of the denoiser", _milliseconds(lambda: context.predict([query])[0].logits[0, 0].item(), repeats))
    _show("a step of the guide", _milliseconds(write, repeats))


def _time_denoiser(denoiser: ModernBert, folder: Path, hardware: Hardware, repeats: int) -> None:
    network, words = read_network(folder)
    hardware.without_int8().prepare(network)
    tokens = [*words.begin, *words.encode(_BEFORE), *[words.mask] * _GAP, *words.encode(_AFTER), *words.end]
    request = fill.request(f"{_BEFORE}[[gap:{_GAP}]]{_AFTER}", fill.options(language="python"))
    stock = _milliseconds(lambda: timed_stock_fill(network, tokens, words.mask), repeats)
    own = _milliseconds(lambda: events_of(request, denoiser), repeats, denoiser.forget)
    _show(f"denoiser, {_GAP} tokens among {len(tokens)}", own, stock)


def _time_guide(guide: CausalGuide, folder: Path, hardware: Hardware, repeats: int) -> None:
    network: Any = load_whole(AutoModelForCausalLM, folder, hardware.dtype)
    hardware.without_int8().prepare(network)
    prompt = torch.ones(1, guide.count_tokens(_BEFORE), dtype=torch.long, device=hardware.device)
    lengths = {"min_new_tokens": _GAP, "max_new_tokens": _GAP, "do_sample": False, "pad_token_id": 0}
    stock = _milliseconds(lambda: network.generate(prompt, **lengths).tolist(), repeats)

    def decode() -> None:
        checker = guide.checker(Prompt(_BEFORE), lambda: None)
        path = checker.root("").path
        for _ in range(_GAP):
            checker.read([path])
            path += (next(iter(checker.best([path])[0])),)

    _show(f"guide, {_GAP} tokens after {prompt.shape[1]}", _milliseconds(decode, repeats, guide.forget), stock)


def _time_line(denoiser: ModernBert, guide: CausalGuide, repeats: int) -> None:
    """Random weights never end a draft or agree on one, so theirs is the longest that a line can take."""

    def forget() -> None:
        denoiser.forget()
        guide.forget()

    _show("a line, with both", _milliseconds(lambda: events_of(_LINE, denoiser, guide), repeats, forget))


def _milliseconds(work: Callable[[], object], repeats: int, before: Callable[[], None] = lambda: None) -> float:
    """Each work ends by reading its result, which waits for the device."""
    seconds = []
    for _ in range(1 + repeats):
        before()
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return 1000 * median(seconds[1:] or seconds)


def _show(label: str, own: float, stock: float | None = None) -> None:
    beside = f", stock {stock:.0f} ms, {stock / own:.1f}x" if stock else ""
    print(f"{label:34}{own:8.1f} ms{beside}", flush=True)


if __name__ == "__main__":
    main()
