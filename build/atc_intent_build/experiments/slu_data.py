"""MixATIS and MixSNIPS as tensors. A line holds intents joined by `#`, words and BIO tags, parted by tabs."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import AutoTokenizer

from atc_intent.contract import PADDING
from atc_intent_build.models.layers import IGNORED
from atc_intent_build.training.batches import Dataset

_UNKNOWN = "[UNK]"
# A word seen this often is hidden about half the time. The sets repeat each sentence in several mixtures,
# so a word from a single sentence is already seen about six times.
_RARE = 4
_SWAPPED_SHARE = 0.5


class Utterance(NamedTuple):
    intents: frozenset[str]
    words: list[str]
    tags: list[str]


def read_split(path: Path) -> list[Utterance]:
    utterances = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        fields = [field.split() for field in line.split("\t")]
        if len(fields) != 3 or not all(fields) or len(fields[1]) != len(fields[2]):
            raise ValueError(f"{path}, line {number}: expected intents, words and a tag for each word, parted by tabs")
        utterances.append(Utterance(frozenset(fields[0][0].split("#")), fields[1], fields[2]))
    if not utterances:
        raise ValueError(f"{path} has no utterances")
    return utterances


def _runs(utterance: Utterance) -> list[tuple[str, list[str]]]:
    """Each slot with its words, and each other word under the slot ""."""
    runs: list[tuple[str, list[str]]] = []
    for word, tag in zip(utterance.words, utterance.tags, strict=True):
        if tag[0] == "I" and runs and runs[-1][0] == tag[2:]:
            runs[-1][1].append(word)
        else:
            runs.append((tag[2:], [word]))
    return runs


def with_swapped_values(train: Sequence[Utterance], copies: int) -> list[Utterance]:
    """The utterances, and copies with other values from the same split, so that a slot is learnt from its context."""

    def kind(slot: str) -> str:
        # A city is a city, whether it is fromloc.city_name or toloc.city_name.
        return slot.rpartition(".")[2]

    rng, all_runs, result = random.Random(0), list(map(_runs, train)), list(train)
    values: dict[str, list[list[str]]] = defaultdict(list)
    for slot, words in chain(*all_runs):
        values[kind(slot)].append(words)
    for utterance, runs in list(zip(train, all_runs, strict=True)) * copies:
        result.append(Utterance(utterance.intents, [], []))
        for slot, own in runs:
            words = rng.choice(values[kind(slot)]) if slot and rng.random() < _SWAPPED_SHARE else own
            result[-1].words.extend(words)
            result[-1].tags.extend([f"B-{slot}", *[f"I-{slot}"] * (len(words) - 1)] if slot else ["O"])
    return result


def _unknown(word: str) -> str:
    """Codes and numbers keep their shape, which often tells their slot."""
    is_code = len(word) <= 3 or re.search(r"\d", word)
    return _UNKNOWN + (re.sub(r"\d", "0", re.sub(r"[^\W\d]", "a", word)) if is_code else "")


class WholeWords:
    """The training set's words, a token each."""

    def __init__(self, train: Sequence[Utterance]) -> None:
        counts = Counter(word for utterance in train for word in utterance.words)
        tokens = dict.fromkeys([_UNKNOWN, *map(_unknown, counts), *counts])
        self.ids = {token: index for index, token in enumerate(tokens)}
        self._stand_ins = torch.tensor([self.ids[_unknown(t) if t in counts else t] for t in tokens])
        self._dropout = torch.tensor([_RARE / (_RARE + counts[token]) for token in tokens])

    def encode(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The tokens, and where each word starts among them."""
        ids = [self.ids[word] if word in self.ids else self.ids.get(_unknown(word), 0) for word in words]
        return ids, list(range(len(words)))

    def dropped(self, ids: Tensor, least: float) -> Tensor:
        """Hides words, rare ones most, so that the model learns to tag those it has never seen."""
        hidden = (torch.rand(ids.shape) < self._dropout[ids].clamp(min=least)) & (ids != PADDING)
        return torch.where(hidden, self._stand_ins[ids], ids)


class HubPieces:
    """A pretrained encoder's tokens. They spell any word, so none is hidden."""

    def __init__(self, name: str) -> None:
        tokenizer = AutoTokenizer.from_pretrained(name)
        self._first, self._last = tokenizer("")["input_ids"]
        # Byte-level vocabularies mark the start of a word by its space.
        self._pieces = cache(lambda word: tokenizer.encode(f" {word}", add_special_tokens=False) or [self._last])

    def encode(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        pieces = list(map(self._pieces, words))
        return [self._first, *chain(*pieces), self._last], list(accumulate(map(len, pieces), initial=1))[:-1]

    def dropped(self, ids: Tensor, least: float) -> Tensor:
        return ids


class Coding:
    """Tokens and labels, from the training set alone."""

    def __init__(self, train: Sequence[Utterance], encoder: str | None) -> None:
        self.tokens = HubPieces(encoder) if encoder else WholeWords(train)
        self.intents = sorted({intent for utterance in train for intent in utterance.intents})
        slots = {tag[2:] for utterance in train for tag in utterance.tags if tag != "O"}
        self.slots = sorted({"O", *(f"{edge}-{slot}" for slot in slots for edge in "BI")})

    def dataset(self, train: Sequence[Utterance]) -> Dataset:
        """`tags` has one column, the slot; `intents` has a 0 or 1 for each intent."""
        slots = {slot: index for index, slot in enumerate(self.slots)}
        rows, tags = [], []
        for utterance in train:
            ids, starts = self.tokens.encode(utterance.words)
            rows.append(ids)
            tags.append(np.full((len(ids), 1), IGNORED, np.int16))
            tags[-1][starts, 0] = [slots[tag] for tag in utterance.tags]
        intents = np.array([[intent in utterance.intents for intent in self.intents] for utterance in train], np.int8)
        return Dataset(np.concatenate(rows), np.concatenate(tags), intents, np.array(list(map(len, rows))))
