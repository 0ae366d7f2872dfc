from random import Random

import pytest
import torch

from lacuna.cli.main import main
from lacuna.errors import InputError
from lacuna.model.adapters import file as adapters
from lacuna.model.loading.catalog import DEFAULT_MODEL
from lacuna.model.loading.choice import choose
from lacuna.model.training.probing import probe_of
from lacuna.training.examples import line_from
from tests.helpers import BASE, Watched, quietly, run

BEFORE, LINE, AFTER = "def total(rows):\n    count = 0\n", "    count += len(rows) - 1", "\n    return count\n"
GAP = f"{BEFORE}[[gap:line]]{AFTER}"


def with_head(denoiser, head):
    watched = Watched(denoiser)
    watched.length_head = head
    return watched


def favouring(length):
    return lambda _, lengths: -99.0 * (lengths - length).abs()


@pytest.mark.parametrize("length", [4, 15])
def test_the_head_steers_the_length_of_a_line_of_code(tiny, length):
    text = "def total\n    count = 0\n[[gap:line]]\nend\n"
    _, reply = run(with_head(tiny, favouring(length)), text, language="ruby")
    assert reply.stats.tokens == length


@pytest.mark.parametrize("text", ["The cat sat.\n[[gap:line]]\nIt was late.", f"{BEFORE}    count += [[gap]]{AFTER}"])
def test_the_head_leaves_other_shapes_alone(tiny, text):
    assert run(with_head(tiny, favouring(4)), text)[1].edits == run(tiny, text)[1].edits


def test_a_masked_line_that_is_longer_than_the_head_knows_is_still_tried_at_its_length(tiny):
    line = "    count += " + " + ".join("abcdefghijk")
    watched = with_head(tiny, favouring(4))
    run(watched, BEFORE + line + AFTER, gaps=[{"start": len(BEFORE), "end": len(BEFORE + line)}])
    assert len(tiny.vocabulary.encode(line)) in {len(query.rows) for query in watched.queries}


def test_training_shows_the_head_what_the_sampler_shows_it(tiny):
    shown = []
    run(with_head(tiny, lambda *inputs: shown.append(inputs) or inputs[1]), GAP)
    line = line_from(BEFORE + LINE + AFTER, [(len(BEFORE), len(BEFORE + LINE))], Random(0))
    probe = probe_of(tiny, lambda: line)
    torch.testing.assert_close(shown, [(probe["summaries"].float(), probe["lengths"])], atol=0.01, rtol=0.01)
    assert probe["lengths"][probe["truth"]] == len(tiny.vocabulary.encode(LINE))


def test_a_head_on_the_frozen_model_learns_lengths_and_changes_no_weight(tiny_folder, tmp_path):
    (tmp_path / "code").mkdir()
    functions = (f"def f{number}(a):\n    a += 1\n    a -= 2\n    return a + a\n\n\n" for number in range(80))
    (tmp_path / "code" / "a.py").write_text("".join(functions))
    out = tmp_path / "head.safetensors"
    options = ["--model", str(tiny_folder), "--device", "cpu", "--steps", "0", "--lines", "200", "--out", str(out)]
    assert main(["train", str(tmp_path / "code"), *options]) == 0
    learned = adapters.read_adapter(out)
    losses = [figures["loss"] for figures in learned.manifest.stretches[0]["held_out_lengths"].values()]
    assert losses == sorted(set(losses), reverse=True)
    assert len(losses) == 4
    assert all(key.startswith(adapters.LENGTH) for key in learned.tensors)


def test_the_bundled_adapter_is_a_length_head_for_the_default_model_alone_and_is_off_unless_named():
    assert choose(BASE, device="cpu").adapter is None
    choice = choose(BASE, device="cpu", adapter="bundled")
    head = choice.adapter.length_head(1024, torch.device("cpu"))
    assert (choice.adapter.rank, head.right.weight.any()) == (None, True)
    with pytest.raises(InputError, match=f"was trained for {DEFAULT_MODEL}"):
        choice.load(quietly)
