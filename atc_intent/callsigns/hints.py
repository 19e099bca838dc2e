"""Completes a short or garbled call sign from the aircraft on frequency."""

import re
from collections.abc import Iterable

from atc_intent.callsigns.spoken import Callsign

_FLIGHT = re.compile(r"([A-Z]{3})(\d[0-9A-Z]*)")
_LISTED = re.compile(r"[0-9A-Z]{2,10}")


def parse_hints(listed: str) -> list[str]:
    callsigns = re.split(r"[\s,;]+", listed.strip(" \t\r\n,;").upper().replace("-", "")) if listed.strip() else []
    for callsign in callsigns:
        if not _LISTED.fullmatch(callsign):
            raise ValueError(
                f"CALLSIGNS must hold written call signs such as BAW42A, parted by spaces; got {callsign[:20]!r}"
            )
    return callsigns


def as_callsign(written: str) -> Callsign:
    flight = _FLIGHT.fullmatch(written)
    return Callsign(flight[1], flight[2]) if flight else Callsign("", written)


def is_short_for(heard: Callsign, full: Callsign) -> bool:
    """Whether `heard` may stand for `full`. A flight number is only ever matched whole."""
    if full.designator:
        return heard.number == full.number and heard.designator in ("", full.designator)
    if heard.designator or len(heard.number) < 2:
        return False
    # A registration keeps its last characters, with or without its first.
    short, whole = heard.number, full.number
    return whole.endswith(short) or (len(short) > 2 and short[0] == whole[0] and whole[1:].endswith(short[1:]))


def candidates(heard: Callsign, on_frequency: Iterable[str]) -> list[str]:
    listed = list(dict.fromkeys(on_frequency))
    if heard.written in listed:
        return [heard.written]
    return [written for written in listed if is_short_for(heard, as_callsign(written))]
