"""The `asa` engine: ALBERT, a BiLSTM encoder, and an LSTM decoder with local attention."""

from typing import Any

import torch
from torch import Tensor, nn

from atc_intent.contract import ASA_STEPS, Column
from atc_intent.labels import Labels
from atc_intent_build.models.layers import MASKED, BiRnn, HubEncoder, cross_entropy, mask_bias, max_pool, real_tokens
from atc_intent_build.training.batches import Batch


class LocalAttention(nn.Module):
    """Equations 11 to 13 of the hybrid-detection paper."""

    def __init__(self, width: int, window: int) -> None:
        super().__init__()
        self.reach = window / 2
        self.position, self.compatibility = nn.Linear(width, 1), nn.Linear(width, width)

    def forward(self, state: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        centre = self.position(state).float().sigmoid() * mask.sum(1, keepdim=True)
        offsets = (torch.arange(mask.shape[1], device=mask.device) - centre).abs() / self.reach
        # The window's edge is a steep slope, not a step: a step gives the position no gradient,
        # and lets a rounding error move a word in or out.
        window = -(offsets * offsets) - 100 * (offsets - 1).clamp(min=0) + mask_bias(mask)
        scores = (self.compatibility(state)[:, None] @ memory.transpose(1, 2))[:, 0]
        return ((scores + window).softmax(-1)[:, None] @ memory)[:, 0]


class Asa(nn.Module):
    """`cell="gru"` and `window=None` are the paper's ablations."""

    def __init__(
        self, labels: Labels, *, encoder: dict[str, Any], width: int = 128, window: int | None = 64, cell: str = "lstm"
    ) -> None:
        super().__init__()
        self.label_count = len(labels.intents)
        self.albert = HubEncoder(encoder)
        self.encoder = BiRnn(self.albert.width, width // 2, nn.LSTM if cell == "lstm" else nn.GRU)
        self.attention = LocalAttention(width, window) if window else None
        self.first_state = nn.Linear(width, width)
        self.is_lstm = cell == "lstm"
        inputs = width + self.label_count
        # The LSTM is written out as plain layers: unrolled, they compile on every backend.
        self.gates = nn.Linear(inputs + width, 4 * width) if self.is_lstm else nn.GRUCell(inputs, width)
        self.classify = nn.Linear(2 * width, self.label_count)
        # Used in training only, as in Ernie.
        self.word_intents = nn.Linear(width, self.label_count)

    def _step(self, previous: Tensor, context: Tensor, state: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 14."""
        if not self.is_lstm:
            return self.gates(torch.cat([previous, context], -1), state), cell
        keep, admit, emit, news = self.gates(torch.cat([previous, context, state], -1)).chunk(4, -1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * news.tanh()
        return emit.sigmoid() * cell.tanh(), cell

    def _logits(self, input_ids: Tensor, truth: Tensor | None = None) -> tuple[Tensor, Tensor]:
        mask = real_tokens(input_ids)
        memory = self.encoder(self.albert(input_ids, mask), mask)
        context = max_pool(memory, mask)
        cell = self.first_state(context)
        state = cell.tanh()
        labels = torch.arange(self.label_count, device=mask.device)
        previous = emitted = mask[:, :1] * torch.zeros_like(labels)
        steps = []
        for step in range(ASA_STEPS if truth is None else truth.shape[1]):
            context = self.attention(state, memory, mask) if self.attention else context
            state, cell = self._step(previous, context, state, cell)
            # Equation 15. An intent is named once; label 0 is "none" and may repeat.
            steps.append(self.classify(torch.cat([state, context], -1)) + emitted * MASKED)
            previous = (labels == (steps[-1].argmax(-1) if truth is None else truth[:, step])[:, None]).float()
            emitted = emitted + previous * (labels > 0).float()
        return torch.stack(steps, 1), memory

    def forward(self, input_ids: Tensor) -> Tensor:
        return self._logits(input_ids)[0].softmax(-1)

    def loss(self, batch: Batch) -> Tensor:
        truth = batch.intents[:, : int((batch.intents >= 0).sum(1).max())]
        logits, memory = self._logits(batch.input_ids, truth)
        return cross_entropy(logits, truth) + cross_entropy(self.word_intents(memory), batch.tags[..., Column.INTENT])
