"""Examples as tensors."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from atc_intent.contract import ASA_STEPS, PADDING, Column
from atc_intent.labels import NONE, Labels
from atc_intent.tokens import Vocabulary, windows
from atc_intent.words import Span, Words, split_words
from atc_intent_build.examples import Example
from atc_intent_build.models.layers import IGNORED
from atc_intent_build.tree import ROOT, dependency_tree


class Batch(NamedTuple):
    input_ids: Tensor
    tags: Tensor  # [batch, length, Column], on the first token of each word
    intents: Tensor  # [batch, ASA_STEPS]: the intents in order, then "none", then IGNORED


def _word_tags(example: Example, words: Words, labels: Labels) -> np.ndarray:
    tags = np.full((len(words.keys), len(Column)), IGNORED, np.int8)
    if example.scopes is None:
        return tags
    starts, ends = [start for start, _ in words.spans], [end for _, end in words.spans]

    def covered(span: Span) -> range:
        return range(bisect_right(ends, span[0]), bisect_left(starts, span[1]))

    scopes = [(run, scope) for scope in example.scopes if (run := covered(scope.span))]
    slots = [(run, slot) for slot in example.slots if (run := covered(slot.span))]
    tags[:, [Column.INTENT, Column.SLOT, Column.SCOPE_START, Column.CONDITION]] = 0
    for run, scope in scopes:
        tags[run.start : run.stop, :2] = labels.intents.index(scope.intent), labels.actions.index(scope.action)
        tags[run.start, Column.SCOPE_START] = 1
    for run, slot in slots:
        inside = labels.slots.index(f"I-{slot.type}")
        tags[run.start : run.stop, Column.SLOT : Column.STATUS + 1] = inside, labels.statuses.index(slot.status)
        tags[run.start, Column.SLOT] = labels.slots.index(f"B-{slot.type}")
    for run in map(covered, example.conditions):
        tags[run.start : run.stop, Column.CONDITION] = 1
    tree = dependency_tree(words.keys, [(r, s.intent) for r, s in scopes], [(r, s.type) for r, s in slots])
    tags[:, Column.RELATION] = [labels.relations.index(relation) for _, relation in tree]
    tags[:, Column.HEAD] = [head for head, _ in tree] if len(tree) <= 127 else IGNORED
    return tags


def _rows(
    example: Example, vocabulary: Vocabulary, labels: Labels
) -> Iterator[tuple[list[int], np.ndarray, list[int]]]:
    """One row for a text that fits the models. A longer one gives word labels only, a row for each window."""
    words = split_words(example.text)
    sizes = vocabulary.sizes(words.keys)
    parts = windows(sizes)
    word_tags = _word_tags(example, words, labels) if parts else np.empty(0)
    for part in parts:
        ids = vocabulary.encode(words.keys[part.read])
        firsts = np.array(list(accumulate(sizes[part.read], initial=1))[:-1])
        tags = np.full((len(ids), len(Column)), IGNORED, np.int8)
        tags[firsts] = word_tags[part.read]
        if len(parts) > 1:
            tags[:, [Column.HEAD, Column.RELATION]] = IGNORED
            if example.scopes is not None:
                yield ids, tags, [IGNORED] * ASA_STEPS
            continue
        if example.scopes is not None:
            heads = word_tags[:, Column.HEAD]
            tags[firsts, Column.HEAD] = np.where(heads == ROOT, 0, firsts[heads])
        tags[0, Column.SPEAKER] = labels.speakers.index(example.speaker) if example.speaker else IGNORED
        tags[0, Column.COUNT] = len(example.intents)
        sequence = [labels.intents.index(intent) for intent in (*example.intents, NONE)]
        yield ids, tags, (sequence + [IGNORED] * ASA_STEPS)[:ASA_STEPS]


@dataclass
class Dataset:
    """Rows of different lengths, stored end to end."""

    ids: np.ndarray
    tags: np.ndarray
    intents: np.ndarray
    lengths: np.ndarray

    @classmethod
    def encode(cls, examples: Iterable[Example], vocabulary: Vocabulary, labels: Labels) -> "Dataset":
        rows = [row for example in examples for row in _rows(example, vocabulary, labels)]
        if not rows:
            raise ValueError("no example has any words to learn from")
        ids, tags, intents = zip(*rows, strict=True)
        lengths = np.array(list(map(len, ids)))
        return cls(np.concatenate(ids, dtype=np.int32), np.concatenate(tags), np.array(intents, np.int8), lengths)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, paths: Iterable[Path]) -> "Dataset":
        shards = [np.load(path) for path in paths]
        return cls(**{name: np.concatenate([shard[name] for shard in shards]) for name in shards[0]})

    def intent_counts(self) -> np.ndarray:
        return (self.intents > 0).sum(1)

    def plan(self, weights: np.ndarray, rows: int, batch_size: int, seed: int) -> list[np.ndarray]:
        """Batches of like lengths, `rows` in all. Each pass takes a row with the chance in `weights`."""
        rng, batches = np.random.default_rng(seed), []
        while rows > 0:
            chosen = rng.permutation(np.flatnonzero(rng.random(len(weights)) < weights / weights.max()))[:rows]
            rows -= len(chosen)
            chosen = chosen[np.argsort(self.lengths[chosen] + rng.uniform(0, 3, len(chosen)))]
            groups = np.array_split(chosen, -(-len(chosen) // batch_size))
            batches += [groups[index] for index in rng.permutation(len(groups))]
        return batches

    def batches(self, plan: Iterable[np.ndarray], device: str) -> Iterator[Batch]:
        starts = np.cumsum(self.lengths) - self.lengths
        for rows in plan:
            columns = np.arange(self.lengths[rows].max())
            real = columns < self.lengths[rows, None]
            index = (starts[rows, None] + columns) * real
            arrays = np.where(real, self.ids[index], PADDING), np.where(real[..., None], self.tags[index], IGNORED)
            yield Batch(*(torch.from_numpy(array).to(device, torch.long) for array in (*arrays, self.intents[rows])))
