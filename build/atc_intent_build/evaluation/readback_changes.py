"""Spoils a right readback by changing its words."""

import random
import re
from collections.abc import Sequence

from atc_intent.values.numbers import ENGLISH_DIGITS, EVERYDAY_DIGITS, RADIO_DIGITS
from atc_intent_client import Reply, Value
from atc_intent_client.callsigns import split
from atc_intent_client.following.items import SAFETY_VALUES
from atc_intent_client.following.likeness import is_garbled

_DIGIT = re.compile(rf"\b(?:{'|'.join(ENGLISH_DIGITS)})\b|[0-9{RADIO_DIGITS}{EVERYDAY_DIGITS}]", re.IGNORECASE)
_OPPOSITES = {
    "left": {"left": "right", "左": "右"},
    "right": {"right": "left", "右": "左"},
    "climb": {"climb": "descend", "上升": "下降", "上": "下"},
    "descend": {"descend": "climb", "下降": "上升", "下": "上"},
}


def shared_values(readback: Reply, instruction: Reply) -> list[Value]:
    """The values that both give. A limit is left alone, since another number may satisfy it too."""
    told = {(value["type"], value["value"]) for value in _assigned(instruction) if "limit" not in value}
    return [value for value in _assigned(readback) if (value["type"], value["value"]) in told]


def change_digit(readback: Reply, instruction: Reply, chance: random.Random) -> list[tuple[str, Value]]:
    """Every one-digit change of one value, shuffled. Many are numbers that cannot exist, such as heading 490."""
    text = readback["text"]
    values = [value for value in shared_values(readback, instruction) if _DIGIT.search(text, *value["span"])]
    changes = []
    for value in chance.sample(values, min(len(values), 1)):
        for digit in _DIGIT.finditer(text, *value["span"]):
            said = digit[0].lower()
            styles = (tuple("0123456789"), ENGLISH_DIGITS, tuple(RADIO_DIGITS), tuple(EVERYDAY_DIGITS))
            others = [other for other in next(style for style in styles if said in style) if other != said]
            changes += [(_replaced(text, digit.span(), other), value) for other in others]
    return chance.sample(changes, len(changes))


def change_direction(readback: Reply, instruction: Reply) -> str | None:
    told = {(i["intent"], i["action"]) for i in instruction["instructions"]}
    for said in readback["instructions"]:
        if (said["intent"], said["action"]) in told:
            for word, opposite in _OPPOSITES.get(said["action"], {}).items():
                if found := re.compile(word, re.IGNORECASE).search(readback["text"], *said["span"]):
                    return _replaced(readback["text"], found.span(), opposite)
    return None


def change_callsign(readback: Reply, instruction: Reply, others: Sequence[Reply]) -> str | None:
    """Signs the readback with the first other airline flight in `others`, as it was said there."""
    if not readback["aircraft"] or not instruction["callsigns"]:
        return None
    for other in others:
        for aircraft in other["aircraft"]:
            if split(aircraft["callsign"])[0] and not is_garbled(aircraft["callsign"], instruction["callsigns"][0]):
                name = other["text"][slice(*aircraft["span"])]
                return _replaced(readback["text"], readback["aircraft"][-1]["span"], name)
    return None


def leave_out_value(readback: Reply, instruction: Reply, chance: random.Random) -> str | None:
    values = shared_values(readback, instruction)
    once = [value for value in values if sum(other["value"] == value["value"] for other in values) == 1]
    return _replaced(readback["text"], chance.choice(once)["span"], "").strip() or None if once else None


def _assigned(reply: Reply) -> list[Value]:
    values = (value for instruction in reply["instructions"] for value in instruction["values"])
    return [v for v in values if v["type"] in SAFETY_VALUES and v["status"] == "assigned" and v["value"] is not None]


def _replaced(text: str, span: Sequence[int], words: str) -> str:
    return text[: span[0]] + words + text[span[1] :]
