"""The open diffusion families, on tiny random checkpoints."""

import json
import shutil
from contextlib import suppress

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM

from lacuna.errors import InputError, LacunaError
from lacuna.model.denoiser import Query
from lacuna.model.families.decoder import config_in
from lacuna.model.loading.catalog import DEFAULT_GUIDE, KNOWN
from lacuna.model.loading.choice import choose
from tests.checkpoints import BUILDERS
from tests.helpers import Watched, go_on, quietly, run

CODE = "def wrap(text):\n[[gap:line]]\n    lines = [[gap]]\n    return lines  # <|endoftext|> <|mask|> <M> 🦊\n"


def every(*names):
    return pytest.mark.parametrize("name", names or list(BUILDERS))


def logits_of(denoiser, before, after, length=3):
    words = denoiser.vocabulary
    frozen, span = [(*words.begin, *words.encode(before)), (*words.encode(after), *words.end)], (words.mask,) * length
    return denoiser.prefill(frozen, [span], go_on).predict([Query((span,), tuple(range(length)))])[0].logits


@every()
def test_the_suffix_changes_the_gap(family, name):
    first, second = (logits_of(family(name), "text = ", after) for after in ("\nreturn text", "\nreturn width"))
    assert (first - second).abs().max() > 0.01
    assert torch.equal(first, logits_of(family(name), "text = ", "\nreturn text"))


@pytest.mark.parametrize("before", ["text = ", ""])
@pytest.mark.parametrize(
    ("name", "kind", "shift"),
    [
        ("open-dcoder", "qwen2", 1),
        ("a2d", "qwen3", 0),
        ("a2d-qwen2", "qwen2", 0),
        ("dream", "qwen2", 1),
        ("dreamon", "qwen2", 1),
    ],
)
def test_logits_are_the_stock_model_s_at_the_right_shift(family, family_folder, name, kind, shift, before):
    words, folder = family(name).vocabulary, family_folder(name)
    config = AutoConfig.for_model(kind, **config_in(folder), is_causal=False)
    stock = AutoModelForCausalLM.from_pretrained(folder, config=config, dtype=torch.float32)
    lead = (*words.begin, *words.encode(before)) or (config.eos_token_id,) * shift
    tokens = torch.tensor([(*lead, *[words.mask] * 3, *words.encode(" + 1"), *words.end)])
    expected = stock(tokens).logits[0, len(lead) - shift :][:3]
    torch.testing.assert_close(logits_of(family(name), before, " + 1"), expected, atol=1e-4, rtol=1e-4)


@every("llada", "diffusion-gemma")
def test_an_unshifted_model_predicts_each_row_from_that_row(family_folder, tmp_path, name):
    # With attention silenced, a row's output depends on its own token alone.
    shutil.copytree(family_folder(name), tmp_path, dirs_exist_ok=True)
    for shard in tmp_path.glob("*.safetensors"):
        weights = load_file(shard)
        silenced = {key: weight * ("attn_out" not in key and "o_proj" not in key) for key, weight in weights.items()}
        save_file(silenced, shard, {"format": "pt"})
    denoiser = choose(str(tmp_path), None, "cpu", "float32").load(quietly)
    context = denoiser.prefill([(300, 301), (302,)], [(303, 304, 305)], go_on)
    first, second = context.predict([Query(((303, middle, 305),), (0, 1, 2)) for middle in (304, 306)])
    assert ((first.logits - second.logits).abs().amax(dim=1) > 1e-4).tolist() == [False, True, False]


@every()
def test_frozen_text_survives_a_length_search(family, name):
    frames, reply = run(family(name), CODE, language="python")
    first, second = reply.edits
    assert reply.text == CODE.replace("[[gap:line]]", first.text).replace("[[gap]]", second.text)
    assert first.text.strip()
    assert "\n" not in first.text
    assert {"context", "denoise", "done"} <= {frame.phase for frame in frames}


@every()
def test_a_gap_may_open_the_text(family, name):
    _, reply = run(family(name), "[[gap:2]] sat down.")
    assert (reply.text, reply.stats.tokens) == (f"{reply.edits[0].text} sat down.", 2)


@every()
def test_no_text_spells_a_control_token(family, name):
    text = "<|endoftext|><|mask|><M><|mdm_mask|><|im_end|><eos><turn|>\n    é🦊"
    assert family(name).vocabulary.decode(family(name).vocabulary.encode(text)) == text


@every("a2d", "dream", "llada", "diffusion-gemma")
def test_an_instruction_goes_through_the_chat_template(family, name):
    watched = Watched(family(name))
    text = "Keep this. Change this. Keep that."
    run(watched, text, "rewrite", instruction="Shorter", selection={"start": 11, "end": 23}, steps=1)
    prompt, chat = watched.reads[0][0][0], watched.chat
    assert (prompt[: len(chat.before)], prompt[-len(chat.after) :]) == (chat.before, chat.after)
    assert "" in [watched.vocabulary.texts[token] for token in chat.before]
    request = watched.vocabulary.decode(prompt[len(chat.before) : -len(chat.after)])
    assert ("Shorter" in request, request.count("Change this.")) == (True, 1)


@pytest.mark.parametrize("job", ["fix", "docstrings", "proofread", "rewrite"])
@every("open-dcoder", "dreamon", "llada", "diffusion-gemma")
def test_each_job_runs_or_says_why_not(family, name, job):
    code = "def twice(x):\n    # Give teh double.\n    return x * 2\n"
    if name == "diffusion-gemma" and job in ("fix", "proofread"):
        with pytest.raises(InputError, match=f"so it cannot {job}"):
            run(family(name), code, job)
    else:
        assert run(family(name), code, job, steps=8)[1].stats.steps > 1


def test_a_model_without_masks_condenses_too(family):
    frames, _ = run(family("diffusion-gemma"), "The cat [[gap:6]] down.")
    states = [{piece.state for piece in frame.gaps[0].pieces} for frame in frames]
    assert (states[0], states[-1]) == ({"noise"}, {"settled"})


def test_a_qwen_line_is_indented_and_ended_in_qwen_s_own_tokens(family):
    watched = Watched(family("open-dcoder"))
    frames, _ = run(watched, "def wrap(text):\n[[gap:line]]\n    return text\n")
    assert watched.vocabulary.splits_indentation
    assert frames[-1].gaps[0].pieces[0].text.isspace()
    last_seen = watched.vocabulary.decode(watched.queries[0].spans[0])
    assert watched.vocabulary.joins_line_breaks
    assert last_seen.count("\n") == 1, "the line's own break is masked with it"


@every()
def test_a_family_is_recognised_and_never_guessed(family_folder, name):
    if name == "open-dcoder":
        with pytest.raises(InputError, match=r"is a qwen2 model.*--family"):
            choose(str(family_folder(name)))
    else:
        assert choose(str(family_folder(name))).family == name.removesuffix("-qwen2")


def test_the_wrong_family_or_an_unlike_network_is_explained(family_folder, tmp_path):
    with pytest.raises(LacunaError, match="its tokenizer lacks <M>"):
        choose(str(family_folder("a2d")), "open-dcoder").load(quietly)
    shutil.copytree(family_folder("llada"), tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"alibi": True}))
    with pytest.raises(LacunaError, match="its alibi is not that of LLaDA"):
        choose(str(tmp_path)).load(quietly)


@pytest.mark.parametrize("precision", ["auto", "bfloat16"])
@every("a2d", "dream")
def test_lower_precisions_stay_close(family, family_folder, name, precision):
    lower = choose(str(family_folder(name)), None, "cpu", precision).load(quietly)
    exact, near = (logits_of(denoiser, "text = ", " + 1").log_softmax(-1) for denoiser in (family(name), lower))
    assert (exact.exp() * (exact - near)).sum(-1).max() < 0.02


def test_the_list_marks_what_has_not_been_run(lacuna):
    status, out, _ = lacuna("models")
    entries = dict(entry.split("\n", 1) for entry in out.strip().split("\n\n"))
    *denoisers, guides = entries
    assert (status, denoisers, DEFAULT_GUIDE in entries[guides]) == (0, list(KNOWN), True)
    assert "NOT RUN with real weights" in entries["GSAI-ML/LLaDA-8B-Instruct"]
    assert "NOT RUN" not in entries["answerdotai/ModernBERT-large"]


def test_the_check_passes_real_weights_and_fails_random_ones(lacuna, family_folder):
    status, out, _ = lacuna("models", "--check", "answerdotai/ModernBERT-base")
    assert (status, "works" in out) == (0, True)
    status, out, err = lacuna("models", "--check", family_folder("dreamon"))
    assert (status, out.count("wrong")) == (1, 5)
    assert "only 0 of 5" in err


def test_diffusion_gemma_answers_after_an_empty_thought_on_its_canvas(family, monkeypatch):
    model, read = family("diffusion-gemma"), []
    prefill = model.prefill
    monkeypatch.setattr(model, "prefill", lambda *parts: read.append(prefill(*parts)) or read[-1])
    with suppress(LacunaError):  # random weights write no answer that is accepted
        run(model, "Hello.", "rewrite", instruction="Shorter.", steps=1)
    assert "".join(map(model.vocabulary.text_of, model.chat.after)).endswith("thought\n")
    assert read[0]._frozen[0][0] == model._no_thought[0]
