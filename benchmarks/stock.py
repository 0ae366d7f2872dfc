"""The usual sampler, as the yardstick: stock transformers, and one whole pass for each token."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

_PASS_TOKENS = 512


@torch.inference_mode()
def stock_steps(network: Any, tokens: Sequence[int], mask: int) -> Iterator[list[int]]:
    """All tokens after each step, which reveals the surest one."""
    canvas = torch.tensor(tokens, device=network.device)
    for _ in range(tokens.count(mask)):
        masked = (canvas == mask).nonzero()[:, 0]
        logits = network(canvas[None]).logits[0, masked]
        logits[:, mask] = -torch.inf
        confidences, guesses = logits.softmax(dim=-1).max(dim=-1)
        surest = confidences.argmax()
        canvas[masked[surest]] = guesses[surest]
        yield canvas.tolist()


def timed_stock_fill(
    network: Any, tokens: Sequence[int], mask: int, most_steps: int | None = None
) -> tuple[list[int], list[float]]:
    """The tokens that took the masks' places, and the seconds gone after each step."""
    started = time.perf_counter()
    steps = [
        (filled, time.perf_counter() - started) for filled in islice(stock_steps(network, tokens, mask), most_steps)
    ]
    return [new for old, new in zip(tokens, steps[-1][0], strict=True) if old == mask], [gone for _, gone in steps]


@torch.inference_mode()
def timed_stock_pass(model: str, text: str) -> float:
    """The seconds in which it reads a long text once, in pieces, after a first piece to warm up."""
    network, tokenizer = (
        AutoModelForMaskedLM.from_pretrained(model, dtype=torch.float32),
        AutoTokenizer.from_pretrained(model),
    )
    pieces = torch.tensor([tokenizer.encode(text)]).split(_PASS_TOKENS, dim=1)
    network(pieces[0])
    started = time.perf_counter()
    for piece in pieces:
        network(piece)
    return time.perf_counter() - started
