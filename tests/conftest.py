import shutil

import pytest
import torch
from transformers import ModernBertConfig, ModernBertForMaskedLM

from editor.cli.main import main
from model.checkpoints import checkpoint_folder
from model.loading import Choice, choose
from tests.helpers import BASE, quietly, serving


@pytest.fixture(scope="session")
def base_folder():
    return checkpoint_folder(BASE, quietly)


@pytest.fixture(scope="session")
def base(base_folder):
    """The real ModernBERT-base."""
    return choose(str(base_folder), device="cpu").load(quietly)


@pytest.fixture(scope="session")
def tiny_folder(base_folder, tmp_path_factory):
    """Random weights with the real tokenizer: quick, and it writes every kind of token."""
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    config = ModernBertConfig(hidden_size=16, intermediate_size=32, num_hidden_layers=2, num_attention_heads=2)
    ModernBertForMaskedLM(config).save_pretrained(folder)
    shutil.copy(base_folder / "tokenizer.json", folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return choose(str(tiny_folder), device="cpu").load(quietly)


@pytest.fixture(scope="session")
def url(base):
    with serving(lambda report: base) as address:
        yield address


@pytest.fixture
def lacuna(capsysbinary, monkeypatch, base):
    """Runs the command in this process, and gives its status, output and messages. Base is loaded only once."""
    load = Choice.load
    monkeypatch.setattr(Choice, "load", lambda self, report: base if self.name == BASE else load(self, report))

    def call(*words):
        status = main([str(word) for word in words])
        out, err = capsysbinary.readouterr()
        return status, out.decode(errors="surrogateescape"), err.decode()

    return call
