"""How much the benchmark prepares and measures."""

import os
from typing import NamedTuple

from atc_intent_client.protocol import ROWS_PER_REQUEST

CORES = len(os.sched_getaffinity(0))


class Recipe(NamedTuple):
    """What decides a prepared peer, and so names its place in the cache."""

    training_texts: int
    spacy_seconds: float
    layers: int = 12


class Effort(NamedTuple):
    recipe: Recipe
    # The least that one measurement lasts.
    seconds: float
    # A pass is this many requests for each core, so that no core idles at its end.
    requests_per_core: int
    parse_lines: int
    rows: int = ROWS_PER_REQUEST


QUICK = Effort(Recipe(training_texts=20_000, spacy_seconds=50), seconds=2.5, requests_per_core=2, parse_lines=20_000)
FULL = Effort(Recipe(training_texts=200_000, spacy_seconds=900), seconds=15, requests_per_core=4, parse_lines=1_000_000)
