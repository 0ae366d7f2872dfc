import inspect
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from random import Random

import pytest
import torch
from transformers import ModernBertConfig, ModernBertForMaskedLM

from lacuna.cli.main import main
from lacuna.languages.python import PYTHON
from lacuna.model.adapters.file import read_adapter
from lacuna.model.denoiser import Query
from lacuna.model.families.modernbert import read_network
from lacuna.model.loading.choice import choose
from lacuna.model.runtime.hardware import choose_hardware
from lacuna.model.training.lora import LoraModel
from lacuna.model.training.noising import noised
from lacuna.model.training.probing import Probing
from lacuna.model.training.tuning import Tuning
from lacuna.training.examples import example_from
from tests.helpers import BASE, go_on, quietly, run

CODE = """def total(rows):
    count = 0
    for row in rows:
        if row > 0:
            count += len(row) - 1
    return count
"""
OPTIONS = ["--steps", "12", "--batch", "2", "--lines", "24", "--learning-rate", "0.004", "--device", "cpu"]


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

    def interrupted(stage, method, number):
        original = getattr(stage, method)

        def until_ctrl_c(self, reached, run):
            if reached == number:
                raise KeyboardInterrupt
            return original(self, reached, run)

        with monkeypatch.context() as patch:
            patch.setattr(stage, method, until_ctrl_c)
            status, _, err = lacuna(*command)
        assert status == 1
        return read_adapter(tmp_path / "a.safetensors").manifest.stretches[0], err

    assert interrupted(Tuning, "_learn", 7)[0]["steps_done"] == 6
    status, _, err = lacuna(*command, "--steps", 13)
    assert (status, "from a run with other files, options or weights" in err) == (2, True)
    record, err = interrupted(Probing, "_probe", 14)
    assert (record["lines_done"], "Resuming at step 6" in err) == (12, True)
    status, _, err = lacuna(*command)
    assert (status, "Resuming at line 12" in err) == (0, True)
    torch.testing.assert_close(
        dict(read_adapter(tmp_path / "a.safetensors").tensors), dict(read_adapter(adapter).tensors)
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.safetensors"]


def test_two_processes_under_accelerate_go_on_from_an_adapter(corpus, small, adapter, tmp_path):
    lacuna = ["--no-python", Path(sys.executable).with_name("lacuna"), "train", corpus, "--model", small, *OPTIONS]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    command = [*launch, "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", *lacuna]
    result = subprocess.run(
        [*command, "--steps", "4", "--adapter", adapter, "--out", tmp_path / "b.safetensors"],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Wrote the adapter") == 1
    first, second = read_adapter(tmp_path / "b.safetensors").manifest.stretches
    assert (first["processes"], second["processes"]) == (1, 2)
    assert (second["steps_done"], second["lines_done"]) == (4, 24)
    assert held_out(tmp_path / "b.safetensors")[0] == pytest.approx(held_out(adapter)[-1], abs=0.01)


def test_a_merged_adapter_answers_as_it_did_in_training(small, adapter):
    network, words = read_network(small)
    learned = read_adapter(adapter)
    model = LoraModel(network, learned.rank, choose_hardware("cpu", "float32"), learned.tensors)
    samples = (noised(example_from(CODE, PYTHON, Random(seed)), words, Random(seed)) for seed in range(9))
    sample = next(sample for sample in samples if sample.answers)
    tokens = tuple(sample.tokens)
    merged = choose(str(small), None, "cpu", "float32", str(adapter)).load(quietly)
    (answer,) = merged.prefill([(), ()], [tokens], go_on).predict([Query((tokens,), tuple(range(len(tokens))))])
    answers = torch.tensor([*sample.answers.values()])
    loss = torch.nn.functional.cross_entropy(answer.logits[list(sample.answers)], answers, reduction="sum")
    torch.testing.assert_close(loss, model(sample)[0].detach(), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("job", ["fill", "fix"])
def test_jobs_run_with_an_adapter_on_the_tuned_path(small, adapter, job):
    denoiser = choose(str(small), device="cpu", adapter=str(adapter)).load(quietly)
    _, reply = run(denoiser, CODE + "print([[gap]])\n" * (job == "fill"), job)
    assert reply.stats.tokens if job == "fill" else reply.suggestions


def test_examples_hide_true_text(tiny):
    for seed in range(60):
        sample = noised(example_from(CODE, PYTHON, Random(seed)), tiny.vocabulary, Random(seed))
        assert {sample.tokens[row] for row in sample.answers} == {tiny.vocabulary.mask}
        assert tiny.vocabulary.decode([sample.answers.get(row, t) for row, t in enumerate(sample.tokens)]) == CODE


def test_bad_adapters_and_folders_get_clear_errors(
    lacuna, corpus, small, adapter, family_folder, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    content = adapter.read_bytes()
    Path("cut.safetensors").write_bytes(content[:-100])
    Path("flipped.safetensors").write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    Path("newer.safetensors").write_bytes(content.replace(b'version\\": 1', b'version\\": 9'))
    Path("a.txt").write_text("A [[gap]].")
    Path("empty").mkdir()
    Path("prose").mkdir()
    Path("prose/story.txt").write_text("".join(f"It rained on day {day}. " for day in range(200)))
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
        (["train", corpus, "--steps", 0, "--lines", 0], "nothing to learn"),
        (["train", "prose", "--steps", 0], "too little code"),
        (["train", "a.txt"], "is not a folder"),
        (["train", corpus, "--out", adapter], "exists"),
        (["train", corpus, "--model", family_folder("a2d")], "Only ModernBERT"),
    ]:
        status, out, err = lacuna(*words)
        assert (status, out, cause in err) == (2, "", True), err
