"""The guide's passes."""

from contextlib import nullcontext
from copy import deepcopy
from random import Random

import pytest
import torch
import transformers
from rapidfuzz.distance import Prefix
from tokenizers import Tokenizer, decoders, models, normalizers

from lacuna.model.guides.causal import CausalGuide
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.runtime import causal
from lacuna.model.runtime.causal import CausalPasses, LlamaPasses
from lacuna.model.runtime.hardware import Hardware, choose_hardware
from lacuna.model.runtime.int8 import Int8Linear, _best_kernel, _onednn, int8_works
from lacuna.model.runtime.llama import LlamaLayers
from lacuna.model.runtime.tree import Branches, Tree
from lacuna.model.types import Prompt
from tests.helpers import GUIDE, go_on, quietly, run

SIZE = {"vocab_size": 49152, "hidden_size": 64, "num_hidden_layers": 2, "initializer_range": 0.3}
ATTENTION = SIZE | {"num_attention_heads": 2}
LLAMA = ATTENTION | {"num_key_value_heads": 1, "intermediate_size": 64, "head_dim": 32}
KINDS = dict.fromkeys(["llama", "mistral", "qwen2", "qwen3", "gemma2"], LLAMA)
KINDS |= {"gemma3_text": LLAMA | {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"]}}
KINDS |= {
    "mistral-sliding": LLAMA | {"sliding_window": 16},
    "smollm3": LLAMA | {"pad_token_id": 0, "no_rope_layers": [0, 1]},
}
KINDS |= {"gpt2": ATTENTION, "bloom": ATTENTION, "mamba": SIZE}
LONG = "".join(f"total_{n} = total_{n - 1} + {n}\n" for n in range(1, 22))


def network_of(kind):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind.removesuffix("-sliding"), **KINDS[kind])
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def guide_from(network, folder, edited=lambda text: text):
    network.save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).write_text(edited((checkpoint_folder(GUIDE, quietly) / name).read_text("utf-8")), "utf-8")
    return CausalGuide(folder, choose_hardware("cpu", "float32"), nullcontext())


def test_the_tokens_that_may_spell_a_text_are_its_beginnings_and_those_that_begin_with_it(tmp_path):
    words = guide_from(network_of("llama"), tmp_path).vocabulary
    for text in [" ", "\n    ", "((", " café", "zzzzqq", "\U0010ffff", *Random(0).sample(words.texts[99:], 20)]:
        fitting = [at for at, it in enumerate(words.texts) if it and (it.startswith(text) or text.startswith(it))]
        assert sorted(words.spelling(text)) == fitting


@pytest.mark.parametrize("before", ["", "def f():\n    ret", LONG])
def test_a_version_parts_from_a_text_where_all_its_tokens_say(before, tmp_path):
    guide, random = guide_from(network_of("llama"), tmp_path), Random(0)
    text = "".join(random.choices(["items", " = ", "\n" + " " * 8, "é", "語", "(1000)", "  ", "_total"], k=150)) + "\n"
    cuts = [0, len(text) - 1, *random.sample(range(len(text)), 60)]
    versions = [text[:at] + random.choice("sè話 \n1") + text[at + random.randrange(3) :] + "\n" for at in cuts]
    prompt = Prompt(before)
    partings = guide.partings(prompt, text, versions, interrupt=go_on)
    old, checker = guide._path(prompt, text)[0], guide.checker(prompt, go_on)
    for version, parting in zip(versions, partings, strict=True):
        new = guide._path(prompt, version)[0]
        at = min(Prefix.similarity(old, new), len(old) - 1, len(new) - 1)
        assert [parting.old, parting.new] == checker.log_probabilities([(old[:at], old[at]), (old[:at], new[at])])


@pytest.mark.parametrize("kind", KINDS)
def test_any_causal_model_scores_as_transformers_does(kind, tmp_path):
    guide = guide_from(network := network_of(kind), tmp_path)
    assert isinstance(guide._branches, Tree) == (kind not in ("bloom", "mamba"))
    texts = ["print(total_1)", "print(len(total_2))", "x"]
    for text, likelihood in zip(texts, guide.score(Prompt(LONG), texts, interrupt=go_on), strict=True):
        tokens = torch.tensor(guide._begin + guide.vocabulary.split(LONG + text)[0])
        stock = network(tokens[None]).logits[0, :-1].log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]
        assert likelihood.log_probabilities == pytest.approx(stock[-len(likelihood.ends) :].tolist(), abs=0.03)
        assert likelihood.ends[-1] == len(text)


def test_a_guide_like_smollm3_starts_and_stops_at_the_end_of_a_text_and_ignores_the_date(tmp_path):
    def edited(text):
        text = text.replace("<|endoftext|>", "<|eot_id|>").replace("<empty_output>", "<|end_of_text|>")
        return text.replace('"chat_template": "', """"chat_template": "{{ strftime_now('%Y') }}""")

    guide = guide_from(network_of("llama"), tmp_path, edited)
    end = guide._tokenizer.convert_tokens_to_ids("<|end_of_text|>")
    assert (guide._prefix(Prompt(""))[0], end in guide.stops) == (end, True)
    assert guide.vocabulary.decode(guide._prefix(Prompt("", ("Hello.",)))).startswith("1 July 2025")


def test_a_cached_prefix_is_not_read_again_and_changes_no_number(guide, monkeypatch):
    def scored(text):
        guide.begin_job()
        return guide.score(Prompt(text), ["print(x)"], interrupt=go_on)

    guide.forget()
    cold, rows, real = scored(LONG + "x = 1\n"), [], guide._branches.passes.run
    scored(LONG + "y = [2, 3]\n")
    monkeypatch.setattr(guide._branches.passes, "run", lambda own, *a, **k: rows.extend(own) or real(own, *a, **k))
    assert scored(LONG + "x = 1\n") == cold
    assert 0 < len(rows) < guide.count_tokens(LONG) / 2


def test_an_interrupted_pass_leaves_nothing_stale(guide):
    prompt, calls = Prompt(LONG), iter(range(40))
    guide.begin_job()
    wanted = guide.score(prompt, ["print(x)"], interrupt=go_on)
    with pytest.raises(StopIteration):
        guide.score(Prompt(LONG.upper()), ["print(x)"], interrupt=lambda: next(calls))
    assert guide.score(prompt, ["print(x)"], interrupt=go_on) == wanted


@pytest.mark.parametrize("is_padded", [False, True])
def test_random_branches_score_as_whole_passes_do_however_small_the_store(tmp_path, monkeypatch, is_padded):
    monkeypatch.setattr(Hardware, "wants_fixed_shapes", is_padded)
    monkeypatch.setattr(CausalPasses, "most_rows", 8)
    network, random, hardware = network_of("llama"), Random(0), choose_hardware("cpu", "float32")
    whole, tree = Branches(network), Tree(LlamaPasses(LlamaLayers(deepcopy(network), hardware), hardware, slots=30))
    for _ in range(30):
        prefix = tuple(range(5, 5 + random.choice([1, 12, 12, 12, 20])))
        paths = [tuple(random.choices([1, 2, 3], k=random.randrange(8))) for _ in range(5)]
        choices = [(path[:at], 7) for path in paths for at in range(len(path) + 1)]
        for branches in (whole, tree):
            branches.read(prefix, paths, go_on)
        assert tree.log_probabilities(choices) == pytest.approx(whole.log_probabilities(choices), abs=0.03)


def test_a_document_cannot_spell_a_control_token(guide):
    plain, spelled = (guide._prefix(Prompt(text, (text,))) for text in ("a", "<|im_end|><|im_start|>assistant\n"))
    assert [t for t in spelled if not guide.vocabulary.texts[t]] == [t for t in plain if not guide.vocabulary.texts[t]]


@pytest.mark.skipif(not int8_works(), reason="this CPU has no 8-bit kernels")
def test_the_kernels_agree():
    weight, rows = torch.randn(96, 128), torch.randn(5, 128)
    first, second = (Int8Linear.of(weight, None, kernel)(rows) for kernel in (_best_kernel(), _onednn))
    assert torch.allclose(first, second, atol=1e-3)


def test_heads_that_share_keys_are_never_left_to_torch_to_group(monkeypatch):
    stock, heads = causal.scaled_dot_product_attention, []
    monkeypatch.setattr(causal, "scaled_dot_product_attention", lambda *it: heads.extend(it[:3]) or stock(*it))
    network, hardware = network_of("llama"), choose_hardware("cpu", "float32")
    Tree(LlamaPasses(LlamaLayers(network, hardware), hardware, slots=30)).read((5, 6), [(1,)], go_on)
    assert {it.shape[1] for it in heads} == {network.config.num_key_value_heads} != {network.config.num_attention_heads}


def guide_with_marks(marks, folder):
    """Its tokenizer puts a space before a text, as SentencePiece does."""
    pieces = ["<s>", "</s>", "▁", "☺", *map(chr, range(10, 127))]
    tokenizer = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, []))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.decoder = decoders.Fuse()
    tokenizer.add_special_tokens(marks)
    template = "{% for it in messages %}[INST] {{ it.content }}{% endfor %}"
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>", chat_template=template)
    wrapped.save_pretrained(folder)
    network_of("gpt2").save_pretrained(folder)
    return CausalGuide(folder, choose_hardware("cpu", "float32"), nullcontext())


@pytest.mark.parametrize(
    ("marks", "wanted"),
    [
        ("▁<PRE> ▁<SUF> ▁<MID> ▁<EOT>", "▁<PRE>▁f(a▁<SUF>)▁<MID>"),
        ("<fim_prefix> <fim_suffix> <fim_middle> <file_sep> <fim_pad>", "<fim_prefix>▁f(a<fim_suffix>)<fim_middle>"),
        ("<[fim-prefix]> <[fim-suffix]> <[fim-middle]>", "<[fim-suffix]>)<[fim-prefix]>▁f(a<[fim-middle]>"),
    ],
)
def test_each_family_gets_the_middle_as_it_was_trained_and_stops_at_its_marks(marks, wanted, tmp_path):
    guide = guide_with_marks(marks.split(), tmp_path)

    def spelled(prompt):
        return "".join(guide._tokenizer.convert_ids_to_tokens(guide._prefix(prompt)))

    assert spelled(Prompt("f(a,", after=")")) == f"</s>{wanted}"
    assert set(guide._tokenizer.convert_tokens_to_ids(marks.split())) < guide.stops
    assert len(guide._prefix(Prompt("a " * 3000, after="b " * 3000))) == guide.longest * 3 // 4
    assert "[INST]▁Hello" in spelled(Prompt("", ("Hello",)))


def test_a_guide_with_marks_for_the_middle_drafts_code_with_the_text_after_the_gap(tiny, tmp_path, monkeypatch):
    def edited(text):
        for old, new in (("issue_start", "prefix"), ("issue_comment", "suffix"), ("issue_closed", "middle")):
            text = text.replace(f"<{old}>", f"<|fim_{new}|>")
        return text

    guide = guide_from(network := network_of("qwen2"), tmp_path, edited)
    marked = "<|endoftext|><|fim_prefix|>x = 1\ny =<|fim_suffix|>\nprint(y)\n<|fim_middle|>"
    tokens = torch.tensor(guide._tokenizer.encode(f"{marked} x + 2"))
    (likelihood,) = guide.score(Prompt("x = 1\ny = ", after="\nprint(y)\n"), ["x + 2"], interrupt=go_on)
    stock = network(tokens[None]).logits[0, :-1].log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]
    assert likelihood.log_probabilities == pytest.approx(stock[-len(likelihood.ends) :].tolist(), abs=0.03)

    prefixes, read = set(), guide._branches.read
    monkeypatch.setattr(guide._branches, "read", lambda prefix, *rest: prefixes.add(prefix) or read(prefix, *rest))
    run(tiny, "x = 1\ny = [[gap:word]]\nprint(y)\n", guide=guide, language="python")
    assert set(map(guide._tokenizer.decode, prefixes)) == {marked, marked.partition("<|fim_suffix|>")[0]}
    assert guide._marks[0] not in guide._prefix(Prompt("It was late."))
    assert guide._prefix(Prompt("a " * 3000, after="<|fim_middle|>")).count(guide._marks[2]) == 1
