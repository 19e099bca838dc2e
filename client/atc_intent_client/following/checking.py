"""The pilot's side: gives a readback its verdict, and closes what it answers."""

from atc_intent_client.following.comparing import compare, describe, worst
from atc_intent_client.following.items import GO_AROUND
from atc_intent_client.following.orders import Order
from atc_intent_client.following.pairing import Call, Pair
from atc_intent_client.following.results import Finding, Problem, Readback, finding

# A controller changes a level or a heading at any time, and these only with a "correction".
_SELDOM_AMENDED = frozenset(("runway", "frequency", "squawk", "qnh"))


def check(call: Call, paired: Pair, orders: list[Order], findings: list[Finding]) -> Readback | None:
    """Updates `orders` and adds to `findings`."""
    order = paired.order
    fits = order.repeated_in(call.items) or order.shares_topic(call.items)
    goes_around = any(item.value == GO_AROUND for item in call.items) and not order.repeated_in(call.items)
    if goes_around or (not fits and (call.asks or not any(item.required for item in order.items))):
        # "Say again", "unable" and "going around" are answers, and so is "wilco" where nothing must be read back.
        order.answered, order.only_acknowledged = True, False
        return None
    # One readback may answer several transmissions.
    own = [other for other in orders if other.flight and other.flight is order.flight and not other.tentative]
    answered = [order, *(other for other in own if other is not order and other.shares_topic(call.items))]
    faults = compare([item for other in answered for item in other.items], call.items)
    problems = _weighed(list(faults.values()), call, paired)
    verdict = worst(problems)
    # If this was the controller repeating after all, the real readback is still to come.
    closes = verdict != "wrong_aircraft" and not call.may_be_controller
    # Later, and with other values, it is more likely another aircraft's.
    is_foreign = paired.loose and call.age_of(order) > 1 and not any(i.required for i in order.repeated_in(call.items))
    repeats_nothing = not fits or is_foreign
    for other in answered:
        other.only_acknowledged = repeats_nothing and (other.only_acknowledged or not other.answered)
        other.answered, other.moment = True, call.moment
        other.doubted |= call.may_be_controller and verdict == "uncertain"
        if closes:
            other.items = [item for item in other.items if item in faults]
            if other.disputed.isdisjoint(item.topic for item in other.items):
                findings += other.settle("corrected", "then read back rightly", call.quote)
    if verdict != "ok":
        message = "; ".join(map(describe, sorted(problems, key=lambda problem: problem["verdict"] != verdict)))
        findings.append(finding(verdict, order.callsign, message, order.quote, call.quote))
    if verdict == "mismatch":
        order.tentative = False
        order.error, order.disputed = findings[-1], {p["item"] for p in problems if p["verdict"] == verdict}
    elif verdict == "wrong_aircraft":
        order.error, order.disputed = findings[-1], {item.topic for item in order.items}
    orders[:] = [other for other in orders if other.items or other.error]
    line = order.quote["line"]
    return {"verdict": verdict, "callsign": order.callsign, "instruction_line": line, "problems": problems}


def _weighed(problems: list[Problem], call: Call, paired: Pair) -> list[Problem]:
    """Adds the doubts of the pairing to the differences in the words."""
    for problem in problems:
        may_be_amended = call.may_be_controller and problem["item"] not in _SELDOM_AMENDED
        if (paired.loose or may_be_amended) if problem["heard"] else paired.order.may_be_no_order:
            problem["verdict"] = "uncertain"
    if paired.identity == "ok" or call.aircraft is None:
        return problems
    identity: Problem = {
        "verdict": paired.identity,
        "item": "call_sign",
        "expected": paired.order.callsign or "unknown",
        "heard": call.callsign,
        "span": call.aircraft["span"],
    }
    return [identity, *problems]
