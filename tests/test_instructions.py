"""Speech that trips parsers, through the bundled release."""

import pytest

from atc_intent.labels import CLEARED_TYPES

# Text -> each instruction's call sign, intent, action and assigned values.
CASES = {
    "iberia five one two descend two flight level one eight zero": ["IBE512 altitude descend 180"],
    "KLM for two one squawk for one to six": ["KLM421 radar_identification squawk 4126"],
    "united fourteen twenty two turn right heading two eighty": ["UAL1422 heading right 280"],
    "Delta 918, climb and maintain one two thousand five hundred": ["DAL918 altitude climb 12500"],
    "lufthansa four one nine heading zero six five one eight zero knots": [
        "DLH419 heading fly 65",
        "DLH419 speed set 180",
    ],
    "Finnair 77, turn left heading 120, correction, heading 140": ["FIN77 heading left 140"],
    "Swiss 310, descend flight level 90, no, disregard.": [],
    "Qantas 12, not faster than 230 knots": ["QFA12 speed set 230"],
    "Aer Lingus 45, cancel take-off clearance, hold position": ["EIN45 takeoff cancel", "EIN45 hold position"],
    "Vueling 602, expect flight level 360 in five minutes": ["VLG602 notification inform"],
    "Bremen, Condor 71, request flight level 340": ["CFG71 altitude request"],
    "JetBlue 88, when passing 4,000 contact departure 124.35": ["JBU88 handover contact 124.35"],
    "Alaska 9, traffic two o'clock, four miles, a Cessna at 3,500": ["ASA9 notification inform"],
    "Austrian 16, turn left twenty degrees": ["AUA16 heading left"],
    "Skyhawk four Romeo Tango, hold short of runway two two": ["4RT hold short 22"],
    "Delta 33, cross runway 4L, cross runway 4R": ["DAL33 taxi cross 04L", "DAL33 taxi cross 04R"],
    "Ryanair 51, climb flight level 200, break break, Turkish 84, descend flight level 210": [
        "RYR51 altitude climb 200",
        "THY84 altitude descend 210",
    ],
    "Southwest 410, runway 27, fly heading 290, cleared for takeoff": [
        "SWA410 takeoff clear 27",
        "SWA410 heading fly 290",
    ],
    "Departure, American 72, passing 1,900 for 6,000": ["AAL72 altitude climb 6000"],
    "Center, American 72, out of flight level 310 for 240": ["AAL72 altitude descend 240"],
    "tower nineteen one, so long, Envoy 3520": ["ENY3520 handover contact 119.1"],
    "东方五两幺六，有相对，先保持六千，过了再下": ["CES5216 altitude maintain 6000"],
    "下到两幺，修正海压幺洞洞八，深圳九八幺两": ["CSZ9812 altitude descend 2100", "CSZ9812 notification qnh 1008"],
}


KNOWN_MISS = pytest.mark.xfail(strict=True, reason="the bundled release adds a descent for 过了再下, and flags it")


@pytest.mark.parametrize(
    ("text", "expected"), [pytest.param(*case, marks=[KNOWN_MISS] * ("过了再下" in case[0])) for case in CASES.items()]
)
def test_the_instructions_and_their_assigned_values(recogniser, text, expected):
    found = [
        [i["callsign"], i["intent"], i["action"]]
        + [v["value"] for v in i["values"] if v["status"] == "assigned" and v["type"] in CLEARED_TYPES]
        for i in recogniser.parse([text])[0]["instructions"]
    ]
    assert [" ".join(map(str, parts)) for parts in found] == expected


def test_a_condition_is_kept_and_its_value_is_not_assigned(recogniser):
    (instruction,) = recogniser.parse(["Easy 40, after passing flight level 80, turn left heading 100"])[0][
        "instructions"
    ]
    assert instruction["condition"]["text"] == "after passing flight level 80"
    assert [(value["value"], value["status"]) for value in instruction["values"]] == [
        (80, "reported"),
        (100, "assigned"),
    ]


def test_a_value_that_never_came_is_null_and_asks_for_review(recogniser):
    reply = recogniser.parse(["Lufthansa 450, climb to flight level"])[0]
    assert [value["value"] for value in reply["instructions"][0]["values"]] == [None]
    assert "unreadable_value" in reply["review_reasons"]


def test_only_a_bare_disregard_is_marked(recogniser):
    replies = recogniser.parse(["Delta 20, disregard", "Delta 20, squawk 4411, uh, disregard", "Delta 20, roger"])
    assert [reply["disregard"] for reply in replies] == [True, False, False]
