"""How a model that follows instructions is addressed."""

from dataclasses import dataclass
from typing import Any

from lacuna.model.types import Tokens

_MESSAGE = "LACUNA-MESSAGE"
_ENDS_OF_TURN = ("<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<turn|>", "<|endoftext|>")


@dataclass(frozen=True)
class Chat:
    """The template is cut around its message, so that no message can spell a control token."""

    before: Tokens
    after: Tokens
    stops: frozenset[int]
    longest: int  # tokens in a request and its answer together


def chat_of(tokenizer: Any, longest: int) -> Chat | None:
    """Call it before `Vocabulary` takes the tokenizer, which then no longer reads control tokens."""
    if not tokenizer.chat_template:
        return None
    text = tokenizer.apply_chat_template(
        [{"role": "user", "content": _MESSAGE}], tokenize=False, add_generation_prompt=True, enable_thinking=False
    )
    before, after = (tuple(tokenizer.encode(part, add_special_tokens=False)) for part in text.split(_MESSAGE))
    stops = {tokenizer.eos_token_id, *map(tokenizer.backend_tokenizer.token_to_id, _ENDS_OF_TURN)}
    return Chat(before, after, frozenset(stops - {None}), longest)
