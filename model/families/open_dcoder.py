"""Open-dCoder: Qwen2, shifted, with nothing around the text."""

from pathlib import Path

from transformers import Qwen2ForCausalLM

from lacuna.model.families.decoder import Decoder, config_in, token_named, tokenizer_in
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.vocabulary import Vocabulary


class OpenDcoder(Decoder):
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer = tokenizer_in(folder)
        # From the tokenizer, because the generation config may name the end of text as the mask.
        mask = token_named(tokenizer, "<M>")
        self.before_first = token_named(tokenizer, "<|endoftext|>")
        super().__init__(folder, hardware, Qwen2ForCausalLM, config_in(folder))
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask)
