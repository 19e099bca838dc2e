"""The `ernie` engine: the ERNIE 3.0 architecture, naming one intent or none."""

from typing import Any

import torch
from torch import Tensor, nn

from atc_intent.contract import Column
from atc_intent.labels import Labels
from atc_intent_build.models.layers import IGNORED, HubEncoder, cross_entropy, max_pool, real_tokens
from atc_intent_build.training.batches import Batch


class Ernie(nn.Module):
    def __init__(self, labels: Labels, *, encoder: dict[str, Any]) -> None:
        super().__init__()
        self.encoder = HubEncoder(encoder)
        self.classify = nn.Linear(2 * self.encoder.width, len(labels.intents))
        # Used in training only: a label on every word teaches faster than one on the text.
        self.word_intents = nn.Linear(self.encoder.width, len(labels.intents))

    def _logits(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        mask = real_tokens(input_ids)
        states = self.encoder(input_ids, mask)
        return self.classify(torch.cat([states[:, 0], max_pool(states, mask)], -1)), states

    def forward(self, input_ids: Tensor) -> Tensor:
        return self._logits(input_ids)[0].softmax(-1)

    def loss(self, batch: Batch) -> Tensor:
        logits, states = self._logits(batch.input_ids)
        only_intent = batch.intents[:, 0].masked_fill(batch.intents[:, 1] > 0, IGNORED)
        words = cross_entropy(self.word_intents(states), batch.tags[..., Column.INTENT])
        return cross_entropy(logits, only_intent, smoothing=0.01) + words
