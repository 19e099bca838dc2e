"""What the load tests send: labelled transmissions that training never saw."""

import random
from collections.abc import Sequence
from functools import cache

from atc_intent.words import HAN, split_words
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.examples import Example

_LONG_WORDS = 25
_OTHER_AIRCRAFT = ("BAW42A", "DLH7TK", "CCA1301", "CSN3527", "UAL1542", "RYR71M", "N523ER", "OKABC", "KLM604", "DAL912")


@cache
def transmissions(count: int = 2000) -> list[Example]:
    return list(Generator(0, held_out=True).examples(count, noisy=False))


def kind(examples: Sequence[Example]) -> str:
    """A request's row in the report."""
    if len(examples) > 1:
        return f"{len(examples)} texts"
    text, intents = examples[0].text, examples[0].intents
    length = "long" if len(split_words(text).keys) > _LONG_WORDS else "short"
    return f"{'zh' if HAN.search(text) else 'en'} {length} {'multi' if len(intents) > 1 else 'single'}"


def on_frequency(example: Example) -> str:
    """The aircraft of this transmission among others, the same each time."""
    own = [slot.value for slot in example.slots if slot.type == "callsign" and slot.value]
    return " ".join([*own, *random.Random(example.text).sample(_OTHER_AIRCRAFT, 6)])
