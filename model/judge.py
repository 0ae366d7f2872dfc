"""A small entailment model: whether one text follows from another, and which examples a phrase is like.

It is the same whoever writes, and always runs on the CPU, where a sentence takes it a few hundredths of a second.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from lacuna.model.errors import LacunaError
from lacuna.model.families.masked import load_whole
from lacuna.model.faults import first_line
from lacuna.model.loading.catalog import JUDGE
from lacuna.model.loading.checkpoints import checkpoint_folder, discard_damaged, folder_on_disk
from lacuna.model.types import Interrupt, Report

_MOST_TOKENS = 512
_PHRASES_AT_ONCE = 32
_RIDGE = 0.5
_HOLDS, _DENIED = 0.35, 0.8


class Entailment(NamedTuple):
    """Chances. What is left of 1 is the chance that the premise says nothing of it."""

    follows: float
    contradicts: float

    @property
    def holds(self) -> bool:
        return self.follows >= _HOLDS

    @property
    def is_denied(self) -> bool:
        return self.contradicts >= _DENIED


class Judge:
    """One job's use of the model, which is downloaded and loaded when it is first asked. It reads only English."""

    def __init__(self, interrupt: Interrupt, fetch: Callable[[], Path] | None = None) -> None:
        """`fetch` gives its folder, once that is downloaded."""
        self._interrupt = interrupt
        self._folder = cache(fetch or (lambda: download_judge(lambda *_: interrupt())))

    def entailment(self, premise: str, statement: str) -> Entailment:
        return self._network().entailment(premise, statement)

    def likeness(self, phrase: str, examples: Mapping[str, Sequence[str]]) -> dict[str, float]:
        """To each class of examples: near 1 for its own, and near 0 for the others."""
        classes = tuple(map(tuple, examples.values()))
        return dict(zip(examples, self._network().likeness(phrase, classes), strict=True))

    def _network(self) -> "_Network":
        self._interrupt()
        with _explained():
            return _loaded(self._folder())


def download_judge(report: Report) -> Path:
    return checkpoint_folder(_name(), report)


def judge_on_disk() -> Path | None:
    return folder_on_disk(_name())


def _name() -> str:
    return os.environ.get("LACUNA_JUDGE") or JUDGE


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (LacunaError, OSError, ValueError, KeyError, SafetensorError) as error:
        with suppress(LacunaError):
            discard_damaged(_name())
        raise LacunaError(
            f"Could not load '{_name()}', which checks what an instruction changes "
            f"({first_line(error).partition(';')[0]}); connect to the network, or set LACUNA_JUDGE to its folder."
        ) from error


class _Network:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        # Text is text: a "[SEP]" in a document separates nothing.
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, split_special_tokens=True)
        self._network = load_whole(AutoModelForSequenceClassification, folder, torch.float32).eval()
        self._labels = [self._network.config.label2id[name] for name in ("entailment", "contradiction")]
        self._fitted = cache(self._fit)

    @torch.inference_mode()
    def entailment(self, premise: str, statement: str) -> Entailment:
        logits = self._network(**self._encoded([premise], [statement])).logits[0]
        return Entailment(*logits.softmax(-1)[self._labels].tolist())

    @torch.inference_mode()
    def likeness(self, phrase: str, classes: tuple[tuple[str, ...], ...]) -> list[float]:
        centre, weights, usual = self._fitted(classes)
        scores: list[float] = (normalize(self._meanings([phrase]) - centre) @ weights + usual)[0].tolist()
        return scores

    def _fit(self, classes: tuple[tuple[str, ...], ...]) -> tuple[Tensor, Tensor, Tensor]:
        """Ridge regression, from an example's meaning to its class."""
        phrases = [phrase for own in classes for phrase in own]
        batches = (phrases[at : at + _PHRASES_AT_ONCE] for at in range(0, len(phrases), _PHRASES_AT_ONCE))
        meanings = torch.cat([self._meanings(batch) for batch in batches])  # [examples, width]
        rows = normalize(meanings - meanings.mean(0))
        wanted = torch.eye(len(classes))[[number for number, own in enumerate(classes) for _ in own]]
        weights = rows.T @ torch.linalg.solve(rows @ rows.T + _RIDGE * torch.eye(len(rows)), wanted)
        return meanings.mean(0), weights, wanted.mean(0)

    def _meanings(self, phrases: Sequence[str]) -> Tensor:
        """From the middle layer. The last ones know little but the three labels."""
        inputs = self._encoded([phrase.strip(" .!").lower() for phrase in phrases])
        states = self._network.base_model(**inputs, output_hidden_states=True).hidden_states
        return normalize((states[len(states) // 2] * inputs["attention_mask"][..., None]).sum(1))

    def _encoded(self, *texts: Sequence[str]) -> Any:
        return self._tokenizer(*texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")


_loaded = cache(_Network)
