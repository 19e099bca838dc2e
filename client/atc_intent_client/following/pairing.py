"""Finds the instruction that a transmission answers."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from atc_intent_client.callsigns import split
from atc_intent_client.following.comparing import compare
from atc_intent_client.following.echoes import is_echo
from atc_intent_client.following.items import NAMES, SURE_ABOVE, Item, asks
from atc_intent_client.following.likeness import are_similar, is_garbled
from atc_intent_client.following.orders import Order
from atc_intent_client.following.results import Quote, Verdict
from atc_intent_client.following.roster import Flight, Moment
from atc_intent_client.reply import Aircraft, Reply

_CORRECTS = re.compile(r"negative|correction|i say again|disregard|更正|不对|错误|错了|重复|不是", re.IGNORECASE)
_CONFIRMS = re.compile(r"\bcorrect\b|正确", re.IGNORECASE)
_ACKNOWLEDGES = re.compile(r"\b(roger|wilco|copied|copy|ok|okay|thank|bye)|收到|明白|好的|再见", re.IGNORECASE)


@dataclass(slots=True)
class Call:
    """A transmission. `flights` are the known aircraft that the call sign in `aircraft` may mean."""

    reply: Reply
    quote: Quote
    moment: Moment
    role: str
    role_is_given: bool
    aircraft: Aircraft | None
    flights: list[Flight]
    items: list[Item]

    @property
    def callsign(self) -> str | None:
        return self.aircraft["callsign"] if self.aircraft else None

    @property
    def corrects(self) -> bool:
        return _CORRECTS.search(self.reply["text"]) is not None

    @property
    def asks(self) -> bool:
        return any(asks(i) or i["action"] == "standby" for i in self.reply["instructions"])

    @property
    def named_first(self) -> bool:
        """Controllers, and pilots who check in, start with the call sign. Readbacks end with it."""
        starts = [instruction["span"][0] for instruction in self.reply["instructions"]]
        return self.aircraft is not None and self.aircraft["span"][0] <= min(starts, default=len(self.reply["text"]))

    @property
    def may_be_controller(self) -> bool:
        return self.role == "controller" and self.named_first and bool(self.items)

    def age_of(self, order: Order) -> int:
        return self.moment.number - order.moment.number


class Pair(NamedTuple):
    order: Order
    # What the call sign alone makes of the readback.
    identity: Verdict = "ok"
    # Whether this may be no readback of that order, so that a difference proves nothing.
    loose: bool = False


def pair(call: Call, orders: list[Order]) -> Pair | None:
    if call.role == "controller":
        # A word-for-word readback sounds like the controller, so here the context outweighs the models.
        orders = [order for order in orders if _may_be_repeated(call, order)]
    elif call.named_first:
        # A later report, or the check-in with the next unit, repeats a clearance without reading it back.
        orders = [order for order in orders if call.age_of(order) <= 2]
    own = [order for order in reversed(orders) if _may_be_for(call, order)]
    identity: Verdict = "uncertain" if len(call.flights) > 1 else "ok"
    if fitting := [order for order in own if _values_repeated(call, order)]:
        return Pair(fitting[0], identity, loose=fitting[0].loose)
    if taken := _taken_from_another(call, [order for order in reversed(orders) if order not in own]):
        return taken
    for order in own:
        age, waits = call.age_of(order), not order.answered and not order.tentative
        # Only a readback repeats an instruction and ends with the call sign.
        signed = age == 1 and call.callsign is not None and not call.named_first and not order.may_be_no_order
        named = order.flight is not None and call.callsign is not None and not order.tentative
        certain = named or (age == 1 and (not order.answered or order.error is not None))
        if order.shares_topic(call.items) and (certain or age <= (3 if waits else 1)):
            checks_in = order.flight not in call.flights and call.named_first and not order.has_code
            return Pair(order, identity, loose=order.loose or checks_in or not certain)
        # With no call sign and only values of its own, it is more likely the rest of the instruction.
        goes_on = call.callsign is None and any((i.words or i.topic == "fix") and i.assigned for i in call.items)
        if (
            (waits or (signed and not order.answered))
            and age <= 2
            and certain
            and not goes_on
            and order.repeated_in(call.items)
        ):
            return Pair(order, identity)
    for order in own:
        if not order.answered and not order.tentative and _acknowledges(call, order):
            return Pair(order, identity, loose=True)
    return _misread_by_a_namesake(call, orders[-1]) if orders and not own else None


def _misread_by_a_namesake(call: Call, order: Order) -> Pair | None:
    """With both the call sign and the value a little off, neither alone would pair them."""
    at_once = call.age_of(order) == 1 and not order.answered and not order.tentative and not call.named_first
    alike = call.callsign and order.callsign and are_similar(call.callsign, order.callsign)
    return Pair(order, "uncertain") if at_once and alike and order.shares_topic(call.items) else None


def _may_be_repeated(call: Call, order: Order) -> bool:
    """Whether words that sound like the controller's may be this order's readback."""
    if call.role_is_given or order.answered or call.age_of(order) > 1 or call.corrects:
        return False
    if order.tentative:
        # The models have the two speakers the wrong way round.
        return order.has_code and call.callsign is not None and not call.named_first
    instructions = call.reply["instructions"]
    if any(value["type"] == "wind" for instruction in instructions for value in instruction["values"]):
        return False
    if not call.named_first or not instructions:
        return not _CONFIRMS.search(call.reply["text"])
    # With the call sign first, only its brevity tells a readback from the next instruction.
    return (
        order.flight in call.flights
        and len(call.reply["text"]) < len(order.quote["text"])
        and {i["intent"] for i in instructions} <= {i["intent"] for i in order.instructions}
        and order.shares_topic(call.items)
    )


def _may_be_for(call: Call, order: Order) -> bool:
    if order.flight is None or call.callsign is None or order.flight in call.flights:
        return True
    if not call.flights and len(call.callsign) < 3:
        return True  # The stump of a call sign, perhaps with the last digit of a value.
    both_known = call.flights and split(order.flight.callsign)[0]
    return not both_known and is_garbled(call.callsign, order.flight.callsign)


def _acknowledges(call: Call, order: Order) -> bool:
    """A "roger" or a "say again" answers only what was just said. Talk of something else answers nothing."""
    named = call.callsign is not None and order.flight is not None
    if call.age_of(order) > 1 + named:
        return False
    if call.asks:
        return call.role != "controller" and (named or call.callsign is None)
    told = {instruction["intent"] for instruction in order.instructions} - {"notification"}
    strays = any(i["confidence"] >= SURE_ABOVE and i["intent"] not in told for i in call.reply["instructions"])
    if _ACKNOWLEDGES.search(call.reply["text"]):
        return named or not strays
    # What is left of a readback may be no more than the end of the call sign, or of the verb.
    is_scrap = call.role != "controller" and not call.items and is_echo(call.reply["text"], order.quote["text"])
    return (named or is_scrap) and not strays


def _values_repeated(call: Call, order: Order) -> bool:
    """Two unrelated instructions often share an intent or a direction, and seldom a value."""
    said = [item for item in call.items if item.assigned or call.age_of(order) == 1]
    return any(item.required or item.topic in NAMES for item in order.repeated_in(said))


def _taken_from_another(call: Call, others: list[Order]) -> Pair | None:
    for order in others:
        if order.answered or order.tentative or call.age_of(order) > 2 or not _values_repeated(call, order):
            continue
        if any(problem["verdict"] == "mismatch" for problem in compare(order.items, call.items).values()):
            continue
        values = [item for item in order.repeated_in(call.items) if item.required]
        if not values and not any(item.topic == "fix" for item in order.repeated_in(call.items)):
            continue  # Many aircraft take the same taxiways.
        if not call.flights and call.named_first and any(not item.assigned for item in call.items):
            continue  # A newcomer that checks in with the same level.
        held = any(all(f.clearances.get(item.topic) == str(item) for item in values) for f in call.flights)
        if held and call.named_first:
            continue  # It reports a clearance of its own.
        assert call.callsign and order.callsign
        # A call sign that nobody has used before may be a slip of the tongue or of the transcriber.
        stranger = not call.flights and (
            are_similar(call.callsign, order.callsign)
            or call.callsign.isdecimal()
            or call.named_first
            or ("doubtful_callsign" in call.reply["review_reasons"] and not split(call.callsign)[0])
        )
        # A stump of a call sign rules out only an aircraft that is known by its whole one.
        too_short = len(order.callsign) < 3 and not (call.flights and split(call.callsign)[0])
        same = not split(order.callsign)[0] and call.callsign.endswith(order.callsign)
        return Pair(order, "uncertain" if stranger or too_short or same else "wrong_aircraft")
    return None
