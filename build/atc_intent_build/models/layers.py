"""Pieces that the networks share. None lets padding reach a real token."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from atc_intent.contract import PADDING

# Finite in FP16, and still zero after a softmax.
MASKED = -1e4
IGNORED = -100
_MAX_DISTANCE = 16


def real_tokens(input_ids: Tensor) -> Tensor:
    """1.0 at real tokens and 0.0 at padding."""
    return (input_ids != PADDING).float()


def mask_bias(mask: Tensor) -> Tensor:
    return (1 - mask) * MASKED


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states + mask_bias(mask)[..., None]).max(1).values


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float = 0.0) -> Tensor:
    """The mean over the labelled positions, and zero where there are none."""
    total = functional.cross_entropy(
        logits.flatten(0, -2).float(),
        targets.flatten(),
        ignore_index=IGNORED,
        reduction="sum",
        label_smoothing=smoothing,
    )
    return total / (targets != IGNORED).sum().clamp(min=1)


class HubEncoder(nn.Module):
    """Any encoder from transformers, behind our tensor contract."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.model = AutoModel.from_config(AutoConfig.for_model(**config), attn_implementation="eager")
        self.width: int = self.model.config.hidden_size

    def forward(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        ids = input_ids.long().clamp(min=0)
        bias = mask_bias(mask)[:, None, None, :]
        return self.model(ids, attention_mask=bias, token_type_ids=torch.zeros_like(ids)).last_hidden_state


class Attention(nn.Module):
    """Multi-head attention with a learned bias for each relative position."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        # Heads start with different reaches, from the next word to the whole text.
        distances = torch.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1).abs()
        self.distance_bias = nn.Parameter(-distances[:, None] * 0.4 ** torch.arange(heads) * 0.8)

    def forward(self, queries: Tensor, memory: Tensor, distances: Tensor, bias: Tensor) -> Tensor:
        def split(states: Tensor) -> Tensor:
            return states.reshape(states.shape[0], -1, self.heads, self.head_width).transpose(1, 2)

        scores = split(self.query(queries)) @ split(self.key(memory)).transpose(2, 3) * self.head_width**-0.5
        scores = scores + functional.embedding(distances, self.distance_bias).permute(2, 0, 1) + bias[:, None]
        return self.out((scores.softmax(-1) @ split(self.value(memory))).transpose(1, 2).flatten(2))


def relative_distances(mask: Tensor) -> Tensor:
    positions = torch.arange(mask.shape[1], device=mask.device)
    return (positions[None] - positions[:, None]).clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE


def feed_forward(width: int, inner: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))


class TransformerLayer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.feed_forward = Attention(width, heads), feed_forward(width, inner)
        self.attention_norm, self.feed_forward_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, distances: Tensor, bias: Tensor) -> Tensor:
        normed = self.attention_norm(states)
        states = states + self.dropout(self.attention(normed, normed, distances, bias))
        return states + self.dropout(self.feed_forward(self.feed_forward_norm(states)))


class BiRnn(nn.Module):
    """Reads each text backwards from its own end, which needs no packed sequences in ONNX."""

    def __init__(self, width: int, hidden: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM) -> None:
        super().__init__()
        self.forwards, self.backwards = cell(width, hidden, batch_first=True), cell(width, hidden, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirrored = (mask.sum(1, keepdim=True).long() - 1 - positions).clamp(min=0)
        mirrored = (mirrored + torch.arange(mask.shape[0], device=mask.device)[:, None] * mask.shape[1]).flatten()

        def mirror(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, mirrored).reshape(sequence.shape)

        return torch.cat([self.forwards(states)[0], mirror(self.backwards(mirror(states))[0])], -1)
