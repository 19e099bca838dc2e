"""SSRAN as its paper trains and reads it: every word is taught all of the utterance's intents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from atc_intent.tokens import padded
from atc_intent_build.experiments.slu_data import Coding, Utterance, WholeWords
from atc_intent_build.models.layers import IGNORED, cross_entropy
from atc_intent_build.models.ssran import Reading, Ssran
from atc_intent_build.training.batches import Batch
from atc_intent_build.training.networks import hub_config, load_hub_weights

SETTINGS: dict[str, Any] = {"width": 128, "inner": 256}
DROPOUT = 0.1
# Our copy of the paper gives no weights for its losses.
_INTENT_WEIGHT, _AUXILIARY_WEIGHT = 0.3, 0.3
_BATCH_SIZE = 64


class SluModel(nn.Module):
    # Kept among the weights, so that a resumed run knows its epoch.
    rows_seen: Tensor

    def __init__(self, coding: Coding, encoder: str | None, dropout: float = DROPOUT) -> None:
        super().__init__()
        self.coding, self._word_dropout = coding, 0.8 * dropout
        settings: dict[str, Any] = SETTINGS | {
            "intent_count": len(coding.intents),
            "slot_count": len(coding.slots),
            "dropout": dropout,
        }
        if isinstance(coding.tokens, WholeWords):
            words = {"vocab_size": len(coding.tokens.ids), "embedding_size": SETTINGS["width"]}
            self.ssran = Ssran(encoder=words, layers=(2, 3, 4), **settings)
            # A rare word gets too few updates to outgrow a start of unit variance.
            nn.init.normal_(self.ssran.get_parameter("embed.word_embeddings.weight"), std=0.2)
        elif encoder:
            # As in the paper, a pretrained encoder replaces the two encoder layers.
            self.ssran = Ssran(encoder=hub_config(encoder), layers=(0, 3, 4), **settings)
            load_hub_weights(self.ssran, encoder)
        self._chunks = torch.tensor(["OBI".index(slot[0]) for slot in coding.slots])
        self.register_buffer("rows_seen", torch.tensor(0))

    def loss(self, batch: Batch) -> Tensor:
        self.rows_seen += len(batch.input_ids)
        reading: Reading = self.ssran(self.coding.tokens.dropped(batch.input_ids, self._word_dropout))
        slots = batch.tags[..., 0]
        is_word = slots != IGNORED
        present = batch.intents[:, None].expand_as(reading.intents)[is_word].float()

        def joint(intents: Tensor, tags: Tensor) -> Tensor:
            each = functional.binary_cross_entropy_with_logits(intents[is_word].float(), present, reduction="none")
            return _INTENT_WEIGHT * each.sum(1).mean() + cross_entropy(tags, slots)

        return joint(reading.intents, reading.slots) + _AUXILIARY_WEIGHT * (
            joint(reading.first_intents, reading.first_slots)
            + cross_entropy(reading.intent_count, batch.intents.sum(1))
            + cross_entropy(reading.chunks, torch.where(is_word, self._chunks[slots.clamp(min=0)], IGNORED))
        )

    @torch.no_grad()
    @torch.autocast("cpu", enabled=False)
    def read(self, texts: Sequence[list[str]]) -> list[Utterance]:
        was_training, found = self.training, {}
        self.eval()
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for start in range(0, len(order), _BATCH_SIZE):
            rows = order[start : start + _BATCH_SIZE]
            ids, starts = zip(*(self.coding.tokens.encode(texts[row]) for row in rows), strict=True)
            reading: Reading = self.ssran(torch.from_numpy(padded(ids)))
            for index, (row, words) in enumerate(zip(rows, starts, strict=True)):
                count = int(reading.intent_count[index, 1:].argmax()) + 1
                top = reading.intents[index, words].sigmoid().sum(0).topk(count).indices
                tags = best_valid_tags(reading.slots[index, words].numpy(), self.coding.slots)
                found[row] = Utterance(frozenset(self.coding.intents[i] for i in top.tolist()), texts[row], tags)
        self.train(was_training)
        return [found[row] for row in range(len(texts))]


def best_valid_tags(logits: np.ndarray, slots: Sequence[str]) -> list[str]:
    """Viterbi's path among those on which each I continues a slot of its own type."""
    may_start, types = np.array([slot[0] != "I" for slot in slots]), np.array([slot[2:] for slot in slots])
    # By tag, then by the tag before it.
    steps = np.where(may_start[:, None] | (types[:, None] == types), 0, -np.inf)
    totals = [np.where(may_start, logits[0], -np.inf)]
    for word in logits[1:]:
        totals.append((steps + totals[-1]).max(1) + word)
    path = [totals.pop().argmax()]
    while totals:
        path.append((steps[path[-1]] + totals.pop()).argmax())
    return [slots[int(index)] for index in reversed(path)]
