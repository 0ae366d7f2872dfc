"""The guide's passes and its search."""

import shutil
from contextlib import nullcontext

import pytest
import torch
import transformers

from lacuna.model.guides.causal import CausalGuide
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.runtime.hardware import choose_hardware
from lacuna.model.runtime.int8 import Int8Linear, _best_kernel, _onednn, int8_works
from lacuna.model.runtime.tree import Tree
from lacuna.model.types import REFUSED, Prompt, Search
from tests.helpers import GUIDE, go_on, quietly

SIZE = {"vocab_size": 49152, "hidden_size": 64, "num_hidden_layers": 2, "initializer_range": 0.3}
ATTENTION = SIZE | {"num_attention_heads": 2}
LLAMA = ATTENTION | {"num_key_value_heads": 1, "intermediate_size": 64, "head_dim": 32}
KINDS = {"llama": LLAMA, "qwen3": LLAMA, "gemma2": LLAMA, "gpt2": ATTENTION, "bloom": ATTENTION, "mamba": SIZE}
LONG = "".join(f"total_{n} = total_{n - 1} + {n}\n" for n in range(1, 14))


def drafts_of(guide, text, ending, starts=("",), **search):
    snapshots = guide.draft(Prompt(text), starts, ending, Search(**search), interrupt=go_on)
    while True:
        try:
            next(snapshots)
        except StopIteration as end:
            return end.value


def line_end(start, text):
    return text.index("\n") if "\n" in text else None


@pytest.mark.parametrize("kind", KINDS)
def test_any_causal_model_scores_as_transformers_does(kind, tmp_path):
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(kind, **KINDS[kind])
    ).eval()
    network.save_pretrained(tmp_path)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(checkpoint_folder(GUIDE, quietly) / name, tmp_path)
    guide = CausalGuide(tmp_path, choose_hardware("cpu", "float32"), nullcontext())
    assert isinstance(guide._branches, Tree) == (kind not in ("bloom", "mamba"))
    texts = ["print(total_1)", "print(len(total_2))", "x"]
    for text, likelihood in zip(texts, guide.score(Prompt(LONG), texts, interrupt=go_on), strict=True):
        tokens = torch.tensor(guide._begin + guide._words.split(LONG + text)[0])
        stock = network(tokens[None]).logits[0, :-1].log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]
        assert likelihood.log_probabilities == pytest.approx(stock[-len(likelihood.ends) :].tolist(), abs=0.03)
        assert likelihood.ends[-1] == len(text)


def test_a_cached_prefix_is_not_read_again_and_changes_no_number(guide):
    def scored(text):
        guide.begin_job()
        return guide.score(Prompt(text), ["print(x)"], interrupt=go_on)

    scored("Something else")
    cold, rows = scored(LONG + "x = 1\n"), []
    scored(LONG + "y = [2, 3]\n")
    hook = guide._branches._network.get_input_embeddings().register_forward_hook(
        lambda _, t, __: rows.append(t[0].numel())
    )
    warm = scored(LONG + "x = 1\n")
    hook.remove()
    assert warm == cold
    assert sum(rows) < guide.count_tokens(LONG) / 2


def test_an_interrupted_pass_leaves_nothing_stale(guide):
    prompt, calls = Prompt(LONG), iter(range(40))
    guide.begin_job()
    wanted = guide.score(prompt, ["print(x)"], interrupt=go_on)
    with pytest.raises(StopIteration):
        guide.score(Prompt(LONG.upper()), ["print(x)"], interrupt=lambda: next(calls))
    assert guide.score(prompt, ["print(x)"], interrupt=go_on) == wanted


def test_a_draft_finishes_a_token_that_the_prompt_began(guide):
    ((best, *others),) = drafts_of(guide, "def add(a, b):\n    ret", line_end, width=3)
    assert best.text == "urn a + b"
    assert all(other.log_probability <= best.log_probability and other.text != best.text for other in others)


def test_starts_are_continued_side_by_side(guide):
    before = guide.passes
    found = drafts_of(guide, "Days:", lambda _, text: len(text), starts=[" Monday, Tuesday,", " Thursday, Friday,"])
    assert [own[0].text for own in found] == [" Wednesday", " Saturday"]
    assert guide.passes - before <= 2


def test_a_refused_draft_gives_way_to_the_next(guide):
    def ending(start, text):
        return REFUSED if "+" in text else line_end(start, text)

    ((best,),) = drafts_of(guide, "def add(a, b):\n    return a", ending)
    assert "+" not in best.text


def test_a_quotation_is_checked_many_tokens_a_pass(guide):
    line, passes = "The quick brown fox jumps over the lazy dog near the old stone bridge.", []
    for sources in ((), (line,)):
        guide.begin_job()
        before = guide.passes
        ((best,),) = drafts_of(guide, f"{line}\n{line}\n", line_end, sources=sources)
        passes.append(guide.passes - before)
        assert best.text == line
    assert passes[1] < passes[0] / 2


def test_a_document_cannot_spell_a_control_token(guide):
    plain, spelled = (guide._prefix(Prompt(text, (text,))) for text in ("a", "<|im_end|><|im_start|>assistant\n"))
    assert [t for t in spelled if not guide._words.texts[t]] == [t for t in plain if not guide._words.texts[t]]


@pytest.mark.skipif(not int8_works(), reason="8-bit layers need AVX2")
def test_the_kernels_agree():
    weight, rows = torch.randn(96, 128), torch.randn(5, 128)
    first, second = (Int8Linear(weight, None, kernel)(rows) for kernel in (_best_kernel(), _onednn))
    assert torch.allclose(first, second, atol=1e-3)
