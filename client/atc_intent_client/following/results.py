"""What following a frequency gives back. All of it is plain JSON."""

from typing import Literal, TypedDict

from atc_intent_client.reply import Span

Verdict = Literal["ok", "mismatch", "incomplete", "wrong_aircraft", "uncertain"]
Kind = Literal[
    "uncorrected",
    "mismatch",
    "wrong_aircraft",
    "no_readback",
    "incomplete",
    "similar_callsigns",
    "uncertain",
    "corrected",
]


class Problem(TypedDict):
    """`heard` and `span`, which is in the readback's text, are None for an item that was left out."""

    verdict: Verdict
    item: str
    expected: str
    heard: str | None
    span: Span | None


class Readback(TypedDict):
    verdict: Verdict
    # The aircraft that the instruction was for, and its line.
    callsign: str | None
    instruction_line: int
    problems: list[Problem]


class Quote(TypedDict):
    line: int
    text: str


class Finding(TypedDict):
    """`line` is the transmission that it is about, which may be earlier than the one that brought it to light."""

    kind: Kind
    line: int
    callsign: str | None
    message: str
    evidence: list[Quote]


class Heard(TypedDict):
    """One transmission in the light of those before it."""

    line: int
    role: str
    flights: list[str]
    flight_phases: list[str]
    readback: Readback | None
    findings: list[Finding]


def finding(kind: Kind, callsign: str | None, message: str, *evidence: Quote) -> Finding:
    """A finding about the last of `evidence`."""
    return {
        "kind": kind,
        "line": evidence[-1]["line"],
        "callsign": callsign,
        "message": message,
        "evidence": [*evidence],
    }
