"""Text to tokens, and the bytes that each token stands for."""

import re
from functools import lru_cache

import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor
from transformers.convert_slow_tokenizer import bytes_to_unicode

Tokens = tuple[int, ...]


class Vocabulary:
    """A byte-level BPE vocabulary in which no text can spell a control token."""

    def __init__(self, tokenizer: Tokenizer, size: int, *, mask: int, begin: int, end: int) -> None:
        self.mask, self.begin, self.end = mask, begin, end
        added = tokenizer.get_added_tokens_decoder()
        # Runs of spaces are added tokens too; all others are placeholders, such as [unused0].
        controls = {index: token.content for index, token in added.items() if token.content.strip()}
        tokenizer.add_special_tokens([AddedToken(text, special=True) for text in controls.values()])
        tokenizer.encode_special_tokens = True
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._tokenizer = tokenizer

        byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
        self.pieces = [b""] * size
        for name, index in tokenizer.get_vocab().items():
            if index not in controls:
                self.pieces[index] = name.encode() if index in added else bytes(map(byte_of.__getitem__, name))
        # Bytes that are only part of a character become lone surrogates, which patterns can name.
        self.texts = [piece.decode(errors="surrogateescape") for piece in self.pieces]
        self.matching = lru_cache(maxsize=256)(self._matching)

    def encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _matching(self, pattern: str) -> Tensor:
        """Which tokens match the whole pattern. Control tokens never do."""
        matches = re.compile(pattern, re.DOTALL).fullmatch
        return torch.tensor([bool(text and matches(text)) for text in self.texts])
