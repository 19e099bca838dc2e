"""Real and invented names: airlines, fixes, places and units."""

import string
from functools import cache
from pathlib import Path

from atc_intent.callsigns.telephony import bundled_rows
from atc_intent_build.corpus.saying import Voice

_ONSETS = (*"bdfgklmnprstvz", "", "br", "tr", "st", "kr", "sh", "gl", "ch", "w", "j", "h")
_CODAS = ("", "", "", *"lmnrsktx")
_ENGLISH_UNITS: tuple[str, ...] = ("tower", "ground", "approach", "radar", "departure", "center", "control") * 3
_ENGLISH_UNITS += ("arrival", "director", "delivery", "apron", "ramp", "information", "clearance", "radio")
_MANDARIN_UNITS = ("塔台", "地面", "进近", "区域", "区调") * 2 + ("放行", "机坪", "离场", "管制", "雷达")


@cache
def listed(name: str) -> list[str]:
    return (Path(__file__).parent / "names" / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def from_list(voice: Voice, kind: str) -> str:
    return voice.rng.choice(listed(f"{voice.language}_{kind}"))


def invented(voice: Voice, syllables: int = 2) -> str:
    pick = voice.pick
    return "".join(pick(*_ONSETS) + pick(*"aeiou") + pick(*_CODAS) for _ in range(syllables)).title()


def letters(voice: Voice, count: int) -> str:
    return "".join(voice.rng.choices(string.ascii_uppercase, k=count))


def _invented_mandarin(voice: Voice) -> str:
    return from_list(voice, "places")[0] + from_list(voice, "fixes")[-1]


def place(voice: Voice) -> str:
    if voice.chance(0.75):
        return from_list(voice, "places")
    return _invented_mandarin(voice) if voice.mandarin else invented(voice, voice.rng.randint(2, 3))


def unit(voice: Voice) -> str:
    role = voice.pick(*(_MANDARIN_UNITS if voice.mandarin else _ENGLISH_UNITS))
    if voice.chance(0.32):
        return role
    return place(voice) + ("" if voice.chance(0.25) else role if voice.mandarin else f" {role}")


def fix(voice: Voice) -> str:
    if voice.chance(0.15):
        return from_list(voice, "fixes")
    if voice.chance(0.18):
        return voice.code(letters(voice, 3))
    if voice.chance(0.12):
        return voice.code(letters(voice, voice.rng.randint(1, 2)) + str(voice.rng.randint(10, 999)))
    return letters(voice, 5) if voice.chance(0.1) else invented(voice, 3)[:5].upper()


@cache
def _airlines(mandarin: bool) -> list[tuple[str, str]]:
    return [(designator, name) for designator, name in bundled_rows() if name.isascii() != mandarin]


@cache
def _designators() -> dict[str, str]:
    return {name: designator for designator, name in bundled_rows()}


def airline(voice: Voice) -> tuple[str, str]:
    """A designator, empty for an invented airline, and its spoken name."""
    if voice.chance(0.3):
        name = from_list(voice, "airlines")
        return _designators().get(name, ""), name
    if voice.chance(0.66):
        return voice.rng.choice(_airlines(voice.mandarin))
    if voice.mandarin:
        return "", _invented_mandarin(voice)
    noun = from_list(voice, "nouns")
    stem = voice.pick(place(voice), noun, noun, invented(voice), invented(voice, 3))
    return "", voice.pick(
        "{}", "{}", "{}air", "Air {}", "{} Air", "{}jet", "{} Express", "Sky {}", "{} Flight", "{}line", "{}star"
    ).format(stem)
