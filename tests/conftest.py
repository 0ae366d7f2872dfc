import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

import pytest
import torch
from hypothesis import settings
from transformers import ModernBertConfig, ModernBertForMaskedLM

from lacuna.cli.main import main
from lacuna.model.calibration import calibration_for
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.loading.choice import Choice, choose
from lacuna.model.loading.guides import GuideChoice
from lacuna.model.runtime.hardware import hardware_options
from lacuna.sharing import announced
from tests.checkpoints import BUILDERS
from tests.helpers import BASE, GUIDE, quietly, serving

# A test that wants a guide names one; the default is several gigabytes.
os.environ["LACUNA_GUIDE"] = "none"
os.environ["LACUNA_WRITER"] = "none"
# Nor does a test use a server that another has started, or the developer's own.
os.environ["LACUNA_SERVER"] = "none"
if "PYTEST_XDIST_WORKER" in os.environ:
    # Threads that wait for each other crawl when another worker has their core.
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")

_REAL_WEIGHTS = {"base", "guide"}
_SLOW_FOLDERS = ("page", "cli", "released", "families", "loading", "runtime", "training")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """What loads real weights, a browser or many processes is slow, unless it is marked as everyday."""
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else ()
        is_slow = item.path.parent.name in _SLOW_FOLDERS or _REAL_WEIGHTS & set(item.fixturenames) - set(given)
        if is_slow and not item.get_closest_marker("everyday"):
            item.add_marker("slow")


def _with_lent_threshold(folder):
    """Without ModernBERT-large's, Proofread would only flag. The name is one that a calibration can be fitted to."""
    denoiser = choose(str(folder), device="cpu").load(quietly)
    denoiser.calibration = replace(calibration_for(BASE), proofread=calibration_for().proofread)
    return denoiser


@pytest.fixture(scope="session")
def base_folder():
    return checkpoint_folder(BASE, quietly)


@pytest.fixture(scope="session")
def base(base_folder):
    """The real ModernBERT-base."""
    return _with_lent_threshold(base_folder)


@pytest.fixture(scope="session")
def guide():
    """The real SmolLM2-135M-Instruct."""
    return GuideChoice(GUIDE, hardware_options("cpu")).load(quietly)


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
    return _with_lent_threshold(tiny_folder)


@pytest.fixture(scope="session")
def family_folder(tmp_path_factory):
    @cache
    def build(name):
        BUILDERS[name](folder := tmp_path_factory.mktemp(name))
        return folder

    return build


@pytest.fixture(scope="session")
def family(family_folder):
    @cache
    def load(name):
        return choose(str(family_folder(name)), name.removesuffix("-qwen2"), "cpu", "float32").load(quietly)

    return load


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


@pytest.fixture
def share(monkeypatch, tmp_path):
    """Starts a server that this test's commands, and no others, can find."""
    monkeypatch.delenv("LACUNA_SERVER")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with ExitStack() as stack:

        def start(denoiser, model="first", token=None):
            address = stack.enter_context(
                serving(lambda report: denoiser, token, told=partial(setattr, start, "editor"))
            )
            stack.enter_context(announced(address, token, {"model": model}))

        yield start
