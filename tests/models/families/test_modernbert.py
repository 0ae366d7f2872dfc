import inspect
import textwrap
from statistics import fmean

import pytest
import torch
from transformers import ModernBertForMaskedLM

from lacuna.errors import LacunaError
from lacuna.model.denoiser import Query
from lacuna.model.families.modernbert import ModernBert
from lacuna.model.faults import device_faults
from lacuna.model.passage import hiding
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import int8_works
from tests.helpers import go_on

# Longer than the sliding attention window on both sides of the gaps.
BEFORE = "".join(f"def add_{n}(a):\n    return a + {n}\n\n" for n in range(8)) + "def area(r):\n    return"
BETWEEN = "\n\ndef twice(x):\n    return"
AFTER = "\n\n" + "".join(f"print(add_{n}({n}))\n" for n in range(12))


@pytest.fixture(scope="module")
def stock(base_folder):
    return ModernBertForMaskedLM.from_pretrained(base_folder, dtype=torch.float32).eval()


class FixedShapes(Hardware):
    """The passes that CUDA records as graphs, in numbers exact enough to compare."""

    wants_fixed_shapes = True


@pytest.fixture(scope="module", params=[Hardware, FixedShapes])
def hardware(request):
    return request.param(torch.device("cpu"), "float32")


@pytest.fixture(scope="module")
def exact(base_folder, hardware):
    return ModernBert(base_folder, hardware)


@pytest.fixture
def frozen(base):
    words = base.vocabulary
    return [(*words.begin, *words.encode(BEFORE)), words.encode(BETWEEN), (*words.encode(AFTER), *words.end)]


def masks(base, *lengths):
    return tuple((base.vocabulary.mask,) * length for length in lengths)


def stock_logits(stock, frozen, spans):
    tokens = torch.tensor([frozen[0] + spans[0] + frozen[1] + spans[1] + frozen[2]])
    with torch.no_grad():
        return stock(tokens).logits[tokens == spans[0][0]]


def test_the_cache_is_exact_for_the_spans_it_was_read_with(base, exact, stock, frozen):
    spans = masks(base, 5, 3)
    (answer,) = exact.prefill(frozen, spans, go_on).predict([Query(spans, tuple(range(8)))])
    torch.testing.assert_close(answer.logits, stock_logits(stock, frozen, spans), atol=2e-3, rtol=1e-3)


@pytest.mark.skipif(not int8_works(), reason="this CPU has no 8-bit kernels")
def test_8_bit_weights_predict_as_stock_transformers_does(base, base_folder, stock):
    words = base.vocabulary
    tokens = (*words.begin, *words.encode(inspect.getsource(textwrap.dedent)[-1500:]), *words.end)
    divergences, agreements = [], []
    for phase in range(3):
        rows = tuple(range(1 + phase, len(tokens) - 1, 7))
        masked = hiding(tokens, rows, words.mask)
        (answer,) = base.prefill([(), ()], [masked], go_on).predict([Query((masked,), rows)])
        with torch.no_grad():
            expected = stock(torch.tensor([masked])).logits[0, list(rows)].log_softmax(-1)
        divergences += (expected.exp() * (expected - answer.logits.log_softmax(-1))).sum(-1).tolist()
        agreements += (answer.logits.argmax(-1) == expected.argmax(-1)).tolist()
    assert 0 < fmean(divergences) < 0.02
    assert fmean(agreements) > 0.94


def test_other_lengths_shift_the_frozen_text_exactly(base_folder, tmp_path, base, frozen, hardware):
    # With one layer, frozen keys do not depend on the gap, so only their positions can be wrong.
    for kind in ("full_attention", "sliding_attention"):
        one_layer = ModernBertForMaskedLM.from_pretrained(base_folder, num_hidden_layers=1, layer_types=[kind]).eval()
        one_layer.save_pretrained(tmp_path)
        (tmp_path / "tokenizer.json").write_bytes((base_folder / "tokenizer.json").read_bytes())
        context = ModernBert(tmp_path, hardware).prefill(frozen, masks(base, 5, 3), go_on)
        variants = [masks(base, 1, 9), masks(base, 14, 2)]
        answers = context.predict([Query(spans, tuple(range(sum(map(len, spans))))) for spans in variants])
        for spans, answer in zip(variants, answers, strict=True):
            torch.testing.assert_close(answer.logits, stock_logits(one_layer, frozen, spans), atol=2e-3, rtol=1e-3)


def test_packed_queries_do_not_see_each_other(base, exact, frozen):
    context = exact.prefill(frozen, masks(base, 5, 3), go_on)
    queries = [Query(masks(base, length, 20), (0, length)) for length in range(1, 13)]
    for query, together in zip(queries, context.predict(queries), strict=True):
        torch.testing.assert_close(together.logits, context.predict([query])[0].logits, atol=2e-3, rtol=1e-3)


def test_contexts_take_turns_and_the_last_one_read_is_remembered(base, exact, frozen):
    spans, layers = masks(base, 2, 2), []
    query = [Query(spans, (0, 3))]
    short = exact.prefill([frozen[0][:9], frozen[1], frozen[2][:9]], spans, go_on)
    alone = short.predict(query)[0].logits
    long = exact.prefill(frozen, spans, go_on).predict(query)[0].logits
    assert not torch.allclose(long, alone, atol=0.1)
    assert torch.equal(short.predict(query)[0].logits, alone)
    again = exact.prefill(frozen, spans, lambda: layers.append(1))
    assert not layers
    assert torch.equal(again.predict(query)[0].logits, long)


def test_a_full_device_gets_smaller_batches_and_then_a_clear_error(tiny_folder, hardware, base, frozen, monkeypatch):
    denoiser = ModernBert(tiny_folder, hardware)
    context = denoiser.prefill(frozen, masks(base, 5, 3), go_on)
    queries = [Query(masks(base, length, 3), (0,)) for length in range(1, 8)]
    expected = torch.cat([answer.logits for answer in context.predict(queries)])
    predict, room = context.passes.predict, 2

    def cramped(cache, places, batch, interrupt):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return predict(cache, places, batch, interrupt)

    monkeypatch.setattr(context.passes, "predict", cramped)
    torch.testing.assert_close(torch.cat([answer.logits for answer in context.predict(queries)]), expected)
    room = 0
    with pytest.raises(LacunaError, match="ran out of memory"), device_faults():
        context.predict(queries)


def test_a_pass_can_be_abandoned_between_layers(base, frozen):
    calls = []

    def interrupt():
        calls.append(1)
        if len(calls) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        base.prefill(frozen, masks(base, 4, 4), interrupt)


@pytest.mark.parametrize(
    "text", ["[MASK]", "a [SEP] b", "[CLS][PAD]", "<|endoftext|>", "[unused0]", "|||IP_ADDRESS|||"]
)
def test_no_text_spells_a_control_token(base, text):
    words = base.vocabulary
    assert b"".join(words.pieces[token] for token in words.encode(text)).decode() == text
