"""What the words around a value say of it: its unit, and whether it is a limit."""

import re
from typing import NamedTuple


class Context(NamedTuple):
    """`before` and `after` count the neighbouring words that belong in the value's span."""

    unit: str | None
    limit: str | None
    before: int
    after: int


def _either(phrases: str) -> str:
    """A pattern for phrases parted by |, on words joined with spaces. Each Mandarin character is a word."""
    return "|".join(phrase if phrase.isascii() else " ".join(phrase) for phrase in phrases.split("|"))


class _Cues:
    """Phrases directly before or after a value, by what they mean."""

    def __init__(self, before: dict[str, str], after: dict[str, str], between: str = "uh") -> None:
        self._meanings = list(before), list(after)
        ahead, behind = ("|".join(f"({_either(p)})" for p in side.values()) or "(?!)" for side in (before, after))
        self._before = re.compile(rf"(?<!\S)(?:{ahead})(?: (?:{_either(between)}))*$")
        self._after = re.compile(rf"(?:, )?(?:{behind})(?!\S)")

    def find(self, before: list[str], after: list[str]) -> tuple[str | None, int, int]:
        ahead, behind = self._before.search(" ".join(before)), self._after.match(" ".join(after))
        meaning = None
        for match, meanings in zip((ahead, behind), self._meanings, strict=True):
            meaning = meanings[match.lastindex - 1] if match and match.lastindex else meaning
        return meaning, len(ahead[0].split()) if ahead else 0, len(behind[0].split()) if behind else 0


_UNITS = {
    "altitude": _Cues({"FL": "flight level|level|fl|f l"}, {"ft": "feet|foot|英尺|尺", "m": "meters|meter|m|米"}),
    "speed": _Cues(
        {"mach": "mach number|mach|mark|mac|m|马赫数|马赫"},
        {"kt": "knots|knot|节", "km/h": "kilometers per hour|公里", "mach": "mach|马赫"},
    ),
    "vertical_rate": _Cues(
        {}, {"ft/min": "feet per minute|feet a minute|feet|fpm|英尺", "m/s": "meters per second|米"}
    ),
    "offset": _Cues({}, {"NM": "nautical miles|miles|mile|海里", "km": "kilometers|km|公里", "deg": "degrees|度"}),
    "relative_turn": _Cues({}, {"deg": "degrees|度"}),
}
_NOT = "(?:not|no|don't)(?: go| climb| descend| fly)?"
_LIMITS = _Cues(
    {
        "at_most": f"at or below|{_NOT} (?:above|faster than|more than|higher than|greater than|to exceed|exceeding)|"
        "do not exceed|don't exceed|maximum|max|at most|below|less than|"
        "不大于|不高于|不超过|不要超过|别超过|不要高于|不能大于|最大|小于|低于",
        "at_least": f"at or above|{_NOT} (?:below|slower than|less than|lower than)|minimum|at least|above|"
        "greater than|more than|不小于|不低于|不少于|不要低于|别低于|不能低于|不要小于|至少|最小|大于|高于",
    },
    {
        "at_most": "or less|or below|or lower|or slower|maximum|max|以下|以内|或以下|或更小",
        "at_least": "or more|or greater|or above|or higher|or faster|or better|minimum|以上|或以上|或更大",
    },
    between="uh|speed|altitude|rate|of",
)
_REACH = 6


def read_context(value_type: str, keys: list[str], start: int, stop: int) -> Context:
    units = _UNITS.get(value_type)
    if units is None:
        return Context(None, None, 0, 0)
    unit, before, after = units.find(keys[max(0, start - _REACH) : start], keys[stop : stop + _REACH])
    start, stop = start - before, stop + after
    limit, _, limit_words = _LIMITS.find(keys[max(0, start - _REACH) : start], keys[stop : stop + _REACH])
    return Context(unit, limit, before, after + limit_words)
