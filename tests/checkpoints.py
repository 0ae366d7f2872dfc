"""Tiny random checkpoints, each laid out as its family's published ones are."""

import inspect
import json
import textwrap

import torch
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import DiffusionGemmaConfig, DiffusionGemmaForBlockDiffusion

WIDTH, INNER, LAYERS, HEADS, SIZE = 64, 128, 2, 4, 704
ORDINARY = 640  # tokens; the control tokens follow, and then unused rows
_TEXT = inspect.getsource(textwrap)
_QWEN_PIECES = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
_QWEN_CONTROLS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
_QWEN_CHAT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
_QWEN = {
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "num_key_value_heads": 2,
    "vocab_size": SIZE,
    "hidden_act": "silu",
    "rms_norm_eps": 1e-6,
    "rope_theta": 1e6,
    "rope_scaling": None,
    "max_position_embeddings": 32768,
    "use_sliding_window": False,
    "torch_dtype": "bfloat16",
    "bos_token_id": ORDINARY,
    "eos_token_id": ORDINARY,
    "pad_token_id": ORDINARY,
}


def open_dcoder(folder):
    _json(folder, "config", _QWEN, model_type="qwen2", architectures=["Qwen2ForCausalLM"], tie_word_embeddings=True)
    _json(folder, "generation_config", mask_token_id=ORDINARY)
    _byte_tokenizer(folder, [*_QWEN_CONTROLS, "<M>"], "Qwen2Tokenizer", mask_token="<M>", chat_template=_QWEN_CHAT)
    _weights(folder, _qwen_shapes(is_tied=True), shards=1)


def a2d(folder, version=3):
    name = f"A2DQwen{version}LMHeadModel"
    remote = {"architectures": [name], "auto_map": {"AutoModelForMaskedLM": f"modeling_qwen{version}.{name}"}}
    head_size = {"head_dim": 32} if version == 3 else {}
    _json(folder, "config", _QWEN | remote | head_size, model_type=f"a2d-qwen{version}", tie_word_embeddings=True)
    _byte_tokenizer(folder, [*_QWEN_CONTROLS, "<|mask|>"], "Qwen2Tokenizer", mask_token="<|mask|>")
    (folder / "chat_template.jinja").write_text(_QWEN_CHAT)
    _weights(folder, _qwen_shapes(is_tied=True, version=version), shards=1)


def dream(folder, **config):
    remote = {"architectures": ["DreamModel"], "auto_map": {"AutoModel": "modeling_dream.DreamModel"}}
    _json(
        folder,
        "config",
        _QWEN | remote | config,
        model_type="Dream",
        mask_token_id=ORDINARY + 4,
        tie_word_embeddings=False,
    )
    _byte_tokenizer(
        folder,
        [*_QWEN_CONTROLS, "<|beginoftext|>", "<|mask|>", "<|expand|>"],
        "DreamTokenizer",
        auto_map={"AutoTokenizer": ["tokenization_dream.DreamTokenizer", None]},
        bos_token="<|beginoftext|>",
        mask_token="<|mask|>",
        chat_template=_QWEN_CHAT,
    )
    _json(folder, "generation_config", mask_token_id=ORDINARY + 4)
    Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    _weights(folder, _qwen_shapes(is_tied=False), shards=4)


def dreamon(folder):
    dream(folder, expand_token_id=ORDINARY + 5)


def llada(folder):
    _json(
        folder,
        "config",
        {"d_model": WIDTH, "mlp_hidden_size": INNER, "n_layers": LAYERS, "n_heads": HEADS, "n_kv_heads": HEADS},
        {"vocab_size": SIZE, "embedding_size": SIZE, "max_sequence_length": 4096, "weight_tying": False},
        {"block_type": "llama", "activation_type": "silu", "layer_norm_type": "rms", "rms_norm_eps": 1e-5},
        {"rope": True, "rope_theta": 5e5, "alibi": False, "include_bias": False, "bias_for_layer_norm": False},
        {"attention_dropout": 0.0, "residual_dropout": 0.0, "embedding_dropout": 0.0},
        {"mask_token_id": ORDINARY + 3, "eos_token_id": ORDINARY, "pad_token_id": ORDINARY},
        model_type="llada",
        architectures=["LLaDAModelLM"],
        auto_map={"AutoModel": "modeling_llada.LLaDAModelLM"},
    )
    chat = "<|startoftext|>user\n\n{{ messages[0].content | trim }}<|eot_id|>assistant\n\n"
    controls = ["<|endoftext|>", "<|startoftext|>", "<|eot_id|>", "<|mdm_mask|>"]
    _byte_tokenizer(folder, controls, "PreTrainedTokenizerFast", bos_token="<|startoftext|>", chat_template=chat)
    block = dict.fromkeys(("q_proj", "k_proj", "v_proj", "attn_out"), (WIDTH, WIDTH))
    block |= {"ff_proj": (INNER, WIDTH), "up_proj": (INNER, WIDTH), "ff_out": (WIDTH, INNER)}
    block |= {"attn_norm": (WIDTH,), "ff_norm": (WIDTH,)}
    shapes = {f"blocks.{layer}.{name}": shape for layer in range(LAYERS) for name, shape in block.items()}
    shapes |= {"wte": (SIZE, WIDTH), "ln_f": (WIDTH,), "ff_out": (SIZE, WIDTH)}
    _weights(folder, {f"model.transformer.{name}.weight": shape for name, shape in shapes.items()}, shards=6)


def diffusion_gemma(folder):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 2}
    experts = {"num_experts": 2, "top_k_experts": 1, "moe_intermediate_size": 16}
    text = {"vocab_size": SIZE, "num_hidden_layers": LAYERS, "head_dim": 16, "global_head_dim": 16}
    config = DiffusionGemmaConfig(
        text_config=sizes | experts | text,
        vision_config=sizes | {"model_type": "gemma4_vision", "num_hidden_layers": 1, "position_embedding_size": 4},
        initializer_range=0.2,
    )
    DiffusionGemmaForBlockDiffusion(config).save_pretrained(folder, max_shard_size="100KB")
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.normalizer, tokenizer.decoder = normalizers.Replace(" ", "▁"), decoders.Replace("▁", " ")
    controls = ["<pad>", "<eos>", "<bos>", "<|turn>", "<turn|>", "<|channel>", "<channel|>"]
    pieces = [f"<0x{byte:02X}>" for byte in range(256)]
    trainer = trainers.BpeTrainer(vocab_size=ORDINARY, special_tokens=controls + pieces, show_progress=False)
    tokenizer.train_from_iterator(
        [*_TEXT.split(), *(f" {word}" for word in _TEXT.title().split() + _TEXT.split()), "\n"], trainer
    )
    description = json.loads(tokenizer.to_str())
    description["added_tokens"] = description["added_tokens"][: len(controls)]
    tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.add_tokens(["▁" * width for width in range(2, 17)])
    tokenizer.save(str(folder / "tokenizer.json"))
    names = {"pad_token": "<pad>", "eos_token": "<eos>", "bos_token": "<bos>"}
    _json(folder, "tokenizer_config", names, tokenizer_class="GemmaTokenizer")
    (folder / "chat_template.jinja").write_text("<bos><|turn>user\n{{ messages[0].content }}<turn|>\n<|turn>model\n")


BUILDERS = {
    "open-dcoder": open_dcoder,
    "a2d": a2d,
    "a2d-qwen2": lambda folder: a2d(folder, version=2),
    "dream": dream,
    "dreamon": dreamon,
    "llada": llada,
    "diffusion-gemma": diffusion_gemma,
}


def _qwen_shapes(is_tied, version=2):
    head_size = 32 if version == 3 else WIDTH // HEADS
    rows = {"q": HEADS * head_size, "k": 2 * head_size, "v": 2 * head_size}
    block = {f"self_attn.{name}_proj.weight": (count, WIDTH) for name, count in rows.items()}
    if version == 3:
        block |= {f"self_attn.{name}_norm.weight": (head_size,) for name in "qk"}
    else:
        block |= {f"self_attn.{name}_proj.bias": (count,) for name, count in rows.items()}
    block |= {"self_attn.o_proj.weight": (WIDTH, rows["q"]), "mlp.down_proj.weight": (WIDTH, INNER)}
    block |= {f"mlp.{name}_proj.weight": (INNER, WIDTH) for name in ("gate", "up")}
    block |= {f"{name}_layernorm.weight": (WIDTH,) for name in ("input", "post_attention")}
    shapes = {f"model.layers.{layer}.{name}": shape for layer in range(LAYERS) for name, shape in block.items()}
    shapes |= {"model.embed_tokens.weight": (SIZE, WIDTH), "model.norm.weight": (WIDTH,)}
    return shapes if is_tied else shapes | {"lm_head.weight": (SIZE, WIDTH)}


def _weights(folder, shapes, shards):
    torch.manual_seed(0)
    tensors = {
        name: (torch.randn(shape) * 0.15 + ("norm" in name or "ln_f" in name)).bfloat16()
        for name, shape in shapes.items()
    }
    if shards == 1:
        save_file(tensors, folder / "model.safetensors", {"format": "pt"})
        return
    files = {name: f"model-{index % shards + 1:05}-of-{shards:05}.safetensors" for index, name in enumerate(tensors)}
    for file in set(files.values()):
        save_file({name: tensors[name] for name in tensors if files[name] == file}, folder / file, {"format": "pt"})
    _json(folder, "model.safetensors.index", metadata={}, weight_map=files)


def _byte_tokenizer(folder, controls, kind, **config):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(_QWEN_PIECES), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=ORDINARY, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([_TEXT], trainer)
    tokenizer.add_special_tokens(controls)
    tokenizer.save(str(folder / "tokenizer.json"))
    added = {str(index): {"content": name, "special": True} for index, name in enumerate(controls, ORDINARY)}
    names = {"eos_token": controls[0], "pad_token": controls[0]}
    _json(folder, "tokenizer_config", names, config, added_tokens_decoder=added, tokenizer_class=kind)


def _json(folder, name, *parts, **more):
    (folder / f"{name}.json").write_text(json.dumps({key: part[key] for part in (*parts, more) for key in part}))
