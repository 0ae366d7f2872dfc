"""Text to tokens, and the bytes that each token stands for."""

import codecs
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor
from transformers.convert_slow_tokenizer import bytes_to_unicode

from lacuna.model.privacy import private_cache
from lacuna.model.types import Tokens

# Controls, zero-width marks and U+FFFD are never wanted.
_JUNK = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\ufeff\ufffd"
_PART_OF_CHARACTER = r"\udc80-\udcff"


class Vocabulary:
    """A vocabulary in which no text can spell a control token, and each word carries its leading space."""

    def __init__(self, tokenizer: Tokenizer, size: int, *, mask: int, begin: Tokens = (), end: Tokens = ()) -> None:
        self.mask, self.begin, self.end = mask, begin, end
        added = tokenizer.get_added_tokens_decoder()
        # Runs of spaces are added tokens too; all others are placeholders, such as [unused0].
        controls = {index: token.content for index, token in added.items() if token.content.replace("▁", " ").strip()}
        tokenizer.add_special_tokens([AddedToken(text, special=True) for text in controls.values()])
        tokenizer.encode_special_tokens = True
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._tokenizer = tokenizer

        kind = json.loads(tokenizer.to_str())
        is_byte_level = "ByteLevel" in json.dumps(kind["decoder"])
        spell = _byte_level if is_byte_level else _word_piece if kind["model"]["type"] == "WordPiece" else _unigram
        self.pieces = [b""] * size
        for name, index in tokenizer.get_vocab().items():
            if index not in controls and index < size:
                self.pieces[index] = _unigram(name) if index in added else spell(name)
        # WordPiece has no token for a space. Its stand-in lies past the model's own tokens.
        if b" " not in self.pieces:
            self.pieces.append(b" ")
        self._space = self.pieces.index(b" ")
        # Bytes that are only part of a character become lone surrogates, which patterns can name.
        self.texts = [piece.decode(errors="surrogateescape") for piece in self.pieces]
        self.matching = private_cache(256)(self._matching)
        self.spells_layout = self.decode(self._ids("a\n    b")) == "a\n    b"
        # As in Qwen: a word takes the last space of its indentation, and a line break joins the mark before it.
        self.splits_indentation = self.spells_layout and self.texts[self._ids("\n    a")[-1]] == " a"
        self.joins_line_breaks = self.spells_layout and len(self._ids(")\n")) == 1

    @property
    def is_only_english(self) -> bool:
        """A checkpoint does not name its languages, but a multilingual one has about 120,000 tokens or more."""
        return len(self.texts) < 100_000 and all(len(self.encode(word)) == 1 for word in (" although", " yesterday"))

    def encode(self, text: str) -> Tokens:
        if self.spells_layout:
            return self._ids(text)
        # These tokenizers drop the spaces at a text's edges, and put one of their own at its start.
        tokens = self._ids(text.strip())
        if not text[:1].isspace() and tokens[:1] == (self._space,):
            tokens = tokens[1:]
        return (*tokens, self._space) if text.endswith(" ") else tokens

    def split(self, text: str) -> tuple[Tokens, list[int]]:
        """The tokens, and the offsets between them. The pieces that these cut join up to the text."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ends = [end for _, end in encoding.offsets]
        return tuple(encoding.ids), list(accumulate([0, *ends[:-1], len(text)], max))

    def decode(self, tokens: Tokens) -> str:
        return b"".join(self.pieces[token] for token in tokens).decode(errors="replace")

    def shares(self, tokens: Sequence[int]) -> list[str]:
        """Each token's share of the text. A character belongs to the token that completes it."""
        decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
        return [decoder.decode(self.pieces[token]).replace("\ufffd", "") for token in tokens]

    def text_of(self, token: int) -> str:
        """Without any part of a character."""
        return self.pieces[token].decode(errors="ignore")

    def printable(self, among: Sequence[int] | None = None) -> Tensor:
        """Parts of characters are allowed only `among` tokens that need them."""
        is_ascii = among is not None and all(self.texts[token].isascii() for token in among)
        return self.matching(f"[^{_JUNK}{_PART_OF_CHARACTER * is_ascii}]+")

    def spelling(self, text: str) -> list[int]:
        """The tokens that spell a beginning of the text, or all of it and more."""
        beginnings = [token for length in range(1, len(text)) for token in self._spelt(text[:length], None)]
        return beginnings + self._spelt(text, len(text))

    def _spelt(self, text: str, length: int | None) -> list[int]:
        """The tokens that are this text when they are cut to that length."""
        first = bisect_left(self._in_order, text, key=self.texts.__getitem__)
        return self._in_order[first : bisect_right(self._in_order, text, key=lambda token: self.texts[token][:length])]

    @cached_property
    def _in_order(self) -> list[int]:
        return sorted(range(len(self.texts)), key=self.texts.__getitem__)

    def _ids(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _matching(self, pattern: str) -> Tensor:
        """Which tokens match the whole pattern. Control tokens never do."""
        matches = re.compile(pattern, re.DOTALL).fullmatch
        return torch.tensor([bool(text and matches(text)) for text in self.texts])


def windowed(parts: Sequence[Tokens], window: int) -> list[Tokens]:
    """Of the frozen tokens around some gaps. Two thirds lie before the first, unless one side leaves some unused."""
    after = min(len(parts[-1]), max(window // 3, window - len(parts[0])))
    return [parts[0][after - window :] if after < window else (), *parts[1:-1], parts[-1][:after]]


_BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}


def _byte_level(name: str) -> bytes:
    return bytes(map(_BYTE_OF.__getitem__, name))


def _word_piece(name: str) -> bytes:
    if re.fullmatch(r"\[unused\d+\]", name):
        return b""
    return (name.removeprefix("##") if name.startswith("##") or name in ".,;:!?')" else f" {name}").encode()


def _unigram(name: str) -> bytes:
    byte = re.fullmatch(r"<0x([0-9A-F]{2})>", name)
    return bytes.fromhex(byte[1]) if byte else name.replace("▁", " ").encode()
