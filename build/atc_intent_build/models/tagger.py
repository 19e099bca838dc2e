"""The `ssran` engine: SSRAN with heads for actions, statuses, conditions, the speaker and the dependency tree."""

from typing import Any

import torch
from torch import Tensor, nn

from atc_intent.contract import Column
from atc_intent.labels import ACTIONS_OF, Labels
from atc_intent_build.models.layers import IGNORED, MASKED, cross_entropy, mask_bias, real_tokens
from atc_intent_build.models.ssran import Reading, Ssran
from atc_intent_build.training.batches import Batch

_ARC_WIDTH = 32
_LOSS_WEIGHTS = {Column.INTENT: 1.5, Column.HEAD: 0.1, Column.RELATION: 0.5, Column.SPEAKER: 0.15, Column.COUNT: 0.2}


class Tagger(nn.Module):
    allowed_actions: Tensor

    def __init__(self, labels: Labels, **settings: Any) -> None:
        super().__init__()
        self.ssran = Ssran(intent_count=len(labels.intents), slot_count=len(labels.slots), **settings)
        self.sizes = [len(labels.actions), len(labels.statuses), 2, 2, _ARC_WIDTH, _ARC_WIDTH, _ARC_WIDTH]
        self.token_heads = nn.Linear(self.ssran.width, sum(self.sizes) + len(labels.relations))
        self.sizes.append(len(labels.relations))
        self.relation_from_head = nn.Linear(_ARC_WIDTH, len(labels.relations))
        self.speaker = nn.Linear(self.ssran.width, len(labels.speakers))
        allowed = [[a in ACTIONS_OF.get(intent, labels.actions) for a in labels.actions] for intent in labels.intents]
        self.register_buffer("allowed_actions", torch.tensor(allowed).float())

    def _logits(self, input_ids: Tensor, intents: Tensor | None = None) -> tuple[dict[Column, Tensor], Reading]:
        reading: Reading = self.ssran(input_ids)
        actions, statuses, starts, conditions, dependents, heads, as_head, relations = self.token_heads(
            reading.states
        ).split(self.sizes, -1)
        arcs = dependents @ heads.transpose(1, 2) + mask_bias(real_tokens(input_ids))[:, None]
        intents = reading.intents.argmax(-1) if intents is None else intents.clamp(min=0)
        return {
            Column.INTENT: reading.intents,
            Column.ACTION: actions + (1 - nn.functional.embedding(intents, self.allowed_actions)) * MASKED,
            Column.SLOT: reading.slots,
            Column.STATUS: statuses,
            Column.SCOPE_START: starts,
            Column.CONDITION: conditions,
            Column.RELATION: relations + self.relation_from_head(arcs.softmax(-1) @ as_head),
            Column.HEAD: arcs,
            Column.SPEAKER: self.speaker(reading.pooled)[:, None],
            Column.COUNT: reading.intent_count[:, None],
        }, reading

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        heads = {column: logits.softmax(-1) for column, logits in self._logits(input_ids)[0].items()}
        best = {column: tuple(head.max(-1)) for column, head in heads.items()}
        intents, (top, _) = heads[Column.INTENT], best[Column.INTENT]
        best[Column.RUNNER_UP] = tuple((intents * (intents < top[..., None]).float()).max(-1))
        several = heads[Column.COUNT][..., 2:].sum(-1)
        best[Column.SEVERAL] = several, torch.ones_like(several)
        tags = torch.stack([tag.int().expand_as(input_ids) for _, tag in best.values()], -1)
        return tags, torch.stack([score.expand_as(input_ids) for score, _ in best.values()], -1)

    def loss(self, batch: Batch) -> Tensor:
        tags = batch.tags
        logits, reading = self._logits(batch.input_ids, tags[..., Column.INTENT])
        slots = tags[..., Column.SLOT]
        # Slot labels are O, then a B and an I for each type.
        chunks = torch.where(slots > 0, 1 + slots % 2, slots)
        loss = 0.3 * (
            cross_entropy(reading.first_intents, tags[..., Column.INTENT])
            + cross_entropy(reading.first_slots, slots)
            + cross_entropy(reading.chunks, chunks)
        )
        for column, head in logits.items():
            loss += _LOSS_WEIGHTS.get(column, 1.0) * cross_entropy(head, tags[:, : head.shape[1], column])
        unscoped = (tags[..., Column.INTENT] == IGNORED).all(1)
        return loss + self._presence_loss(reading.intents[unscoped], batch, unscoped) if unscoped.any() else loss

    @staticmethod
    def _presence_loss(logits: Tensor, batch: Batch, rows: Tensor) -> Tensor:
        """Where only the intents are known: each must be on some word, and no other on any."""
        peaks = (
            (logits.float().softmax(-1) * real_tokens(batch.input_ids[rows])[..., None]).amax(1).clamp(1e-6, 1 - 1e-6)
        )
        present = torch.zeros_like(peaks).scatter(1, batch.intents[rows].clamp(min=0), 1.0)
        return -torch.where(present > 0, peaks, 1 - peaks).log()[:, 1:].sum(1).mean()
