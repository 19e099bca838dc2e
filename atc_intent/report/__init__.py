"""The outputs of `review`. Each takes a log one transmission at a time, so memory stays flat."""

from typing import NamedTuple, Protocol

from atc_intent_client import Reply
from atc_intent_client.following import Finding, Heard


class Entry(NamedTuple):
    reply: Reply
    heard: Heard
    time: float | None
    recording: str | None


class Report(Protocol):
    def add(self, entry: Entry) -> None: ...

    def finish(self, findings: list[Finding]) -> None:
        """Takes what the end of the log left unanswered or uncorrected."""
