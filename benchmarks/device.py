"""Checks a device against the CPU, and times it beside the stock loop in the same precision.

python -m benchmarks.device                       (CUDA, with the default model)
python -m benchmarks.device --random-weights      (ModernBERT-large's size; downloads nothing)
python -m benchmarks.device --device cpu --precision bfloat16 --repeats 1    (the same shapes with no GPU; very slow)

The status is 1 if the device's predictions stray from the CPU's.
"""

import argparse
import inspect
import textwrap
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import ModernBertConfig, ModernBertForMaskedLM

from benchmarks.harness import events_of
from benchmarks.stock import timed_stock_fill
from lacuna.jobs.fill import fill
from lacuna.model.denoiser import Denoiser, Query
from lacuna.model.families.modernbert import ModernBert, read_network
from lacuna.model.loading.catalog import DEFAULT_MODEL
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.runtime.hardware import Hardware, choose_hardware

_LARGE = {"hidden_size": 1024, "intermediate_size": 2624, "num_hidden_layers": 28, "num_attention_heads": 16}
_GAP = 16
_MOST_DIVERGENCE = 0.05  # nats, as a mean over positions
_BEFORE, _, _AFTER = inspect.getsource(textwrap.indent).partition("        def predicate(line):")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    hardware = choose_hardware(arguments.device, arguments.precision)
    with TemporaryDirectory() as scratch:
        if arguments.random_weights:
            _write_random_model(folder := Path(scratch))
        else:
            folder = checkpoint_folder(arguments.model, lambda *_: None)
        denoiser = ModernBert(folder, hardware)
        agrees = _check(denoiser, ModernBert(folder, choose_hardware("cpu", "float32")))
        _time(denoiser, folder, hardware, arguments.repeats)
    if not agrees:
        raise SystemExit(f"The predictions on {hardware} stray from the CPU's.")


def _write_random_model(folder: Path) -> None:
    torch.manual_seed(0)
    config = ModernBertConfig.from_dict(_LARGE)
    ModernBertForMaskedLM(config).save_pretrained(folder)
    tokenizer = ByteLevelBPETokenizer()
    controls = ["[CLS]", "[SEP]", "[MASK]"]
    tokenizer.train_from_iterator([inspect.getsource(argparse)], 8000, 1, False, controls)
    tokenizer.save(str(folder / "tokenizer.json"))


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


def _time(denoiser: ModernBert, folder: Path, hardware: Hardware, repeats: int) -> None:
    """The first round, which records the graphs, is left out."""
    network, words = read_network(folder)
    hardware.without_int8().prepare(network)
    tokens = [*words.begin, *words.encode(_BEFORE), *[words.mask] * _GAP, *words.encode(_AFTER), *words.end]
    request = fill.request(f"{_BEFORE}[[gap:{_GAP}]]{_AFTER}", fill.options(language="python"))
    stock, own = [], []
    for _ in range(1 + repeats):
        stock.append(timed_stock_fill(network, tokens, words.mask)[1][-1])
        denoiser.forget()
        own.append(events_of(request, denoiser)[1].stats)
    stock_seconds, seconds = median(stock[1:]), median(stats.seconds for stats in own[1:])
    print(f"{_GAP} tokens among {len(tokens)} on {hardware}:")
    print(f"stock loop {stock_seconds * 1000:8.0f} ms, {_GAP} passes")
    print(f"Lacuna     {seconds * 1000:8.0f} ms, {own[-1].steps} passes, {stock_seconds / seconds:.1f}x")


if __name__ == "__main__":
    main()
