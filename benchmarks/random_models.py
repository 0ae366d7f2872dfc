"""Checkpoints of the default models' sizes, with seeded random weights, for a machine that cannot download."""

import argparse
import inspect
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoModelForCausalLM,
    LlamaConfig,
    ModernBertConfig,
    ModernBertForMaskedLM,
    PreTrainedTokenizerFast,
)

_DENOISER = {"hidden_size": 1024, "intermediate_size": 2624, "num_hidden_layers": 28, "num_attention_heads": 16}
_GUIDE = {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 24, "num_attention_heads": 32}


def write_denoiser(folder: Path) -> Path:
    torch.manual_seed(0)
    ModernBertForMaskedLM(ModernBertConfig.from_dict(_DENOISER)).save_pretrained(folder)
    _write_tokenizer(folder, ["[CLS]", "[SEP]", "[MASK]"])
    return folder


def write_guide(folder: Path) -> Path:
    torch.manual_seed(0)
    config = LlamaConfig.from_dict(_GUIDE | {"vocab_size": 49152, "tie_word_embeddings": True})
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    end = "<|endoftext|>"
    PreTrainedTokenizerFast(tokenizer_file=_write_tokenizer(folder, [end]), eos_token=end).save_pretrained(folder)
    return folder


def _write_tokenizer(folder: Path, controls: list[str]) -> str:
    tokenizer, path = ByteLevelBPETokenizer(), str(folder / "tokenizer.json")
    tokenizer.train_from_iterator([inspect.getsource(argparse)], 8000, 1, False, controls)
    tokenizer.save(path)
    return path
