"""What holds for any input. To hunt for bugs, set ATC_INTENT_EXAMPLES to a few thousand."""

import json
import os
import re
from importlib.resources import files
from itertools import pairwise

import jsonschema
import orjson
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from atc_intent.callsigns.hints import parse_hints
from atc_intent.callsigns.spoken import read_callsign
from atc_intent.callsigns.telephony import Telephony, bundled_rows
from atc_intent.contract import MAX_TOKENS
from atc_intent.labels import ACTIONS_OF, INTENTS, SLOTS, SPEAKERS, STATUSES, VALUE_TYPES
from atc_intent.merging import Verdict
from atc_intent.tagging import Scope, Slot, Tagged
from atc_intent.tokens import MAX_PIECES, windows
from atc_intent.values.numbers import (
    ALPHABET,
    ENGLISH_DIGITS,
    EVERYDAY_DIGITS,
    RADIO_DIGITS,
    read_number,
)
from atc_intent.values.reading import read_value
from atc_intent.words import normal_form, split_words

SCHEMA = json.loads(files("atc_intent_client").joinpath("reply.schema.json").read_text())
REPLY = jsonschema.Draft202012Validator(SCHEMA)
VALUE = jsonschema.Draft202012Validator({"$ref": "#/$defs/value", "$defs": SCHEMA["$defs"]})
TELEPHONY = Telephony(bundled_rows())
seeded = settings(
    max_examples=int(os.environ.get("ATC_INTENT_EXAMPLES", "60")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def one_of(pieces):
    return st.sampled_from(pieces.split("|"))


NUMBERS = one_of(
    "zero|one|two|three|five|niner|oh|to|for|ten|twenty|double|triple|hundred|thousand|point|decimal|zer|and|uh|"
    "0|1|07|24|240|1013|7700|4,500|118.35|29.92|.5|99999999999|洞|幺|两|八|零|十|百|千|万|点|１２|٣"
)
NAMES = one_of(
    "speedbird|delta|air china|国航|cessna|heavy|alfa|kilo|x-ray|a|N|OK|ER|BAW|G-ABCD|G-|N523ER|TOBAK|zorblat"
)
PHRASES = one_of(
    "climb|descend to|flight level|feet|米|turn left heading|runway|left|contact tower|squawk|qnh|wind|calm|knots|mach|"
    "or less|not above|correction|disregard|taxi via|cleared to land|when ready|上升到|跑道|联系|以上|,|.|?|/|°"
)
ODDITIES = one_of("½|²|⒈|⑩|Ⅷ|ß|İ|ﬁ|ﷺ|ͺ|ﾞ|é|\u0301|\u00ad|\u200b|\u202e|\x00|\n|😀|'|-") | st.text(max_size=3)


def joined(pieces, most):
    parts = st.lists(st.tuples(pieces, one_of(" | | |")), min_size=1, max_size=most)
    return parts.map(lambda pairs: "".join(piece + gap for piece, gap in pairs).rstrip(" "))


TEXTS = joined(st.one_of(NUMBERS, NAMES, PHRASES, ODDITIES), 20) | joined(NUMBERS | NAMES | PHRASES, 30)
WRITTEN = st.from_regex(r"(BAW|DAL|CCA|N|G|OK)?[0-9]{1,4}[A-Z]{0,2}|GABCD", fullmatch=True)
HINTS = st.lists(WRITTEN, max_size=3)
CHANCES = st.sampled_from([1.0, 0.995, 0.7, 0.5, 0.0])


def with_words(texts):
    return texts.filter(lambda text: split_words(text).keys)


@st.composite
def labelled(draw):
    """Any scopes and slots that `gather` could make, however senseless, and any verdict."""
    text = draw(with_words(TEXTS))
    words = split_words(text)
    count = len(words.keys)

    def runs():
        edges = sorted({0, count, *draw(st.lists(st.integers(0, count), max_size=8))})
        return [range(*pair) for pair in pairwise(edges) if draw(st.integers(0, 3)) < 3]

    # Few labels, so that they meet again and are joined or conflict.
    intents = st.sampled_from(draw(st.lists(st.sampled_from(("altitude", *INTENTS)), min_size=1, max_size=3)))
    types = st.sampled_from(["callsign", *draw(st.lists(st.sampled_from(SLOTS), min_size=1, max_size=2))])
    statuses, scopes = st.just("assigned") | st.sampled_from(STATUSES), []
    for run in runs():
        intent = draw(intents)
        scopes.append(Scope(run, intent, draw(st.sampled_from(ACTIONS_OF[intent])), draw(CHANCES), draw(CHANCES)))
    slots = [Slot(run, draw(types), draw(statuses), draw(CHANCES)) for run in runs()]
    conditions = draw(st.lists(st.integers(0, 1), min_size=count, max_size=count))
    speaker, presence = draw(st.sampled_from(SPEAKERS)), draw(st.dictionaries(intents, CHANCES))
    named = draw(st.dictionaries(intents, CHANCES))
    verdict = Verdict(list(named), dict.fromkeys(INTENTS, 0.0) | named, draw(st.booleans()))
    return Tagged(text, words, scopes, slots, conditions, [], speaker, 0.0, presence), verdict


def check(reply, text):
    assert "error" not in reply
    assert reply["text"] == text
    assert orjson.loads(orjson.dumps(reply)) == reply
    REPLY.validate(reply)
    instructions = reply["instructions"]
    values = [value for instruction in instructions for value in instruction["values"]]
    conditions = [instruction["condition"] for instruction in instructions if "condition" in instruction]
    for part in (*reply["aircraft"], *instructions, *values, *conditions):
        assert 0 <= part["span"][0] <= part["span"][1] <= len(text)
    assert all(condition["text"] == text[slice(*condition["span"])] for condition in conditions)
    assert all(instruction["callsign"] in (None, *reply["callsigns"]) for instruction in instructions)
    assert len(set(reply["callsigns"])) == len(reply["callsigns"])
    starts = [instruction["span"][0] for instruction in instructions]
    assert starts == sorted(starts)
    assert reply["review"] or all(value["value"] is not None for value in values if value["status"] == "assigned")


@seeded
@given(TEXTS | st.text())
def test_words_stand_in_order_inside_the_text(text):
    keys, spans = split_words(text)
    assert all(keys)
    assert keys == [normal_form(text[start:stop]) for start, stop in spans]
    assert all(0 <= start < stop <= len(text) for start, stop in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


@seeded
@given(TEXTS.map(lambda text: text.encode("ascii", "ignore").decode()))
def test_capitals_do_not_change_the_words(text):
    assert split_words(text.upper()) == split_words(text.lower())


@seeded
@given(st.lists(st.integers(1, MAX_PIECES), max_size=20), st.integers(1, 60))
def test_windows_fit_an_engine_and_label_each_word_once(sizes, repeats):
    sizes *= repeats
    places, parts = range(len(sizes)), windows(sizes)
    assert [place for part in parts for place in places[part.keep]] == list(places)
    for read, keep in parts:
        assert sum(sizes[read]) + 2 <= MAX_TOKENS
        assert read.start <= keep.start < keep.stop <= read.stop


@seeded
@given(st.text("0123456789", min_size=1, max_size=8), st.sampled_from([ENGLISH_DIGITS, RADIO_DIGITS, EVERYDAY_DIGITS]))
def test_digits_said_one_by_one_are_read_as_said(digits, names):
    assert read_number(split_words(" ".join(names[int(digit)] for digit in digits)).keys) == digits


@seeded
@given(joined(NUMBERS, 6) | TEXTS, st.booleans())
def test_a_number_is_plain_digits_or_nothing(text, clipped):
    number = read_number(split_words(text).keys, clipped=clipped)
    assert number is None or re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", number)


@seeded
@given(with_words(joined(NUMBERS, 5) | TEXTS), st.sampled_from(STATUSES), st.data())
def test_any_words_give_a_value_or_the_reason_why_not(text, status, data):
    words = split_words(text)
    start = data.draw(st.integers(0, len(words.keys) - 1))
    run = range(start, len(words.keys) - data.draw(st.integers(0, len(words.keys) - start - 1)))
    for value_type in VALUE_TYPES:
        value, problem = read_value(value_type, status, text, words, run)
        VALUE.validate(value)
        assert 0 <= value["span"][0] < value["span"][1] <= len(text)
        assert (value["value"] is None) == (problem is not None)


@pytest.mark.parametrize(("value_type", "text"), [("heading", ".5"), ("heading", "two point"), ("taxi_route", "via")])
def test_a_scrap_of_a_value_is_unreadable(value_type, text):
    words = split_words(text)
    value, problem = read_value(value_type, "assigned", text, words, range(len(words.keys)))
    assert value["value"] is None
    assert problem


@seeded
@given(joined(NAMES | NUMBERS, 6) | joined(st.one_of(NAMES, NUMBERS, ODDITIES), 6) | TEXTS)
@example("delta ⒈")
@example("speedbird 1 / .5")
def test_any_words_give_a_written_call_sign_or_none(text):
    callsign = read_callsign(split_words(text).keys, text, TELEPHONY)
    assert callsign is None or re.fullmatch("[0-9A-Z]+", callsign.written)


@seeded
@given(st.integers(1, 9999), st.lists(st.sampled_from(ALPHABET), max_size=2))
@example(1, ["foxtrot", "tango"])
@example(42, ["kilo", "tango"])
def test_a_flight_is_the_same_spoken_and_written(number, letters):
    written = f"BAW{number}" + "".join(letter[0] for letter in letters).upper()
    spoken = " ".join(["speedbird", *(ENGLISH_DIGITS[int(digit)] for digit in str(number)), *letters])
    for text in (spoken, written):
        assert read_callsign(split_words(text).keys, text, TELEPHONY).written == written


@seeded
@given(
    st.lists(WRITTEN.filter(lambda written: len(written) > 1), max_size=3), st.text(" ,;\t\n\u00a0\u3000", min_size=1)
)
@example([], ",")
@example(["BAW42A"], "\u3000")
def test_spare_separators_do_not_change_a_list_of_call_signs(callsigns, gap):
    assert parse_hints(gap + gap.join(callsigns).lower() + gap) == callsigns


@seeded
@given(labelled(), HINTS)
def test_any_labels_merge_into_a_valid_reply(recogniser, labels, hints):
    tagged, verdict = labels
    reply = {"text": tagged.text, "schema": 1, "release": 1}
    recogniser._fill(reply, tagged, verdict, hints, "multi")
    check(reply, tagged.text)


@seeded
@given(st.lists(st.tuples(TEXTS, st.sampled_from(["", "BAW240 DAL1 GABCD"])), min_size=2, max_size=4))
def test_any_text_gets_the_same_valid_reply_alone_and_in_a_batch(recogniser, rows):
    for (text, listed), reply in zip(rows, recogniser.parse(*zip(*rows, strict=True)), strict=True):
        check(reply, text)
        assert recogniser.parse([text], [listed]) == [reply]
