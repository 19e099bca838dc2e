"""Compares a new release with the live one, on labelled transmissions."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from atc_intent.labels import CLEARED_TYPES
from atc_intent.release import ReleaseError
from atc_intent_client.reply import Reply, Value

# Points of F1.
TOLERANCE = 1.0


class Case(NamedTuple):
    """What a reply should hold, by measure. A measure that is left out is not labelled."""

    text: str
    facts: dict[str, set[Hashable]]


def _written(value: Value) -> str:
    """As labels have it: FL350, 5000ft, 118.1, 05R."""
    number = f"{value['value']:g}" if isinstance(value["value"], float) else str(value["value"])
    unit = value["unit"] if value["type"] == "altitude" else ""
    return unit + number if unit == "FL" else number + unit


def _facts(reply: Reply) -> dict[str, set[Hashable]]:
    instructions = reply.get("instructions", [])
    return {
        "intents": set(reply.get("intents", [])),
        "your intents": set(reply.get("intents", [])),
        "actions": {(instruction["intent"], instruction["action"]) for instruction in instructions},
        "values": {
            (value["type"], _written(value))
            for instruction in instructions
            for value in instruction["values"]
            if value["status"] == "assigned" and value["type"] in CLEARED_TYPES and value["value"] is not None
        },
        "call signs": set(reply.get("callsigns", [])),
    }


def scores(cases: Sequence[Case], replies: Sequence[Reply]) -> dict[str, float]:
    """Micro F1 for each measure that the cases are labelled with."""
    hits, totals = Counter[str](), Counter[str]()
    for case, found in zip(cases, map(_facts, replies), strict=True):
        for measure, labelled in case.facts.items():
            hits[measure] += 2 * len(labelled & found[measure])
            totals[measure] += len(labelled) + len(found[measure])
    return {measure: round(100 * hits[measure] / totals[measure], 1) for measure in +totals}


def judge(new: dict[str, float], live: dict[str, float], tolerance: float) -> str:
    """Raises ReleaseError where the new release is worse; otherwise gives the comparison."""
    pairs = {measure: (new.get(measure, 100.0), live.get(measure, 100.0)) for measure in new | live}
    comparison = ", ".join(f"{measure} {ours} against {theirs}" for measure, (ours, theirs) in pairs.items())
    if worse := [measure for measure, (ours, theirs) in pairs.items() if theirs - ours > tolerance]:
        raise ReleaseError(
            f"it is worse than the live release at {', '.join(worse)}, by more than {tolerance:g} of F1: {comparison}"
        )
    return f"F1 for {comparison}"
