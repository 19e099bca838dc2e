"""Finds an instruction's values by their words, where the models missed them in a terse readback."""

import re
from collections.abc import Sequence
from dataclasses import replace

from atc_intent_client.following.items import SAFETY_VALUES, Item
from atc_intent_client.reply import Span

_OPTIONAL = re.compile(r"\b(?:point|decimal|flight|level|feet|knots|meters)\b|\bfl|[点米节]|(?<=\d)[.,](?=\d)")
_DIGIT = re.compile("zero|one|two|three|four|five|six|seven|eight|niner?|[洞幺两拐零一二三四五六七八九]")
_WORD = re.compile(r"[a-z]+|\d+|[^\W\d_]|\|")


def echoes(told: Sequence[Item], said: Sequence[Item], text: str, callsigns: Sequence[Span]) -> list[Item]:
    """The values of `told` that `text` repeats outside its call signs and the values that were understood."""
    understood = [item for item in said if item.topic in SAFETY_VALUES and item.value is not None]
    missing = [item for item in told if item.words and all(item.topic != other.topic for other in understood)]
    if not missing:
        return []
    for start, stop in (*callsigns, *(item.span for item in understood)):
        text = text[:start] + "|" * (stop - start) + text[stop:]
    rest = f" {' '.join(_words(text))} "
    return [replace(item, span=[0, 0]) for item in missing if any(_holds(rest, form) for form in _forms(item))]


def is_echo(text: str, earlier: str) -> bool:
    """Whether `text` has only words of `earlier`, or clipped ones, and no digits, which could be anybody's."""
    said, told = _words(text), " ".join(_words(earlier))
    has_digits = any(word.isdecimal() or _DIGIT.fullmatch(word) for word in said)
    return bool(said) and not has_digits and all(len(w) > 1 and w.removesuffix("ing") in told for w in said)


def _holds(text: str, form: str) -> bool:
    """With a digit on either side, it may be part of another number."""
    before, found, after = text.partition(f" {form} ")
    return bool(found) and not any(map(_DIGIT.fullmatch, before.split()[-1:] + after.split()[:1]))


def _forms(item: Item) -> list[str]:
    words = _words(item.words)
    whole = " ".join(words)
    # One short word or digit turns up anywhere.
    if len(words) < 2 and not (whole.isdecimal() and len(whole) > 1):
        return []
    return [whole, re.sub("^(1|one |幺 |一 )", "", whole)] if item.topic == "frequency" else [whole]


def _words(text: str) -> list[str]:
    return _WORD.findall(_OPTIONAL.sub("", text.lower()))
