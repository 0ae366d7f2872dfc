import inspect
import os
import shutil
import subprocess
import sys
import textwrap
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pytest
import torch
from transformers import ModernBertConfig, ModernBertForMaskedLM

from lacuna.cli.main import main
from lacuna.model.adapters.file import read_adapter
from lacuna.model.denoiser import Query
from lacuna.model.families.modernbert import read_network
from lacuna.model.loading import choice
from lacuna.model.runtime.hardware import choose_hardware
from lacuna.model.training.lora import LoraModel
from lacuna.model.training.rows import CANVAS, FROZEN, Packer, Rows
from lacuna.model.training.trainer import Trainer
from lacuna.training.corpus import training_data
from tests.helpers import BASE, go_on, quietly, run

CODE = """def total(rows):
    count = 0
    for row in rows:
        if row > 0:
            count += len(row) - 1
    return count
"""
OPTIONS = ["--steps", "4", "--batch", "2", "--rank", "4", "--learning-rate", "0.01", "--device", "cpu"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "wrap.py").write_text(inspect.getsource(textwrap)[-6000:])
    (folder / "story.txt").write_text(
        "".join(f"On day {day} she walked to the mill. It was raining. " for day in range(30))
    )
    (folder / "image.png").write_bytes(b"\x89PNG\0\0\0" * 50)
    return folder


@pytest.fixture(scope="module")
def small(base_folder, tmp_path_factory):
    """Wide enough for 8-bit layers."""
    folder = tmp_path_factory.mktemp("small")
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "initializer_range": 0.3,
    }
    ModernBertForMaskedLM(ModernBertConfig(**sizes)).save_pretrained(folder)
    shutil.copy(base_folder / "tokenizer.json", folder)
    return folder


@pytest.fixture(scope="module")
def adapter(corpus, small, tmp_path_factory):
    out = tmp_path_factory.mktemp("adapter") / "mine.safetensors"
    assert main(["train", str(corpus), "--model", str(small), "--out", str(out), *OPTIONS]) == 0
    return out


def held_out(path, stretch=-1):
    return [losses["tokens"] for losses in read_adapter(path).manifest.stretches[stretch]["held_out"].values()]


def test_the_loss_falls_and_an_interrupted_run_resumes_to_the_same_adapter(
    lacuna, corpus, small, adapter, tmp_path, monkeypatch
):
    assert held_out(adapter)[-1] < held_out(adapter)[0] - 0.1
    command = ["train", corpus, "--model", small, "--out", tmp_path / "a.safetensors", *OPTIONS]

    learn = Trainer._learn

    def until_ctrl_c(self, step, *rest):
        if step == 3:
            raise KeyboardInterrupt
        learn(self, step, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_learn", until_ctrl_c)
        assert lacuna(*command)[0] == 1
    assert read_adapter(tmp_path / "a.safetensors").manifest.stretches[0]["steps_done"] == 2
    status, _, err = lacuna(*command, "--steps", 13)
    assert (status, "from a run with other files, options or weights" in err) == (2, True)
    status, _, err = lacuna(*command)
    assert (status, "Resuming at step 2" in err, "loss rose" in err) == (0, True, False)
    assert held_out(tmp_path / "a.safetensors") == held_out(adapter)
    torch.testing.assert_close(
        dict(read_adapter(tmp_path / "a.safetensors").tensors), dict(read_adapter(adapter).tensors), atol=0, rtol=0
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.safetensors"]


def test_two_processes_under_accelerate_go_on_from_an_adapter(corpus, small, adapter, tmp_path):
    lacuna = ["--no-python", Path(sys.executable).with_name("lacuna"), "train", corpus, "--model", small, *OPTIONS]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    command = [*launch, "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", *lacuna]
    result = subprocess.run(
        [*command, "--steps", "2", "--adapter", adapter, "--out", tmp_path / "b.safetensors"],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Wrote the adapter") == 1
    first, second = read_adapter(tmp_path / "b.safetensors").manifest.stretches
    assert (first["processes"], second["processes"]) == (1, 2)
    assert second["steps_done"] == 2
    assert held_out(tmp_path / "b.safetensors")[0] == pytest.approx(held_out(adapter)[-1], abs=0.01)


def test_a_run_starts_gently_from_the_shipped_adapter_and_otherwise_from_nothing(
    lacuna, corpus, small, adapter, tmp_path, monkeypatch
):
    monkeypatch.setattr(choice, "SHIPPED", adapter)

    def trained(name, *flags):
        assert lacuna("train", corpus, "--model", small, "--steps", 1, "--batch", 1, "--out", name, *flags)[0] == 0
        return read_adapter(name)

    further, new = trained(tmp_path / "a.safetensors"), trained(tmp_path / "b.safetensors", "--adapter", "none")
    assert [(it.rank, len(it.manifest.stretches)) for it in (further, new)] == [(4, 2), (32, 1)]
    assert [it.manifest.stretches[-1]["recipe"]["learning_rate"] for it in (further, new)] == [1e-4, 6e-4]
    monkeypatch.undo()
    assert new.manifest.gap_tokens == read_adapter(choice.SHIPPED).manifest.gap_tokens


def test_a_run_whose_held_out_loss_rose_says_so(lacuna, corpus, small, adapter, tmp_path):
    flags = ["--adapter", adapter, "--steps", 1, "--batch", 1, "--learning-rate", 0.9]
    status, _, err = lacuna("train", corpus, "--model", small, "--out", tmp_path / "a.safetensors", *flags)
    assert (status, "loss rose" in err) == (0, True)


def test_training_sees_the_logits_that_a_fill_gets_from_the_merged_adapter(corpus, small, adapter):
    network, words = read_network(small)
    learned, data = read_adapter(adapter), training_data(corpus, {})
    packer = Packer(words, learned.manifest.gap_tokens, data.slips)
    model = LoraModel(network, packer, learned.rank, learned.manifest.scale, choose_hardware("cpu", "float32"))
    model.load_state_dict(learned.tensors, strict=False)
    merged = choice.choose(str(small), None, "cpu", "float32", str(adapter)).load(quietly)
    rows, counts = packer.rows(data.trained, "abcd"), []
    with torch.no_grad():
        for row, document in {(row, it) for row, each in enumerate(rows.documents.tolist()) for it in each}:
            own = rows.documents[row] == document
            if not (own & (rows.roles[row] == CANVAS)).any():
                continue
            runs = groupby(
                zip(rows.roles[row, own].tolist(), rows.tokens[row, own].tolist(), strict=True), itemgetter(0)
            )
            parts = [(role, tuple(token for _, token in cells)) for role, cells in runs]
            frozen, canvases = ([tokens for role, tokens in parts if role == it] for it in (FROZEN, CANVAS))
            counts.append(len(canvases))
            # A copy sees no other gap, so only a lone gap's is a state that a fill passes through.
            queries = {CANVAS: canvases} | {role: [it] for role, it in parts if role > CANVAS and len(canvases) == 1}
            context = merged.prefill(frozen, canvases, go_on)
            for role, spans in queries.items():
                (answer,) = context.predict([Query(tuple(spans), tuple(range(sum(map(len, spans)))))])
                one = Rows(*(column[row, None] for column in rows))
                found = model.logits(one, own & (one.roles == role))
                torch.testing.assert_close(found, answer.logits, atol=2e-3, rtol=1e-3)
    assert min(counts) == 1 < max(counts)


@pytest.mark.parametrize("job", ["fill", "fix"])
def test_jobs_run_with_an_adapter_on_the_tuned_path(small, adapter, job):
    denoiser = choice.choose(str(small), device="cpu", adapter=str(adapter)).load(quietly)
    _, reply = run(denoiser, CODE + "print([[gap]])\n" * (job == "fill"), job)
    assert reply.stats.tokens if job == "fill" else reply.heat


def test_bad_adapters_and_folders_get_clear_errors(
    lacuna, corpus, small, adapter, family_folder, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    content = adapter.read_bytes()
    Path("cut.safetensors").write_bytes(content[:-100])
    Path("flipped.safetensors").write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    Path("newer.safetensors").write_bytes(content.replace(b'version\\": 2', b'version\\": 9'))
    Path("a.txt").write_text("A [[gap]].")
    Path("empty").mkdir()
    fill = ["fill", "a.txt", "--model", small, "--adapter"]
    for words, cause in [
        ([*fill, "cut.safetensors"], "is damaged"),
        ([*fill, "flipped.safetensors"], "is damaged"),
        ([*fill, "newer.safetensors"], "newer Lacuna"),
        ([*fill, "empty"], "is a folder"),
        ([*fill, "missing"], "does not exist"),
        ([*fill, adapter, "--model", family_folder("a2d")], f"was trained for {small}"),
        (["train", corpus, "--model", BASE, "--adapter", adapter], f"was trained for {small}"),
        (["train", "empty"], "too little text"),
        (["train", corpus, "--steps", 0], "--steps"),
        (["train", corpus, "--lines", 100], "leave --lines out"),
        (["train", corpus, "--share", "docs"], "a subfolder and a percentage"),
        (["train", corpus, "--share", "docs=20"], "docs' holds too little text"),
        (["train", corpus, "--share", "a=60", "--share", "b=60"], "add up to 120%"),
        (["train", corpus, "--share", ".=60"], "the last 40%"),
        (["train", "a.txt"], "is not a folder"),
        (["train", corpus, "--out", adapter], "exists"),
        (["train", corpus, "--model", family_folder("a2d")], "Only ModernBERT"),
    ]:
        status, out, err = lacuna(*words)
        assert (status, out, cause in err) == (2, "", True), err
