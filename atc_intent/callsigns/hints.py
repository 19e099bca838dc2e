"""Completes a short or garbled call sign from the aircraft on frequency."""

import re
from collections.abc import Iterable

from atc_intent.callsigns.spoken import Callsign
from atc_intent_client import callsigns as matching

_LISTED = re.compile(r"[0-9A-Z]{1,10}")


def parse_hints(listed: str) -> list[str]:
    callsigns = re.findall(r"[^\s,;]+", listed.upper().replace("-", ""))
    for callsign in callsigns:
        if not _LISTED.fullmatch(callsign):
            raise ValueError(
                f"CALLSIGNS must hold written call signs such as BAW42A, parted by spaces; got {callsign[:20]!r}"
            )
    return callsigns


def as_callsign(written: str) -> Callsign:
    return Callsign(*matching.split(written))


def is_short_for(heard: Callsign, full: Callsign) -> bool:
    return matching.is_short_for(heard[:2], full[:2])


def candidates(heard: Callsign, on_frequency: Iterable[str]) -> list[str]:
    return matching.candidates(heard[:2], on_frequency)
