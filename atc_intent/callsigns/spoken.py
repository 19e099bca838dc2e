"""From the words of a call sign to its written form."""

import re
from typing import NamedTuple

from atc_intent.callsigns.telephony import Telephony
from atc_intent.values.numbers import LETTERS, SKIPPED, is_number, is_numeric, spell, whole_word

_WEIGHTS = ("heavy", "super", "重", "型")
# Words before a registration that are also some airline's name, or close to one.
_MAKES = frozenset(
    "cessna piper cirrus beech bonanza baron citation gulfstream falcon challenger hawker lear learjet mooney "  # noqa: SIM905
    "diamond skyhawk skylane cherokee archer warrior arrow seneca saratoga pilatus caravan kingair twincessna "
    "helicopter copter heli experimental medevac lifeguard glider student jet".split()
)


class Callsign(NamedTuple):
    """`designator` is empty for a registration, a bare flight number, or an airline that the table lacks."""

    designator: str
    number: str
    unknown_name: str = ""

    @property
    def written(self) -> str:
        return self.designator + self.number


def _is_code(key: str) -> bool:
    return is_number(key) or key in LETTERS or (len(key) == 1 and key.isascii() and key.isalpha())


def read_callsign(keys: list[str], text: str, telephony: Telephony) -> Callsign | None:
    """None where the words name no single aircraft, as an airline's name alone does."""
    keys = [key for key in keys if key == "a" or key not in SKIPPED]
    while keys and keys[-1] in _WEIGHTS:
        keys.pop()
    if keys[:1] == ["okay"] and text[:2].casefold() == "ok":
        keys[0] = "ok"
    # In BAW1FT and N42KT the last letters are no unit.
    if keys[-1:] in (["feet"], ["knots"]) and (letters := re.search(r"\d ?([fk]t)\b", text, re.IGNORECASE)):
        keys[-1:] = letters[1].lower()
    if not keys:
        return None
    if re.fullmatch(r"[A-Za-z]{1,2}-[A-Za-z]{3,4}", text):
        return Callsign("", text.replace("-", "").upper())
    for size in range(min(len(keys), 6), 0, -1):
        name = "".join(keys[:size])
        designator = telephony.exact(name) or _as_designator(name, keys[0], telephony)
        # "Delta alpha hotel" is a registration, and "Delta four" a flight.
        spelled = all(map(_is_code, keys[:size]))
        if designator and name not in _MAKES and keys[size:] and is_numeric(keys[size]):
            return _with_number(designator, keys[size:])
        if designator and name not in _MAKES and not spelled and all(map(_is_code, keys[size:])):
            return _with_number(designator, keys[size:])
    size = next((index for index, key in enumerate(keys) if _is_code(key)), len(keys))
    if size == len(keys):
        return (
            Callsign("", keys[-1].upper())
            if re.search(r"\b[A-Z]{3,5}$", text) and not telephony.exact(keys[-1])
            else None
        )
    while size and (whole_word(keys[size - 1]) != keys[size - 1] or (size > 1 and is_numeric(keys[size - 1]))):
        size -= 1
    name = "".join(keys[:size])
    if not name or name in _MAKES or keys[size - 1] in _MAKES:
        return _with_number("", keys[size:])
    if len(name) <= 3 and re.match(rf"{re.escape(name)}\d", text, re.IGNORECASE) and name.isascii():
        return _with_number(name.upper(), keys[size:])
    designator = telephony.nearest(name) or next(filter(None, map(telephony.exact, keys[:size][::-1])), None)
    found = _with_number(designator or "", keys[size:])
    if found and not designator and len(found.number) == 1 and found.number.isalpha():
        return None
    spoken = ("" if not name.isascii() else " ").join(keys[:size])
    return found._replace(unknown_name=spoken) if found and not designator else found


def _as_designator(name: str, first_key: str, telephony: Telephony) -> str | None:
    """ONE, SIX and TEN are designators too, but far more often numbers."""
    return name.upper() if name.upper() in telephony.designators and not is_number(first_key) else None


def _with_number(designator: str, keys: list[str]) -> Callsign | None:
    # A word that is neither a number nor letters is the stump of one that was cut off.
    if len(keys) == 1 and len(keys[0]) == 2 and keys[0].isalpha() and keys[0].isascii():
        return None
    number = "".join(part for part in spell(keys) if re.fullmatch("[0-9]+|[0-9A-Z]{1,2}", part))
    return Callsign(designator, number) if number else None
