"""The paths that CUDA and MPS take, on a stand-in."""

from contextlib import nullcontext

import pytest
import torch

from lacuna import Lacuna
from lacuna.model.guides.causal import CausalGuide
from lacuna.model.runtime import bucketed, graphs, tree
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.types import Prompt
from tests.gpu import META, BrokenRuleError
from tests.helpers import go_on

TEXTS = ["We had [[gap:3]] for lunch.", "They ate [[gap:3]] at noon."]
JOBS = [
    *(("fill", text, {}) for text in TEXTS),
    ("fill", "x = [[gap]]\n", {"language": "python", "steps": 2}),
    ("fill", "We had [[gap]] then.", {"words": ["tea"], "steps": 2, "language": "prose"}),
    ("proofread", "I recieved it.", {}),
]


def texts_of(editor, jobs=JOBS):
    return [editor.run(job, text, **options).text for job, text, options in jobs]


def test_both_models_write_what_they_write_on_the_cpu(gpu, tiny_folder, tiny_guide):
    expected = texts_of(Lacuna(tiny_folder, guide=tiny_guide, device="cpu", precision="float32"))
    with gpu.on():
        editor = Lacuna(tiny_folder, guide=tiny_guide, device="meta", precision="float32")
        assert texts_of(editor) == expected
    status = editor._engine.status
    assert (status.hardware, status.guide.hardware) == ("meta, float32",) * 2
    assert isinstance(editor._engine.guides._guide._branches, tree.Tree)
    assert gpu.replays > len(gpu.captures) > 1
    assert (len(gpu.streams), len({pool for pool, _ in gpu.captures})) == (2, 2)  # one for each model


def test_the_guide_replays_graphs_over_one_store_and_keeps_its_predictions_on_the_device(gpu, tiny_guide):
    def decode(text):
        checker, path = guide.checker(Prompt(text), go_on), ()
        for _ in range(6):
            checker.read([path, (*path, 500)])
            path += (next(iter(checker.best([path])[0])),)

    with gpu.on():
        guide = CausalGuide(tiny_guide, Hardware(META, "float32"), nullcontext())
        decode("One text to read.")
        stores, captures, replays = dict(guide._branches.passes._stores), len(gpu.captures), gpu.replays
        decode("And another one.")
    assert (len(gpu.captures), gpu.replays - replays) == (captures, 7)
    assert all(store is stores[layer] for layer, store in guide._branches.passes._stores.items())
    assert all(row.is_meta for row in guide._branches._known.values())


@pytest.mark.parametrize("has_graphs", [True, False], ids=["as on CUDA", "as on MPS"])
def test_16_bits_pass_the_self_test_and_run(gpu, tiny_folder, tiny_guide, monkeypatch, has_graphs):
    monkeypatch.setattr(Hardware, "has_graphs", has_graphs)
    with gpu.on():
        editor = Lacuna(tiny_folder, guide=tiny_guide)
        assert editor.fill("We had [[gap:word]].", steps=2).edits
    status = editor.load()
    assert (status.hardware, status.guide.hardware, status.note) == ("meta, bfloat16", "meta, bfloat16", None)
    assert bool(gpu.captures) == has_graphs


@pytest.mark.parametrize("name", ["open-dcoder", "dreamon", "llada", "diffusion-gemma"])
def test_other_families_write_what_they_write_on_the_cpu(gpu, family_folder, name):
    options = {"model": family_folder(name), "family": name, "precision": "float32"}
    expected = texts_of(Lacuna(**options, device="cpu"), JOBS[:1])
    with gpu.on():
        assert texts_of(Lacuna(**options, device="meta"), JOBS[:1]) == expected


def _in_rotation(change):
    rotated = bucketed.rotated
    return bucketed, "rotated", lambda heads, rotation: rotated(change(heads), rotation)


FAULTS = {
    "a tensor left on the host": (_in_rotation(lambda heads: heads + torch.zeros(1)), "mixes devices"),
    "a number read in a capture": (_in_rotation(lambda heads: heads * bool(heads.abs().sum())), "captured region"),
    "a copy in a capture": (_in_rotation(lambda heads: heads + torch.zeros(1).to(heads.device)), "captured region"),
    "a copy that does not block": ((bucketed, "sent_to", lambda to, it: it.to(to, non_blocking=True)), "outlive"),
    "a pass's inputs left on the host": ((graphs, "sent_to", lambda _, it: it), "mixes devices"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(gpu, tiny_folder, tiny_guide, monkeypatch, fault):
    planted, rule = FAULTS[fault]
    monkeypatch.setattr(*planted)
    with gpu.on():
        try:
            editor = Lacuna(tiny_folder, guide=tiny_guide, device="meta", precision="float32")
            found = " ".join(editor.fill("We had [[gap:word]].").notes or ())
        except BrokenRuleError as error:
            found = str(error)
    assert rule in found


def test_a_stale_cache_in_a_graph_is_caught_by_the_self_test(gpu, tiny_folder, monkeypatch):
    shelve = bucketed.Bucketed._shelve

    def into_new_memory(self, cache):
        self._shelf = self._shelf.clone()
        return shelve(self, cache)

    monkeypatch.setattr(bucketed.Bucketed, "_shelve", into_new_memory)
    with gpu.on():
        assert "disagrees with the CPU" in Lacuna(tiny_folder).load().note
