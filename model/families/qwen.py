"""The families that began as Qwen."""

from pathlib import Path

from transformers import Qwen2ForCausalLM, Qwen3ForCausalLM

from lacuna.model.denoiser import ResizeTokens
from lacuna.model.families.decoder import Decoder, chat_of, config_in, token_named, tokenizer_in
from lacuna.model.loading.checkpoints import read_config
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.vocabulary import Vocabulary


class Dream(Decoder):
    """Qwen2, shifted, with the text between a first and a last token."""

    window = 1536

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer, config = tokenizer_in(folder), config_in(folder)
        mask, end = config["mask_token_id"], tokenizer.eos_token_id
        self.before_first = begin = end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self.chat = chat_of(tokenizer, longest=2048)
        super().__init__(folder, hardware, Qwen2ForCausalLM, config)
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask, begin=(begin,), end=(end,))


class DreamOn(Dream):
    """Dream, tuned to make a gap longer or shorter while it fills it."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__(folder, hardware)
        self.chat = None
        # Where the config is silent, it is the token after the mask, as in the published checkpoint.
        expand = config_in(folder).get("expand_token_id", self.vocabulary.mask + 1)
        self.resize_tokens = ResizeTokens(expand, delete=self.vocabulary.end[0])


class OpenDcoder(Decoder):
    """Qwen2, shifted, with nothing around the text."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer = tokenizer_in(folder)
        # From the tokenizer, because the generation config may name the end of text as the mask.
        mask = token_named(tokenizer, "<M>")
        self.before_first = token_named(tokenizer, "<|endoftext|>")
        super().__init__(folder, hardware, Qwen2ForCausalLM, config_in(folder))
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask)


class A2d(Decoder):
    """dLLM's conversions of Qwen2 and Qwen3 to masked diffusion: not shifted, and tuned for chat."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        kinds = {"qwen2": Qwen2ForCausalLM, "qwen3": Qwen3ForCausalLM}
        kind = kinds.get(read_config(str(folder))["model_type"].removeprefix("a2d-"))
        if kind is None:
            raise ValueError("it is neither a Qwen2 nor a Qwen3")
        tokenizer = tokenizer_in(folder)
        mask = token_named(tokenizer, "<|mask|>")
        self.chat = chat_of(tokenizer, longest=1024)
        super().__init__(folder, hardware, kind, config_in(folder))
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, self.size, mask=mask)
