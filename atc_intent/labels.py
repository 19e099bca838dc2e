"""The closed lists of labels. docs/labels.md gives their meaning."""

from dataclasses import dataclass

# Each intent's own actions; the first is the one that applies when no other does.
OWN_ACTIONS: dict[str, tuple[str, ...]] = {
    "departure_clearance": ("clear",),
    "pushback_startup": ("clear",),
    "taxi": ("taxi", "cross"),
    "enter_runway": ("enter",),
    "takeoff": ("clear",),
    "landing_clearance": ("clear",),
    "vacate_runway": ("vacate",),
    "procedural_flight": ("follow", "direct", "approach", "go_around"),
    "offset": ("offset", "left", "right"),
    "altitude": ("maintain", "climb", "descend", "stop"),
    "heading": ("fly", "left", "right"),
    "hold": ("position", "short", "pattern", "standby"),
    "handover": ("contact", "remain"),
    "speed": ("set",),
    "notification": ("inform", "qnh", "emergency"),
    "radar_identification": ("identified", "squawk", "terminated"),
    "reminder": ("caution",),
    "coordination": ("coordinate",),
}
GENERAL_ACTIONS = ("request", "cancel", "report")
ACTIONS_OF = {intent: own if intent == "coordination" else own + GENERAL_ACTIONS for intent, own in OWN_ACTIONS.items()}

NONE = "none"
INTENTS = tuple(OWN_ACTIONS)
ACTIONS = tuple(dict.fromkeys(action for actions in ACTIONS_OF.values() for action in actions))
STATUSES = ("assigned", "requested", "expected", "reported", "cancelled")
SPEAKERS = ("controller", "pilot", "unknown")
VALUE_TYPES = (
    "altitude",
    "heading",
    "relative_turn",
    "speed",
    "vertical_rate",
    "frequency",
    "unit",
    "squawk",
    "qnh",
    "runway",
    "taxi_route",
    "stand",
    "fix",
    "procedure",
    "offset",
    "wind",
    "atis",
)
# The values that it is dangerous to get wrong.
CLEARED_TYPES = ("altitude", "heading", "speed", "frequency", "squawk", "qnh", "runway")
SLOTS = ("callsign", *VALUE_TYPES)
# LTP's names, so that either parser can feed the router.
RELATIONS = ("HED", "COO", "SBV", "VOB", "ATT", "ADV", "CMP", "WP")

PHASES = ("taxiing", "takeoff_landing", "approach", "cruising")
# Table 3 of the hybrid-detection paper. An intent that is not listed occurs in every phase.
_LIMITED_PHASES = {
    "departure_clearance": PHASES[:1],
    "pushback_startup": PHASES[:1],
    "taxi": PHASES[:1],
    "enter_runway": PHASES[:1],
    "takeoff": PHASES[1:2],
    "landing_clearance": PHASES[1:2],
    "vacate_runway": PHASES[:2],
    "procedural_flight": PHASES[1:3],
    "offset": PHASES[2:],
    "altitude": PHASES[1:],
    "heading": PHASES[1:],
}
PHASES_OF = {intent: _LIMITED_PHASES.get(intent, PHASES) for intent in INTENTS}


def usual_status(intent: str, action: str, value_type: str) -> str:
    """The status of a value when nothing but its instruction says what it is."""
    if action == "request":
        return "requested"
    if action == "cancel":
        return "cancelled"
    if value_type == "qnh":
        return "assigned"
    if action == "report" or value_type in ("wind", "atis") or intent in ("notification", "reminder", "coordination"):
        return "reported"
    return "assigned"


@dataclass(frozen=True)
class Labels:
    """What each index of a release's outputs means. A release stores its own, so their order may change."""

    intents: tuple[str, ...] = (NONE, *INTENTS)
    actions: tuple[str, ...] = ACTIONS
    slots: tuple[str, ...] = ("O", *(f"{edge}-{slot}" for slot in SLOTS for edge in "BI"))
    statuses: tuple[str, ...] = STATUSES
    relations: tuple[str, ...] = RELATIONS
    speakers: tuple[str, ...] = SPEAKERS
