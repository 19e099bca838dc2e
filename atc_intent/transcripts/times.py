"""Turns a time, as logs write it, into seconds."""

import math
import re
from datetime import UTC, datetime

_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)\s*(?:([ap])m|z|utc)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)[T ]+(\d\d?)(:.+?)(?: ?UTC)?")
_FORMS = "write seconds (75.5), HH:MM:SS or 2024-03-01T14:05:09"


def to_seconds(value: object) -> float:
    """A ValueError's message continues a sentence that begins with the value."""
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        if "," in text and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ValueError(f"is ambiguous, as its comma may mark decimals or thousands: {_FORMS}")
        if math.isfinite(seconds := float(text.replace(",", "."))):
            return seconds
    elif clock := _CLOCK.fullmatch(text):
        return _clock_seconds(*clock.groups())
    elif date := _YEAR_FIRST.fullmatch(text):
        try:
            moment = datetime.fromisoformat("{}-{:0>2}-{:0>2}T{:0>2}{}".format(*date.groups()))
        except ValueError:
            raise ValueError(f"is not a date and time: {_FORMS}") from None
        # Air traffic control keeps UTC, and the reader's own zone must not change the result.
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise ValueError(f"cannot be read as a time: {_FORMS}")


def _clock_seconds(hours: str | None, minutes: str, seconds: str, half: str | None) -> float:
    if hours is None and (half or seconds.isdecimal()):
        raise ValueError(f"is ambiguous, as it may be hours and minutes or minutes and seconds: {_FORMS}")
    if hours and int(minutes) > 59:
        raise ValueError(f"has more than 59 minutes: {_FORMS}")
    hour = int(hours or 0)
    if half:
        hour = hour % 12 + 12 * (half.lower() == "p")
    return hour * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
