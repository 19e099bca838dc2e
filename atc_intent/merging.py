"""Joins the routed engine's intents with SSRAN's scopes and slots into instructions."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from atc_intent.callsigns.addressees import Addressees
from atc_intent.labels import ACTIONS_OF, CLEARED_TYPES, GENERAL_ACTIONS, usual_status
from atc_intent.tagging import Scope, Slot, Tagged
from atc_intent.values.consistency import settle_corrections, settle_levels
from atc_intent.values.reading import missing_value, read_value

if TYPE_CHECKING:
    from atc_intent_client.reply import Instruction, Value

# Belief in an intent is a weighted mean of SSRAN's probability and the routed engine's.
SCOPE_WEIGHT = 0.6
KEEP_FROM = 0.55
SURE_INTENT = 0.99
REVIEW_BELOW = 0.6
REVIEW_LEFT_OUT_FROM = 0.35
_SCRAP_BELOW = 0.6
_REQUESTS = ("request", "requesting", "申请", "请求")

# The intents that can assign each safety-critical value.
_OWNERS = {
    "altitude": {"altitude", "departure_clearance", "procedural_flight", "hold", "takeoff"},
    "heading": {"heading", "departure_clearance", "hold", "procedural_flight", "offset"},
    "speed": {"speed", "hold"},
    "frequency": {"handover", "departure_clearance"},
    "qnh": {"notification", "departure_clearance", "coordination"},
    "squawk": {"radar_identification", "departure_clearance"},
    "runway": {"departure_clearance", "pushback_startup", "taxi", "hold", "enter_runway", "takeoff"}
    | {"procedural_flight", "landing_clearance", "vacate_runway"},
}


class Calibration(NamedTuple):
    """Platt scaling of the models' joint probability, fitted on held-out text."""

    slope: float = 1.0
    shift: float = 0.0

    def apply(self, probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(probability) - self.shift))


def logit(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


class Verdict(NamedTuple):
    """What the routed engine said: the intents that it named, and its probability for every intent."""

    intents: list[str]
    probabilities: dict[str, float]
    ran_out_of_steps: bool = False


@dataclass(slots=True)
class _Draft:
    scope: Scope
    callsign: str | None
    confidence: float
    parts: list[range]
    values: list[Value] = field(default_factory=list)

    def assigned(self) -> dict[str, object]:
        return {value["type"]: value["value"] for value in self.values if value["status"] == "assigned"}


def merge(
    tagged: Tagged, verdict: Verdict, addressees: Addressees, calibration: Calibration
) -> tuple[list[Instruction], list[str]]:
    """The instructions in spoken order, and the reasons for a person to check them."""
    reasons = ["too_many_intents"] if verdict.ran_out_of_steps else []
    scopes = [_as_asked(scope, tagged) for scope in _agreed_scopes(tagged, verdict, reasons)]
    named_last = (
        bool(scopes and addressees.aircraft) and tagged.span(scopes[0].words)[0] < addressees.aircraft[0]["span"][0]
    )
    drafts = [
        _Draft(
            scope,
            addressees.of(tagged.span(scope.words)[0], named_last=named_last and tagged.speaker == "pilot"),
            _belief(scope.intent, scope.confidence, verdict) * scope.action_confidence,
            [scope.words],
        )
        for scope in scopes
    ]
    for slot in tagged.slots:
        if slot.type != "callsign":
            _attach(slot, drafts, tagged, reasons)
    for draft in drafts:
        if len(draft.values) > 1:
            _settle(draft, tagged, reasons)
    instructions = [_finish(draft, tagged, calibration, reasons) for draft in _joined(drafts)]
    is_doubtful = any(instruction["confidence"] < REVIEW_BELOW for instruction in instructions)
    if is_doubtful or _left_out(tagged, verdict, instructions) >= REVIEW_LEFT_OUT_FROM:
        reasons.append("low_confidence")
    return instructions, reasons


def _belief(intent: str, by_ssran: float, verdict: Verdict) -> float:
    return SCOPE_WEIGHT * by_ssran + (1 - SCOPE_WEIGHT) * verdict.probabilities.get(intent, 0.0)


def _agreed_scopes(tagged: Tagged, verdict: Verdict, reasons: list[str]) -> list[Scope]:
    """The engine settles every doubtful scope, but neither model can drop what the other is sure of."""
    kept = [scope for scope in tagged.scopes if _belief(scope.intent, scope.confidence, verdict) >= KEEP_FROM]
    # A doubtful scrap beside a surer scope of its intent is no second instruction.
    surest = {scope.intent: scope for scope in sorted(kept, key=lambda scope: scope.confidence)}
    kept = [scope for scope in kept if scope.confidence >= _SCRAP_BELOW or scope is surest[scope.intent]]
    if any(intent not in verdict.intents for intent in surest):
        reasons.append("scope_without_intent")
    for intent in verdict.intents:
        if intent not in surest and verdict.probabilities[intent] >= SURE_INTENT:
            reasons.append("intent_without_scope")
            kept.append(Scope(range(len(tagged.words.keys)), intent, ACTIONS_OF[intent][0], 0.0, 1.0))
    return sorted(kept, key=lambda scope: scope.words.start)


def _as_asked(scope: Scope, tagged: Tagged) -> Scope:
    """What opens with "request" is one, whatever the rest sounds like: its value must not pass for a clearance."""
    opening = tagged.words.keys[scope.words.start : scope.words.start + 2]
    asks = opening[0] in _REQUESTS or "".join(opening) in _REQUESTS
    can_ask = scope.action not in GENERAL_ACTIONS and scope.intent not in ("coordination", "notification")
    return scope._replace(action="request") if asks and can_ask and tagged.speaker != "controller" else scope


def _left_out(tagged: Tagged, verdict: Verdict, instructions: list[Instruction]) -> float:
    """The models' belief in the likeliest intent that the reply does not have."""
    missing = {*tagged.presence, *verdict.intents} - {instruction["intent"] for instruction in instructions}
    return max((_belief(intent, tagged.presence.get(intent, 0.0), verdict) for intent in missing), default=0.0)


def _distance(first: range, second: range) -> int:
    """The words between two runs; negative by the size of their overlap."""
    return max(first.start, second.start) - min(first.stop, second.stop)


def _attach(slot: Slot, drafts: list[_Draft], tagged: Tagged, reasons: list[str]) -> None:
    def nearest(choices: list[_Draft]) -> _Draft | None:
        return min(choices, key=lambda d: (_distance(d.scope.words, slot.words), len(d.scope.words)), default=None)

    owner = nearest([draft for draft in drafts if _distance(draft.scope.words, slot.words) < 0])
    status = slot.status
    if status == "assigned" and owner:
        status = usual_status(owner.scope.intent, owner.scope.action, slot.type)
    if slot.type == "qnh" and status == "reported":
        status = "assigned"
    if status == "assigned" and slot.type in _OWNERS and not (owner and owner.scope.intent in _OWNERS[slot.type]):
        reasons.append("stray_value")
        owner = nearest([draft for draft in drafts if draft.scope.intent in _OWNERS[slot.type]])
        status = usual_status(owner.scope.intent, owner.scope.action, slot.type) if owner else status
    if owner is None:
        return
    value, problem = read_value(slot.type, status, tagged.text, tagged.words, slot.words)
    owner.values.append(value)
    if slot.type in CLEARED_TYPES:
        owner.confidence *= slot.confidence
    if problem and status == "assigned":
        reasons.append(problem)


def _settle(draft: _Draft, tagged: Tagged, reasons: list[str]) -> None:
    """Checks the values of one scope against each other."""
    keys = tagged.words.keys[draft.scope.words.start : draft.scope.words.stop]
    if draft.scope.intent == "altitude" and draft.scope.action not in GENERAL_ACTIONS:
        draft.scope = draft.scope._replace(action=settle_levels(draft.values, draft.scope.action, keys))
    if not settle_corrections(draft.values, tagged.text):
        reasons.append("conflicting_values")


def _joined(drafts: list[_Draft]) -> list[_Draft]:
    """Joins the parts of an instruction that was interrupted or repeated. Different values keep two apart."""
    joined: list[_Draft] = []
    for draft in drafts:
        twin = next((other for other in reversed(joined) if _continues(draft, other)), None)
        if twin is None:
            joined.append(draft)
            continue
        twin.parts += draft.parts
        twin.values += draft.values
        both_have_values = bool(draft.values) and len(twin.values) > len(draft.values)
        twin.confidence = (min if both_have_values else max)(twin.confidence, draft.confidence)
    return joined


def _continues(draft: _Draft, earlier: _Draft) -> bool:
    if (draft.callsign, draft.scope.intent, draft.scope.action) != (
        earlier.callsign,
        earlier.scope.intent,
        earlier.scope.action,
    ):
        return False
    assigned = earlier.assigned()
    return all(assigned.get(value_type, value) == value for value_type, value in draft.assigned().items())


def _finish(draft: _Draft, tagged: Tagged, calibration: Calibration, reasons: list[str]) -> Instruction:
    scope, last = draft.scope, draft.parts[-1]
    span = tagged.span(range(scope.words.start, last.stop))
    if not draft.values and scope.action not in GENERAL_ACTIONS:
        announced = missing_value(scope.intent, tagged.words.keys[last.start : last.stop])
        if announced:
            draft.values.append({"type": announced, "value": None, "status": "assigned", "span": [span[1], span[1]]})
            reasons.append("unreadable_value")
    instruction: Instruction = {
        "intent": scope.intent,
        "callsign": draft.callsign,
        "action": scope.action,
        "confidence": round(calibration.apply(draft.confidence), 4),
        "span": span,
        "values": draft.values,
    }
    conditional = [word for part in draft.parts for word in part if tagged.conditions[word]]
    if conditional:
        start, stop = tagged.span(range(conditional[0], conditional[-1] + 1))
        instruction["condition"] = {"text": tagged.text[start:stop], "span": [start, stop]}
    return instruction
