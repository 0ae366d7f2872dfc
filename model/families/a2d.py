"""dLLM's conversions of Qwen2 and Qwen3 to masked diffusion: not shifted, and tuned for chat."""

from pathlib import Path

from transformers import Qwen2ForCausalLM, Qwen3ForCausalLM

from lacuna.model.families.chat import chat_of
from lacuna.model.families.decoder import Decoder, config_in, token_named, tokenizer_in
from lacuna.model.loading.checkpoints import read_config
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.vocabulary import Vocabulary

_KINDS = {"qwen2": Qwen2ForCausalLM, "qwen3": Qwen3ForCausalLM}


class A2d(Decoder):
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        kind = _KINDS.get(read_config(str(folder))["model_type"].removeprefix("a2d-"))
        if kind is None:
            raise ValueError("it is neither a Qwen2 nor a Qwen3")
        tokenizer = tokenizer_in(folder)
        mask = token_named(tokenizer, "<|mask|>")
        self.chat = chat_of(tokenizer, longest=1024)
        super().__init__(folder, hardware, kind, config_in(folder))
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask)
