"""The whole path in process, on the bundled release."""

import json
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atc_intent.contract import ASA_STEPS, MAX_TOKENS
from atc_intent.labels import ACTIONS, INTENTS, VALUE_TYPES
from atc_intent.recogniser import MAX_CHARACTERS, Recogniser
from atc_intent.tokens import MAX_PIECES, windows
from atc_intent_build.corpus.generator import Generator

SCHEMA = json.loads(files("atc_intent_client").joinpath("reply.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
ONE_INTENT = "Finnair three one two descend flight level two one zero"
TWO_INTENTS = f"{ONE_INTENT} turn right heading one five zero"
RADIO_WORDS = st.sampled_from(
    "climb descend flight level heading left runway contact squawk qnh wind knots mach point decimal thousand hundred "  # noqa: SIM905
    "double one two five nine zero oh to for twenty 118.35 0 7700 99999999999 .5 , . ? uh delta alpha speedbird "
    "correction disregard via 下 上 幺 洞 千 万 十 点 米 跑道 联系 国航 ½ ٣ \x00 😀 é".split(" ")
)


def spans(reply):
    for instruction in reply["instructions"]:
        yield instruction["span"]
        yield from (value["span"] for value in instruction["values"])
    yield from (aircraft["span"] for aircraft in reply["aircraft"])


def test_the_reply_of_the_design(recogniser):
    reply = recogniser.parse(["Speedbird four two alfa radar contact climb flight level two six zero"])[0]
    assert all(instruction.pop("confidence") > 0.9 for instruction in reply["instructions"])
    level = {"type": "altitude", "value": 260, "unit": "FL", "status": "assigned", "span": [44, 69]}
    assert reply["instructions"] == [
        {
            "intent": "radar_identification",
            "callsign": "BAW42A",
            "action": "identified",
            "span": [24, 37],
            "values": [],
        },
        {"intent": "altitude", "callsign": "BAW42A", "action": "climb", "span": [38, 69], "values": [level]},
    ]
    assert (reply["route"], reply["speaker"], reply["review"]) == ("multi", "controller", False)
    assert reply["phases"] == ["takeoff_landing", "approach", "cruising"]


@pytest.mark.parametrize(("text", "engine", "other"), [(ONE_INTENT, "ernie", "asa"), (TWO_INTENTS, "asa", "ernie")])
def test_each_engine_decides_the_reply_on_its_branch_and_no_other(release, engines, recogniser, text, engine, other):
    def saying_offset(name):
        steps = np.eye(len(release.labels.intents), dtype=np.float32)
        steps = steps[[release.labels.intents.index(label) for label in ["offset", *["none"] * (ASA_STEPS - 1)]]]
        answer = steps[0] if name == "ernie" else steps
        return Recogniser(release, engines | {name: lambda ids: [np.stack([answer] * len(ids))]}).parse([text])[0]

    assert "offset" not in recogniser.parse([text])[0]["intents"]
    assert saying_offset(other) == recogniser.parse([text])[0]
    overruled = saying_offset(engine)
    assert "offset" in overruled["intents"]
    # The instruction that SSRAN is sure of is not dropped, and a person is told.
    assert "altitude" in overruled["intents"]
    assert {"scope_without_intent", "intent_without_scope"} <= set(overruled["review_reasons"])


@pytest.mark.parametrize("text", ["", "   ", "\x00\x07", "…"])
def test_an_empty_text_has_no_intent(recogniser, text):
    reply = recogniser.parse([text])[0]
    assert (reply["intents"], reply["instructions"], reply["review"]) == ([], [], False)


def test_a_bad_row_fails_alone(recogniser):
    rows = [b"climb \xff", "a" * (MAX_CHARACTERS + 1), ONE_INTENT, ONE_INTENT]
    replies = recogniser.parse(rows, ["", "", "<b>", ""])
    assert [reply["error"]["code"] for reply in replies[:3]] == ["invalid_utf8", "too_long", "invalid_callsigns"]
    assert replies[3] == recogniser.parse([ONE_INTENT])[0]
    for reply in replies:
        VALIDATOR.validate(reply)


def test_a_text_at_the_limit_is_read_to_its_end(recogniser):
    last = "Delta 45, squawk 4521."
    text = ("Thanks a lot for all the help today, and have a very good evening. " * 70)[
        : MAX_CHARACTERS - len(last) - 2
    ]
    instruction = recogniser.parse([f"{text}. {last}"])[0]["instructions"][-1]
    assert (instruction["action"], instruction["values"][0]["value"]) == ("squawk", "4521")


def test_no_instruction_is_lost_where_windows_meet(recogniser):
    levels = list(range(110, 400, 10))
    text = " ".join(f"Lufthansa {700 + level}, climb flight level {level}." for level in levels)
    found = [(i["callsign"], i["values"][0]["value"]) for i in recogniser.parse([text])[0]["instructions"]]
    assert found == [(f"DLH{700 + level}", level) for level in levels]


@given(st.lists(st.integers(1, MAX_PIECES), max_size=400))
@settings(derandomize=True, database=None)
def test_windows_fit_the_models_and_label_each_word_once(sizes):
    parts, words = windows(sizes), range(len(sizes))
    assert [word for part in parts for word in words[part.keep]] == list(words)
    assert all(sum(sizes[read]) + 2 <= MAX_TOKENS and set(words[keep]) <= set(words[read]) for read, keep in parts)


def test_a_reply_is_the_same_alone_and_in_any_batch(recogniser):
    texts = [example.text for example in Generator(11).examples(400)]
    together = recogniser.parse(texts)
    for text, reply, reordered in zip(texts, together, recogniser.parse(texts[::-1])[::-1], strict=True):
        VALIDATOR.validate(reply)
        for other in (recogniser.parse([text])[0], reordered):
            for ours, theirs in zip(reply["instructions"], other["instructions"], strict=True):
                assert theirs["confidence"] == pytest.approx(ours["confidence"], abs=1e-3)
                theirs["confidence"] = ours["confidence"]
            assert other == reply


@given(st.one_of(st.text(max_size=80), st.lists(RADIO_WORDS, max_size=40).map(" ".join)))
@settings(derandomize=True, database=None, max_examples=600, deadline=None)
def test_any_text_gets_a_valid_reply_with_spans_inside_it(recogniser, text):
    reply = recogniser.parse([text])[0]
    VALIDATOR.validate(reply)
    assert all(0 <= start <= stop <= len(text) for start, stop in spans(reply))


def test_the_schema_lists_the_labels():
    parts = SCHEMA["$defs"]
    assert parts["intent"]["enum"] == list(INTENTS)
    assert parts["instruction"]["properties"]["action"]["enum"] == list(ACTIONS)
    assert parts["value"]["properties"]["type"]["enum"] == list(VALUE_TYPES)
