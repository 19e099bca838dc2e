"""Replies as a table for people."""

import re

from atc_intent_client import Instruction, Reply, Value

# A transcript must not be able to move the cursor or restyle the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]")
_ROW = "  {:<9} {:<20} {:<10} {:>4}  {}"
HEADER = _ROW.format("CALL SIGN", "INTENT", "ACTION", "CONF", "VALUES")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def rows(reply: Reply) -> list[str]:
    lines = ["", reply["text"]]
    if "error" in reply:
        lines.append(f"  error: {reply['error']['message']}")
    else:
        nothing = _ROW.format(
            " ".join(reply["callsigns"]) or "-", "disregard" if reply["disregard"] else "no intent", "", "", ""
        )
        lines += list(map(_instruction, reply["instructions"])) or [nothing]
        lines += [f"  review: {', '.join(reply['review_reasons'])}"] if reply["review"] else []
    return [printable(line).rstrip() for line in lines]


def _instruction(instruction: Instruction) -> str:
    details = list(map(_value, instruction["values"]))
    details += [f'"{instruction["condition"]["text"]}"'] if "condition" in instruction else []
    who, confidence = instruction["callsign"] or "-", f"{instruction['confidence']:.2f}"
    return _ROW.format(who, instruction["intent"], instruction["action"], confidence, ", ".join(details))


def _value(value: Value) -> str:
    reading, unit = value["value"], value.get("unit", "")
    if isinstance(reading, dict):
        reading = "/".join(str(number) for number in reading.values() if number is not None)
    said = "unreadable" if reading is None else " ".join(reading) if isinstance(reading, list) else str(reading)
    status = "" if value["status"] == "assigned" else f"({value['status']})"
    parts = value["type"], value.get("limit", ""), f"FL{said}" if unit == "FL" else f"{said} {unit}", status
    return " ".join(" ".join(parts).replace("_", " ").split())
