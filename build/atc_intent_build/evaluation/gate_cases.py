"""The labelled transmissions on which a new release must do as well as the live one."""

from collections.abc import Hashable
from functools import cache
from pathlib import Path

from atc_intent.labels import CLEARED_TYPES
from atc_intent.rollout.gate import Case
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.examples import Example
from atc_intent_build.labelled_files import read_examples

_HELD_OUT = 1500


def gate_cases(own_file: Path) -> list[Case]:
    """Corpus lines that no training sees, and the user's own, which are scored apart so that a few still count."""
    own = read_examples(str(own_file)) if own_file.exists() else []
    return [*_held_out(), *(Case(example.text, {"your intents": set(example.intents)}) for example in own)]


@cache
def _held_out() -> list[Case]:
    return list(map(_case, Generator(0, held_out=True).examples(_HELD_OUT)))


def _case(example: Example) -> Case:
    assigned = [slot for slot in example.slots if slot.status == "assigned" and slot.value]
    facts: dict[str, set[Hashable]] = {
        "intents": set(example.intents),
        "actions": {(scope.intent, scope.action) for scope in example.scopes or ()},
        "values": {(slot.type, slot.value) for slot in assigned if slot.type in CLEARED_TYPES},
        "call signs": {slot.value for slot in assigned if slot.type == "callsign"},
    }
    return Case(example.text, facts)
