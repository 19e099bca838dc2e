"""The transmissions that every contender gets."""

import random
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from atc_intent_build.evaluation.metrics import intent_scores
from atc_intent_build.examples import Example
from atc_intent_build.labelled_files import read_examples
from atc_intent_client import Reply
from atc_intent_loadtest import traffic

_DEFAULT_FILES = [Path("../shared/data", f"{name}.jsonl") for name in ("prague", "us", "mandarin")]


class Workload(NamedTuple):
    source: str
    examples: list[Example]

    @classmethod
    def read(cls, files: Sequence[Path]) -> "Workload":
        files = files or [file for file in _DEFAULT_FILES if file.is_file()]
        examples = [example for file in files for example in read_examples(str(file))] or traffic.transmissions()
        source = ", ".join(map(str, files)) or "held-out generated transmissions, which are not real speech"
        # Every stretch then has the mix of the whole.
        return cls(source, random.Random(0).sample(examples, len(examples)))

    def texts(self, count: int | None = None) -> list[str]:
        """All of them, or `count`, going round again if there are fewer."""
        return [example.text for example in islice(cycle(self.examples), count or len(self.examples))]

    def intent_f1(self, replies: Sequence[Reply]) -> float:
        labelled = [example.intents for example in self.examples]
        return intent_scores(labelled, [reply["intents"] for reply in replies]).micro.f1
