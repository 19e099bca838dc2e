"""One value, every way to say it, and what must not parse. The words in [brackets] are the slot."""

import pytest

from atc_intent.values.reading import read_value
from atc_intent.words import split_words

SAYINGS = {
    ("altitude", 240, "FL"): [
        "flight level [two four zero]",
        "FL[240]",
        "level [two forty]",
        "[two four zer]",
        "[２４０]",
    ],
    ("altitude", 100, "FL"): ["flight level [one hundred]", "level [one zero zero]"],
    ("altitude", 80, "FL"): ["level [eight zero]", "FL [080]", "level [eighty]"],
    ("altitude", 4500, "ft"): [
        "[four thousand five hundred] feet",
        "[4,500]",
        "[forty five hundred]",
        "[4.5]",
        "[for thousand five]",
        "[4 thousand 5 hundred] ft",
    ],
    ("altitude", 11000, "ft"): ["[one one thousand]", "[eleven thousand]", "[11,000] feet"],
    ("altitude", 400, "ft"): ["[four hundred] feet"],
    ("altitude", 3600, "m"): ["下[三六]", "下[三千六]", "下到[3600]", "上[三千六百]米", "[3600] m", "下[36]"],
    ("altitude", 10100, "m"): ["上[幺洞幺]", "上[一万零一百]"],
    ("altitude", 11300, "m"): ["上[一万一千三]", "上[幺幺三]"],
    ("altitude", 900, "m"): ["下到修正海压[九百]", "下[900]"],
    ("altitude", 5000, "ft"): ["国航幺两三 descend [5000]", "下到[五千]英尺"],
    ("heading", 90, None): ["[zero niner zero]", "[090]", "[洞九洞]", "[oh nine oh]"],
    ("heading", 360, None): ["[three sixty]", "[360]"],
    ("speed", 210, "kt"): ["[two ten]", "[two hundred and ten] knots", "[210]KT", "速度[两幺洞]", "速度[二百一]"],
    ("speed", 0.78, "mach"): [
        "mach [decimal seven eight]",
        "M[.78]",
        "mach [seven eight]",
        "point [seven eight]",
        "马赫[0.78]",
    ],
    ("frequency", 121.9, "MHz"): [
        "[one two one decimal niner]",
        "[twenty one nine]",
        "[point nine]",
        "[21.9]",
        "[one twenty one nine]",
        "[幺两幺点九]",
    ],
    ("frequency", 132.055, "MHz"): ["[one three two zero five five]", "[132.055]", "[three two zero double five]"],
    ("frequency", 118.0, "MHz"): ["[one one eight zero]", "联系[幺幺八]"],
    ("squawk", "0421", None): ["[zero four two one]", "[0421]", "[洞四两幺]", "[oh for to won]"],
    ("squawk", "7000", None): ["[seven thousand]", "[seven triple zero]"],
    ("qnh", 1008, "hPa"): ["[one zero zero eight]", "[ten oh eight]", "[one thousand eight]", "[幺洞洞八]"],
    ("qnh", 997, "hPa"): ["[nine nine seven]"],
    ("qnh", 29.92, "inHg"): ["[two niner niner two]", "[29.92]", "[twenty nine ninety two]"],
    ("runway", "05R", None): ["[zero five right]", "[5R]", "[05 R]", "[洞五右]"],
    ("runway", "31", None): ["[three one]", "[thirty one]", "[三幺]"],
    ("relative_turn", 20, "deg"): ["[twenty] degrees", "[二十]度"],
    ("vertical_rate", 1500, "ft/min"): ["[fifteen hundred] feet per minute", "下降率[一千五]"],
    ("offset", 5, "NM"): ["[five] miles", "右偏[五]海里"],
    ("fix", "PR521", None): ["[papa romeo five two one]"],
    ("procedure", "TOBAK 5G", None): ["[TOBAK five golf]", "[tobak 5G]"],
    ("stand", "B12", None): ["[bravo twelve]", "[B12]"],
    ("atis", "K", None): ["[kilo]", "[K]"],
    ("unit", "Boston Tower", None): ["contact [Boston Tower]"],
}

REFUSALS = {
    ("altitude", "unreadable_value"): [
        "flight level [three]",
        "level [two nine]",
        "[nine zero] roger",
        "[thousand thousand]",
    ],
    ("altitude", "impossible_value"): ["flight level [nine nine zero]", "[two one eight five]", "下[三六七八]"],
    ("heading", "unreadable_value"): ["[two five]", "[one]"],
    ("heading", "impossible_value"): ["[four one zero]"],
    ("speed", "unreadable_value"): ["[sixty]"],
    ("frequency", "unreadable_value"): ["[one three two]", "[one one eight decimal]"],
    ("frequency", "impossible_value"): ["[one five five decimal two]", "[121.91234]"],
    ("squawk", "unreadable_value"): ["[four two one]"],
    ("squawk", "impossible_value"): ["[4829]"],
    ("qnh", "unreadable_value"): ["[one zero one]"],
    ("runway", "impossible_value"): ["[four seven]"],
}


def read(value_type, marked):
    text, start, stop = marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1
    words = split_words(text)
    inside = [index for index, span in enumerate(words.spans) if start <= span[0] < stop]
    return read_value(value_type, "assigned", text, words, range(inside[0], inside[-1] + 1))


@pytest.mark.parametrize(("expected", "marked"), [(key, marked) for key, ways in SAYINGS.items() for marked in ways])
def test_every_way_to_say_a_value_reads_the_same(expected, marked):
    value, problem = read(expected[0], marked)
    assert (value["type"], value["value"], value.get("unit"), problem) == (*expected, None)


@pytest.mark.parametrize(("refusal", "marked"), [(key, marked) for key, ways in REFUSALS.items() for marked in ways])
def test_a_broken_value_is_null_and_never_a_guess(refusal, marked):
    value, problem = read(refusal[0], marked)
    assert (value["value"], problem) == (None, refusal[1])


@pytest.mark.parametrize(
    ("value_type", "marked", "limit"),
    [
        ("speed", "[two twenty] knots or less", "at_most"),
        ("speed", "no slower than [two five zero]", "at_least"),
        ("speed", "速度不大于[两八洞]", "at_most"),
        ("altitude", "not above [two thousand] feet", "at_most"),
        ("altitude", "at or above flight level [one two zero]", "at_least"),
        ("altitude", "do not descend below [three thousand]", "at_least"),
        ("altitude", "do not climb above [three thousand]", "at_most"),
        ("altitude", "不要低于[三千]", "at_least"),
        ("altitude", "climb [three thousand]", None),
    ],
)
def test_a_limit_is_kept(value_type, marked, limit):
    assert read(value_type, marked)[0].get("limit") == limit


def test_the_span_takes_in_the_unit_and_the_limit():
    assert read("altitude", "climb flight level [two six zero] or above now")[0]["span"] == [6, 40]


@pytest.mark.parametrize(
    ("marked", "wind"),
    [
        ("[two four zero degrees one two knots]", (240, 12, None)),
        ("[240 at 12 gusting 25]", (240, 12, 25)),
        ("[两四洞五米秒]", (240, 5, None)),
        ("[calm]", (None, 0, None)),
    ],
)
def test_wind_has_a_direction_a_speed_and_a_gust(marked, wind):
    assert tuple(read("wind", marked)[0]["value"].values()) == wind


@pytest.mark.parametrize("marked", ["[alpha, kilo four and bravo]", "[A, K4, B]", "[A、KILO四、B]"])
def test_a_taxi_route_lists_its_taxiways(marked):
    assert read("taxi_route", marked)[0]["value"] == ["A", "K4", "B"]


@pytest.mark.parametrize(
    ("value_type", "text", "expected"),
    [
        ("runway", "two six two six", "26"),
        ("squawk", "four two one six four two", "4216"),
        ("squawk", "four two one six three", None),
    ],
)
def test_a_value_said_twice_in_a_row_is_one_value(value_type, text, expected):
    words = split_words(text)
    assert read_value(value_type, "assigned", text, words, range(len(words.keys)))[0]["value"] == expected
