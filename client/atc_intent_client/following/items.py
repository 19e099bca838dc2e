"""Breaks instructions into the items that a readback can get right, get wrong or leave out."""

from collections.abc import Iterator
from dataclasses import dataclass

from atc_intent_client.reply import Instruction, Span

SURE_ABOVE = 0.75
SAFETY_VALUES = frozenset(("altitude", "heading", "speed", "frequency", "squawk", "qnh", "runway"))
# Free text, whose spelling is the transcriber's.
NAMES = frozenset(("fix", "taxi_route"))
_COMPARED = SAFETY_VALUES | NAMES | {"relative_turn", "vertical_rate", "offset"}
TAKEOFF, GO_AROUND = "cleared for take-off", "go around"
# Actions that contradict the others under the same topic.
_CHOICES = {
    ("heading", "left"): ("turn", "left"),
    ("heading", "right"): ("turn", "right"),
    ("offset", "left"): ("offset_side", "left"),
    ("offset", "right"): ("offset_side", "right"),
    ("altitude", "climb"): ("direction", "climb"),
    ("altitude", "descend"): ("direction", "descend"),
    ("takeoff", "clear"): ("runway_use", TAKEOFF),
    ("takeoff", "cancel"): ("runway_use", "take-off cancelled"),
    ("landing_clearance", "clear"): ("runway_use", "cleared to land"),
    ("enter_runway", "enter"): ("runway_use", "line up"),
    ("taxi", "cross"): ("runway_use", "cross"),
    ("hold", "short"): ("runway_use", "hold"),
    ("hold", "position"): ("runway_use", "hold"),
    ("procedural_flight", "go_around"): ("runway_use", GO_AROUND),
}
_ASKS = frozenset(("request", "coordinate"))
_NO_ORDER = frozenset(("report", "standby", "remain", "inform", "emergency", "identified", "terminated", "caution"))


@dataclass(slots=True, eq=False)
class Item:
    """A value (None if unreadable), a choice such as left or right, or under the topic `intent` an instruction."""

    topic: str
    value: object
    intent: str
    confidence: float
    span: Span
    unit: str = ""
    limit: str = ""
    assigned: bool = True
    # The transmission ends with it, so its last digits may be lost.
    last: bool = False
    # How a safety value was said.
    words: str = ""

    @property
    def required(self) -> bool:
        return self.value is not None and (self.topic in SAFETY_VALUES or self.topic == "runway_use")

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE_ABOVE

    def __str__(self) -> str:
        if self.value is None:
            return "unreadable"
        number = f"{self.value:03}" if self.topic == "heading" else self.value
        said = f"FL{number}" if self.unit == "FL" else f"{number} {self.unit}"
        return f"{self.limit} {said}".replace("_", " ").strip()


def asks(instruction: Instruction) -> bool:
    return instruction["action"] in _ASKS


def items_of(instruction: Instruction, text: str) -> Iterator[Item]:
    intent, action, confidence = instruction["intent"], instruction["action"], instruction["confidence"]
    if asks(instruction):
        return
    if action not in _NO_ORDER:
        yield Item("intent", intent, intent, confidence, instruction["span"])
    if choice := _CHOICES.get((intent, action)):
        yield Item(*choice, intent, confidence, instruction["span"])
    for value in instruction["values"]:
        topic, reading, span = value["type"], value["value"], value["span"]
        # An empty span is a value that was announced and never came.
        if topic in _COMPARED and span[0] < span[1] and value["status"] != "cancelled":
            reading = " ".join(reading) if isinstance(reading, list) else reading
            unit, limit, assigned = value.get("unit", ""), value.get("limit", ""), value["status"] == "assigned"
            last = len(text[span[1] :].strip(" .…-")) < 3
            words = text[span[0] : span[1]] if topic in SAFETY_VALUES and reading is not None else ""
            yield Item(topic, reading, intent, confidence, span, unit, limit, assigned, last, words)
