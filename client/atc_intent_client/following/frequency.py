"""The state of one frequency."""

import re
from collections.abc import Mapping

from atc_intent_client.callsigns import split
from atc_intent_client.following.checking import check
from atc_intent_client.following.echoes import echoes
from atc_intent_client.following.instructing import instruct
from atc_intent_client.following.items import items_of
from atc_intent_client.following.orders import Order
from atc_intent_client.following.pairing import Call, Pair, pair
from atc_intent_client.following.results import Finding, Heard, Quote, finding
from atc_intent_client.following.roster import Flight, Moment, Roster
from atc_intent_client.reply import Instruction, Reply

# An instruction waits this long for its readback, and a wrong readback for its correction.
WAIT_SECONDS = 45.0
WAIT_TRANSMISSIONS = 6
_ROLES = {
    "pilot": re.compile(r"\b(pilot|crew|aircraft)|飞行员|机组", re.IGNORECASE),
    "controller": re.compile(r"\b(control|atc|tower|ground|approach|radar|cent(er|re))|管制|塔台", re.IGNORECASE),
}


class Frequency:
    """Takes the replies for one frequency, in order. Its memory is bounded. Use it from one thread."""

    def __init__(self, *, wait_seconds: float = WAIT_SECONDS) -> None:
        self._wait_seconds = wait_seconds
        self._roster = Roster()
        self._orders: list[Order] = []
        self._count = 0
        self._recording: str | None = None

    @property
    def flights(self) -> Mapping[str, Flight]:
        """The aircraft heard recently, by their fullest call signs."""
        return self._roster.flights

    def open_instructions(self, callsign: str) -> list[Instruction]:
        """What the aircraft was told and has not yet read back in full."""
        return [
            instruction
            for order in self._orders
            if order.callsign == callsign and not order.tentative
            for instruction in order.instructions
            if any(item.intent == instruction["intent"] for item in order.items)
        ]

    def hear(
        self,
        reply: Reply,
        *,
        time: float | None = None,
        speaker: str | None = None,
        recording: str | None = None,
        line: int | None = None,
    ) -> Heard:
        """`time` is in seconds, and a new `recording` starts afresh. Findings cite `line`, by default a count."""
        findings = self.finish() if recording not in (None, self._recording) else []
        self._recording = self._recording if recording is None else recording
        self._count += 1
        findings += self.expire(time)
        quote: Quote = {"line": self._count if line is None else line, "text": reply["text"]}
        role, readback, flights = "unknown", None, []
        if "error" not in reply:
            call = self._call(reply, quote, Moment(self._count, time), speaker)
            if paired := pair(call, self._orders):
                role, flights = "pilot", self._answering(call, paired, findings)
                readback = check(call, paired, self._orders, findings)
            else:
                callsigns = reply["callsigns"] if call.callsign else []
                named = {heard: self._note(call, heard, findings) for heard in callsigns}
                role, flights = call.role, list(dict.fromkeys(filter(None, named.values())))
                instruct(call, named, self._orders, findings)
            for flight in flights if len(flights) == 1 else ():
                flight.narrow(reply)
                leaves = any(item.topic == "frequency" and item.intent == "handover" for item in call.items)
                flight.handed_over = leaves
        return {
            "line": quote["line"],
            "role": role,
            "flights": [flight.callsign for flight in flights],
            "flight_phases": flights[0].phases if flights else [],
            "readback": readback,
            "findings": findings,
        }

    def expire(self, time: float | None) -> list[Finding]:
        """What is overdue by `time`. `hear` calls this; call it yourself while a live frequency is silent."""
        now = Moment(self._count, time)
        self._roster.forget(now)
        overdue = [
            order
            for order in self._orders
            if now.is_past(order.moment, seconds=self._wait_seconds, transmissions=WAIT_TRANSMISSIONS)
        ]
        self._orders = [order for order in self._orders if order not in overdue]
        return [found for order in overdue for found in order.lapse()]

    def finish(self) -> list[Finding]:
        """Ends the conversation, and gives what was still unanswered or uncorrected."""
        orders, self._orders, self._roster = self._orders, [], Roster()
        return [found for order in orders for found in order.lapse()]

    def _call(self, reply: Reply, quote: Quote, now: Moment, speaker: str | None) -> Call:
        given = next((role for role, names in _ROLES.items() if names.search(speaker)), None) if speaker else None
        items = [item for instruction in reply["instructions"] for item in items_of(instruction, reply["text"])]
        known = [(a, self._roster.find(a["callsign"])) for a in reply["aircraft"] if len(a["callsign"]) > 1]
        clear = [aircraft for aircraft, flights in known if flights or split(aircraft["callsign"])[0]]
        waiting = [item for order in self._orders[-2:] if order.error or not order.answered for item in order.items]
        echoed = echoes(waiting, items, reply["text"], [aircraft["span"] for aircraft in clear])
        items += echoed
        # A bare value is easily taken for a call sign.
        known = [(a, flights) for a, flights in known if a in clear or not echoed]
        aircraft, flights = max(known, key=lambda entry: bool(entry[1]), default=(None, []))
        role = given or reply["speaker"]
        call = Call(reply, quote, now, role, given is not None, aircraft, flights, items)
        if role == "unknown" and call.named_first and any(item.assigned for item in items):
            call.role = "controller"
        return call

    def _note(self, call: Call, heard: str, findings: list[Finding]) -> Flight | None:
        known = self._roster.find(heard)
        if len(known) > 1:
            return None
        flight = self._roster.note(known[0] if known else None, heard, call.moment, call.quote)
        if not known and "doubtful_callsign" not in call.reply["review_reasons"]:
            for other in self._roster.similar_to(flight):
                message = f"{flight.callsign} and {other.callsign} are on the same frequency"
                findings.append(finding("similar_callsigns", flight.callsign, message, other.last_quote, call.quote))
        return flight

    def _answering(self, call: Call, paired: Pair, findings: list[Finding]) -> list[Flight]:
        """The aircraft that reads back. A garbled call sign does not join the roster."""
        order = paired.order
        if call.callsign and (paired.identity == "wrong_aircraft" or order.flight is None):
            flight = self._note(call, call.callsign, findings)
            if flight and order.flight is None:
                order.give_to(flight)
            return [flight] if flight else []
        if order.flight is None:
            return []
        heard = call.callsign if call.callsign and order.flight in call.flights else order.flight.callsign
        return [self._roster.note(order.flight, heard, call.moment, call.quote)]
