"""SSRAN: encoder, scope recogniser, result attention network and decoder. docs/models.md lists our choices."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from atc_intent_build.models.layers import (
    Attention,
    HubEncoder,
    TransformerLayer,
    feed_forward,
    mask_bias,
    mean_pool,
    real_tokens,
    relative_distances,
)


class WordEncoder(nn.Module):
    """Embeddings mixed with their neighbours, so that attention need not learn word order from nothing."""

    def __init__(self, vocab_size: int, embedding_size: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.word_embeddings = nn.Embedding(vocab_size, embedding_size)
        self.project = nn.Linear(embedding_size, width)
        self.neighbours = nn.Linear(3 * embedding_size, width)

    def forward(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        words = self.word_embeddings(input_ids.long().clamp(min=0)) * mask[..., None]
        edge = torch.zeros_like(words[:, :1])
        around = torch.cat([torch.cat([edge, words[:, :-1]], 1), words, torch.cat([words[:, 1:], edge], 1)], -1)
        return self.project(words) + self.neighbours(around).relu()


class ResultAttentionLayer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.on_results, self.on_intents, self.on_slots = (Attention(width, heads) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(4))
        self.feed_forward = feed_forward(width, 2 * width)

    def forward(self, slots: Tensor, intents: Tensor, results: Tensor, *position: Tensor) -> tuple[Tensor, ...]:
        results = self.norms[0](results + self.on_results(results, results, *position))
        new_slots = self.norms[1](slots + self.on_intents(slots + results, intents, *position))
        new_intents = self.norms[2](intents + self.on_slots(intents + results, slots, *position))
        fused = new_slots + new_intents
        return new_slots, new_intents, self.norms[3](fused + self.feed_forward(fused))


class Reading(NamedTuple):
    """Logits for each token, but for `intent_count`. `first_*` is the guess made before scopes and results are used."""

    intents: Tensor
    slots: Tensor
    first_intents: Tensor
    first_slots: Tensor
    chunks: Tensor
    intent_count: Tensor
    states: Tensor
    pooled: Tensor


class Ssran(nn.Module):
    def __init__(
        self,
        *,
        intent_count: int,
        slot_count: int,
        encoder: dict[str, Any],
        width: int = 192,
        result_width: int = 64,
        heads: int = 4,
        inner: int = 384,
        layers: tuple[int, int, int] = (2, 3, 4),
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.width = width
        self.embed = HubEncoder(encoder) if "model_type" in encoder else WordEncoder(**encoder, width=width)
        self.adapt = nn.Identity() if self.embed.width == width else nn.Linear(self.embed.width, width)
        self.dropout = nn.Dropout(dropout)
        self.encoder = nn.ModuleList(TransformerLayer(width, heads, inner, dropout) for _ in range(layers[0]))
        self.result_attention = nn.ModuleList(ResultAttentionLayer(result_width, 2) for _ in range(layers[1]))
        self.decoder = nn.ModuleList(TransformerLayer(width, heads, inner, dropout) for _ in range(layers[2]))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.sizes = [intent_count, slot_count]
        self.classify_token = nn.Linear(width, intent_count + slot_count)
        self.classify_mean = nn.Linear(width, intent_count + slot_count, bias=False)
        self.embed_intents, self.embed_slots = (
            nn.Linear(intent_count, result_width),
            nn.Linear(slot_count, result_width),
        )
        self.scope_query, self.scope_key = nn.Linear(width, result_width), nn.Linear(width, result_width)
        self.widen_results = nn.Linear(result_width, width)
        self.chunks, self.count = nn.Linear(width, 3), nn.Linear(width, intent_count + 1)

    def _classify(self, states: Tensor, pooled: Tensor) -> list[Tensor]:
        return (self.classify_token(states) + self.classify_mean(pooled[:, None])).split(self.sizes, -1)

    def forward(self, input_ids: Tensor) -> Reading:
        mask = real_tokens(input_ids)
        position = relative_distances(mask), mask_bias(mask)[:, None]
        states = self.dropout(self.adapt(self.embed(input_ids, mask)))
        for layer in self.encoder:
            states = layer(states, *position)
        states = self.encoder_norm(states)
        first_intents, first_slots = self._classify(states, mean_pool(states, mask))
        intents, slots = self.embed_intents(first_intents.softmax(-1)), self.embed_slots(first_slots.softmax(-1))

        queries, keys = self.scope_query(states), self.scope_key(states)
        scope = (queries @ keys.transpose(1, 2) * self.scope_key.out_features**-0.5 + position[1]).softmax(-1)
        states, intents, slots = (vectors + scope @ vectors for vectors in (states, intents, slots))

        results = intents + slots
        for layer in self.result_attention:
            slots, intents, results = layer(slots, intents, results, *position)
        states = states + self.widen_results(results)
        for layer in self.decoder:
            states = layer(states, *position)
        states = self.decoder_norm(states)
        pooled = mean_pool(states, mask)
        intents, slots = self._classify(states, pooled)
        return Reading(
            intents, slots, first_intents, first_slots, self.chunks(states), self.count(pooled), states, pooled
        )
