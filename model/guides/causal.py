"""Any causal language model that transformers knows, as a guide."""

import re
import string
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from rapidfuzz.distance import Prefix
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from lacuna.model.errors import GuideDeviceError
from lacuna.model.families.decoder import stops_of
from lacuna.model.families.masked import load_whole
from lacuna.model.faults import device_faults
from lacuna.model.guide import Guide
from lacuna.model.guides.beams import BeamSearch, Root
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.tree import branches_for
from lacuna.model.types import Draft, Ending, Interrupt, Likelihood, Parting, Prompt, Search, Snapshot, Tokens
from lacuna.model.vocabulary import Vocabulary

_MESSAGE = "LACUNA-MESSAGE"
_ROLE = "You are a careful editor."  # in place of a template's own, which is longer
_SAMPLE = "def add(first, second):\n    return first + second + 1\n"
# What may be only the beginning of a token. The model writes it again, so that it can choose a longer one.
_LOOSE_END = re.compile(r"(?:\n\s{0,64}| {1,64}| ?\w{1,16}| ?[!-/:-@\[-^`{-~]{1,4})\Z", re.ASCII)


class CausalGuide(Guide):
    def __init__(self, folder: Path, hardware: Hardware, exclusively: AbstractContextManager[object]) -> None:
        """transformers changes torch's default type while it builds a network, so nothing else may run then."""
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        with exclusively:
            network = load_whole(AutoModelForCausalLM, folder, hardware.dtype_to_load)
        _prepare(network, folder, hardware)
        config = network.config.get_text_config()
        self.follows_instructions = bool(self._tokenizer.chat_template)
        limits = (getattr(config, name, None) for name in ("max_position_embeddings", "sliding_window"))
        self.longest = min([self.longest, *filter(None, limits)])
        self._stops = stops_of(self._tokenizer)
        first = self._tokenizer.bos_token_id
        # A prefix cannot be empty, and most models were trained to start after the end of another text.
        self._begin = (first if first in self._tokenizer.encode("a") else self._end_of_text(),)
        # A copy, since the vocabulary stops a tokenizer from reading control tokens.
        plain = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        self._words = Vocabulary(plain, config.vocab_size, mask=self._begin[0])
        self._branches = branches_for(network, hardware.dtype, self._words.split(_SAMPLE)[0])

    def draft(
        self, prompt: Prompt, starts: Sequence[str], ending: Ending, search: Search, *, interrupt: Interrupt
    ) -> Generator[Snapshot, None, list[list[Draft]]]:
        prefix, roots = self._prefix(prompt), []
        for start in starts:
            path, ends = self._path(prompt, start)
            whole = prompt.text + start
            kept = [end for end in ends if end <= self._firm_length(whole) - len(prompt.text)]
            held = whole[len(prompt.text) + kept[-1] :] if kept else whole[self._split(prompt.text)[1] :]
            roots.append(Root(start, path[: len(kept)], held))
        predict = partial(self._predict, prefix, interrupt=interrupt)
        beams = BeamSearch(self._words, self._stops, predict, partial(self._branches.has, prefix), ending, search)
        return (yield from beams.run(roots, room=self.longest - len(prefix)))

    def score(self, prompt: Prompt, texts: Sequence[str], *, interrupt: Interrupt) -> list[Likelihood]:
        prefix = self._prefix(prompt)
        paths = [[part[: max(0, self.longest - len(prefix))] for part in self._path(prompt, text)] for text in texts]
        known = self._predict(prefix, [path[:-1] for path, _ in paths], interrupt=interrupt)
        best = cache(lambda start: float(known[start].max()))
        likelihoods = []
        for path, ends in paths:
            own = tuple(float(known[path[:at]][token]) for at, token in enumerate(path))
            likelihoods.append(Likelihood(ends, own, tuple(best(path[:at]) - value for at, value in enumerate(own))))
        return likelihoods

    def partings(self, prompt: Prompt, text: str, versions: Sequence[str], *, interrupt: Interrupt) -> list[Parting]:
        prefix = self._prefix(prompt)
        path = self._path(prompt, text)[0][: self.longest - len(prefix)]
        known = self._predict(prefix, [path[:-1]], interrupt=interrupt)
        partings = []
        for other in (self._path(prompt, version)[0] for version in versions):
            interrupt()
            at = min(Prefix.similarity(path, other), len(path) - 1, len(other) - 1)
            partings.append(Parting(*(float(known[path[:at]][tokens[at]]) for tokens in (path, other))))
        return partings

    def count_tokens(self, text: str) -> int:
        return len(self._words.split(text)[0])

    def begin_job(self) -> None:
        self._branches.forget_branches()

    def _predict(self, prefix: Tokens, paths: Sequence[Tokens], interrupt: Interrupt) -> dict[Tokens, Tensor]:
        self.passes += not all(self._branches.has(prefix, path) for path in paths)
        with device_faults(GuideDeviceError):
            return self._branches.after(prefix, paths, interrupt)

    def _prefix(self, prompt: Prompt) -> Tokens:
        tokens = self._conversation(prompt.turns) + self._split(prompt.text)[0]
        return tokens[-(self.longest * 3 // 4) :]

    def _split(self, text: str) -> tuple[Tokens, int]:
        """The tokens that no continuation of the text can change, and the offset at which they end."""
        tokens, offsets = self._words.split(text)
        firm = self._firm_length(text)
        count = sum(end <= firm for end in offsets[1:]) if tokens else 0
        return tokens[:count], offsets[count]

    def _path(self, prompt: Prompt, text: str) -> tuple[Tokens, Tokens]:
        """The tokens after the prefix, and the offset in `text` at which each ends."""
        (tokens, offsets), firm = self._words.split(prompt.text + text), self._split(prompt.text)[1]
        count = sum(end <= firm for end in offsets[1:]) if tokens else 0
        return tokens[count:], tuple(end - len(prompt.text) for end in offsets[count + 1 : len(tokens) + 1])

    def _conversation(self, turns: Sequence[str]) -> Tokens:
        """The template is cut around its messages, so that none can spell a control token."""
        if not (turns and self.follows_instructions):
            return self._begin + self._words.split("".join(f"{turn}\n\n" for turn in turns))[0]
        template = str(self._tokenizer.chat_template)
        has_system = "system" in template and "System role not supported" not in template
        messages = [{"role": "system", "content": _ROLE}] * has_system
        messages += [{"role": ("user", "assistant")[n % 2], "content": _MESSAGE} for n in range(len(turns))]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        frames = self._tokenizer.apply_chat_template(messages, **options).split(_MESSAGE)
        tokens: Tokens = ()
        for frame, turn in zip(frames, [*turns, ""], strict=True):
            tokens += (*self._tokenizer.encode(frame, add_special_tokens=False), *self._words.split(turn)[0])
        return tokens

    def _end_of_text(self) -> int:
        token: int | None = self._tokenizer.backend_tokenizer.token_to_id("<|endoftext|>")
        return min(self._stops) if token is None else token

    def _firm_length(self, text: str) -> int:
        loose = _LOOSE_END.search(text, max(0, len(text) - 80))
        if loose and loose[0].startswith("\n") and self._words.joins_line_breaks:
            return len(text[: loose.start()].rstrip(string.punctuation))
        return loose.start() if loose else len(text)


def _prepare(network: Any, folder: Path, hardware: Hardware) -> None:
    def read(name: str) -> Tensor | None:
        """Pages that the network's own mapping had read would all stay resident until the load ends."""
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                if name in file.keys():  # noqa: SIM118
                    weight: Tensor = file.get_tensor(name)
                    return weight
        return None

    embeddings = network.get_input_embeddings()
    stored = embeddings.weight.dtype
    hardware.prepare(network, read)
    if hardware.precision == "int8":
        # Back to the checkpoint's own numbers, which take half the memory.
        embeddings.to(stored).register_forward_hook(lambda _, __, rows: rows.to(torch.float32))
