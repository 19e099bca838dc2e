"""The aircraft heard recently."""

from dataclasses import dataclass, field
from typing import NamedTuple

from atc_intent_client.callsigns import candidates, is_short_for, split
from atc_intent_client.following.likeness import are_similar
from atc_intent_client.following.results import Quote
from atc_intent_client.reply import Reply

PHASES = ("taxiing", "takeoff_landing", "approach", "cruising")
MAX_FLIGHTS = 100
_REMEMBERED_SECONDS = 1800
_REMEMBERED_TRANSMISSIONS = 300


class Moment(NamedTuple):
    """A log without times is measured in transmissions."""

    number: int
    time: float | None

    def is_past(self, earlier: "Moment", *, seconds: float, transmissions: int) -> bool:
        late = self.time is not None and earlier.time is not None and self.time - earlier.time > seconds
        return late or self.number - earlier.number > transmissions


@dataclass(slots=True, eq=False)
class Flight:
    """`clearances` holds the latest of each kind that the controller gave; `phases` those still possible."""

    callsign: str
    last_heard: Moment
    last_quote: Quote
    clearances: dict[str, str] = field(default_factory=dict)
    phases: list[str] = field(default_factory=lambda: list(PHASES))
    handed_over: bool = False
    # When it was last instructed, and its clearances before that.
    replaced: tuple[Moment, dict[str, str]] | None = None

    def withdraw(self, now: Moment) -> None:
        """A "disregard" undoes the last instruction, read back or not, if that was just now."""
        if self.replaced and not now.is_past(self.replaced[0], seconds=60, transmissions=3):
            self.clearances, self.replaced = self.replaced[1], None

    def narrow(self, reply: Reply) -> None:
        allowed = reply["phases"]
        if self.handed_over:
            # The next unit may work the next phase.
            self.phases = self._neighbours()
        # A flight that has left its phases has most likely moved on by one.
        self.phases = (
            [phase for phase in self.phases if phase in allowed]
            or [phase for phase in self._neighbours() if phase in allowed]
            or list(allowed)
        )

    def _neighbours(self) -> list[str]:
        return [p for n, p in enumerate(PHASES) if any(near in self.phases for near in PHASES[max(n - 1, 0) : n + 2])]


class Roster:
    def __init__(self) -> None:
        # The longest unheard comes first.
        self.flights: dict[str, Flight] = {}

    def find(self, heard: str) -> list[Flight]:
        """The aircraft that a call sign may mean, the latest heard first."""
        if heard in self.flights:
            return [self.flights[heard]]
        parts = split(heard)
        # Both a short and a full form keep the last character, and most of the roster does not share it.
        likely = [callsign for callsign in reversed(self.flights) if callsign[-1] == heard[-1]]
        known = candidates(parts, likely) or [callsign for callsign in likely if is_short_for(split(callsign), parts)]
        return [self.flights[callsign] for callsign in known]

    def note(self, flight: Flight | None, heard: str, now: Moment, quote: Quote) -> Flight:
        """Marks an aircraft, or a new one, as just heard. It keeps the fullest of its call signs."""
        flight = flight or Flight(heard, now, quote)
        self.flights.pop(flight.callsign, None)
        if heard not in self.flights and is_short_for(split(flight.callsign), split(heard)):
            flight.callsign = heard
        flight.last_heard, flight.last_quote = now, quote
        self.flights[flight.callsign] = flight
        return flight

    def similar_to(self, flight: Flight) -> list[Flight]:
        return [
            other
            for other in self.flights.values()
            if other is not flight and not other.handed_over and are_similar(flight.callsign, other.callsign)
        ]

    def forget(self, now: Moment) -> None:
        while oldest := next(iter(self.flights.values()), None):
            stale = now.is_past(oldest.last_heard, seconds=_REMEMBERED_SECONDS, transmissions=_REMEMBERED_TRANSMISSIONS)
            if not stale and len(self.flights) <= MAX_FLIGHTS:
                break
            del self.flights[oldest.callsign]
