"""The tensors that every engine takes and gives, on any backend."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

MAX_TOKENS = 128
MAX_ENGINE_BATCH = 256
# In one call, without padding. It bounds an engine's memory, and how long it may be silent.
MAX_CALL_TOKENS = 8192
PADDING = -1
ASA_STEPS = 8

INPUT = "input_ids"  # int32 [batch, length], filled up with PADDING


class Tensor(NamedTuple):
    name: str
    dtype: type[np.generic]
    rank: int


OUTPUTS = {
    # [batch, length, Column]: each head's best label, and its probability.
    "ssran": (Tensor("tags", np.int32, 3), Tensor("scores", np.float32, 3)),
    # [batch, intents], "none" among them.
    "ernie": (Tensor("probabilities", np.float32, 2),),
    # [batch, ASA_STEPS, intents]; "none" ends the sequence.
    "asa": (Tensor("probabilities", np.float32, 3),),
}
ENGINES = tuple(OUTPUTS)


class Column(IntEnum):
    """SSRAN's heads. SPEAKER, COUNT and SEVERAL describe the whole text and repeat on every token."""

    INTENT = 0
    ACTION = 1
    SLOT = 2
    STATUS = 3
    SCOPE_START = 4
    CONDITION = 5
    RELATION = 6
    HEAD = 7
    SPEAKER = 8
    COUNT = 9
    # The second most likely intent.
    RUNNER_UP = 10
    # Always 1, so that its score is the probability of more than one intent.
    SEVERAL = 11


class Engine(Protocol):
    def __call__(self, input_ids: np.ndarray) -> list[np.ndarray]:
        """The tensors of OUTPUTS, in order."""
