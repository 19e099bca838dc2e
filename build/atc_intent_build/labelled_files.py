"""Reads a user's labelled transmissions. docs/training.md gives the format."""

import json
import re
from typing import Any

from atc_intent.labels import ACTIONS_OF, INTENTS, NONE, SLOTS, SPEAKERS, STATUSES, usual_status
from atc_intent.recogniser import MAX_CHARACTERS
from atc_intent.transcripts import Record, read_records
from atc_intent.words import Span
from atc_intent_build.examples import Example, ScopeLabel, SlotLabel, one_of

_PROBLEMS_SHOWN = 20


def read_examples(source: str, *, encoding: str = "utf-8") -> list[Example]:
    examples, problems = [], []
    for record in read_records(source, encoding=encoding):
        try:
            examples.append(_example(record))
        except KeyError as missing:
            problems.append(f"{source}, line {record.line}: {missing} is missing")
        except (ValueError, TypeError, AttributeError) as problem:
            problems.append(f"{source}, line {record.line}: {problem}")
    if problems:
        more = [f"and {len(problems) - _PROBLEMS_SHOWN} more"] * (len(problems) > _PROBLEMS_SHOWN)
        raise ValueError("\n".join(problems[:_PROBLEMS_SHOWN] + more))
    if not examples:
        raise ValueError(f"{source} has no transmissions")
    return examples


def _example(record: Record) -> Example:
    text, fields = record.text, record.fields
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    speaker = one_of(fields["speaker"].strip().lower(), SPEAKERS, "speaker") if fields.get("speaker") else None
    if fields.get("scopes") in (None, ""):
        return Example(
            text, _intents(fields["intent"] if "intent" in fields else fields["intents"]), speaker, line=record.line
        )
    scopes = sorted(_scope(entry, text) for entry in _entries(fields["scopes"]))
    intents = list(dict.fromkeys(scope.intent for scope in scopes))
    if "intents" in fields and set(_intents(fields["intents"])) != set(intents):
        raise ValueError(f"intents and scopes disagree: the scopes have {', '.join(intents) or 'no intent'}")
    slots = [_slot(entry, text, scopes) for entry in _entries(fields.get("slots"))]
    conditions = [_span(entry, text) for entry in _entries(fields.get("conditions"))]
    return Example(text, intents, speaker, scopes, slots, conditions, record.line)


def _entries(field: Any) -> list[Any]:
    """A list, which a spreadsheet cell holds as JSON."""
    return (json.loads(field) if isinstance(field, str) else field) if field else []


def _intents(field: str | list[str]) -> list[str]:
    # A cell may hold a list as Python prints it, or names parted by any usual mark.
    names = re.findall(r"[^\s,;|#+\[\]'\"，；、]+", field) if isinstance(field, str) else field
    return list(dict.fromkeys(one_of(name.lower(), INTENTS, "intent") for name in names if name.lower() != NONE))


def _span(entry: dict[str, Any], text: str) -> Span:
    start, end = entry["span"]
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)):
        raise ValueError(f"span {entry['span']} is not inside the text, which has {len(text)} characters")
    return start, end


def _scope(entry: dict[str, Any], text: str) -> ScopeLabel:
    intent = one_of(entry["intent"], INTENTS, "intent")
    return ScopeLabel(_span(entry, text), intent, one_of(entry["action"], ACTIONS_OF[intent], f"action of {intent}"))


def _slot(entry: dict[str, Any], text: str, scopes: list[ScopeLabel]) -> SlotLabel:
    span, slot_type = _span(entry, text), one_of(entry["type"], SLOTS, "slot type")
    around = (usual_status(s.intent, s.action, slot_type) for s in scopes if s.span[0] <= span[0] < s.span[1])
    usual = "assigned" if slot_type == "callsign" else next(around, "reported")
    return SlotLabel(span, slot_type, one_of(entry.get("status", usual), STATUSES, "status"))
