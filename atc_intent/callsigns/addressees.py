"""The aircraft of a transmission, and which of them each instruction is for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from atc_intent.callsigns.hints import candidates, is_short_for
from atc_intent.callsigns.spoken import Callsign, read_callsign
from atc_intent.callsigns.telephony import Telephony
from atc_intent.tagging import Tagged
from atc_intent.values.numbers import is_number

if TYPE_CHECKING:
    from atc_intent_client.reply import Aircraft

_DOUBTFUL = 0.7
_NATIONALITY = re.compile(r"\b[A-Za-z]{1,2}-$")


class Addressees:
    def __init__(self, tagged: Tagged, telephony: Telephony, on_frequency: list[str]) -> None:
        self.reasons: list[str] = []
        heard: list[tuple[Callsign, list[int]]] = []
        for slot in tagged.slots:
            if slot.type == "callsign" and slot.status == "assigned":
                words = _with_prefix(slot.words, tagged, telephony)
                span, keys = tagged.span(words), tagged.words.keys[words.start : words.stop]
                callsign = read_callsign(keys, tagged.text[span[0] : span[1]], telephony)
                if callsign and not _is_fragment(callsign, alone=len(keys) == sum(map(str.isalnum, tagged.words.keys))):
                    heard.append((callsign, span))
                if slot.confidence < _DOUBTFUL:
                    self.reasons.append("doubtful_callsign")
        found: dict[str, Aircraft] = {}
        self._mentions: list[tuple[int, str]] = []
        if len(heard) > 1 and heard[-1][1][1] == len(tagged.text) and _is_cut_off(heard[-1][0], heard[0][0]):
            heard.pop()
        for callsign, span in heard:
            fullest = max((c for c, _ in heard if c == callsign or _repeats(callsign, c)), key=lambda c: len(c.written))
            aircraft = self._completed(fullest, span, on_frequency)
            found.setdefault(aircraft["callsign"], aircraft)
            self._mentions.append((span[0], aircraft["callsign"]))
        self.aircraft = list(found.values())

    def _completed(self, callsign: Callsign, span: list[int], on_frequency: list[str]) -> Aircraft:
        aircraft: Aircraft = {"callsign": callsign.written, "span": span}
        if callsign.unknown_name:
            aircraft["telephony"] = callsign.unknown_name
        matches = candidates(callsign, on_frequency) if on_frequency else []
        if len(matches) > 1:
            self.reasons.append("ambiguous_callsign")
        elif matches and matches[0] != callsign.written:
            aircraft["callsign"], aircraft["heard"] = matches[0], callsign.written
        return aircraft

    def of(self, position: int, *, named_last: bool) -> str | None:
        """Controllers name an aircraft before its instructions, and pilots after their readback."""
        before = [callsign for start, callsign in self._mentions if start <= position]
        after = [callsign for start, callsign in self._mentions if start > position]
        return next(iter(after + before[::-1] if named_last else before[::-1] + after), None)


def _with_prefix(words: range, tagged: Tagged, telephony: Telephony) -> range:
    """Takes in what the model left before a call sign: the G of G-ABCD, or an airline whose name is also a place."""
    keys, (start, _) = tagged.words.keys, tagged.span(words)
    if _NATIONALITY.search(tagged.text, max(0, start - 4), start):
        return range(words.start - 1, words.stop)
    free = max((scope.words.stop for scope in tagged.scopes if scope.words.stop <= words.start), default=0)
    number = next((index for index in words if is_number(keys[index])), None)
    if number is not None and not any(words.start in scope.words for scope in tagged.scopes):
        for start in range(max(free, words.start - 3), words.start):
            if telephony.exact("".join(keys[start:number])):
                return range(start, words.stop)
    return words


def _is_fragment(callsign: Callsign, *, alone: bool) -> bool:
    """A few digits with no name could be the end of anything."""
    if callsign.designator or callsign.unknown_name:
        return False
    return len(callsign.number) < (4 if alone and callsign.number.isdecimal() else 2)


def _is_cut_off(last: Callsign, first: Callsign) -> bool:
    return last != first and first.written.startswith(last.written)


def _repeats(short: Callsign, full: Callsign) -> bool:
    """A call sign said twice is often shorter one of the times."""
    return is_short_for(short, full) or (not short.designator and full.number.endswith(short.number))
