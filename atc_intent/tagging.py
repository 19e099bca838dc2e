"""SSRAN's labels for each word, gathered into scopes and slots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from atc_intent.contract import Column
from atc_intent.labels import NONE, Labels
from atc_intent.words import PUNCTUATION, Words

_NEGLIGIBLE = 0.01
_SURE = 0.8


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
    # The probability of more than one intent, by the intent-count task.
    several: float
    # Each intent's highest probability on any word, leaving out the negligible ones.
    presence: dict[str, float]

    def span(self, words: range) -> list[int]:
        return [self.words.spans[words[0]][0], self.words.spans[words[-1]][1]]


def gather(text: str, words: Words, tags: list[list[int]], scores: list[list[float]], labels: Labels) -> Tagged:
    """`tags` and `scores` hold one list for each Column, with an entry for each word."""
    if not words.keys:
        return Tagged(text, words, [], [], [], [], "unknown", 0.0, {})
    presence: dict[int, float] = {}
    for column in (Column.INTENT, Column.RUNNER_UP):
        for tag, score in zip(tags[column], scores[column], strict=True):
            if score > presence.get(tag, _NEGLIGIBLE):
                presence[tag] = score
    return Tagged(
        text,
        words,
        scopes=_scopes(words.keys, tags, scores, labels),
        slots=_slots(tags, scores, labels),
        conditions=tags[Column.CONDITION],
        relations=[labels.relations[tag] for tag in tags[Column.RELATION]],
        speaker=labels.speakers[tags[Column.SPEAKER][0]],
        several=max(scores[Column.SEVERAL]),
        presence={labels.intents[tag]: score for tag, score in presence.items() if labels.intents[tag] != NONE},
    )


def _scopes(keys: list[str], tags: list[list[int]], scores: list[list[float]], labels: Labels) -> list[Scope]:
    intents, starts, actions = tags[Column.INTENT], tags[Column.SCOPE_START], tags[Column.ACTION]
    intent_scores, action_scores = scores[Column.INTENT], scores[Column.ACTION]
    edges = [0]
    for index in range(1, len(keys)):
        turns = actions[index] != actions[edges[-1]] and min(action_scores[index], action_scores[edges[-1]]) > _SURE
        if starts[index] or intents[index] != intents[index - 1] or turns:
            edges.append(index)
    scopes = []
    for start, stop in pairwise([*edges, len(keys)]):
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
        continues = label[0] == "I" or scores[Column.SLOT][index] < _SURE
        if continues and runs and runs[-1][0] == label[2:] and runs[-1][1][-1] == index - 1:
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
