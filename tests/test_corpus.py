import json
import random

import pytest

from atc_intent.labels import INTENTS, SLOTS, STATUSES
from atc_intent.words import split_words
from atc_intent_build.corpus.generator import FOLDER, Generator
from atc_intent_build.corpus.markup import Line, read_lines
from atc_intent_build.tree import ROOT, dependency_tree


@pytest.fixture(scope="module")
def examples():
    return list(Generator(7).examples(4000))


def test_a_seed_fixes_the_corpus(examples):
    assert list(Generator(7).examples(200)) == examples[:200]


def test_both_languages_have_every_intent(examples):
    for mandarin in (False, True):
        assert {i for e in examples if e.text.isascii() != mandarin for i in e.intents} == set(INTENTS)


def test_every_slot_type_and_status_occurs(examples):
    slots = [slot for example in examples for slot in example.slots]
    assert ({slot.type for slot in slots}, {slot.status for slot in slots}) == (set(SLOTS), set(STATUSES))


def test_spans_begin_and_end_with_words(examples):
    off = [
        example.text
        for example in examples
        for label in (*example.scopes, *example.slots)
        if not set(label.span) <= {edge for span in split_words(example.text).spans for edge in span}
    ]
    assert len(off) < len(examples) / 200, off[:5]


def test_every_choice_in_every_file_is_valid_markup():
    assert sum(len(read_lines(path, checks=4)) for path in FOLDER.glob("*/*/*.txt")) > 15_000


@pytest.mark.parametrize("markup", ["[altitude.left up]", "[taxi go", "{colour}", "<when ready>", "[taxi [hold stop]]"])
def test_bad_markup_is_refused(markup):
    with pytest.raises(ValueError, match=r"choose from|never closed|misplaced"):
        Line("pilot", markup).pieces(random.Random(0))


def test_only_a_new_intent_is_coordinated():
    keys = split_words("alpha one , turn left , then climb , turn right").keys
    scopes = [(range(3, 5), "heading"), (range(6, 8), "altitude"), (range(9, 11), "heading")]
    tree = dependency_tree(keys, scopes, [(range(2), "callsign")])
    assert (tree[0], tree[1], tree[3], tree[7], tree[9]) == (
        (3, "SBV"),
        (0, "ATT"),
        (ROOT, "HED"),
        (3, "COO"),
        (3, "CMP"),
    )


def test_no_written_line_repeats_a_long_line_of_the_measuring_data(shared):
    def words(text):
        return tuple(key for key in split_words(text).keys if key.isalnum())

    texts = [
        json.loads(row)["text"] for path in shared.glob("data/*.jsonl") for row in path.read_text("utf-8").splitlines()
    ]
    measured = {words(text) for text in texts}
    rng = random.Random(0)
    for path in FOLDER.glob("written/*/*.txt"):
        for line in read_lines(path):
            said = words(" ".join(piece.text or "x" for piece in line.pieces(rng)))
            assert len(said) < 9 or said not in measured, line
