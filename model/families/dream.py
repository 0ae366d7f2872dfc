"""Dream: Qwen2, shifted, with the text between a first and a last token."""

from pathlib import Path

from transformers import Qwen2ForCausalLM

from lacuna.model.families.chat import chat_of
from lacuna.model.families.decoder import Decoder, config_in, tokenizer_in
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.vocabulary import Vocabulary


class Dream(Decoder):
    window = 1536

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer, config = tokenizer_in(folder), config_in(folder)
        mask, end = config["mask_token_id"], tokenizer.eos_token_id
        self.before_first = begin = end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self.chat = chat_of(tokenizer, longest=2048)
        super().__init__(folder, hardware, Qwen2ForCausalLM, config)
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask, begin=(begin,), end=(end,))
