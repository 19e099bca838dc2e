"""The controller's side: opens orders, and corrects, replaces or withdraws earlier ones."""

from atc_intent_client.following.items import Item, items_of
from atc_intent_client.following.orders import Order
from atc_intent_client.following.pairing import Call
from atc_intent_client.following.results import Finding
from atc_intent_client.following.roster import Flight

_CORRECTED = "the controller corrected it"


def instruct(call: Call, named: dict[str, Flight | None], orders: list[Order], findings: list[Finding]) -> None:
    """Updates `orders` and adds to `findings`. `named` has the aircraft of each call sign in the transmission."""
    # A pilot names a frequency only to read it back, and this answers nothing.
    hands_over = call.named_first and not call.role_is_given and any(i.topic == "frequency" for i in call.items)
    tentative = call.role != "controller" and not hands_over
    if tentative and (call.role_is_given or (call.callsign and not call.named_first)):
        return
    for callsign, flight in named.items() or [("", None)]:
        instructions, said = call.reply["instructions"], call.items
        if len(named) > 1:
            instructions = [instruction for instruction in instructions if instruction["callsign"] == callsign]
            said = [item for instruction in instructions for item in items_of(instruction, call.reply["text"])]
        if not tentative:
            flight = _supersede(call, flight, said, orders, findings)
        # An echo of an earlier order has no span, and orders nothing anew.
        if items := [item for item in said if item.assigned and item.span[1]]:
            orders.append(Order(flight, instructions, items, call.quote, call.moment, tentative))
            if flight and not tentative:
                orders[-1].give_to(flight)


def _supersede(
    call: Call, flight: Flight | None, said: list[Item], orders: list[Order], findings: list[Finding]
) -> Flight | None:
    """Returns the aircraft meant."""
    orders[:] = [order for order in orders if not order.tentative]
    earlier = [order for order in orders if flight and order.flight is flight]
    for order in orders:
        # The reply to a wrong readback may name nobody, or the aircraft that took the instruction.
        at_once = call.age_of(order) == 1 and (order.error or call.corrects or call.reply["disregard"])
        if at_once and call.callsign is None:
            flight, earlier = order.flight, [order]
        elif at_once and order.error and order.error["kind"] == "wrong_aircraft" and call.corrects:
            findings += order.settle("corrected", _CORRECTED, call.quote)
    if call.reply["disregard"]:
        if earlier:
            orders.remove(earlier[-1])
            findings += earlier.pop().settle("corrected", "the controller withdrew it", call.quote)
        if flight:
            flight.withdraw(call.moment)
    topics, intents = {item.topic for item in said if item.assigned}, {item.intent for item in said}
    for order in earlier:
        repeated = order.repeated_in(said)
        if order.error and (call.corrects or order.disputed & (topics | {item.topic for item in repeated})):
            findings += order.settle("corrected", _CORRECTED, call.quote)
        stale = [i for i in order.items if (i.intent in intents if i.topic == "intent" else i.topic in topics)]
        if not order.answered and not call.corrects and any(i.required and i not in repeated for i in stale):
            findings += order.lapse()
            order.answered, order.only_acknowledged = True, False
        order.items = [item for item in order.items if item not in stale]
    return flight
