"""Turns words into an engine's token ids, in windows that fit it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from atc_intent.contract import MAX_CALL_TOKENS, MAX_ENGINE_BATCH, MAX_TOKENS, PADDING
from atc_intent.words import respell

# The models see this much of one word; the rules that read values see all of it.
MAX_PIECES = 8
_ROOM = MAX_TOKENS - 2
# Few training texts fill the models, so a text that must be cut is read in shorter windows.
_WINDOW, _OVERLAP = 56, 24


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._first, self._last = tokenizer.encode("").ids
        self.pieces = lru_cache(maxsize=1 << 16)(self._pieces)

    def _pieces(self, key: str) -> tuple[int, ...]:
        ids = self.tokenizer.encode(key, add_special_tokens=False).ids
        if len(ids) > 1:
            ids = self.tokenizer.encode(respell(key), add_special_tokens=False).ids
        return tuple(ids[:MAX_PIECES]) or (self._last,)

    def encode(self, keys: Sequence[str]) -> list[int]:
        return [self._first, *chain.from_iterable(map(self.pieces, keys)), self._last]

    def sizes(self, keys: Sequence[str]) -> list[int]:
        return list(map(len, map(self.pieces, keys)))


class Window(NamedTuple):
    """The words that an engine reads at once, and those among them that this window labels."""

    read: slice
    keep: slice


def windows(sizes: Sequence[int]) -> list[Window]:
    """Covers words of these token counts. Each word is labelled once, well away from a cut."""
    count = len(sizes)
    if sum(sizes) <= _ROOM:
        return [Window(slice(0, count), slice(0, count))] if count else []
    ends = np.cumsum(sizes)
    result, start, kept = [], 0, 0
    while kept < count:
        stop = int(np.searchsorted(ends, ends[start] - sizes[start] + _WINDOW, side="right"))
        keep = count if stop == count else int(np.searchsorted(ends, ends[stop - 1] - _OVERLAP // 2))
        result.append(Window(slice(start, stop), slice(kept, keep)))
        start, kept = int(np.searchsorted(ends, ends[stop - 1] - _OVERLAP)), keep
    return result


def engine_calls(rows: Iterable[list[int]]) -> Iterator[np.ndarray]:
    """As few padded batches as the engines' limits allow."""
    batch: list[list[int]] = []
    tokens = 0
    for row in rows:
        if len(batch) == MAX_ENGINE_BATCH or tokens + len(row) > MAX_CALL_TOKENS:
            yield padded(batch)
            batch, tokens = [], 0
        batch.append(row)
        tokens += len(row)
    if batch:
        yield padded(batch)


def padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    batch = np.full((len(rows), max(map(len, rows))), PADDING, np.int32)
    for target, row in zip(batch, rows, strict=True):
        target[: len(row)] = row
    return batch
