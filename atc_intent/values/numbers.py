"""Reads English, Mandarin and written numbers, and the spelling alphabet."""

import re
from collections.abc import Sequence

ENGLISH_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
RADIO_DIGITS = "洞幺两三四五六拐八九"
EVERYDAY_DIGITS = "零一二三四五六七八九"
ALPHABET = (  # noqa: SIM905
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo "
    "sierra tango uniform victor whiskey xray yankee zulu"
).split()
LETTERS = {word: word[0].upper() for word in ALPHABET}

_DIGITS = {
    word: str(digit) for words in (ENGLISH_DIGITS, RADIO_DIGITS, EVERYDAY_DIGITS) for digit, word in enumerate(words)
}
# What recognisers write for a digit. These count only inside a span that is known to be a number.
_MISHEARD = {"oh": "0", "o": "0", "won": "1", "to": "2", "too": "2", "for": "4", "fore": "4", "ate": "8"}
_MISHEARD |= {"动": "0", "栋": "0", "腰": "1", "妖": "1", "么": "1", "俩": "2", "勾": "9"}
_TEENS = {word: str(10 + n) for n, word in enumerate(TEENS)}
_TENS = {word: str(2 + n) for n, word in enumerate(TENS)}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_SCALES = {"thousand": 1000, "hundred": 100, "万": 10000, "千": 1000, "百": 100, "十": 10}
POINTS = frozenset(("point", "decimal", "dot", "点"))
NUMBER_WORDS = frozenset((*_DIGITS, *_TEENS, *_TENS, *_REPEATS, *_SCALES, *POINTS))
SKIPPED = frozenset(("uh", "and", "a", ",", ".", "…", "?", "呃", "啊", "嗯"))
_WRITTEN = re.compile(r"[0-9]*\.?[0-9]+")


def _clipped_words() -> dict[str, str]:
    """A radio key cuts words at either end: "zer", "ero". Keeps the stumps that only one word leaves."""
    stumps: dict[str, set[str]] = {}
    for word in (*ENGLISH_DIGITS, *ALPHABET, "thousand", "hundred", "decimal", "point"):
        for size in range(2, len(word)):
            stumps.setdefault(word[:size], set()).add(word)
            if size > 2:
                stumps.setdefault(word[-size:], set()).add(word)
    return {stump: words.pop() for stump, words in stumps.items() if len(words) == 1} | {"fo": "four", "si": "six"}


_CLIPPED = _clipped_words()


def whole_word(key: str) -> str:
    return key if key in _MISHEARD or key in NUMBER_WORDS else _CLIPPED.get(key, key)


def is_number(key: str) -> bool:
    return key in NUMBER_WORDS or _WRITTEN.fullmatch(key) is not None


def is_numeric(key: str) -> bool:
    """Whether a word inside a number's span is part of the number."""
    return key in _MISHEARD or is_number(whole_word(key))


def has_scale(keys: Sequence[str]) -> bool:
    return any(key in _SCALES for key in keys)


def read_number(keys: Sequence[str], *, clipped: bool = False) -> str | None:
    """The digits as said, with leading zeros and any decimal point; None unless every word is part of a number.

    With `clipped`, a last lone digit takes the next scale down, as levels do: "four thousand five" is 4500.
    """
    words = [whole_word(key) for key in keys if key not in SKIPPED]
    point = next((i for i, word in enumerate(words) if word in POINTS), None)
    if point is None:
        return _read_whole(words, clipped) or None
    whole, fraction = _read_whole(words[:point], clipped=False), _read_whole(words[point + 1 :], clipped=False)
    if whole is None or fraction is None or "." in whole + fraction or not whole + fraction:
        return None
    return f"{whole}.{fraction}"


def _read_whole(words: list[str], clipped: bool) -> str | None:
    scales = [_SCALES.get(word, 0) for word in words]
    scale = max(scales, default=0)
    if not scale:
        return _string_digits(words)
    at = scales.index(scale)
    if scales.count(scale) > 1:
        return None
    count, rest = _read_whole(words[:at], clipped=False), _read_whole(words[at + 1 :], clipped)
    if count is None or rest is None or not _is_small(count or "1") or not _is_small(rest or "0"):
        return None
    # Mandarin always drops the last unit: 七千八 is 7800, and 7008 needs a 零.
    if len(words) == at + 2 and len(rest) == 1 and (clipped or not words[at].isascii()):
        rest = str(int(rest) * scale // 10)
    return str(int(count or "1") * scale + int(rest or "0")) if int(rest or "0") < scale else None


def _is_small(digits: str) -> bool:
    return digits.isdecimal() and len(digits) <= 6


def _string_digits(words: list[str]) -> str | None:
    """Joins digits and groups as they come: "eleven eighty three" is 1183."""
    digits, repeat, after_tens = "", 1, False
    for word in words:
        digit = _DIGITS.get(word) or _MISHEARD.get(word)
        if word in _REPEATS:
            repeat = _REPEATS[word]
        elif digit:
            digits = digits[:-1] + digit if after_tens and digit != "0" and repeat == 1 else digits + digit * repeat
            repeat = 1
        elif word in _TENS:
            digits += _TENS[word] + "0"
        elif word in _TEENS:
            digits += _TEENS[word]
        elif _WRITTEN.fullmatch(word):
            digits, repeat = digits + word * repeat, 1
        else:
            return None
        after_tens = word in _TENS
    return digits if repeat == 1 and digits.count(".") < 2 else None


def spell(keys: Sequence[str]) -> list[str]:
    """Letters, numbers and other words, in capitals: "kilo four" is K, 4."""
    parts: list[str] = []
    run: list[str] = []
    for key in (*keys, ""):
        # After a numeral, "SE" and "TO" are letters, not a clipped seven and a misheard two.
        lettered = len(key) <= 2 and key.isascii() and key.isalpha() and (not run or run[-1].isdecimal())
        if key and is_numeric(key) and (not lettered or (key in ("to", "oh") and not run)):
            run.append(key)
            continue
        if key in SKIPPED and key != "a":
            continue
        if run:
            repeat = _REPEATS.get(run[-1], 1) if key in LETTERS else 1
            parts += filter(None, [read_number(run[:-1] if repeat > 1 else run)])
            parts += [LETTERS[key]] * (repeat - 1) if repeat > 1 else []
            run = []
        if key:
            parts.append(LETTERS.get(whole_word(key) if len(key) > 2 else key) or key.upper())
    return parts
