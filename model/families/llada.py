"""LLaDA: Llama under other names, not shifted."""

from pathlib import Path

from transformers import LlamaForCausalLM

from lacuna.model.families.decoder import Decoder, chat_of, config_in, tokenizer_in
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.vocabulary import Vocabulary

_IN_BLOCK = {
    "attn_norm": "input_layernorm",
    "ff_norm": "post_attention_layernorm",
    "q_proj": "self_attn.q_proj",
    "k_proj": "self_attn.k_proj",
    "v_proj": "self_attn.v_proj",
    "attn_out": "self_attn.o_proj",
    "ff_proj": "mlp.gate_proj",
    "up_proj": "mlp.up_proj",
    "ff_out": "mlp.down_proj",
}
_OUTSIDE = {"wte": "model.embed_tokens", "ln_f": "model.norm", "ff_out": "lm_head"}
# Its config can describe other networks, for which Llama's layers would give wrong answers without an error.
_AS_IN_LLAMA = {"block_type": "llama", "layer_norm_type": "rms", "activation_type": "silu", "rope": True}
_NOT_IN_LLAMA = ("alibi", "attention_layer_norm", "input_emb_norm", "scale_logits", "include_bias", "include_qkv_bias")


class Llada(Decoder):
    window = 1536

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer, own = tokenizer_in(folder), config_in(folder)
        unlike = [key for key, value in _AS_IN_LLAMA.items() if own.get(key) != value]
        if unlike := unlike + [key for key in _NOT_IN_LLAMA if own.get(key)]:
            raise ValueError(f"its {unlike[0]} is not that of LLaDA-8B")
        config = {
            "hidden_size": own["d_model"],
            "intermediate_size": own["mlp_hidden_size"],
            "num_hidden_layers": own["n_layers"],
            "num_attention_heads": own["n_heads"],
            "num_key_value_heads": own.get("n_kv_heads") or own["n_heads"],
            "vocab_size": own.get("embedding_size") or own["vocab_size"],
            "max_position_embeddings": own["max_sequence_length"],
            "rms_norm_eps": own["rms_norm_eps"],
            "rope_theta": own["rope_theta"],
            "tie_word_embeddings": own["weight_tying"],
        }
        names = {rf"^model\.transformer\.{old}\.": f"{new}." for old, new in _OUTSIDE.items()} | {
            rf"^model\.transformer\.blocks\.{layer}\.{old}\.": f"model.layers.{layer}.{new}."
            for layer in range(own["n_layers"])
            for old, new in _IN_BLOCK.items()
        }
        self.chat = chat_of(tokenizer, longest=own["max_sequence_length"])
        super().__init__(folder, hardware, LlamaForCausalLM, config, key_mapping=names)
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=own["mask_token_id"])
