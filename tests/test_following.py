import pickle
import re
import subprocess
import sys

import pytest

from atc_intent.labels import PHASES, PHASES_OF
from atc_intent_client.following import Frequency, roster


def do(intent, action, confidence=0.99, status="assigned", limit=None, **values):
    """An instruction. A value is a number, a name, or a number and its unit."""
    typed = []
    for kind, value in values.items():
        value, unit = value if isinstance(value, tuple) else (value, {"altitude": "FL", "speed": "kt"}.get(kind))
        extras = {key: extra for key, extra in (("unit", unit), ("limit", limit)) if extra}
        typed.append({"type": kind, "value": value, "status": status, **extras})
    return {"intent": intent, "action": action, "confidence": confidence, "values": typed}


def reply(speaker, *parts, **overrides):
    """Lays out call signs (in capitals), other words and instructions as a text with true spans."""
    text, aircraft, instructions = "", [], []

    def say(words):
        nonlocal text
        text += f"{words} "
        return [len(text) - len(str(words)) - 1, len(text) - 1]

    callsign = next((part for part in parts if isinstance(part, str) and re.fullmatch("[0-9A-Z]+", part)), None)
    for part in filter(None, parts):
        if isinstance(part, dict):
            start, _ = say(part["action"])
            values = [{**value, "span": say(value["value"])} for value in part["values"]]
            instructions.append({**part, "callsign": callsign, "values": values, "span": [start, len(text) - 1]})
        elif re.fullmatch("[0-9A-Z]+", part):
            callsign = part
            aircraft.append({"callsign": part, "span": say(part)})
        else:
            say(part)
    return {
        "text": text.strip(),
        "speaker": speaker,
        "review_reasons": [],
        "callsigns": [entry["callsign"] for entry in aircraft],
        "aircraft": aircraft,
        "phases": [phase for phase in PHASES if all(phase in PHASES_OF[i["intent"]] for i in instructions)],
        "disregard": False,
        "instructions": instructions,
        **overrides,
    }


def atc(callsign, *parts, **overrides):
    return reply("controller", callsign, *parts, **overrides)


def pilot(callsign, *parts, **overrides):
    return reply("pilot", *parts, callsign, **overrides)


def climb(level, **options):
    return do("altitude", "climb", altitude=level, **options)


def contact(frequency):
    return do("handover", "contact", frequency=frequency)


def verdict(*replies):
    frequency = Frequency()
    readback = [frequency.hear(each) for each in replies][-1]["readback"]
    return readback and readback["verdict"]


def findings(*replies):
    frequency = Frequency()
    return [found for each in replies for found in frequency.hear(each)["findings"]] + frequency.finish()


def kinds(*replies):
    return [found["kind"] for found in findings(*replies)]


LEFT = do("heading", "left", heading=270)
LINE_UP, TAKEOFF = do("enter_runway", "enter", runway="31"), do("takeoff", "clear", runway="31")
AT_MOST_250 = do("speed", "set", speed=250, limit="at_most")
CROSS_AND_HOLD = [do("taxi", "cross", runway="28R"), do("hold", "short", runway="28L")]
READBACKS = {
    "word for word": ([climb(260)], [climb(260)], "ok"),
    "another order": ([climb(260), LEFT], [LEFT, climb(260)], "ok"),
    "no direction": ([LEFT], [do("heading", "fly", heading=270)], "ok"),
    "feet for a level": ([climb((10000, "ft"))], [climb(100)], "ok"),
    "within a limit": ([AT_MOST_250], [do("speed", "set", speed=230)], "ok"),
    "the channel's older name": ([contact(127.125)], [contact(127.12)], "ok"),
    "a bare number of a guessed type": ([LEFT], [do("speed", "set", 0.3, speed=270)], "ok"),
    "a value that the models missed": ([contact(121.9)], ["ground 21.9"], "ok"),
    "another level": ([climb(260)], [climb(280)], "mismatch"),
    "one digit off, however unsure": ([climb(260)], [climb(280, confidence=0.3)], "mismatch"),
    "right for left": ([LEFT], [do("heading", "right", heading=270)], "mismatch"),
    "descend for climb": ([climb(260)], [do("altitude", "descend", altitude=260)], "mismatch"),
    "beyond a limit": ([AT_MOST_250], [do("speed", "set", speed=280)], "mismatch"),
    "the opposite limit": ([AT_MOST_250], [do("speed", "set", speed=250, limit="at_least")], "mismatch"),
    "take-off for line-up": ([LINE_UP], [TAKEOFF], "mismatch"),
    "take-off added to line-up": ([LINE_UP], [LINE_UP, TAKEOFF], "mismatch"),
    "runways exchanged": (
        CROSS_AND_HOLD,
        [do("taxi", "cross", runway="28L"), do("hold", "short", runway="28R")],
        "mismatch",
    ),
    "a value left out": ([climb(260), LEFT], [climb(260)], "incomplete"),
    "hold short left out": (CROSS_AND_HOLD, CROSS_AND_HOLD[:1], "incomplete"),
    "the runway's side left out": (CROSS_AND_HOLD[:1], [do("taxi", "cross", runway="28")], "incomplete"),
    "its digits inside another number": ([contact(121.9)], ["ground two 21.9"], "incomplete"),
    "only roger": ([climb(260)], ["roger"], "incomplete"),
    "an unreadable value": ([climb(260)], [climb(None)], "uncertain"),
    "an unlike value, unsure": ([climb(260)], [climb(90, confidence=0.4)], "uncertain"),
    "another fix": (
        [do("procedural_flight", "direct", fix="BALTU")],
        [do("procedural_flight", "direct", fix="ROMIS")],
        "uncertain",
    ),
    "a request": ([climb(260)], [do("altitude", "request", status="requested", altitude=300)], None),
    "going around": ([do("landing_clearance", "clear", runway="31")], [do("procedural_flight", "go_around")], None),
    "say again": ([climb(260)], [do("coordination", "coordinate")], None),
}


@pytest.mark.parametrize(("told", "said", "expected"), READBACKS.values(), ids=READBACKS)
def test_a_readback_gets_its_verdict(told, said, expected):
    assert verdict(atc("BAW42A", *told), pilot("BAW42A", *said)) == expected


def test_a_mismatch_names_both_values_and_both_lines():
    found = findings(atc("BAW42A", climb(260)), pilot("BAW42A", climb(280)))[0]
    assert found["message"] == "altitude FL260 read back as FL280"
    assert (found["line"], [quote["line"] for quote in found["evidence"]]) == (2, [1, 2])


def test_a_value_cut_off_by_the_end_of_the_transmission_is_uncertain():
    assert verdict(atc("BAW42A", contact(132.855)), pilot(None, contact(132.8))) == "uncertain"


def test_a_readback_with_no_call_sign_goes_to_the_latest_instruction_that_it_fits():
    frequency = Frequency()
    frequency.hear(atc("BAW42A", climb(260)))
    frequency.hear(atc("DLH718", climb(120)))
    readback = frequency.hear(pilot(None, climb(260)))["readback"]
    assert readback == {"verdict": "ok", "callsign": "BAW42A", "instruction_line": 1, "problems": []}


@pytest.mark.parametrize(("full", "short"), [("BAW42A", "42A"), ("OKABC", "OBC"), ("CSA976", "CSA97")])
def test_a_short_or_clipped_call_sign_is_the_aircraft_just_heard(full, short):
    frequency = Frequency()
    frequency.hear(atc(full, climb(260)))
    assert frequency.hear(pilot(short, climb(260)))["flights"] == [full]
    assert list(frequency.flights) == [full]


def test_a_short_call_sign_that_fits_two_aircraft_is_uncertain():
    assert verdict(pilot("DLH42A"), atc("BAW42A", climb(260)), pilot("42A", climb(260))) == "uncertain"


def test_another_aircraft_that_takes_the_instruction_is_the_wrong_aircraft():
    assert verdict(atc("BAW42A", climb(260)), pilot("DLH718", climb(260))) == "wrong_aircraft"


def test_a_similar_call_sign_is_the_wrong_aircraft_only_if_it_is_on_frequency():
    exchange = atc("CSA123", climb(260)), pilot("CSA132", climb(260))
    assert verdict(*exchange) == "uncertain"
    assert verdict(pilot("CSA132"), *exchange) == "wrong_aircraft"


def test_two_aircraft_given_the_same_level_each_read_back_their_own():
    told = atc("BAW42A", climb(260), "DLH718", climb(260))
    assert kinds(told, pilot("DLH718", climb(260)), pilot("BAW42A", climb(260))) == []


def test_a_readback_may_come_in_two_parts():
    assert verdict(atc("BAW42A", climb(260), LEFT), pilot("BAW42A", climb(260)), pilot("BAW42A", LEFT)) == "ok"


def test_a_readback_that_sounds_like_the_controller_is_still_checked():
    assert verdict(atc("BAW42A", climb(260)), reply("controller", climb(280), "BAW42A")) == "mismatch"


def test_what_may_be_an_amendment_or_a_wrong_readback_raises_no_alarm():
    doubtful = atc("BAW42A", "when ready", climb(260)), atc("BAW42A", climb(280))
    assert set(kinds(*doubtful, pilot("BAW42A", climb(280)))) == {"uncertain"}


def test_a_given_speaker_outweighs_the_models_and_the_context():
    frequency = Frequency()
    frequency.hear(reply("pilot", "BAW42A", climb(260)), speaker="ATC")
    assert frequency.hear(pilot("BAW42A", climb(280)), speaker="Tower")["readback"] is None
    assert frequency.flights["BAW42A"].clearances == {"altitude": "FL280"}


def test_an_instruction_that_nobody_reads_back_is_reported_once():
    (found,) = findings(atc("BAW42A", climb(260)), *[pilot("DLH718", "good day")] * 10)
    assert (found["kind"], found["line"], found["callsign"]) == ("no_readback", 1, "BAW42A")


def test_silence_is_reported_by_the_clock():
    frequency = Frequency(wait_seconds=20)
    frequency.hear(atc("BAW42A", climb(260)), time=100)
    assert frequency.expire(115) == []
    assert [found["kind"] for found in frequency.expire(121)] == ["no_readback"]


def test_information_needs_no_readback():
    assert kinds(atc("BAW42A", do("reminder", "caution"), do("notification", "inform"))) == []


def test_an_instruction_that_the_controller_amends_is_checked_as_amended():
    amended = atc("BAW42A", climb(260)), atc("BAW42A", "correction", climb(280))
    assert kinds(*amended, pilot("BAW42A", climb(280))) == []


@pytest.mark.parametrize("readback", [[], [pilot("BAW42A", climb(300))]])
def test_disregard_withdraws_the_instruction_and_its_clearance(readback):
    frequency = Frequency()
    for each in (atc("BAW42A", climb(260)), pilot("BAW42A", climb(260)), atc("BAW42A", climb(300)), *readback):
        frequency.hear(each)
    frequency.hear(atc("BAW42A", "disregard", disregard=True))
    assert (frequency.flights["BAW42A"].clearances, frequency.finish()) == ({"altitude": "FL260"}, [])


@pytest.mark.parametrize(
    ("then", "outcome"),
    [
        ([atc("BAW42A", "negative", climb(260)), pilot("BAW42A", climb(260))], "corrected"),
        ([atc(None, "negative")], "corrected"),
        ([pilot("BAW42A", "sorry", climb(260))], "corrected"),
        ([atc("BAW42A", LEFT), pilot("BAW42A", LEFT)], "uncorrected"),
        ([], "uncorrected"),
    ],
)
def test_a_mismatch_is_followed_until_it_is_corrected_or_not(then, outcome):
    assert kinds(atc("BAW42A", climb(260)), pilot("BAW42A", climb(280)), *then) == ["mismatch", outcome]


@pytest.mark.parametrize(("other", "similar"), [("CSA132", 1), ("CSA128", 1), ("DLH123", 1), ("CSA456", 0)])
def test_similar_call_signs_are_reported_once(other, similar):
    assert kinds(*[pilot("CSA123"), pilot(other)] * 2) == ["similar_callsigns"] * similar


def test_an_aircraft_that_was_handed_over_is_similar_to_nobody():
    assert kinds(atc("CSA123", contact(121.9)), pilot("CSA123", contact(121.9)), pilot("CSA132")) == []


def test_a_new_recording_starts_a_new_conversation():
    frequency = Frequency()
    frequency.hear(atc("BAW42A", climb(260)), recording="a")
    heard = frequency.hear(pilot("BAW42A", climb(280)), recording="b")
    assert (heard["readback"], [found["kind"] for found in heard["findings"]]) == (None, ["no_readback"])


def test_an_instruction_is_open_until_it_is_read_back():
    frequency = Frequency()
    frequency.hear(atc("BAW42A", climb(260), LEFT))
    frequency.hear(pilot("BAW42A", climb(260)))
    assert [instruction["intent"] for instruction in frequency.open_instructions("BAW42A")] == ["heading"]
    assert frequency.flights["BAW42A"].clearances == {"altitude": "FL260", "heading": "270"}


def test_the_flight_phase_is_narrowed_by_what_came_before():
    frequency = Frequency()
    told = do("speed", "set"), do("taxi", "taxi"), do("speed", "set"), climb(50), contact(120.5), climb(120)
    phases = [frequency.hear(atc("BAW42A", instruction))["flight_phases"] for instruction in told]
    assert phases[:4] == [list(PHASES), ["taxiing"], ["taxiing"], ["takeoff_landing"]]
    assert phases[-1] == ["takeoff_landing", "approach"]
    assert roster.PHASES == PHASES


def test_a_row_with_an_error_does_not_part_an_instruction_from_its_readback():
    failed = {"text": "", "error": {"code": "too_long", "message": ""}}
    assert verdict(atc("BAW42A", climb(260)), failed, pilot("BAW42A", climb(260))) == "ok"


def test_memory_stays_bounded_however_many_aircraft_pass():
    frequency, sizes = Frequency(), []
    for number in range(1000, 3000):
        frequency.hear(atc(f"BAW{number}", climb(260)))
        frequency.hear(pilot(f"BAW{number}", climb(280)))
        if number % 1000 == 999:
            sizes.append(len(pickle.dumps(frequency)))
    assert sizes[1] < sizes[0] * 1.05
    assert len(frequency.flights) <= roster.MAX_FLIGHTS + 1


def test_following_and_call_sign_matching_load_only_the_standard_library():
    code = "import sys, atc_intent_client.following; assert not {'grpc', 'numpy', 'atc_intent'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_instruction_that_only_got_a_roger_was_never_read_back():
    told, roger = atc("BAW42A", climb(260)), pilot("BAW42A", "roger")
    assert kinds(told, roger) == ["incomplete", "no_readback"]
    assert kinds(told, roger, pilot("BAW42A", climb(260))) == ["incomplete"]


def test_another_frequency_after_the_call_sign_is_a_mismatch_as_controllers_do_not_amend_one_unannounced():
    assert verdict(atc("BAW42A", contact(121.9), "good day"), atc("BAW42A", contact(121.7))) == "mismatch"


def test_a_wrong_value_is_found_where_the_call_sign_is_a_little_off_too():
    assert verdict(atc("BAW421", climb(260)), pilot("BAW412", climb(280))) == "mismatch"


def test_a_handover_that_the_models_took_for_a_pilots_still_needs_its_readback():
    assert kinds(reply("pilot", "BAW42A", contact(121.9))) == ["no_readback"]


def test_a_scrap_of_the_instructions_words_is_an_incomplete_readback():
    assert verdict(atc("BAW42A", climb(260)), reply("pilot", "limbing")) == "incomplete"
    assert verdict(atc("BAW42A", climb(260)), reply("pilot", "morning")) is None


def test_a_code_is_checked_where_the_models_have_the_speakers_the_wrong_way_round():
    told, said = (do("departure_clearance", "clear", squawk=code) for code in ("4216", "4217"))
    assert verdict(reply("pilot", told), reply("controller", said, "BAW42A")) == "mismatch"


def test_other_values_after_another_aircrafts_call_leave_the_instruction_unanswered():
    calls = atc("BAW42A", climb(260)), pilot("DLH7TK", "good evening"), pilot(None, climb(110))
    assert kinds(*calls) == ["uncertain", "no_readback"]
