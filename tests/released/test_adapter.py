import hashlib
import json
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from tests.released import CORPUS

LAYERS = [f"model.layers.{n}.{name}" for n in (0, 1) for name in ("attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo")]
LENGTH_HEAD = {"length.shared.weight": (64, 32), "length.shared.bias": (64,), "length.right.weight": (1, 194)}
IGNORED = {"heads.shared.weight": (256, 32), "heads.shared.bias": (256,)}
STRETCH = {
    "data": {"folder": "src", "files": 1, "excerpts": {"python": 15}, "sha256": "0" * 64},
    "recipe": {"steps": 1, "batch": 1, "rank": 2, "learning_rate": 0.0004, "seed": 0, "lines": 2},
    "processes": 1,
    "steps_done": 1,
    "lines_done": 2,
    "held_out": {"0": {"tokens": 10.8, "slips": 5.9}, "1": {"tokens": 10.7, "slips": 5.8}},
    "held_out_lengths": {},
}


def digest(tensors):
    return hashlib.sha256(
        b"".join(key.encode() + tensors[key].numpy().tobytes() for key in sorted(tensors))
    ).hexdigest()


def write_adapter(folder, parts=("model", "heads", "length"), **changes):
    """Format 1, with factors of rank 2."""
    weights = load_file(folder / "model.safetensors")
    linear = {name: weights[f"{name}.weight"] for name in [*LAYERS, "head.dense"]}
    linear["decoder"] = weights["model.embeddings.tok_embeddings.weight"]
    shapes = LENGTH_HEAD | IGNORED
    for name in LAYERS:
        rows, columns = linear[name].shape
        shapes |= {f"{name}.lora_A.weight": (2, columns), f"{name}.lora_B.weight": (rows, 2)}
    generator = torch.Generator().manual_seed(0)
    tensors = {key: torch.randn(shape, generator=generator).half() for key, shape in shapes.items()}
    tensors = {key: tensor for key, tensor in tensors.items() if key.startswith(parts)}
    fingerprint = digest({name: weight[0].float() for name, weight in linear.items()})
    header = {"version": 1, "sha256": digest(tensors), "base_model": "tiny", "base_fingerprint": fingerprint}
    header |= {"scale": 2.0, "stretches": [STRETCH]} | changes
    save_file(tensors, "old.safetensors", {"lacuna": json.dumps(header)})
    return tensors


def header_of(path):
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["lacuna"])


@pytest.fixture
def run(lacuna, tiny_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("src").mkdir()
    Path("src/corpus.py").write_text(CORPUS)
    Path("one.py").write_text("x = [[gap:1]]\n")
    Path("gap.py").write_text("def add(a, b):\n[[gap:line]]\n    return total\n")
    return lambda line: lacuna(*line.split(), "--model", tiny_folder)


def test_an_adapter_changes_the_fill(run, tiny_folder):
    def edits(adapter):
        return json.loads(run(f"fill gap.py --json --steps 1 --adapter {adapter}")[1])["edits"]

    seen = [edits("none")]
    for parts in (("length",), ("model",), ("model", "heads", "length")):
        write_adapter(tiny_folder, parts)
        seen.append(edits("old.safetensors"))
        assert seen[-1] not in seen[:-1], parts


@pytest.mark.parametrize("change", [{"version": 99}, {"sha256": "0" * 64}, {"base_fingerprint": "0" * 64}], ids=min)
def test_a_newer_damaged_or_foreign_file_is_refused(run, tiny_folder, change):
    write_adapter(tiny_folder, **change)
    status, out, err = run("fill gap.py --adapter old.safetensors")
    assert (status, out, "old.safetensors" in err) == (2, "", True)


def test_train_goes_on_from_an_adapter(run, tiny_folder):
    old, content = write_adapter(tiny_folder), Path("old.safetensors").read_bytes()
    line = (
        "train src --adapter old.safetensors --out new.safetensors --steps 2 --batch 1 --lines 0 --learning-rate 1e-2"
    )
    assert run(line)[:2] == (0, "")
    assert Path("old.safetensors").read_bytes() == content
    new, factors = load_file("new.safetensors"), [key for key in old if "lora" in key]
    assert 0 < max((new[key] - old[key]).abs().max() for key in factors) < 0.1
    assert all(torch.equal(new[key], old[key]) for key in LENGTH_HEAD)
    assert header_of("new.safetensors")["stretches"][:-1] == [STRETCH]
    assert run("fill one.py --adapter new.safetensors")[0] == 0


def test_train_follows_its_flags(run):
    recipe = {"steps": 2, "batch": 1, "rank": 4, "learning_rate": 0.002, "seed": 5}
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in recipe.items())
    status, out, err = run(f"train src {flags} --device cpu --precision float32")
    assert (status, out, "float32" in err) == (0, "", True)
    (stretch,) = header_of("adapter.safetensors")["stretches"]
    assert stretch.keys() >= STRETCH.keys() - {"lines_done", "held_out_lengths"}
    assert stretch["recipe"].items() >= recipe.items()
    assert stretch["steps_done"] == 2
    assert len(load_file("adapter.safetensors")[f"{LAYERS[0]}.lora_A.weight"]) == 4
