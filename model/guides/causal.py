"""Any causal language model that transformers knows, as a guide."""

import re
import string
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from rapidfuzz.distance import Prefix
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from lacuna.model.errors import GuideDeviceError
from lacuna.model.families.decoder import ENDS_OF_TEXT, conversation_text, stops_of
from lacuna.model.families.masked import load_whole
from lacuna.model.faults import device_faults
from lacuna.model.guide import Checker, Guide, Root
from lacuna.model.privacy import private_cache
from lacuna.model.runtime.causal import LlamaPasses, window_of
from lacuna.model.runtime.hardware import Hardware, sent_to
from lacuna.model.runtime.int8 import packed_in_turn
from lacuna.model.runtime.llama import LlamaLayers, is_like_llama
from lacuna.model.runtime.tree import Branches, Tree, stock_branches
from lacuna.model.runtime.weights import Weights
from lacuna.model.types import Interrupt, Likelihood, Parting, Prompt, Tokens
from lacuna.model.vocabulary import Vocabulary

_OPTIONS = 16
_MESSAGE = "LACUNA-MESSAGE"
_ROLE = "You are a careful editor."  # in place of a template's own, which is longer
_SAMPLE = "def add(first, second):\n    return first + second + 1\n"
# Before the text that precedes a gap, the text that follows it, and the gap's own: Qwen's and CodeGemma's, StarCoder's,
# DeepSeek's, Code Llama's and Seed-Coder's, which was trained with the text that follows first.
_SUFFIX_FIRST = ("<[fim-prefix]>", "<[fim-suffix]>", "<[fim-middle]>")
_MIDDLE_MARKS = (
    ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
    ("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
    ("<\uff5cfim▁begin\uff5c>", "<\uff5cfim▁hole\uff5c>", "<\uff5cfim▁end\uff5c>"),
    ("▁<PRE>", "▁<SUF>", "▁<MID>"),
    _SUFFIX_FIRST,
)
# Besides the end of a text and the marks themselves.
_ENDS_OF_MIDDLE = (
    *("<|fim_pad|>", "<|file_sep|>", "<|repo_name|>", "<|file_separator|>"),
    *("<fim_pad>", "<file_sep>", "<repo_name>"),
    *("<\uff5cend▁of▁sentence\uff5c>", "▁<EOT>"),
)
_TOKENS_AFTER = 96
_REACH = 80  # characters, beyond which a change leaves the tokens as they are
# What may be only the beginning of a token. The model writes it again, so that it can choose a longer one.
_LOOSE_END = re.compile(r"(?:\n\s{0,64}| {1,64}| ?\w{1,16}| ?[!-/:-@\[-^`{-~]{1,4})\Z", re.ASCII)


class CausalGuide(Guide):
    def __init__(self, folder: Path, hardware: Hardware, exclusively: AbstractContextManager[object]) -> None:
        """transformers changes torch's default type while it builds a network, so nothing else may run then."""
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        with exclusively:
            network = load_whole(AutoModelForCausalLM, folder, hardware.dtype_to_load)
        config = network.config.get_text_config()
        self.follows_instructions = bool(self._tokenizer.chat_template)
        self.longest = min(self.longest, getattr(config, "max_position_embeddings", None) or self.longest)
        self.stops = stops_of(self._tokenizer)
        first, named = self._tokenizer.bos_token_id, self._tokenizer.backend_tokenizer.token_to_id
        marks = (tuple(token for token in map(named, names) if token is not None) for names in _MIDDLE_MARKS)
        self._marks: Tokens = next((it for it in marks if len(it) == 3), ())
        self.fills_middle = bool(self._marks)
        self._is_suffix_first = self._marks == tuple(map(named, _SUFFIX_FIRST))
        if self._marks:
            self.stops |= {token for token in (*self._marks, *map(named, _ENDS_OF_MIDDLE)) if token is not None}
        # A prefix cannot be empty, and most models were trained to start after the end of another text.
        self._begin = (first if first in self._tokenizer.encode("a") else self._end_of_text(),)
        # A copy, since the vocabulary stops a tokenizer from reading control tokens.
        plain = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        self.vocabulary = Vocabulary(plain, config.vocab_size, mask=self._begin[0])
        self._split = private_cache(4)(self._firm_tokens)  # each draft follows the same prompt
        self._barred = private_cache(16)(partial(_barred, self.vocabulary, self.stops, hardware.device))
        self._branches = _branches(network, folder, hardware, self.longest, self.vocabulary.split(_SAMPLE)[0])
        self.warming = chain(packed_in_turn(network), self._branches.warming())

    def checker(self, prompt: Prompt, interrupt: Interrupt) -> Checker:
        return _Checker(self, prompt, interrupt)

    def score(self, prompt: Prompt, texts: Sequence[str], *, interrupt: Interrupt) -> list[Likelihood]:
        checker = _Checker(self, prompt, interrupt)
        paths = [[part[: max(0, checker.room)] for part in self._path(prompt, text)] for text in texts]
        checker.read([path[:-1] for path, _ in paths])
        choices = list(dict.fromkeys((path[:at], token) for path, _ in paths for at, token in enumerate(path)))
        own = dict(zip(choices, checker.log_probabilities(choices), strict=True))
        starts = list(dict.fromkeys(start for start, _ in choices))
        with device_faults(GuideDeviceError):
            best = dict(zip(starts, self._branches.peaks(starts), strict=True))
        likelihoods = []
        for path, ends in paths:
            values = tuple(own[path[:at], token] for at, token in enumerate(path))
            likelihoods.append(Likelihood(ends, values, tuple(best[path[:at]] - it for at, it in enumerate(values))))
        return likelihoods

    def partings(self, prompt: Prompt, text: str, versions: Sequence[str], *, interrupt: Interrupt) -> list[Parting]:
        checker = _Checker(self, prompt, interrupt)
        whole, ends = self._path(prompt, text)
        path, starts = whole[: checker.room], (self._split(prompt.text)[1] - len(prompt.text), *ends[:-1])
        checker.read([path[:-1]])
        choices: list[tuple[Tokens, int]] = []
        for version in versions:
            interrupt()
            # Only around the change is it tokenised, since there may be thousands.
            change = Prefix.similarity(text, version)
            kept = bisect_left(starts, starts[max(0, bisect_left(starts, change - _REACH) - 1)])
            other = path[:kept] + self._tokens_from(
                prompt.text + version[: change + _REACH], len(prompt.text) + starts[kept]
            )
            at = min(Prefix.similarity(path, other), len(path) - 1, len(other) - 1)
            choices += ((path[:at], tokens[at]) for tokens in (path, other))
        values = checker.log_probabilities(choices)
        return list(map(Parting, values[::2], values[1::2]))

    def begin_job(self) -> None:
        self._branches.forget_branches()

    def forget(self) -> None:
        self._branches.forget()

    def _prefix(self, prompt: Prompt) -> Tokens:
        before, most = self._split(prompt.text)[0], self.longest * 3 // 4
        if prompt.after is None or not self._marks:
            return (self._conversation(prompt.turns) + before)[-most:]
        prefix, suffix, middle = self._marks
        after = self._without_added_space(prompt.after)[:_TOKENS_AFTER]
        if after and self._is_suffix_first:
            return (*self._begin, suffix, *after, prefix, *before[len(after) + 4 - most :], middle)
        # Even with nothing after it, code has the first mark, so that drafts and their ranking share what is cached.
        ending = (suffix, *after, middle) if after else ()
        return (*self._begin, prefix, *(before + ending)[2 - most :])

    def _without_added_space(self, text: str) -> Tokens:
        """SentencePiece puts a space before a text. Here that goes to a sign which joins with nothing."""
        return self.vocabulary.split(f"☺{text}")[0][len(self.vocabulary.split("☺")[0]) :]

    def _firm_tokens(self, text: str) -> tuple[Tokens, int]:
        """The tokens that no continuation of the text can change, and the offset at which they end."""
        tokens, offsets = self.vocabulary.split(text)
        firm = self._firm_length(text)
        count = sum(end <= firm for end in offsets[1:]) if tokens else 0
        return tokens[:count], offsets[count]

    def _path(self, prompt: Prompt, text: str) -> tuple[Tokens, Tokens]:
        """The tokens after the prefix, and the offset in `text` at which each ends."""
        (tokens, offsets), firm = self.vocabulary.split(prompt.text + text), self._split(prompt.text)[1]
        count = sum(end <= firm for end in offsets[1:]) if tokens else 0
        return tokens[count:], tuple(end - len(prompt.text) for end in offsets[count + 1 : len(tokens) + 1])

    def _tokens_from(self, text: str, start: int) -> Tokens:
        """One of the text's tokens starts there."""
        first = max(0, start - _REACH)
        tokens, offsets = self.vocabulary.split(text[first:])
        return tokens[bisect_left(offsets, start - first) :]

    def _conversation(self, turns: Sequence[str]) -> Tokens:
        """The template is cut around its messages, so that none can spell a control token."""
        if not (turns and self.follows_instructions):
            return self._begin + self.vocabulary.split("".join(f"{turn}\n\n" for turn in turns))[0]
        template = str(self._tokenizer.chat_template)
        has_system = "system" in template and "System role not supported" not in template
        messages = [{"role": "system", "content": _ROLE}] * has_system
        messages += [{"role": ("user", "assistant")[n % 2], "content": _MESSAGE} for n in range(len(turns))]
        frames = conversation_text(self._tokenizer, messages).split(_MESSAGE)
        tokens: Tokens = ()
        for frame, turn in zip(frames, [*turns, ""], strict=True):
            bare = frame.removesuffix(" ") if turn else frame  # a word carries its leading space
            tokens += tuple(self._tokenizer.encode(bare, add_special_tokens=False))
            tokens += self._without_added_space(frame[len(bare) :] + turn)
        return tokens

    def _end_of_text(self) -> int:
        tokens = map(self._tokenizer.backend_tokenizer.token_to_id, ENDS_OF_TEXT)
        return next((int(token) for token in tokens if token is not None), min(self.stops))

    def _firm_length(self, text: str) -> int:
        loose = _LOOSE_END.search(text, max(0, len(text) - 80))
        if loose and loose[0].startswith("\n") and self.vocabulary.joins_line_breaks:
            return len(text[: loose.start()].rstrip(string.punctuation))
        return loose.start() if loose else len(text)


class _Checker:
    def __init__(self, guide: CausalGuide, prompt: Prompt, interrupt: Interrupt) -> None:
        self._guide, self._prompt, self._interrupt, self._branches = guide, prompt, interrupt, guide._branches
        self._prefix = guide._prefix(prompt)
        self.room = guide.longest - len(self._prefix)

    def root(self, start: str) -> Root:
        guide, text = self._guide, self._prompt.text
        path, ends = guide._path(self._prompt, start)
        kept = [end for end in ends if end <= guide._firm_length(text + start) - len(text)]
        return Root(path[: len(kept)], (text + start)[len(text) + kept[-1] if kept else guide._split(text)[1] :])

    def read(self, paths: Sequence[Tokens]) -> None:
        self._guide.passes += not all(self._branches.has(self._prefix, path) for path in paths)
        with device_faults(GuideDeviceError):
            self._branches.read(self._prefix, paths, self._interrupt)

    def best(self, paths: Sequence[Tokens], spelling: str = "") -> list[dict[int, float]]:
        with device_faults(GuideDeviceError):
            return self._branches.best(paths, _OPTIONS, self._guide._barred(spelling))

    def log_probabilities(self, choices: Iterable[tuple[Tokens, int]]) -> list[float]:
        with device_faults(GuideDeviceError):
            return self._branches.log_probabilities(choices)


def _barred(words: Vocabulary, stops: frozenset[int], device: torch.device, spelling: str) -> Tensor:
    allowed = words.printable().clone()
    allowed[list(stops)] = True
    if spelling:
        allowed &= torch.zeros_like(allowed).index_fill_(0, torch.tensor(words.spelling(spelling)).long(), True)
    return sent_to(device, ~allowed)


def _branches(network: Any, folder: Path, hardware: Hardware, slots: int, sample: Tokens) -> Branches:
    if is_like_llama(network.config) and window_of(network) >= slots:
        return Tree(LlamaPasses(LlamaLayers(network, hardware, Weights(folder)), hardware, slots))
    hardware.prepare(network, Weights(folder))
    return stock_branches(network, hardware, slots, sample)
