"""The baselines' heads, each from an encoder's states to `2 * width` features of the text.

The paper only names them, so each takes its usual form. None lets padding reach a real token.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from atc_intent_build.models.layers import BiRnn, mask_bias, max_pool


class Head(nn.Module):
    """The plain head pools as `Ernie` does."""

    def __init__(self, width: int) -> None:
        super().__init__()

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return torch.cat([states[:, 0], max_pool(states, mask)], -1)


class Denses(Head):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.layers = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 2 * width), nn.ReLU())

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.layers(super().forward(states, mask))


class _Convolution(nn.Module):
    """A matrix over neighbouring tokens. Muon would pass over a `Conv1d`, and so handicap these heads."""

    def __init__(self, width: int, filters: int, size: int) -> None:
        super().__init__()
        self.size, self.filters = size, nn.Linear(size * width, filters)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        wide = functional.pad(states * mask[..., None], (0, 0, (self.size - 1) // 2, self.size // 2))
        return self.filters(torch.cat([wide[:, shift : shift + mask.shape[1]] for shift in range(self.size)], -1))


class TextCnn(Head):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        filters = {2: width // 2, 3: width, 4: width // 2}
        self.convolutions = nn.ModuleList(_Convolution(width, count, size) for size, count in filters.items())

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return torch.cat([max_pool(convolve(states, mask), mask) for convolve in self.convolutions], -1).relu()


class Rnn(Head):
    """The BiLSTM's states at both ends of the text."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.rnn = BiRnn(width, width // 2)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        read = self.rnn(states, mask)
        return torch.cat([read[:, 0], read[torch.arange(len(read)), mask.sum(1).long() - 1]], -1)


class Rcnn(Rnn):
    """Each token beside its context from the BiLSTM, pooled."""

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return max_pool(torch.cat([states, self.rnn(states, mask)], -1), mask).relu()


class Dpcnn(Head):
    """Residual convolutions on a text that is halved between them."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        filters = width // 2
        self.region, self.widen = _Convolution(width, filters, 3), nn.Linear(filters, 2 * width)
        self.first, self.second = _Convolution(filters, filters, 3), _Convolution(filters, filters, 3)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.region(states, mask)
        # A depth that followed the length would depend on the batch's padding.
        for _ in range(3):
            states = states + self.second(self.first(states.relu(), mask).relu(), mask)
            states = functional.max_pool1d((states + mask_bias(mask)[..., None]).mT, 3, 2, padding=1).mT
            mask = mask[:, ::2]
        return self.widen(max_pool(states, mask))
