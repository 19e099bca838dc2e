"""The bundled release through Triton, on real traffic and the paper's examples. Skipped without ../shared."""

import json
import subprocess
import sys

import pytest

from atc_intent.labels import INTENTS
from atc_intent_build.evaluation.routing import single_branch_shares
from atc_intent_build.labelled_files import read_examples

SETS = ("prague", "us", "mandarin")


@pytest.mark.parametrize("name", SETS)
def test_intent_f1_is_at_least_93(shared, run, server, tmp_path, name):
    labels, replies = shared / "data" / f"{name}.jsonl", tmp_path / "replies.jsonl"
    replies.write_text(run("parse", "--json", "--url", server.url, labels).stdout, encoding="utf-8")
    scores = json.loads(subprocess.check_output([sys.executable, shared / "score", labels, replies]))
    assert scores["intent_f1"] >= 93
    ours = json.loads(run("evaluate", "--json", "--url", server.url, labels).stdout)["scores"]
    assert (ours["micro"]["f1"], ours["paper"]["f1"]) == (scores["intent_f1"], scores["paper_f1"])


def test_texts_take_the_branch_that_fits_them(shared, client):
    examples = [example for name in SETS for example in read_examples(str(shared / "data" / f"{name}.jsonl"))]
    replies = client.parse_many(example.text for example in examples)
    shares = single_branch_shares(examples, [reply["route"] == "multi" for reply in replies])
    assert shares["multi_intent"] <= 1
    assert shares["single_intent"] >= 90


def test_each_example_of_the_papers_table_3_gets_its_intent(shared, client):
    rows = [line.split("\t") for line in (shared / "papers" / "hybrid-detection.txt").read_text("utf-8").splitlines()]
    texts = [row[2] for row in rows if len(row) == 4 and row[0].endswith(" intent")]
    assert [reply["intents"] for reply in client.parse_many(texts)] == [[intent] for intent in INTENTS]
