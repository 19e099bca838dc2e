import json

import pytest

from atc_intent.labels import INTENTS
from atc_intent_loadtest import traffic
from atc_intent_loadtest.bench import report
from atc_intent_loadtest.bench.run import benchmark
from atc_intent_loadtest.bench.targets import TARGETS
from atc_intent_loadtest.bench.workload import Workload
from atc_intent_loadtest.effort import Effort, Recipe
from atc_intent_loadtest.peers import module, paper_stack
from atc_intent_loadtest.peers.cache import prepare_all

TINY = Effort(Recipe(1000, spacy_seconds=0.1, layers=1), seconds=0.05, requests_per_core=1, parse_lines=20, rows=8)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("peers")


@pytest.fixture(scope="module")
def results(release, cache):
    workload = Workload("a test", traffic.transmissions()[:40])
    return benchmark(release, workload, TINY, cache, peers=("tfidf", "absent"))


def test_the_results_have_every_key_and_null_for_peers_that_did_not_run(results):
    nulls = {key for key in TARGETS if json.loads(json.dumps(results))[key] is None}
    assert nulls == {"vs_paper_stack", "vs_int8_base", "vs_spacy", "intent_f1_over_spacy"}
    assert nulls <= set(results["missed"])
    assert "ModuleNotFoundError" in results["contenders"]["absent"]["about"]


def test_a_peer_is_served_scored_and_kept_for_the_next_run(results, cache):
    assert results["contenders"]["tfidf"]["intent_f1"] > 0
    assert prepare_all(["tfidf"], cache, TINY.recipe)["tfidf"].result().cached


def test_the_results_become_tables_and_a_plot(results, tmp_path):
    assert all(name in report.tables(results) for name in (*TARGETS, "asyncio", "http", "embedded"))
    report.plot(results, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("peer", ["paper_stack", "int8_base", "spacy"])
def test_a_peer_answers_each_text_in_order(peer, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy.util.is_package", lambda _name: False)
    monkeypatch.setattr("torch.set_num_threads", lambda _count: None)
    for setting in ("hidden_size", "intermediate_size"):
        monkeypatch.setitem(paper_stack._BASE, setting, 24)
    about = module(peer).prepare(tmp_path, TINY.recipe)
    texts = ["turn left and descend", "国航幺两三四，可以落地", "", "roger", "roger " * 200]
    replies = module(peer).load(tmp_path)(texts)
    assert [reply["text"] for reply in replies] == texts
    assert all(set(reply["intents"]) <= set(INTENTS) for reply in replies)
    assert ("in place of en_core_web_sm" in about) == (peer != "spacy")


def test_the_workload_says_where_its_texts_are_from(tmp_path, monkeypatch):
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    assert "generated" in Workload.read([]).source
    (tmp_path / "shared" / "data").mkdir(parents=True)
    (tmp_path / "shared" / "data" / "us.jsonl").write_text('{"text": "go around", "intents": ["procedural_flight"]}')
    workload = Workload.read([])
    assert (workload.source, workload.texts(2)) == ("../shared/data/us.jsonl", ["go around"] * 2)
