"""Rules for several values in one instruction. The models cannot compare numbers; these can."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atc_intent_client.reply import Value

_FEET = {"FL": 100.0, "ft": 1.0, "m": 3.28}
_DIRECTION_WORDS = re.compile(r"\b(clim|desc|up\b|down\b)|[上下]")
_RANGE_WORDS = re.compile(r"between|block|之 间")
_CORRECTION = re.compile(r"correction|sorry|i mean|make (that|it)|更正|不对|错了", re.IGNORECASE)
# An instruction may name two runways, but an aircraft can hold only one of each of these.
_ONE_AT_A_TIME = ("altitude", "heading", "speed", "frequency", "squawk", "qnh")


def _feet(level: Value) -> float:
    height = level["value"]
    return height * _FEET[level["unit"]] if isinstance(height, int) else 0.0


def settle_levels(values: list[Value], action: str, keys: list[str]) -> str:
    """Tells the present level from the cleared one, and returns the action that the two imply."""
    levels = [v for v in values if v["type"] == "altitude" and _feet(v) and v["status"] in ("assigned", "reported")]
    words = " ".join(keys)
    if len(levels) != 2 or any("limit" in v for v in levels) or _RANGE_WORDS.search(words) or _CORRECTION.search(words):
        return action
    has_direction = action in ("climb", "descend") and _DIRECTION_WORDS.search(words) is not None
    if has_direction and levels[0]["status"] == levels[1]["status"] == "assigned":
        (min if action == "climb" else max)(levels, key=_feet)["status"] = "reported"
    present, cleared = sorted(levels, key=lambda level: level["status"] == "assigned")
    if has_direction or action == "stop" or present["status"] == cleared["status"] or _feet(present) == _feet(cleared):
        return action
    if action == "maintain" and "maintain" in words.replace("保 持", "maintain"):
        return action
    return "climb" if _feet(cleared) > _feet(present) else "descend"


def settle_corrections(values: list[Value], text: str) -> bool:
    """Cancels a value that the next one corrects. False where two assigned values still contradict each other."""
    consistent = True
    for value_type in _ONE_AT_A_TIME:
        for first, second in pairwise(v for v in values if v["type"] == value_type and v["status"] == "assigned"):
            if first["value"] == second["value"]:
                continue
            if _CORRECTION.search(text, first["span"][1], second["span"][0]):
                first["status"] = "cancelled"
            elif first.get("limit") == second.get("limit") and {first.get("unit"), second.get("unit")} != {
                "kt",
                "mach",
            }:
                consistent = False
    return consistent
