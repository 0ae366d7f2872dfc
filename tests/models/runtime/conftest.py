import shutil

import pytest
import torch
from transformers import LlamaConfig, LlamaForCausalLM

from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.loading.selftest import self_test
from lacuna.model.runtime import hardware
from tests.gpu import META, Gpu
from tests.helpers import GUIDE, quietly


@pytest.fixture(scope="session")
def tiny_guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=49152, initializer_range=0.5, **sizes)).save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(checkpoint_folder(GUIDE, quietly) / name, folder)
    return folder


@pytest.fixture
def gpu(monkeypatch):
    """A machine on which `auto` finds the stand-in, and takes CUDA's paths there. It acts inside `gpu.on()`."""
    devices, cpu = hardware._devices, torch.device("cpu")
    monkeypatch.setattr(
        hardware, "_devices", lambda name: {"auto": [META, cpu], "meta": [META]}.get(name) or devices(name)
    )
    for name in ("has_graphs", "wants_fixed_shapes"):
        monkeypatch.setattr(hardware.Hardware, name, property(lambda self: self.device == META))
    self_test.cache_clear()
    stand_in = Gpu()
    stand_in.on = lambda: stand_in.standing_in(monkeypatch)
    yield stand_in
    self_test.cache_clear()
