"""LTP as the router's parser, through the real package on a checkpoint made here."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from atc_intent.engines.cpu import cpu_engines
from atc_intent.ltp_parser import LtpParser
from atc_intent.recogniser import MAX_CHARACTERS, Recogniser
from atc_intent.release import Release
from atc_intent.serving.server import Server
from atc_intent.serving.settings import Settings
from atc_intent.tagging import Tagged
from atc_intent.words import split_words
from atc_intent_client import Client

pytest.importorskip("ltp", reason="needs the ltp extra")

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "land", "并", "cleared", "to", "for", "takeoff", "上"]
# Each has one intent, so only a COO arc can send it to the multi-intent engine.
TEXTS = ["cleared to land", "cleared for takeoff"]
WIDTH = 8


def part(name, **arguments):
    return {"_ltp_target_": f"ltp_core.models.{name}", **arguments}


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """LTP's layout, with weights set so that "land" and "并" are COO and every other word is ATT."""
    import torch
    from ltp_core.models.utils import instantiate

    sizes = dict.fromkeys(("embedding_size", "hidden_size", "intermediate_size"), WIDTH)
    encoder = {"model_type": "electra", "vocab_size": len(VOCABULARY), "num_hidden_layers": 1, "num_attention_heads": 1}
    head = {"input_size": WIDTH, "num_labels": 2}
    description = part(
        "ltp_model.LTPModule",
        backbone=part("utils.load_transformers", config=encoder | sizes),
        processor={"cws": part("processor.TokenOnly"), "dep": part("processor.WordsWithHead")},
        heads={
            "cws": part("components.token.MLPTokenClassifier", **head),
            "dep": part("components.graph.BiaffineClassifier", **head, arc_hidden_size=1, rel_hidden_size=1),
        },
    )
    model = instantiate(description)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_(name.endswith("LayerNorm.weight"))
        for word in ("land", "并"):
            model.backbone.embeddings.word_embeddings.weight[VOCABULARY.index(word), 0] = 1
        model.task_heads["dep"].mlp_rel[0].weight[:, 0] = 1
        model.task_heads["dep"].rel_atten.weight[1, 0, -1] = 1

    # ltp's own loader would take the "@" for a hub revision.
    folder = tmp_path_factory.mktemp("ltp") / "tiny@1"
    folder.mkdir()
    # Checkpoints saved with transformers 4 hold this buffer.
    old = {"backbone.embeddings.position_ids": torch.arange(512)[None]}
    torch.save(model.state_dict() | old, folder / "pytorch_model.bin")
    config = {"nerual": True, "model": description, "vocabs": {"cws": ["B-W", "I-W"], "dep": ["ATT", "COO"]}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def parser(checkpoint):
    return LtpParser(checkpoint)


@pytest.fixture
def copy(checkpoint, tmp_path):
    return Path(shutil.copytree(checkpoint, tmp_path / "copy"))


def relations(parser, text):
    return parser.relations([Tagged(text, split_words(text), [], [], [], [], "unknown", 0, {})])[0]


def test_the_relations_are_those_of_the_checkpoint(parser):
    assert relations(parser, "Cleared to land") == ["ATT", "ATT", "COO"]
    assert relations(parser, "上并上") == ["ATT", "COO", "ATT"]


def test_a_coo_arc_from_ltp_decides_the_route(parser):
    release = Release.bundled()
    engines = cpu_engines(release)
    assert [reply["route"] for reply in Recogniser(release, engines).parse(TEXTS)] == ["single", "single"]
    assert [reply["route"] for reply in Recogniser(release, engines, parser=parser).parse(TEXTS)] == ["multi", "single"]


def test_a_coo_arc_from_ltp_decides_the_route_in_triton(checkpoint):
    with Server(Settings(ltp=checkpoint)) as server, Client(server.url) as client:
        *replies, empty, longest = client.parse_many([*TEXTS, "", "上" * (MAX_CHARACTERS - 1) + "并"])
    assert [reply["route"] for reply in replies] == ["multi", "single"]
    assert (empty["route"], longest["route"]) == ("single", "multi")


@pytest.mark.parametrize("position", [0, 510, MAX_CHARACTERS // 2, MAX_CHARACTERS - 1])
def test_no_part_of_the_longest_text_is_cut(parser, position):
    found = relations(parser, "上" * position + "并" + "上" * (MAX_CHARACTERS - position - 1))
    assert "COO" in found
    assert len(found) >= MAX_CHARACTERS


@pytest.mark.parametrize(
    "text",
    ["", " \t", "\u200b\u00ad", "\0", "\u0301", "?", "🛫", "[SEP] [PAD]", "a" * 4000, "한 " * 2000, " " * 3999 + "a"],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_texts_parse_without_a_coordination(parser, text):
    assert "COO" not in relations(parser, text)


def test_a_missing_package_names_the_extra(checkpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "ltp.nerual", None)
    with pytest.raises(ImportError, match=r"pip install .*\[ltp\]"):
        LtpParser(checkpoint)


@pytest.mark.parametrize("name", ["config.json", "pytorch_model.bin", "vocab.txt"])
def test_a_missing_file_is_named(copy, name):
    (copy / name).unlink()
    with pytest.raises(ValueError, match=name):
        LtpParser(copy)


def test_missing_weights_are_refused_and_not_left_random(copy):
    import torch

    weights = torch.load(copy / "pytorch_model.bin")
    del weights["task_heads.dep.rel_atten.weight"]
    torch.save(weights, copy / "pytorch_model.bin")
    with pytest.raises(ValueError, match="rel_atten"):
        LtpParser(copy)


def test_a_checkpoint_that_has_no_coo_relation_is_refused(copy):
    config = copy / "config.json"
    config.write_text(config.read_text().replace("COO", "conj"))
    with pytest.raises(ValueError, match="COO"):
        LtpParser(copy)
