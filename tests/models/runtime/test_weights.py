"""The 8-bit weights that are kept on disk, and the kernels that multiply by them."""

import os
import shutil
from dataclasses import replace

import pytest
import torch
from transformers import ModernBertConfig, ModernBertForMaskedLM

from lacuna.model.adapters.file import END_BIAS, ROWS, Adapter, Manifest, fingerprint
from lacuna.model.denoiser import Query
from lacuna.model.families.modernbert import ModernBert, read_network
from lacuna.model.runtime import int8, weights
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.types import GapTokens
from tests.helpers import go_on

pytestmark = pytest.mark.skipif(not int8.int8_works(), reason="this CPU has no 8-bit kernels")
INT8, FLOAT32 = (Hardware(torch.device("cpu"), name) for name in ("int8", "float32"))
LAYERS = 6


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(weights, "_LEAST_WEIGHTS", 0)
    return tmp_path / "cache" / "weights"


@pytest.fixture
def roundings(monkeypatch):
    made = []
    monkeypatch.setattr(weights, "rounded", lambda *own: made.append(1) or int8.rounded(*own))
    return made


@pytest.fixture
def folder(tmp_path, base_folder, kept):
    write(tmp_path / "model", seed=0)
    shutil.copy(base_folder / "tokenizer.json", tmp_path / "model")
    return tmp_path / "model"


def write(folder, seed):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    ModernBertForMaskedLM(ModernBertConfig(**sizes)).save_pretrained(folder)


def logits_of(denoiser):
    mask = denoiser.vocabulary.mask
    context = denoiser.prefill([(100, 200), (300,)], [(mask,)], go_on)
    return context.predict([Query(((mask, 50286),), (0, 1))])[0].logits


def test_a_layer_is_rounded_at_its_first_use_and_never_again(folder, roundings):
    first = ModernBert(folder, INT8)
    assert not roundings
    wanted = logits_of(first)
    assert len(roundings) == LAYERS
    assert torch.equal(logits_of(ModernBert(folder, INT8)), wanted)
    assert len(roundings) == LAYERS


def test_warming_leaves_nothing_for_a_job_to_round(folder, roundings):
    assert len(list(ModernBert(folder, INT8).warming)) == len(roundings) == LAYERS


def holed(content):
    return content[:-256] + bytes(256)


@pytest.mark.parametrize("damage", [holed, lambda it: it[:-9], lambda _: b""], ids=["a hole", "cut short", "empty"])
def test_a_damaged_layer_is_rounded_again(folder, kept, roundings, damage):
    wanted = logits_of(ModernBert(folder, INT8))
    for path in kept.glob("*/*"):
        path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert torch.equal(logits_of(ModernBert(folder, INT8)), wanted)
    assert len(roundings) == 2 * LAYERS


def test_a_checkpoint_that_is_saved_again_gets_its_new_weights(folder):
    logits_of(ModernBert(folder, INT8))
    write(folder, seed=1)
    assert torch.allclose(logits_of(ModernBert(folder, INT8)), logits_of(ModernBert(folder, FLOAT32)), atol=0.05)


def test_each_adapter_has_its_own_weights_with_all_of_it_merged(folder):
    tensors = {ROWS: torch.randn(2, 64) / 10, END_BIAS: torch.ones(1)}
    for factor, shape in {"A": (4, 64), "B": (64, 4)}.items():
        tensors[f"model.layers.0.attn.Wo.lora_{factor}.weight"] = torch.randn(shape)
    manifest = Manifest("tiny", fingerprint(read_network(folder)[0]), 1.0, [], GapTokens(50285, {"line": 50286}))
    adapters = [None, *(Adapter(folder, replace(manifest, scale=scale), tensors) for scale in (1.0, -1.0))]
    exact = [logits_of(ModernBert(folder, FLOAT32, it)) for it in adapters]
    for adapter, wanted in zip(adapters * 2, exact * 2, strict=True):
        found = logits_of(ModernBert(folder, INT8, adapter))
        assert [torch.allclose(found, it, atol=0.1) for it in exact] == [it is wanted for it in exact]


def test_it_runs_where_nothing_can_be_kept(folder, kept):
    wanted = logits_of(ModernBert(folder, INT8))
    shutil.rmtree(kept)
    kept.write_text("not a folder")
    assert torch.equal(logits_of(ModernBert(folder, INT8)), wanted)


def test_the_checkpoints_that_were_used_longest_ago_go(folder, kept):
    for age in range(1, 9):
        (kept / str(age)).mkdir(parents=True)
        os.utime(kept / str(age), (0, 1000 - age))
    logits_of(ModernBert(folder, INT8))
    assert sorted(it.name for it in kept.iterdir() if len(it.name) == 1) == list("1234567")


@pytest.mark.skipif("qnnpack" not in torch.backends.quantized.supported_engines, reason="this torch has no QNNPACK")
def test_the_kernel_for_arm_agrees_and_rounds_each_row_by_itself():
    torch.manual_seed(0)
    weight, rows = torch.randn(96, 128), torch.randn(5, 128) * torch.logspace(-2, 2, 5)[:, None]
    wanted, usual = int8.Int8Linear.of(weight)(rows), torch.backends.quantized.engine
    (kernel,) = int8._kernels_for("arm64", "DEFAULT")
    torch.backends.quantized.engine = "qnnpack"
    try:
        layer = int8.Int8Linear.of(weight, None, kernel)
    finally:
        torch.backends.quantized.engine = usual
    assert torch.allclose(layer(rows), wanted, rtol=1e-3, atol=1e-3)
    assert torch.allclose(layer(rows[:1].abs()), layer(rows.abs())[:1])
