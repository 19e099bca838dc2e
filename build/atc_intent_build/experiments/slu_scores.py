"""The three figures reported for MixATIS and MixSNIPS, in percent."""

from collections.abc import Sequence
from typing import NamedTuple

from atc_intent_build.experiments.slu_data import Utterance


class SluScores(NamedTuple):
    slot_f1: float
    intent_accuracy: float
    overall_accuracy: float


def _slots(utterances: Sequence[Utterance]) -> set[tuple[int, int, int, str]]:
    """As conlleval reads them: an I that continues nothing starts a slot."""
    slots: list[tuple[int, int, int, str]] = []
    for row, (_, _, tags) in enumerate(utterances):
        for index, (before, tag) in enumerate(zip(["O", *tags], tags, strict=False)):
            if tag != "O":
                start = slots.pop()[1] if tag[0] == "I" and before[2:] == tag[2:] else index
                slots.append((row, start, index, tag[2:]))
    return set(slots)


def slu_scores(labelled: Sequence[Utterance], found: Sequence[Utterance]) -> SluScores:
    gold, guess, pairs = _slots(labelled), _slots(found), list(zip(labelled, found, strict=True))
    shares = (
        2 * len(gold & guess) / max(len(gold) + len(guess), 1),
        sum(one.intents == other.intents for one, other in pairs) / len(pairs),
        sum(one == other for one, other in pairs) / len(pairs),
    )
    return SluScores(*(round(100 * share, 2) for share in shares))
