"""The reply for one transmission. reply.schema.json says the same for other languages."""

from typing import NotRequired, TypedDict

# Characters of the text as sent: [first, one past the last].
Span = list[int]


class Value(TypedDict):
    type: str
    value: int | float | str | list[str] | dict[str, int | None] | None
    unit: NotRequired[str]
    limit: NotRequired[str]
    status: str
    span: Span


class Condition(TypedDict):
    text: str
    span: Span


class Instruction(TypedDict):
    intent: str
    callsign: str | None
    action: str
    confidence: float
    span: Span
    condition: NotRequired[Condition]
    values: list[Value]


class Aircraft(TypedDict):
    callsign: str
    span: Span
    # The spoken name of an airline that the telephony table lacks.
    telephony: NotRequired[str]
    # What was said, where CALLSIGNS completed it.
    heard: NotRequired[str]


class Error(TypedDict):
    code: str
    message: str


class Reply(TypedDict, total=False):
    """Has `text`, `schema` and `release`, and then either `error` or all the other keys."""

    text: str
    schema: int
    release: int
    error: Error
    route: str
    speaker: str
    review: bool
    review_reasons: list[str]
    callsigns: list[str]
    aircraft: list[Aircraft]
    intents: list[str]
    phases: list[str]
    disregard: bool
    instructions: list[Instruction]
