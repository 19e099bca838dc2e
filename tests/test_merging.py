"""Routing and merging, on hand-built labels with no model."""

from atc_intent.callsigns.addressees import Addressees
from atc_intent.callsigns.telephony import Telephony
from atc_intent.merging import Calibration, Verdict, merge
from atc_intent.routing import has_several_intents
from atc_intent.tagging import Scope, Slot, Tagged
from atc_intent.words import split_words


def tagged(text, scopes, slots=(), several=0.0):
    words = split_words(text)
    scopes = [Scope(range(start, stop), intent, action, sure, 1.0) for start, stop, intent, action, sure in scopes]
    slots = [Slot(range(start, stop), slot_type, "assigned", 1.0) for start, stop, slot_type in slots]
    presence = {scope.intent: scope.confidence for scope in scopes}
    return Tagged(text, words, scopes, slots, [0] * len(words.keys), [], "controller", several, presence)


def merged(tags, *intents, sure=1.0, ran_out=False):
    verdict = Verdict(list(intents), dict.fromkeys(intents, sure), ran_out)
    return merge(tags, verdict, Addressees(tags, Telephony([]), []), Calibration())


def statuses(instruction):
    return [(value["value"], value["status"]) for value in instruction["values"]]


CLIMB_AND_TURN = "climb 5000 left 240"
CLIMB, TURN = (0, 2, "altitude", "climb", 1.0), (2, 4, "heading", "left", 1.0)


def test_a_coordination_the_count_or_the_scopes_send_a_text_to_asa():
    one = tagged(CLIMB_AND_TURN, [CLIMB])
    assert not has_several_intents(["HED", "VOB"], one)
    assert has_several_intents(["HED", "COO"], one)
    assert has_several_intents(["HED"], tagged(CLIMB_AND_TURN, [CLIMB], several=0.9))
    assert has_several_intents(["HED"], tagged(CLIMB_AND_TURN, [CLIMB, TURN]))


def test_a_confident_scope_that_the_engine_missed_is_kept_for_review():
    instructions, reasons = merged(tagged(CLIMB_AND_TURN, [CLIMB, TURN]), "altitude")
    assert [instruction["intent"] for instruction in instructions] == ["altitude", "heading"]
    assert "scope_without_intent" in reasons


def test_the_engine_overrules_a_doubtful_scope():
    instructions, _ = merged(tagged(CLIMB_AND_TURN, [CLIMB, (2, 4, "heading", "left", 0.4)]), "altitude")
    assert [instruction["intent"] for instruction in instructions] == ["altitude"]


def test_an_intent_with_no_scope_is_kept_for_review():
    instructions, reasons = merged(tagged(CLIMB_AND_TURN, [CLIMB]), "altitude", "heading")
    assert {instruction["intent"] for instruction in instructions} == {"altitude", "heading"}
    assert "intent_without_scope" in reasons


def test_a_decoder_that_used_its_last_step_asks_for_review():
    assert merged(tagged(CLIMB_AND_TURN, [CLIMB]), "altitude", ran_out=True)[1] == ["too_many_intents"]


def test_a_value_in_a_request_is_never_assigned():
    (instruction,), _ = merged(
        tagged("request 5000", [(0, 2, "altitude", "request", 1.0)], [(1, 2, "altitude")]), "altitude"
    )
    assert statuses(instruction) == [(5000, "requested")]


def test_of_two_levels_the_one_in_the_direction_of_travel_is_assigned():
    tags = tagged("2000 climbing 6000", [(0, 3, "altitude", "climb", 1.0)], [(0, 1, "altitude"), (2, 3, "altitude")])
    assert statuses(merged(tags, "altitude")[0][0]) == [(2000, "reported"), (6000, "assigned")]


def test_a_corrected_value_is_cancelled_and_two_uncorrected_ones_ask_for_review():
    def two_headings(text):
        return merged(tagged(text, [(0, 4, "heading", "left", 1.0)], [(1, 2, "heading"), (3, 4, "heading")]), "heading")

    (instruction,), reasons = two_headings("left 120 correction 130")
    assert (statuses(instruction), reasons) == ([(120, "cancelled"), (130, "assigned")], [])
    assert two_headings("left 120 uh 130")[1] == ["conflicting_values"]


def test_what_a_pilot_requests_is_never_assigned_whatever_the_models_say():
    for text, scope, slot in (("request climb 5000", (0, 3), (2, 3)), ("申请上三六", (0, 5), (3, 5))):
        tags = tagged(text, [(*scope, "altitude", "climb", 1.0)], [(*slot, "altitude")])
        tags.speaker = "pilot"
        (instruction,), _ = merged(tags, "altitude")
        assert (instruction["action"], instruction["values"][0]["status"]) == ("request", "requested")
