"""Which call signs a short one may stand for. The server shares this, so it needs only the standard library."""

import re
from collections.abc import Iterable
from functools import lru_cache

# The airline's designator, which a registration or a bare flight number lacks, and the rest.
Parts = tuple[str, str]
_FLIGHT = re.compile(r"([A-Z]{3})(\d[0-9A-Z]*)")


@lru_cache(maxsize=1024)
def split(written: str) -> Parts:
    flight = _FLIGHT.fullmatch(written)
    return (flight[1], flight[2]) if flight else ("", written)


def is_short_for(heard: Parts, full: Parts) -> bool:
    """Whether `heard` may stand for `full`. A flight number is only ever matched whole."""
    (heard_airline, short), (airline, whole) = heard, full
    if airline:
        return short == whole and heard_airline in ("", airline)
    if heard_airline or len(short) < 2:
        return False
    # A registration keeps its last characters, with or without its first.
    return whole.endswith(short) or (len(short) > 2 and short[0] == whole[0] and whole[1:].endswith(short[1:]))


def candidates(heard: Parts, on_frequency: Iterable[str]) -> list[str]:
    listed = list(dict.fromkeys(on_frequency))
    if "".join(heard) in listed:
        return ["".join(heard)]
    return [written for written in listed if is_short_for(heard, split(written))]
