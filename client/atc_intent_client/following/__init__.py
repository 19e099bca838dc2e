"""Follows one frequency from the server's replies: readbacks, clearances and flight phases."""

from atc_intent_client.following.frequency import Frequency
from atc_intent_client.following.results import Finding, Heard, Readback
from atc_intent_client.following.roster import Flight

__all__ = ["Finding", "Flight", "Frequency", "Heard", "Readback"]
