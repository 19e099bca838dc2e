"""One small rule for each type of value."""

import re
from collections.abc import Callable
from typing import NamedTuple

from atc_intent.values.numbers import POINTS, has_scale, is_numeric, read_number, spell

Reading = int | float | str | list[str] | dict[str, int | None]


class Said(NamedTuple):
    """The words of a value, as normal forms and as written, and the unit that the words around it name."""

    keys: list[str]
    text: str
    unit: str | None
    mandarin: bool
    assigned: bool
    starts_text: bool
    ends_text: bool


class UnreadableError(ValueError):
    """The words are cut off, or are no number."""

    reason = "unreadable_value"


class ImpossibleError(UnreadableError):
    """The number is whole, but no such value exists."""

    reason = "impossible_value"


def _digits(keys: list[str], *, at_least: int = 1, clipped: bool = False) -> str:
    digits = read_number(keys, clipped=clipped)
    if digits is None or len(digits) < at_least or len(digits) > 9:
        raise UnreadableError
    return digits


def _whole(digits: str, low: int, high: int) -> int:
    if not digits.isdecimal() or not low <= int(digits) <= high:
        raise ImpossibleError
    return int(digits)


def _altitude(said: Said) -> tuple[Reading, str]:
    digits = _digits(said.keys, at_least=2, clipped=True)
    if "." in digits:
        # Pilots check in with thousands of feet: "two point six".
        if not re.fullmatch(r"\d{1,2}\.\d", digits):
            raise ImpossibleError
        return round(float(digits) * 1000), "ft"
    number = int(digits)
    if said.unit == "m" or (said.mandarin and not said.unit):
        in_hundreds = said.mandarin and number <= 155 and not has_scale(said.keys)
        metres = number * 100 if in_hundreds else number
        if said.assigned and metres % 50:
            raise ImpossibleError
        return _whole(str(metres), 50, 15500), "m"
    if (said.unit == "FL" and number < 1000) or (not said.unit and number <= 450):
        # "Level two nine" is a level that lost its last digit, not FL29.
        # So is a transmission that opens with a bare "nine zero", but it lost its first.
        if said.assigned and len(digits) == 2 and (number % 5 or (said.starts_text and not said.unit)):
            raise UnreadableError
        return _whole(digits, 10, 660), "FL"
    if said.assigned and number % (10 if said.unit else 100):
        raise ImpossibleError
    return _whole(digits, 50, 66000), "ft"


def _heading(said: Said) -> tuple[Reading, None]:
    digits = _digits(said.keys, at_least=2)
    # Two digits are whole only where no three-digit heading starts with them, or as one numeral or word.
    heading = _whole(digits, 0, 360)
    if len(digits) == 2 and (heading % 5 or (heading <= 36 and len(said.keys) > 1)):
        raise UnreadableError
    return heading or 360, None


def _speed(said: Said) -> tuple[Reading, str]:
    digits = _digits(said.keys, at_least=2, clipped=True)
    if said.unit == "mach" or "." in digits:
        fraction = digits.partition(".")[2] if "." in digits else digits.removeprefix("0")
        if not re.fullmatch(r"(0?\.)?0?[4-9]\d{0,2}", digits):
            raise ImpossibleError
        return float(f"0.{fraction}"), "mach"
    # Without "knots", two digits may as well be a Mach number or the end of a longer speed.
    if len(digits) < 3 and not said.unit:
        raise UnreadableError
    return _whole(digits, 40, 1000 if said.unit == "km/h" else 600), said.unit or "kt"


def _frequency(said: Said) -> tuple[Reading, str]:
    digits = _digits(said.keys, at_least=2)
    whole, point, fraction = digits.partition(".")
    if not point:
        size = 3 if "118" <= digits[:3] <= "136" else 2
        whole, fraction = digits[:size], digits[size:]
    # Ground frequencies are on 121, and US controllers leave that out: "ground point niner".
    whole = "121" if not whole else f"1{whole}" if len(whole) == 2 else whole
    if not fraction and not (said.mandarin and not point and len(digits) == 3):
        raise UnreadableError
    if len(fraction) > 3 or not (
        118 <= int(whole) <= 136 or (point and (108 <= int(whole) <= 117 or 225 <= int(whole) < 400))
    ):
        raise ImpossibleError
    return float(f"{whole}.{fraction}"), "MHz"


def _squawk(said: Said) -> tuple[Reading, None]:
    digits = _digits(said.keys, at_least=4)
    if not re.fullmatch("[0-7]{4}", digits):
        raise ImpossibleError
    return digits, None


def _qnh(said: Said) -> tuple[Reading, str]:
    digits = _digits(said.keys, at_least=3)
    if re.fullmatch(r"(2[7-9]|3[01])\.?\d\d", digits):
        return int(digits.replace(".", "")) / 100, "inHg"
    if len(digits) == 3 and digits[0] in "123":
        raise UnreadableError
    return _whole(digits, 900, 1090), "hPa"


_SIDES = {"left": "L", "right": "R", "center": "C", "central": "C", "左": "L", "右": "R", "中": "C"}
_SIDES |= {"l": "L", "r": "R", "c": "C", "lef": "L", "le": "L", "ri": "R", "rig": "R", "righ": "R"}


def _runway(said: Said) -> tuple[Reading, None]:
    side = _SIDES.get(said.keys[-1], "")
    # A transmission that ends in "runway two" has more often lost a digit than named runway 02.
    if said.ends_text and said.keys in (["one"], ["two"], ["three"]):
        raise UnreadableError
    return f"{_whole(_digits(said.keys[:-1] if side else said.keys), 1, 36):02}{side}", None


def _taxi_route(said: Said) -> tuple[Reading, None]:
    taxiways: list[str] = []
    for part in spell([key for key in said.keys if key not in ("then", "via", "taxiway")]):
        if part.isdecimal() and taxiways and not taxiways[-1][-1].isdecimal():
            taxiways[-1] += part
        else:
            taxiways.append(part)
    if not taxiways:
        raise UnreadableError
    return taxiways, None


def _name(said: Said) -> tuple[Reading, None]:
    """Spelled parts close up, and words stay apart: "papa romeo five" is PR5, "TOBAK five golf" is TOBAK 5G."""
    parts = [f" {part} " if len(part) > 2 and part.isalpha() else part for part in spell(said.keys)]
    return " ".join("".join(parts).split()) or said.text, None


def _atis(said: Said) -> tuple[Reading, None]:
    letters = [part for part in spell(said.keys) if len(part) == 1 and part.isalpha()]
    if len(letters) != 1:
        raise UnreadableError
    return letters[0], None


def _wind(said: Said) -> tuple[Reading, str]:
    unit = "m/s" if said.mandarin or {"m", "meters", "mps"} & set(said.keys) else "kt"
    runs: list[list[str]] = [[]]
    for key in said.keys:
        if is_numeric(key) and key not in POINTS and key != "to":
            # Numerals are whole numbers; spoken digits run on.
            runs += [[key], []] if key.isdecimal() else [[*runs.pop(), key]]
        elif key != "uh":
            runs.append([])
    numbers = [_digits(run) for run in runs if run]
    if not numbers and {"calm", "静"} & set(said.keys):
        return {"direction": None, "speed": 0, "gust": None}, unit
    direction = None
    if numbers and len(numbers[0]) >= 3:
        first = next(run for run in runs if run)
        head, tail = (_digits(first[:3]), _digits(first[3:])) if len(first) > 3 else (numbers[0][:3], numbers[0][3:])
        direction, numbers = _whole(head, 0, 360), [*filter(None, [tail]), *numbers[1:]]
    if not numbers:
        raise UnreadableError
    speeds = [_whole(number, 0, 199) for number in numbers]
    return {"direction": direction, "speed": speeds[0], "gust": max(speeds[1:], default=None)}, unit


def _count(high: int, unit: str, *, clipped: bool = False) -> Callable[[Said], tuple[Reading, str]]:
    return lambda said: (_whole(_digits(said.keys, clipped=clipped), 1, high), said.unit or unit)


READERS: dict[str, Callable[[Said], tuple[Reading, str | None]]] = {
    "altitude": _altitude,
    "heading": _heading,
    "relative_turn": _count(360, "deg"),
    "speed": _speed,
    "vertical_rate": _count(9000, "ft/min", clipped=True),
    "frequency": _frequency,
    "unit": lambda said: (said.text, None),
    "squawk": _squawk,
    "qnh": _qnh,
    "runway": _runway,
    "taxi_route": _taxi_route,
    "stand": _name,
    "fix": _name,
    "procedure": _name,
    "offset": _count(200, "NM"),
    "wind": _wind,
    "atis": _atis,
}
