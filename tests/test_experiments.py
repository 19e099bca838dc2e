"""The papers' experiments, on a few made-up lines."""

import json

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from atc_intent.contract import PADDING
from atc_intent.labels import Labels
from atc_intent.tokens import Vocabulary
from atc_intent_build.examples import Example
from atc_intent_build.experiments import hybrid, mix_slu
from atc_intent_build.experiments.contenders import CONTENDERS, find_intents, untrained
from atc_intent_build.experiments.hybrid_tables import HYBRID, ORACLE
from atc_intent_build.experiments.slu_data import Utterance, WholeWords, read_split
from atc_intent_build.experiments.slu_model import best_valid_tags
from atc_intent_build.experiments.slu_scores import SluScores, slu_scores
from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.lexicon import Lexicon

TRANSMISSIONS = {"climb now": ["altitude"], "turn now": ["heading"], "climb turn": ["altitude", "heading"], "now": []}
UTTERANCES = "Play\tplay blue moon\tO B-song I-song\nPlay#Rate\tplay rain and rate it\tO B-song O O O\n"


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def lexicon():
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "climb", "turn", "now", "play", "rain", "blu", "##e"]
    tokenizer = Tokenizer(models.WordPiece({token: index for index, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return Lexicon(tokenizer, torch.randn(len(tokens), 192), torch.arange(len(tokens))[:, None])


@pytest.fixture
def mix_command(tmp_path):
    for split in ("train", "dev", "test"):
        (tmp_path / f"mixatis-{split}.tsv").write_text(UTTERANCES)
    return [str(tmp_path), "mixatis", "--work", str(tmp_path / "work")]


def results_in(folder):
    (path,) = folder.glob("work/*/results.json")
    return json.loads(path.read_text())


def utterance(intents, tags):
    return Utterance(frozenset(intents), ["word"] * len(tags.split()), tags.split())


@pytest.mark.parametrize("name", CONTENDERS)
def test_padding_does_not_change_a_models_answer(name, lexicon):
    model, ids = untrained(name, lexicon).eval(), [2, 4, 5, 6, 3]
    assert torch.allclose(model(torch.tensor([ids])), model(torch.tensor([ids + [PADDING] * 14])), atol=1e-4)


def test_a_closed_reset_gate_hides_the_state_from_the_gru(lexicon):
    model = untrained("ASA GRU", lexicon)
    width = model.gates.hidden_size
    model.gates.bias_ih.data[: 2 * width] = -1e4
    previous, context = torch.zeros(1, model.label_count), torch.randn(1, width)
    one, other = (model._step(previous, context, state, state)[0] for state in torch.randn(2, 1, width))
    assert torch.allclose(one, other, atol=1e-5)


def test_empty_and_overlong_texts_get_an_answer(lexicon):
    model = untrained("ALBERT", lexicon).eval()
    model.classify.bias.data = torch.tensor([1e3 if intent == "speed" else -1e3 for intent in Labels.intents])
    assert find_intents(model, Vocabulary(lexicon.tokenizer), ["now " * 300, ""]) == [["speed"], []]


def test_the_hybrid_experiment_scores_every_model_and_only_reads_the_corpus(tmp_path, lexicon, monkeypatch, capsys):
    corpus, labelled = tmp_path / "corpus", tmp_path / "labelled.jsonl"
    corpus.mkdir()
    lexicon.save(corpus)
    examples = [Example(text, intents) for text, intents in TRANSMISSIONS.items()]
    Dataset.encode(examples, Vocabulary(lexicon.tokenizer), Labels()).save(corpus / "shard-00.npz")
    labelled.write_text("\n".join(json.dumps({"text": t, "intents": i}) for t, i in TRANSMISSIONS.items()))
    before = {path: path.stat().st_mtime_ns for path in corpus.iterdir()}
    monkeypatch.setattr(hybrid, "routed_to_asa", lambda texts: [True] * len(texts))

    hybrid.main(["--test", str(labelled), "--rows", "4", "--corpus", str(corpus), "--work", str(tmp_path / "work")])

    scores = results_in(tmp_path)["scores"]
    assert list(scores) == [*CONTENDERS, HYBRID, ORACLE]
    assert scores[HYBRID] == scores["ASA LSTM"]
    assert scores[ORACLE]["single"] == scores["ERNIE multi-class"]["single"]
    assert "97.84 / 97.17 / 97.50" in capsys.readouterr().out
    assert {path: path.stat().st_mtime_ns for path in corpus.iterdir()} == before


def test_decoding_never_continues_a_slot_that_has_not_begun():
    logits = np.array([[1.0, 0, 2, 0], [0, 0, 0, 5]])
    assert best_valid_tags(logits, ["B-city", "O", "B-day", "I-city"]) == ["B-city", "I-city"]
    assert best_valid_tags(np.array([[1.0, 0, 5]]), ["B-city", "O", "I-city"]) == ["B-city"]


def test_a_slot_counts_only_whole_and_an_utterance_only_when_all_is_right():
    labelled = [utterance("a", "B-x I-x B-y"), utterance("ab", "O"), utterance("a", "O"), utterance("b", "O")]
    found = [utterance("a", "B-x O B-y"), utterance("a", "O"), *labelled[2:]]
    assert slu_scores(labelled, found) == SluScores(slot_f1=50, intent_accuracy=75, overall_accuracy=50)


def test_rare_words_are_often_hidden_as_unseen_ones_and_padding_never():
    tokens = WholeWords([Utterance(frozenset(), ["play"] * 999 + ["zither"], [])])
    common, rare, unseen = tokens.encode(["play", "zither", "bassoon"])[0]
    torch.manual_seed(0)
    shares = (tokens.dropped(torch.tensor([[common, rare, PADDING]] * 500), 0.08) == unseen).float().mean(0)
    assert shares[0] < 0.1 and shares[1] > 0.5 and shares[2] == 0


def test_a_line_with_a_missing_tag_is_reported_by_number(tmp_path):
    (tmp_path / "bad.tsv").write_text(UTTERANCES + "Play\tplay it\tO\n")
    with pytest.raises(ValueError, match="line 3"):
        read_split(tmp_path / "bad.tsv")


def test_the_best_epoch_on_dev_is_tested_once_even_after_an_interruption(tmp_path, mix_command, monkeypatch):
    script, epochs = [10, 30, None, 20, 77], []

    def scripted(model, split):
        epochs.append(int(model.rows_seen) // (2 * (1 + mix_slu._COPIES)))
        if (overall := script.pop(0)) is None:
            raise RuntimeError("interrupted")
        return SluScores(0, 0, overall)

    monkeypatch.setattr(mix_slu, "_scores", scripted)
    with pytest.raises(RuntimeError, match="interrupted"):
        mix_slu.main([*mix_command, "--epochs", "3"])
    for _ in range(2):
        mix_slu.main([*mix_command, "--epochs", "3"])
    assert epochs == [1, 2, 3, 3, 2]
    assert results_in(tmp_path)["epoch"] == 2


def test_ssran_trains_on_a_pretrained_encoder_from_a_folder(tmp_path, mix_command, lexicon, capsys):
    config = BertConfig(vocab_size=11, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16)
    BertModel(config).save_pretrained(tmp_path / "encoder")
    PreTrainedTokenizerFast(tokenizer_object=lexicon.tokenizer).save_pretrained(tmp_path / "encoder")
    mix_slu.main([*mix_command, "--epochs", "1", "--encoder", str(tmp_path / "encoder")])
    assert list(results_in(tmp_path)["test"]) == list(SluScores._fields)
    assert "| 89.4 | 77.9 | 48.9 |" in capsys.readouterr().out
