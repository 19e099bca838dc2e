"""A labelled transmission, as the generator writes it and as training reads it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from atc_intent.words import Span


class ScopeLabel(NamedTuple):
    span: Span
    intent: str
    action: str


class SlotLabel(NamedTuple):
    span: Span
    type: str
    status: str
    value: str | None = None


@dataclass
class Example:
    """`scopes` is None where only the intents are known."""

    text: str
    intents: list[str]
    speaker: str | None = None
    scopes: list[ScopeLabel] | None = None
    slots: list[SlotLabel] = field(default_factory=list)
    conditions: list[Span] = field(default_factory=list)
    # Where a user's file has it.
    line: int = 0


def one_of(label: str, choices: tuple[str, ...], kind: str) -> str:
    if label not in choices:
        raise ValueError(f"{label!r} is no {kind}; choose from {', '.join(choices)}")
    return label
