"""DiffusionGemma: an encoder reads what comes before, and a decoder denoises a canvas of random tokens.

The decoder freezes nothing, so the frozen text from the first gap on is written into the canvas anew at each step.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import DiffusionGemmaForBlockDiffusion, DynamicCache

from lacuna.model.denoiser import Context, Denoiser, Prediction, Query
from lacuna.model.errors import InputError
from lacuna.model.families.decoder import chat_of, tokenizer_in
from lacuna.model.families.masked import laid_out, load_whole
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.types import Interrupt, Tokens
from lacuna.model.vocabulary import Vocabulary

# The model begins an answer with this, and its template leaves that to the model. A control token is never drawn,
# so the answer would begin with the bare word.
_NO_THOUGHT = "<|channel>thought\n<channel|>"


class DiffusionGemma(Denoiser):
    window = 576  # a third of it comes after the gaps, and must fit on the canvas with them
    has_masks = False
    is_proven = False

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        tokenizer = tokenizer_in(folder)
        self.network = load_whole(DiffusionGemmaForBlockDiffusion, folder, hardware.dtype_to_load)
        self.device = hardware.device
        # Its experts, which are nearly all of it, have no 8-bit layers.
        hardware.without_int8().prepare(self.network)
        self._no_thought: Tokens = tuple(tokenizer.encode(_NO_THOUGHT, add_special_tokens=False))
        if (chat := chat_of(tokenizer, longest=4096)) and self._no_thought[0] not in chat.after:
            chat = replace(chat, after=chat.after + self._no_thought)
        self.chat = chat
        # Padding stands for a mask until noise is drawn.
        mask, begin, end = tokenizer.pad_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id
        size = self.network.config.text_config.vocab_size
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, size, mask=mask, begin=(begin,), end=(end,))

    @torch.inference_mode()
    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        interrupt()
        # An answer's first canvas holds the empty thought, where the model itself would have written it.
        tail, opening = frozen[0][-len(self._no_thought) :], self._no_thought[0]
        pinned = tail[tail.index(opening) :] if opening in tail else ()
        read = frozen[0][: len(frozen[0]) - len(pinned)]
        # The first token may have become a gap's live neighbour, but the encoder needs one.
        tokens = torch.tensor([self.noised(read or self.vocabulary.begin)], device=self.device)
        cache = DynamicCache(config=self.network.config.get_text_config())
        # By position, since transformers has renamed that argument.
        self.network.model.encoder(tokens, None, None, None, cache)
        return _Canvas(self, cache, [pinned, *frozen[1:]], interrupt)

    def noised(self, tokens: Sequence[int]) -> list[int]:
        """The same tokens get the same noise, so that one request gives one result."""
        random, words = Random(str(tuple(tokens))), self.vocabulary
        return [random.randrange(len(words.texts)) if token == words.mask else token for token in tokens]


class _Canvas:
    def __init__(self, model: DiffusionGemma, cache: Any, frozen: Sequence[Tokens], interrupt: Interrupt) -> None:
        self._model, self._cache, self._frozen, self._interrupt = model, cache, frozen, interrupt

    @torch.inference_mode()
    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        return [self._predict(query) for query in queries]

    def _predict(self, query: Query) -> Prediction:
        self._interrupt()
        model, network = self._model, self._model.network
        length, cap = network.config.canvas_length, network.final_logit_softcapping
        tokens, rows = laid_out(self._frozen, query)
        if max(rows) >= length:
            raise InputError(f"This model writes within {length} tokens at once; fill fewer gaps at a time.")
        canvas = model.noised((tokens + [model.vocabulary.mask] * length)[:length])
        states = network.model.decoder(torch.tensor([canvas], device=model.device), self._cache)
        return Prediction(cap * torch.tanh(network.lm_head(states.last_hidden_state[0, rows]).float() / cap))
