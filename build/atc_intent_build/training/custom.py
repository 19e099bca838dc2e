"""Fine-tunes a release, or encoders from a model hub, on a user's transmissions."""

import hashlib
import random
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from atc_intent.contract import ENGINES
from atc_intent.release import Release
from atc_intent.tokens import Vocabulary
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.examples import Example
from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.finishing import finish
from atc_intent_build.training.loop import Schedule, fit
from atc_intent_build.training.networks import Network, from_hub, from_release, row_weights

_BATCH_SIZE = 32


class Pace(NamedTuple):
    epochs: float
    learning_rate: float


_FROM_RELEASE, _FROM_HUB = Pace(8, 2e-4), Pace(10, 5e-5)
# Table 6 of the hybrid-detection paper.
PAPER_PACES = {"ernie": Pace(50, 5e-5), "asa": Pace(100, 3e-5)}
PAPER_ENCODERS = {"ernie": "nghuyong/ernie-3.0-base-zh", "asa": "albert/albert-base-v2"}


@dataclass(frozen=True)
class Plan:
    """An engine starts from its entry in `encoders`, or else from `base`."""

    base: Release
    encoders: Mapping[str, str] = field(default_factory=dict)
    paces: Mapping[str, Pace] = field(default_factory=dict)
    epochs: float | None = None
    # Generated transmissions mixed in, so that what the user's data lacks is not forgotten.
    rehearsal: int = 4000
    device: str = "cpu"


class Split(NamedTuple):
    train: list[Example]
    validation: list[Example]
    test: list[Example]


def split(examples: Sequence[Example]) -> Split:
    """7:2:1 within each combination of intents. Copies of one text stay together, so that none is tested on."""
    copies: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        copies[" ".join(example.text.casefold().split())].append(example)
    groups = list(copies.values())
    random.Random(0).shuffle(groups)
    groups.sort(key=lambda group: sorted(group[0].intents))
    parts = Split([], [], [])
    # Dealing the sorted groups out in one repeating pattern gives each stratum its share, to within one.
    for index, group in enumerate(groups):
        parts[(0, 0, 1, 0, 0, 2, 0, 1, 0, 0)[index % 10]].extend(group)
    if not all(parts):
        raise ValueError(f"{len(groups)} different transmissions are too few to split 7:2:1; give at least 10")
    return parts


def fine_tune(parts: Split, plan: Plan, work: Path, output: Path, *, number: int) -> Release:
    examples = [*parts.train, *Generator(0).examples(plan.rehearsal)]
    # Checkpoints of a run with other data or settings must not be resumed.
    work = work / hashlib.sha256(repr((examples, plan)).encode()).hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    networks = [_start(engine, plan) for engine in ENGINES]
    for network in networks:
        data = Dataset.encode(examples, Vocabulary(network.tokenizer), network.labels)
        pace = plan.paces.get(network.engine, _FROM_HUB if network.engine in plan.encoders else _FROM_RELEASE)
        weights = row_weights(network.engine, data)
        rows = max(round((plan.epochs or pace.epochs) * weights.sum()), 1)
        print(f"{network.engine}: from {network.origin}, {rows:,} rows", file=sys.stderr)
        schedule, checkpoint = Schedule(rows, _BATCH_SIZE, pace.learning_rate), work / f"{network.engine}.pt"
        fit(
            network.model,
            network.model.loss,
            data,
            schedule,
            checkpoint=checkpoint,
            weights=weights,
            device=plan.device,
        )
    provenance = (
        f"Fine-tuned on {len(parts.train):,} of the user's transmissions and {plan.rehearsal:,} generated ones."
    )
    typical = [example.text for example in (*parts.train[:500], *Generator(1).examples(min(plan.rehearsal, 500)))]
    return finish(output, number, networks, typical, parts.validation, provenance)


def _start(engine: str, plan: Plan) -> Network:
    if engine in plan.encoders:
        return from_hub(engine, plan.encoders[engine], plan.base.labels)
    return from_release(engine, plan.base)
