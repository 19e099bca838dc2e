"""The ways to say or write a number or a letter."""

import random
from dataclasses import dataclass

from atc_intent.values.numbers import ALPHABET, ENGLISH_DIGITS, EVERYDAY_DIGITS, RADIO_DIGITS, TEENS, TENS


@dataclass
class Voice:
    """How one transmission renders its numbers. `written` is the share that comes out as numerals."""

    rng: random.Random
    language: str
    written: float
    groups: bool

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    @property
    def mandarin(self) -> bool:
        return self.language == "zh"

    def writes(self) -> bool:
        return self.chance(self.written)

    def code(self, characters: str, *, grouped: bool = False) -> str:
        """Digits and letters one by one, or in pairs where this voice groups them."""
        if self.writes():
            return characters
        if grouped and self.groups and not self.mandarin and characters.isdecimal() and self.chance(0.8):
            return self._in_pairs(characters)
        return self.spelled(characters)

    def spelled(self, characters: str) -> str:
        if self.mandarin:
            digits = RADIO_DIGITS if self.chance(0.85) else self.pick(EVERYDAY_DIGITS, "零幺二三四五六七八九")
            letters = self.chance(0.5)
            return "".join(
                digits[int(c)] if c.isdecimal() else "点" if c == "." else c if letters else f" {_letter(c).upper()} "
                for c in characters
            ).strip()
        if len(set(characters[-3:])) == 1 and len(characters) > 2 and self.chance(0.4):
            return f"{self.spelled(characters[:-3])} triple {self.spelled(characters[-1])}".strip()
        if len(set(characters[:2])) == 1 and len(characters) > 2 and self.chance(0.08):
            return f"double {self.spelled(characters[1:])}"
        point = self.pick("point", "decimal")
        return " ".join(
            ENGLISH_DIGITS[int(c)] if c.isdecimal() else point if c == "." else _letter(c) for c in characters
        )

    def amount(self, number: int) -> str:
        if self.writes():
            return f"{number:,}" if not self.mandarin and self.chance(0.6) else str(number)
        return self._mandarin_amount(number) if self.mandarin else self._english_amount(number)

    def _in_pairs(self, digits: str) -> str:
        if len(digits) > 2:
            tail = "hundred" if digits.endswith("00") else self._in_pairs(digits[-2:])
            return self.spelled(digits) if digits.endswith("000") else f"{self._in_pairs(digits[:-2])} {tail}"
        if len(digits) == 2 and digits[0] == "0":
            return f"{self.pick('oh', 'zero')} {ENGLISH_DIGITS[int(digits[1])]}"
        return self._english_amount(int(digits))

    def _english_amount(self, number: int) -> str:
        for scale, word in ((1000, "thousand"), (100, "hundred")):
            if number >= scale:
                count, rest = divmod(number, scale)
                head = self.spelled(str(count)) if self.chance(0.5) else self._english_amount(count)
                joint = " and" if rest < 100 and self.chance(0.3) else ""
                return f"{head} {word}{joint} {self._english_amount(rest)}" if rest else f"{head} {word}"
        if number < 20:
            return (ENGLISH_DIGITS + TEENS)[number]
        return TENS[number // 10 - 2] + (f" {ENGLISH_DIGITS[number % 10]}" if number % 10 else "")

    def _mandarin_amount(self, number: int) -> str:
        words, gap = "", False
        for scale, unit in ((10000, "万"), (1000, "千"), (100, "百"), (10, "十"), (1, "")):
            digit = number // scale % 10
            if digit:
                two = digit == 2 and scale >= 100 and self.chance(0.8)
                words += "零" * gap + ("两" if two else EVERYDAY_DIGITS[digit]) + unit
            gap = bool(words) and not digit
        if len(words) > 3 and words[-1] in "千百十" and words[-3] != "零" and self.chance(0.6):
            words = words[:-1]
        return words[1:] if words.startswith("一十") else words or "零"


def _letter(character: str) -> str:
    return ALPHABET[ord(character.upper()) - ord("A")]
