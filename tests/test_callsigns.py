import pytest

from atc_intent.callsigns.spoken import read_callsign
from atc_intent.callsigns.telephony import Telephony, bundled_rows, read_rows
from atc_intent.words import split_words

TELEPHONY = Telephony(bundled_rows())
SAYINGS = {
    "BAW42A": [
        "speedbird four two alfa",
        "Speed Bird 42A",
        "BAW42A",
        "speedbird forty two alpha",
        "speedbrd four two alp",
    ],
    "AAL1183": ["American eleven eighty three heavy", "american one one eight three"],
    "DAL8D": ["delta eight delta"],
    "UAL700": ["united seven hundred"],
    "CSN3527": ["南方三五两拐", "南方3527", "China Southern 3527"],
    "CQN2417": ["重庆两四幺拐", "重庆2417重型"],
    "OKABC": ["oscar kilo alfa bravo charlie", "OK-ABC"],
    "DAH": ["delta alpha hotel"],
    "N42K": ["november four two kilo", "N42K"],
    "N523ER": ["N523ER"],
    "N17SE": ["N17SE"],
    "42K": ["cessna four two kilo", "Cirrus 42K", "four two kilo"],
    "127": ["one two seven"],
}


def read(text, telephony=TELEPHONY):
    return read_callsign(split_words(text).keys, text, telephony)


@pytest.mark.parametrize(("written", "said"), [(written, said) for written, ways in SAYINGS.items() for said in ways])
def test_every_way_to_say_a_call_sign_gives_its_written_form(written, said):
    assert read(said).written == written


def test_an_airline_alone_names_no_aircraft():
    assert read("Lufthansa") is None


def test_an_unknown_airline_keeps_its_spoken_name():
    assert read("Zorblat five one") == ("", "51", "zorblat")


def test_a_users_table_adds_an_airline(tmp_path):
    table = tmp_path / "airlines.csv"
    table.write_text("\ufeffDesignator;Telephony\r\n\r\nzbt;Zorblat\r\n", encoding="utf-8")
    assert read("zorblat five one", Telephony(read_rows(table))).written == "ZBT51"


def test_a_bad_row_in_a_table_is_named(tmp_path):
    table = tmp_path / "airlines.csv"
    table.write_text("ZBT,zorblat\nzorblat\n")
    with pytest.raises(ValueError, match="line 2"):
        read_rows(table)


@pytest.mark.parametrize(
    ("said", "on_frequency", "callsign"),
    [
        ("four two alfa", "BAW42A DLH7", "BAW42A"),
        ("oscar bravo charlie", "OKABC", "OKABC"),
        ("cessna three four kilo", "N1234K", "N1234K"),
        ("Zorblat five one two", "DLH512", "DLH512"),
        ("speedbird four two", "BAW142 BAW421", "BAW42"),
        ("Lufthansa five one two", "BAW512", "DLH512"),
    ],
)
def test_a_hint_completes_a_call_sign_but_never_changes_a_flight_number(recogniser, said, on_frequency, callsign):
    reply = recogniser.parse([f"{said}, climb flight level three one zero"], [on_frequency])[0]
    assert reply["callsigns"] == [callsign]


def test_an_ambiguous_hint_asks_for_review(recogniser):
    reply = recogniser.parse(["four two alfa, climb flight level three one zero"], ["BAW42A DLH42A"])[0]
    assert (reply["callsigns"], reply["review_reasons"]) == (["42A"], ["ambiguous_callsign"])


def test_a_telephony_table_may_have_a_title_more_columns_and_another_order(tmp_path):
    (tmp_path / "airlines.csv").write_text("Our customers\n\nTelephony;Country;Designator\nZorblat;Fiji;zbt\n")
    assert read_rows(tmp_path / "airlines.csv") == [("ZBT", "Zorblat")]
