"""SSRAN's labels for each word, gathered into scopes and slots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from atc_intent.contract import Column
from atc_intent.labels import NONE, Labels
from atc_intent.words import PUNCTUATION, Words


class Scope(NamedTuple):
    words: range
    intent: str
    action: str
    confidence: float
    action_confidence: float


class Slot(NamedTuple):
    words: range
    type: str
    status: str
    confidence: float


@dataclass(slots=True)
class Tagged:
    text: str
    words: Words
    scopes: list[Scope]
    slots: list[Slot]
    conditions: Sequence[int]
    relations: list[str]
    speaker: str
    intent_count: int
    # How sure the model is of the word that it most nearly put in a scope.
    unscoped_confidence: float = 1.0

    def span(self, words: range) -> list[int]:
        return [self.words.spans[words[0]][0], self.words.spans[words[-1]][1]]


def gather(text: str, words: Words, tags: list[list[int]], scores: list[list[float]], labels: Labels) -> Tagged:
    """`tags` and `scores` hold one list for each Column, with an entry for each word."""
    if not words.keys:
        return Tagged(text, words, [], [], [], [], "unknown", 0)
    none = labels.intents.index(NONE)
    unscoped = [score for tag, score in zip(tags[Column.INTENT], scores[Column.INTENT], strict=True) if tag == none]
    return Tagged(
        text,
        words,
        scopes=_scopes(words.keys, tags, scores, labels),
        slots=_slots(tags, scores, labels),
        conditions=tags[Column.CONDITION],
        relations=[labels.relations[tag] for tag in tags[Column.RELATION]],
        speaker=labels.speakers[tags[Column.SPEAKER][0]],
        intent_count=max(tags[Column.COUNT]),
        unscoped_confidence=min(unscoped, default=1.0),
    )


def _scopes(keys: list[str], tags: list[list[int]], scores: list[list[float]], labels: Labels) -> list[Scope]:
    intents, starts, actions = tags[Column.INTENT], tags[Column.SCOPE_START], tags[Column.ACTION]
    intent_scores, action_scores = scores[Column.INTENT], scores[Column.ACTION]
    edges = [0, *(i for i in range(1, len(keys)) if starts[i] or intents[i] != intents[i - 1]), len(keys)]
    scopes = []
    for start, stop in pairwise(edges):
        intent = labels.intents[intents[start]]
        if intent == NONE or PUNCTUATION.issuperset(keys[start:stop]):
            continue
        votes: dict[int, float] = defaultdict(float)
        for action, score in zip(actions[start:stop], action_scores[start:stop], strict=True):
            votes[action] += score
        action, size = max(votes, key=votes.__getitem__), stop - start
        confidence = sum(intent_scores[start:stop]) / size
        scopes.append(Scope(range(start, stop), intent, labels.actions[action], confidence, votes[action] / size))
    return scopes


def _slots(tags: list[list[int]], scores: list[list[float]], labels: Labels) -> list[Slot]:
    runs: list[tuple[str, list[int]]] = []
    for index, tag in enumerate(tags[Column.SLOT]):
        label = labels.slots[tag]
        if label == "O":
            continue
        if label[0] == "I" and runs and runs[-1][0] == label[2:] and runs[-1][1][-1] == index - 1:
            runs[-1][1].append(index)
        else:
            runs.append((label[2:], [index]))
    slots = []
    for slot_type, run in runs:
        start, stop = run[0], run[-1] + 1
        status_score, status = max(zip(scores[Column.STATUS][start:stop], tags[Column.STATUS][start:stop], strict=True))
        confidence = min(*scores[Column.SLOT][start:stop], status_score)
        slots.append(Slot(range(start, stop), slot_type, labels.statuses[status], confidence))
    return slots
