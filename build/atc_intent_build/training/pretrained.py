"""Starts an encoder from pretrained weights."""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from atc_intent.contract import MAX_TOKENS
from atc_intent_build.training.lexicon import Lexicon, word_vectors


def hub_config(name: str) -> dict[str, Any]:
    return AutoConfig.from_pretrained(name).to_diff_dict()


def hub_tokenizer(name: str) -> Tokenizer:
    return AutoTokenizer.from_pretrained(name).backend_tokenizer


def load_whole(model: nn.Module, name: str) -> None:
    model.load_state_dict(AutoModel.from_pretrained(name).state_dict())


@torch.no_grad()
def load_word_vectors(model: nn.Module, lexicon: Lexicon) -> None:
    """Gives a new network pretrained embeddings, and positions that already know which ones are near."""
    for name, table in model.named_parameters():
        if name.endswith("word_embeddings.weight"):
            table.copy_(word_vectors(lexicon, table.shape[1]))
        elif name.endswith("position_embeddings.weight"):
            angles = torch.arange(len(table))[:, None] * 200 ** -torch.linspace(0, 1, table.shape[1] // 2)
            table.copy_(0.8 * torch.cat([angles.sin(), angles.cos()], 1))


@torch.no_grad()
def load_lower_layers(model: nn.Module, name: str, lexicon: Lexicon) -> None:
    """Copies the first layers of a BERT of the same width, with its embeddings carried over to our vocabulary."""
    weights: dict[str, Tensor] = AutoModel.from_pretrained(name).state_dict()
    theirs, table = hub_tokenizer(name), weights["embeddings.word_embeddings.weight"]
    rows = word_vectors(lexicon, table.shape[1]) * table.std()
    for token, index in lexicon.tokenizer.get_vocab().items():
        own = theirs.token_to_id(token)
        if token.isascii():
            ids = [own] if own is not None else theirs.encode(token.lstrip("#"), add_special_tokens=False).ids
            ids = [i for i in ids if i] or [0]
            rows[index] = table[ids].sum(0) / len(ids) ** 0.5
    weights["embeddings.word_embeddings.weight"] = rows
    weights["embeddings.position_embeddings.weight"] = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
    model.load_state_dict(weights, strict=False)
    for table_name, parameter in model.named_parameters():
        if "task_type_embeddings" in table_name:
            parameter.zero_()
