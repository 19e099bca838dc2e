"""From a slot that the models found to a typed value."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from atc_intent.values.context import read_context
from atc_intent.values.numbers import POINTS, is_numeric
from atc_intent.values.quantities import READERS, ImpossibleError, Reading, Said, UnreadableError
from atc_intent.words import HAN, Words

if TYPE_CHECKING:
    from atc_intent_client.reply import Value

_NUMBERS = frozenset(
    ("altitude", "heading", "relative_turn", "speed", "vertical_rate", "frequency", "squawk", "qnh", "offset")
)
_ENGLISH_LEVEL_WORDS = frozenset(("climb", "climbing", "descend", "descending", "maintain", "maintaining", "passing"))
# How an instruction ends when the value that it announced never came.
_ANNOUNCEMENTS = {
    "altitude": (
        "altitude",
        re.compile(r"(flight level|fl|(climb|descend)\w* (to|level|to level|and maintain|altitude)|到)$"),
    ),
    "heading": ("heading", re.compile(r"((left|right|fly|turn) heading|[左右] 转 航 向)$")),
    "speed": ("speed", re.compile(r"((speed|reduce|increase) to|[速] 到)$")),
    "radar_identification": ("squawk", re.compile(r"squawk(ing)?$")),
    "notification": ("qnh", re.compile(r"(qnh|altimeter)$")),
    "handover": ("frequency", re.compile(r"contact .* on$")),
}


def read_value(value_type: str, status: str, text: str, words: Words, run: range) -> tuple[Value, str | None]:
    """The value, and the reason to review it if it cannot be read."""
    keys, spans = words
    start, stop = run.start, run.stop
    if value_type in _NUMBERS:
        start, stop = _number_within(keys, start, stop)
        start -= value_type in ("speed", "frequency") and start > 0 and keys[start - 1] in POINTS
    # A squawk has four digits, so a "for" before three is its first.
    if value_type == "squawk" and stop - start == 3 and keys[:start][-2:] == ["squawk", "for"]:
        start -= 1
    context = read_context(value_type, keys, start, stop)
    span = [spans[start - context.before][0], spans[stop + context.after - 1][1]]
    value: Value = {"type": value_type, "value": None, "status": status, "span": span}
    mandarin = _in_mandarin(text, keys[max(0, start - 3) : stop])
    written = text[spans[start][0] : spans[stop - 1][1]]
    said = Said(keys[start:stop], written, context.unit, mandarin, status == "assigned", start == 0, stop == len(keys))
    try:
        value["value"], unit = _read(value_type, said)
    except UnreadableError as problem:
        return value, problem.reason
    if unit:
        value["unit"] = unit
    if context.limit:
        value["limit"] = context.limit
    return value, None


def _read(value_type: str, said: Said) -> tuple[Reading, str | None]:
    """A value that is said twice in a row, the second time perhaps cut off, is one value."""
    try:
        return READERS[value_type](said)
    except ImpossibleError:
        keys = said.keys
        size = next((size for size in range(2, len(keys) - 1) if keys[size:] == keys[:-size]), None)
        if size is None:
            raise
        return READERS[value_type](said._replace(keys=keys[:size]))


def _in_mandarin(text: str, keys: list[str]) -> bool:
    """A line may switch language, so the words that lead up to a value count before the rest."""
    return not text.isascii() and _ENGLISH_LEVEL_WORDS.isdisjoint(keys) and HAN.search(text) is not None


def _number_within(keys: list[str], start: int, stop: int) -> tuple[int, int]:
    """Sheds the words that a span caught beside its number."""
    inside = [index for index in range(start, stop) if is_numeric(keys[index])]
    return (inside[0], inside[-1] + 1) if inside else (start, stop)


def missing_value(intent: str, keys: list[str]) -> str | None:
    """The type of value that these last words of an instruction announce."""
    if intent not in _ANNOUNCEMENTS:
        return None
    value_type, ending = _ANNOUNCEMENTS[intent]
    return value_type if ending.search(" ".join(key for key in keys if key.isalnum() and key != "uh")) else None
