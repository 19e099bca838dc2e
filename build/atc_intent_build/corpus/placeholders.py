"""Draws a value for each placeholder and says it."""

from collections.abc import Callable
from typing import NamedTuple

from atc_intent_build.corpus import names
from atc_intent_build.corpus.saying import Voice


class Filling(NamedTuple):
    """`words` get the slot's label; the unit words `before` and `after` do not."""

    words: str
    value: str | None = None
    before: str = ""
    after: str = ""


def _flight_number(voice: Voice) -> tuple[str, str]:
    rng = voice.rng
    if voice.mandarin:
        digits = str(rng.randint(1000, 9999) if voice.chance(0.88) else rng.randint(100, 999))
    else:
        size = rng.choices((1, 2, 3, 4), (14, 21, 39, 26))[0]
        digits = str(rng.randint(10 ** (size - 1), 10**size - 1))
        digits = "0" + digits[1:] if size > 2 and voice.chance(0.06) else digits
    share = 0.0 if voice.mandarin else (0.65, 0.55, 0.2, 0.03)[len(digits) - 1]
    suffix = names.letters(voice, 2 if len(digits) == 1 else rng.randint(1, 2)) if voice.chance(share) else ""
    # State flights mix letters and digits.
    suffix += str(rng.randint(1, 9)) if len(suffix) == 1 and voice.chance(0.03) else ""
    said = voice.code(digits, grouped=True)
    tail = suffix if said == digits and voice.chance(0.7) else f" {voice.spelled(suffix)}"
    return (said + tail).strip(), digits + suffix


def _registration(voice: Voice) -> Filling:
    rng = voice.rng
    if voice.mandarin or voice.chance(0.55):
        size = rng.choice((3, 3, 4, 5, 5))
        count = rng.choice((0, 1, 2, 2))
        mark = str(rng.randint(10 ** (size - count - 1), 10 ** (size - count) - 1)) + names.letters(voice, count)
        mark = "0" + mark[1:] if size == 3 and voice.chance(0.1) else mark
        prefix = "B" if voice.mandarin else "N"
        if voice.chance(0.45) and not voice.mandarin:
            return Filling(f"{names.from_list(voice, 'makes')} {voice.code(mark)}", mark)
        mark = prefix + mark if voice.mandarin or voice.chance(0.6) else mark
        return Filling(voice.code(mark), mark)
    mark = names.letters(voice, rng.choice((3, 3, 5, 5, 4)))
    if len(mark) == 5 and voice.writes():
        cut = rng.randint(1, 2)
        return Filling(f"{mark[:cut]}-{mark[cut:]}", mark)
    if len(mark) == 3 and voice.writes() and voice.chance(0.7):
        return Filling(mark, mark)
    make = names.from_list(voice, "makes") if voice.chance(0.1) else ""
    return Filling(f"{make} {voice.spelled(mark)}".strip(), mark)


def _callsign(voice: Voice) -> Filling:
    if voice.chance(0.03 if voice.mandarin else 0.2 + 0.1 * voice.written):
        return _registration(voice)
    said, number = _flight_number(voice)
    if len(number) > 2 and voice.chance(0.06 if voice.mandarin else 0.14):
        return Filling(said, number)
    designator, name = names.airline(voice)
    if designator and said[0].isdecimal() and voice.chance(0.45 if voice.mandarin else 0.15):
        return Filling(designator + number, designator + number)
    if voice.mandarin:
        return Filling(name + said, designator + number, after="重型" if voice.chance(0.02) else "")
    if designator and voice.chance(0.03):
        return Filling(f"{voice.pick(designator, ' '.join(designator))} {said}", designator + number)
    weight = voice.pick(" heavy", " heavy", " heavy", " super") if voice.chance(0.08) else ""
    return Filling(f"{name.title()} {said}", designator + number, after=weight)


def _flight_level(voice: Voice) -> Filling:
    level = voice.rng.randint(5, 43) * 10
    said = voice.amount(level) if level % 100 == 0 and voice.chance(0.3) else voice.code(str(level), grouped=True)
    return Filling(said, f"FL{level}")


def _feet(voice: Voice) -> Filling:
    feet = voice.rng.randint(2, 17) * 1000 if voice.chance(0.6) else voice.rng.randint(5, 95) * 100
    in_hundreds = feet % 1000 and voice.groups and voice.chance(0.3)
    return Filling(voice.code(str(feet), grouped=True) if in_hundreds else voice.amount(feet), f"{feet}ft")


def _metres(voice: Voice) -> Filling:
    metres = voice.rng.choice((*range(600, 8500, 300), *range(8900, 12600, 300), *range(600, 4000, 300)))
    if voice.mandarin and metres > 1000 and voice.chance(0.5 - 0.4 * voice.written):
        return Filling(voice.code(str(metres // 100)), f"{metres}m")
    unit = ("米" if voice.chance(0.3) else "") if voice.mandarin else voice.pick(" meters", " m", " metres")
    return Filling(voice.amount(metres), f"{metres}m", after=unit)


def _altitude(voice: Voice) -> Filling:
    if voice.mandarin or voice.chance(0.03):
        return _metres(voice)
    if voice.chance(0.45):
        return _feet(voice)._replace(after=voice.pick("", " feet"))
    level = _flight_level(voice)
    short = "FL" if level.words[0].isdecimal() else "flight level "
    return level._replace(before=voice.pick("flight level ", "flight level ", short, short, "level ", ""))


def passing_level(voice: Voice) -> Filling:
    """Levels being passed are not round."""
    if voice.mandarin or voice.chance(0.6):
        return _altitude(voice)
    level = voice.rng.randint(11, 390)
    if level < 100 and voice.chance(0.4):
        return Filling(voice.code(f"{level // 10}.{level % 10}"), f"{level * 100}ft")
    return Filling(voice.code(str(level)), f"FL{level}", before=voice.pick("flight level ", "level ", ""))


def _heading(voice: Voice) -> Filling:
    heading = voice.rng.randint(1, 36) * 10 - (5 if voice.chance(0.2) else 0)
    return Filling(voice.code(f"{heading:03}", grouped=heading > 100 and voice.chance(0.4)), str(heading))


def _speed(voice: Voice) -> Filling:
    knots = voice.rng.choice((*range(140, 330, 10), 160, 170, 180, 210, 220, 250, 165, 175, 185, 245))
    whole = voice.chance(0.5 if knots % 100 == 0 else 0.12)
    return Filling(voice.amount(knots) if whole else voice.code(str(knots), grouped=True), str(knots))


def _mach(voice: Voice) -> Filling:
    mach = voice.rng.randint(68, 86)
    return Filling(voice.code(voice.pick(".", ".", "0.", "") + str(mach)), f"{mach / 100:g}")


def _frequency(voice: Voice) -> Filling:
    rng = voice.rng
    whole = 121 if voice.chance(0.12) else rng.randint(118, 136)
    fraction = rng.choice((f"{rng.randint(0, 9)}", f"{rng.randint(0, 9)}", f"{rng.randint(0, 9)}5"))
    fraction = f"{rng.randrange(0, 1000, 5):03}"[: rng.choice((2, 3, 3))] if voice.chance(0.35) else fraction
    value = f"{float(f'{whole}.{fraction}'):g}"
    head = str(whole)[1:] if not voice.mandarin and voice.chance(0.15) else str(whole)
    if voice.writes():
        return Filling(f"{head}.{fraction}", value)
    if voice.mandarin:
        return Filling(voice.spelled(head if fraction == "0" else head + "." * voice.chance(0.85) + fraction), value)
    spoken = Voice(rng, voice.language, 0, voice.groups)
    point = voice.pick(" point ", " decimal ", " ")
    return Filling(spoken.code(head, grouped=True) + point + spoken.code(fraction, grouped=len(fraction) == 2), value)


def _squawk(voice: Voice) -> Filling:
    code = (
        "".join(voice.rng.choices("01234567", k=4))
        if voice.chance(0.93)
        else voice.pick("7000", "1200", "2000", "1000")
    )
    in_thousands = code.endswith("000") and code != "0000" and not voice.writes() and voice.chance(0.7)
    return Filling(
        Voice(voice.rng, voice.language, 0, False).amount(int(code))
        if in_thousands
        else voice.code(code, grouped=voice.chance(0.3)),
        code,
    )


def _qnh(voice: Voice) -> Filling:
    qnh = voice.rng.randint(985, 1038)
    whole = not voice.mandarin and not voice.written and voice.chance(0.7 if qnh == 1000 else 0.03)
    return Filling(voice.amount(qnh) if whole else voice.code(str(qnh), grouped=voice.chance(0.4)), str(qnh))


def _inches(voice: Voice) -> Filling:
    inches = voice.rng.randint(2930, 3060)
    said = f"{inches / 100:.2f}" if voice.chance(0.1 + 0.5 * voice.written) else str(inches)
    return Filling(voice.code(said, grouped=voice.chance(0.4)), f"{inches / 100:g}")


def _runway(voice: Voice) -> Filling:
    number, side = voice.rng.randint(1, 36), voice.pick("", "", "", "", "L", "L", "R", "R", "C")
    digits = f"{number:02}" if voice.mandarin or voice.chance(0.6) else str(number)
    said = voice.code(digits, grouped=number > 9 and voice.chance(0.15))
    sides = ("左", "右", "中") if voice.mandarin else (" left", " right", " center")
    suffix = side if not side or (said == digits and voice.chance(0.75)) else sides["LRC".index(side)]
    return Filling(said + suffix, f"{number:02}{side}")


def _taxiway(voice: Voice) -> str:
    number = str(voice.rng.randint(1, 12)) if voice.chance(0.4) else ""
    name = names.letters(voice, 2 if not number and voice.chance(0.12) else 1)
    return name + number if voice.writes() else voice.spelled(name + number)


def _route(voice: Voice) -> Filling:
    taxiways = [_taxiway(voice) for _ in range(voice.rng.choice((1, 2, 2, 2, 3, 3, 4)))]
    said = voice.pick("、", " ").join(taxiways) if voice.mandarin else voice.pick(", ", ", ", " ").join(taxiways)
    return Filling(" and ".join(said.rsplit(", ", 1)) if voice.chance(0.3) else said)


def _stand(voice: Voice) -> Filling:
    prefix = names.letters(voice, 1) if voice.chance(0.3) else ""
    stand = prefix + str(voice.rng.randint(1, 60 if prefix or voice.chance(0.5) else 699))
    return Filling(voice.code(stand, grouped=True), stand)


def _procedure(voice: Voice) -> Filling:
    suffix = str(voice.rng.randint(1, 9)) + (names.letters(voice, 1) if voice.chance(0.65) else "")
    name = names.from_list(voice, "fixes") if voice.chance(0.2) else names.invented(voice, 3)[:5].upper()
    return Filling(f"{name} {voice.code(suffix)}")


def _wind(voice: Voice) -> Filling:
    direction, strength = voice.code(f"{voice.rng.randint(1, 36) * 10:03}"), voice.rng.randint(1, 22)
    if voice.mandarin:
        unit = voice.pick("米", "米秒", "米每秒")
        return Filling(f"{direction}{voice.pick('', '度', '，')} {voice.amount(strength // 3 + 1)}{unit}")
    if voice.chance(0.08):
        return Filling(voice.pick("calm", f"variable {voice.amount(strength // 5 + 1)} knots"))
    said = voice.amount(strength) if voice.chance(0.5) else voice.code(str(strength))
    gust = f" {voice.pick('gusting', 'gust', 'gusts', 'maximum')} {voice.code(str(strength + 9))}" * voice.chance(0.12)
    form = voice.pick("{} degrees {} knots{}", "{} degrees, {}{} knots", "{} at {}{}", "{} at {}{}", "{}, {} knots{}")
    form = (
        "{}/{}{}" if said.isdecimal() and voice.chance(0.15) else "{} degrees {} m/s{}" if voice.chance(0.04) else form
    )
    return Filling(form.format(direction, said, gust))


def _amount(choices: tuple[int, ...]) -> Callable[[Voice], Filling]:
    def fill(voice: Voice) -> Filling:
        number = voice.rng.choice(choices)
        by_digit = 9 < number < 100 and voice.chance(0.1 if voice.mandarin else 0.35)
        return Filling(voice.code(str(number)) if by_digit else voice.amount(number), str(number))

    return fill


def _time(voice: Voice) -> str:
    hour = f"{voice.rng.randint(0, 23):02}" if voice.chance(0.4) else ""
    return voice.code(f"{hour}{voice.rng.randint(0, 59):02}")


def _compass(voice: Voice) -> str:
    if voice.mandarin:
        return voice.pick(*"东南西北", *"东南西北", "东北", "西北", "东南", "西南")
    return voice.pick(*("north", "south", "east", "west") * 2, "northeast", "northwest", "southeast", "southwest")


def _plain(say: Callable[[Voice], str]) -> Callable[[Voice], Filling]:
    return lambda voice: Filling(say(voice))


FILLERS: dict[str, Callable[[Voice], Filling]] = {
    **dict.fromkeys(("cs", "cs2", "other"), _callsign),
    "alt": _altitude,
    "fl": _flight_level,
    "feet": _feet,
    "hdg": _heading,
    "deg": _amount((5, 10, 10, 15, 20, 20, 25, 30, 40, 45)),
    "speed": _speed,
    "mach": _mach,
    "rate": _amount((500, 800, 1000, 1200, 1500, 1800, 2000, 2500, 3000)),
    "offset": _amount((1, 2, 3, 4, 5, 6, 8, 10, 15, 20)),
    "freq": _frequency,
    "squawk": _squawk,
    "qnh": _qnh,
    "inhg": _inches,
    "rwy": _runway,
    "twy": _plain(_taxiway),
    "route": _route,
    "stand": _stand,
    "fix": _plain(names.fix),
    "proc": _procedure,
    "atis": _plain(
        lambda voice: voice.spelled(names.letters(voice, 1)) if voice.chance(0.8) else names.letters(voice, 1)
    ),
    "unit": _plain(names.unit),
    "wind": _wind,
    "n": _amount((*range(1, 11), *range(2, 7), 12, 15, 18, 20, 25, 30)),
    "time": _plain(_time),
    "clock": _plain(lambda voice: voice.amount(voice.rng.randint(1, 12)) + ("点钟" if voice.mandarin else " o'clock")),
    "city": _plain(names.place),
    "type": _plain(lambda voice: names.from_list(voice, "types")),
    "airline": _plain(lambda voice: names.airline(voice)[1]),
    "compass": _plain(_compass),
    "hello": _plain(lambda voice: names.from_list(voice, "hello")),
    "bye": _plain(lambda voice: names.from_list(voice, "bye")),
}
