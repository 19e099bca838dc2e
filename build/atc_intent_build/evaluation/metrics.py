"""Intent scores, in percent, with bootstrap intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from atc_intent.labels import INTENTS, NONE

_RESAMPLES = 1000
Intents = Sequence[Sequence[str]]


class Score(NamedTuple):
    """`f1_low` and `f1_high` bound a 95% interval, from resampling the texts."""

    precision: float
    recall: float
    f1: float
    f1_low: float
    f1_high: float
    support: int


class IntentScores(NamedTuple):
    micro: Score
    paper: Score
    per_intent: dict[str, Score]


def _indicators(texts: Intents) -> np.ndarray:
    return np.array([[intent in intents for intent in INTENTS] for intents in texts], bool).reshape(-1, len(INTENTS))


def _percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (100 * part / np.maximum(whole, 1e-9)).round(1)


def _score(counts: np.ndarray, support: int) -> Score:
    """`counts` has a row for each text: hits, labelled, found."""
    hits, labelled, found = counts.sum(0)
    # Texts with the same counts are interchangeable, so a resample is one multinomial draw.
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(len(counts), sizes / len(counts), _RESAMPLES) @ kinds
    low, high = np.percentile(_percent(2 * totals[:, 0], totals[:, 1] + totals[:, 2]), [2.5, 97.5]).round(1).tolist()
    precision, recall, f1 = _percent(
        np.array([hits, hits, 2 * hits]), np.array([found, labelled, labelled + found])
    ).tolist()
    return Score(precision, recall, f1, low, high, support)


def intent_scores(labelled: Intents, found: Intents) -> IntentScores:
    gold, guess = _indicators(labelled), _indicators(found)
    counts = np.stack([gold & guess, gold, guess], -1).astype(float)
    # Section 4.3 of the paper: each text weighs one, and texts with no intent are left out.
    weights = gold.any(1) / np.maximum((gold | guess).sum(1), 1)
    seen = np.flatnonzero((gold | guess).any(0))
    return IntentScores(
        micro=_score(counts.sum(1), int(gold.sum())),
        paper=_score(counts.sum(1) * weights[:, None], int(gold.any(1).sum())),
        per_intent={INTENTS[index]: _score(counts[:, index], int(gold[:, index].sum())) for index in seen},
    )


CONFUSION_LABELS = (*INTENTS, NONE)


def confusions(labelled: Intents, found: Intents) -> np.ndarray:
    """Labelled by found. A missed intent is shared among the wrong ones found in its text, or goes to "none"."""
    table, index = np.zeros((len(CONFUSION_LABELS),) * 2), CONFUSION_LABELS.index
    for gold, guess in zip(map(set, labelled), map(set, found), strict=True):
        for intent in gold & guess or ({NONE} if not gold and not guess else ()):
            table[index(intent), index(intent)] += 1
        if gold != guess:
            missed, wrong = gold - guess or {NONE}, guess - gold or {NONE}
            table[np.ix_(list(map(index, missed)), list(map(index, wrong)))] += 1 / len(wrong)
    return table
