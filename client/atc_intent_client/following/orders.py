"""Instructions that wait for a readback, or for a correction."""

from dataclasses import dataclass, field

from atc_intent_client.following.comparing import agrees
from atc_intent_client.following.items import Item
from atc_intent_client.following.results import Finding, Kind, Quote, finding
from atc_intent_client.following.roster import Flight, Moment
from atc_intent_client.reply import Instruction


@dataclass(slots=True, eq=False)
class Order:
    """What one transmission told one aircraft. `items` are those that were not yet read back rightly."""

    flight: Flight | None
    instructions: list[Instruction]
    items: list[Item]
    quote: Quote
    # When it was given, or last answered.
    moment: Moment
    # Taken for a pilot's words that answer nothing, which an instruction without its call sign often is.
    tentative: bool = False
    answered: bool = False
    # Its only answer was a "roger", a call sign, or words that may be another's: no readback.
    only_acknowledged: bool = False
    # What followed was a wrong readback or an amendment, so nobody knows which values stand.
    doubted: bool = False
    # A wrong readback that stands, and the topics that it is about.
    error: Finding | None = None
    disputed: set[str] = field(default_factory=set)

    @property
    def callsign(self) -> str | None:
        return self.flight.callsign if self.flight else None

    @property
    def has_code(self) -> bool:
        """Pilots state levels, headings and speeds unasked, and codes only to read them back."""
        return any(item.topic in ("squawk", "qnh", "frequency") for item in self.items)

    @property
    def may_be_no_order(self) -> bool:
        return self.tentative and not self.has_code

    @property
    def loose(self) -> bool:
        return self.doubted or self.may_be_no_order

    def repeated_in(self, said: list[Item]) -> list[Item]:
        return [item for item in self.items if any(agrees(item, other) for other in said)]

    def shares_topic(self, said: list[Item]) -> bool:
        topics = {item.topic for item in said if item.assigned} - {"intent"}
        return any(item.topic in topics for item in self.items)

    def give_to(self, flight: Flight) -> None:
        self.flight, flight.replaced = flight, (self.moment, dict(flight.clearances))
        for instruction in self.instructions:
            if instruction["action"] == "cancel":
                on_runway = instruction["intent"] in ("takeoff", "landing_clearance", "enter_runway")
                flight.clearances.pop("runway_use" if on_runway else instruction["intent"], None)
            elif instruction["action"] in ("direct", "approach"):
                flight.clearances.pop("heading", None)
        flight.clearances.update((item.topic, str(item)) for item in self.items if item.required)

    def settle(self, kind: Kind, outcome: str, *quotes: Quote) -> list[Finding]:
        """Says what became of the wrong readback, if there was one."""
        error, self.error, self.disputed = self.error, None, set()
        if error is None:
            return []
        return [finding(kind, self.callsign, f"{error['message']}; {outcome}", *error["evidence"], *quotes)]

    def lapse(self) -> list[Finding]:
        owed = [item for item in self.items if item.required and item.confidence >= 0.5]
        owed = owed or [item for item in self.items if item.topic == "intent" and item.sure and self.flight]
        if (self.answered and not self.only_acknowledged) or self.tentative or self.error or not owed:
            return self.settle("uncorrected", "nobody corrected it")
        start, stop = min(i["span"][0] for i in self.instructions), max(i["span"][1] for i in self.instructions)
        return [finding("no_readback", self.callsign, f'no readback of "{self.quote["text"][start:stop]}"', self.quote)]
