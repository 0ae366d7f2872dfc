"""What the families that began as Llama or Qwen share. Their stock layers run here with no causal mask."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from transformers import PreTrainedTokenizerFast, Qwen2Tokenizer

from lacuna.model.denoiser import Chat, Context, Prediction, Query
from lacuna.model.families.masked import load_whole
from lacuna.model.runtime.cached import CachedDenoiser
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.llama import LlamaLayers
from lacuna.model.runtime.weights import Weights
from lacuna.model.types import Interrupt, Tokens

_MESSAGE = "LACUNA-MESSAGE"
ENDS_OF_TEXT = ("<|endoftext|>", "<|end_of_text|>")
_ENDS_OF_TURN = (*ENDS_OF_TEXT, "<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<turn|>")


def config_in(folder: Path) -> dict[str, Any]:
    """Without the names that would lead to remote code."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    return {key: value for key, value in config.items() if key not in ("model_type", "architectures", "auto_map")}


def tokenizer_in(folder: Path) -> Any:
    """Dream ships Qwen's vocabulary and merges, and no tokenizer.json."""
    if not any((folder / name).exists() for name in ("tokenizer.json", "merges.txt")):
        raise ValueError("it has no tokenizer.json, and no vocab.json with merges.txt")
    kind: Any = PreTrainedTokenizerFast if (folder / "tokenizer.json").exists() else Qwen2Tokenizer
    return kind.from_pretrained(folder, trust_remote_code=False)


def token_named(tokenizer: Any, name: str) -> int:
    token: int | None = tokenizer.backend_tokenizer.token_to_id(name)
    if token is None:
        raise ValueError(f"its tokenizer lacks {name}")
    return token


def chat_of(tokenizer: Any, longest: int) -> Chat | None:
    """Call it before `Vocabulary` takes the tokenizer, which then no longer reads control tokens."""
    if not tokenizer.chat_template:
        return None
    text = conversation_text(tokenizer, [{"role": "user", "content": _MESSAGE}])
    before, after = (tuple(tokenizer.encode(part, add_special_tokens=False)) for part in text.split(_MESSAGE))
    return Chat(before, after, stops_of(tokenizer), longest)


def conversation_text(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    """Up to where the answer starts. A template that tells the date gets a fixed one, so a seed has one result."""
    template = "{% macro strftime_now(form) %}1 July 2025{% endmacro %}" + tokenizer.get_chat_template()
    options = {"chat_template": template, "add_generation_prompt": True, "enable_thinking": False}
    return str(tokenizer.apply_chat_template(messages, tokenize=False, **options))


def stops_of(tokenizer: Any) -> frozenset[int]:
    return frozenset({tokenizer.eos_token_id, *map(tokenizer.backend_tokenizer.token_to_id, _ENDS_OF_TURN)} - {None})


class Decoder(CachedDenoiser):
    window = 768
    is_proven = False
    # For a model whose output at one position predicts the next: what stands before a text's first token.
    before_first: int | None = None

    def __init__(self, folder: Path, hardware: Hardware, kind: Any, config: dict[str, Any], **options: Any) -> None:
        if config.get("use_sliding_window"):
            raise ValueError("it has sliding attention, which this family does not")
        network = load_whole(kind, folder, hardware.dtype_to_load, config=kind.config_class(**config), **options)
        self.size: int = network.config.vocab_size
        super().__init__(LlamaLayers(network, hardware, Weights(folder)), hardware)

    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        if self.before_first is None:
            return super().prefill(frozen, live, interrupt)
        # The token before each span predicts the span's first, so it is live too.
        leads = [frozen[0][-1:] or (self.before_first,), *(segment[-1:] for segment in frozen[1:-1])]
        shortened = [*(segment[:-1] for segment in frozen[:-1]), frozen[-1]]
        return _Shifted(super().prefill(shortened, _led(leads, live), interrupt), leads)


@dataclass(frozen=True)
class _Shifted:
    context: Context
    leads: Sequence[Tokens]

    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        return self.context.predict([self._shifted(query) for query in queries])

    def _shifted(self, query: Query) -> Query:
        spans = _led(self.leads, query.spans)
        bounds = pairwise(accumulate(map(len, spans), initial=0))
        own = [
            row for lead, (start, end) in zip(self.leads, bounds, strict=True) for row in range(start + len(lead), end)
        ]
        return Query(spans, tuple(own[row] - 1 for row in query.rows))


def _led(leads: Sequence[Tokens], spans: Sequence[Tokens]) -> tuple[Tokens, ...]:
    return tuple(lead + span for lead, span in zip(leads, spans, strict=True))
