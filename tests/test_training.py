import json
from collections import Counter

import pytest
import torch
from transformers import AutoTokenizer, ErnieConfig, ErnieModel

from atc_intent.labels import Labels
from atc_intent.release import Release, ReleaseError
from atc_intent.tokens import Vocabulary
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.examples import Example
from atc_intent_build.training import loop
from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.custom import split
from atc_intent_build.training.finishing import fit_calibration
from atc_intent_build.training.networks import from_release


def write_labelled(path, examples, *, in_full):
    with path.open("w", encoding="utf-8") as file:
        for example in examples:
            row = {"text": example.text, "intents": example.intents}
            if in_full:
                row["scopes"] = [scope._asdict() for scope in example.scopes]
                row["slots"] = [slot._asdict() for slot in example.slots]
            print(json.dumps(row), file=file)
    return path


def parsed(run, folder, text):
    result = run("parse", "--json", "--release", folder, "-", stdin=text)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_split_is_seven_two_one_in_each_stratum_and_keeps_copies_together():
    examples = [
        Example(f"{intent} {n}", [intent]) for intent, size in (("taxi", 100), ("hold", 20)) for n in range(size)
    ]
    sizes = [Counter(example.intents[0] for example in part) for part in split(examples)]
    assert sizes == [{"taxi": 70, "hold": 14}, {"taxi": 20, "hold": 4}, {"taxi": 10, "hold": 2}]
    train, _, test = split(examples * 2)
    assert not {example.text for example in train} & {example.text for example in test}


def test_an_interrupted_run_resumes_to_the_same_weights(release, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    data = Dataset.encode(Generator(0).examples(48), Vocabulary(from_release("ernie", release).tokenizer), Labels())

    def train(name, stop_after=None):
        model, steps = from_release("ernie", release).model, []

        def loss(batch):
            if len(steps) == stop_after:
                raise KeyboardInterrupt
            steps.append(batch)
            return model.loss(batch)

        loop.fit(model, loss, data, loop.Schedule(48, 8, 1e-3, muon=True), checkpoint=tmp_path / name)
        return model.classify.weight, len(steps)

    whole, _ = train("whole.pt")
    with pytest.raises(KeyboardInterrupt):
        train("broken.pt", stop_after=4)
    resumed, steps = train("broken.pt")
    assert steps == 2
    assert torch.equal(resumed, whole)


def test_one_command_rebuilds_a_release_from_the_corpus(run, tmp_path):
    result = run("train", "--scale", 0.0005, "--output", tmp_path / "release")
    assert result.returncode == 0, result.stderr
    assert "min left" in result.stderr
    assert parsed(run, tmp_path / "release", "roger")["release"] == 1


def test_fine_tuning_on_intents_alone_teaches_a_local_phrase_and_keeps_the_rest(run, tmp_path):
    local = [Example(f"Delta {100 + n}, run the blue chicken", ["offset"]) for n in range(150)]
    labelled = write_labelled(tmp_path / "local.jsonl", local, in_full=False)
    result = run("train", labelled, "--rehearsal", 400, "--output", tmp_path / "release")
    assert result.returncode == 0, result.stderr
    assert parsed(run, tmp_path / "release", "Delta 987, run the blue chicken")["intents"] == ["offset"]
    kept = parsed(run, tmp_path / "release", "Delta 987, climb flight level 310")
    assert (kept["release"], kept["instructions"][0]["values"][0]["value"]) == (2, 310)


def test_the_paper_preset_trains_and_serves_real_albert_and_a_local_ernie(run, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-chinese")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    ErnieModel(ErnieConfig(vocab_size=len(tokenizer), use_task_id=True, **sizes)).save_pretrained(tmp_path / "ernie")
    tokenizer.save_pretrained(tmp_path / "ernie")
    labelled = write_labelled(tmp_path / "full.jsonl", Generator(3).examples(30), in_full=True)
    options = "--preset", "paper", "--ernie", tmp_path / "ernie", "--epochs", 1, "--output", tmp_path / "release"
    result = run("train", labelled, *options)
    assert result.returncode == 0, result.stderr
    encoder = Release.open(tmp_path / "release").manifest["engines"]["asa"]["settings"]["encoder"]
    assert (encoder["model_type"], encoder["hidden_size"]) == ("albert", 768)
    assert parsed(run, tmp_path / "release", "turn left heading 250, descend 3000 feet")["route"] == "multi"


def test_calibration_brings_overconfidence_down_to_the_hit_rate():
    calibration = fit_calibration([0.99] * 1000 + [0.8] * 1000, [True] * 900 + [False] * 600 + [True] * 500)
    assert (calibration.apply(0.99), calibration.apply(0.8)) == pytest.approx((0.9, 0.5), abs=0.02)


def test_a_damaged_release_is_refused(release, tmp_path):
    for file in release.folder.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[: 1000 if file.name == "asa.safetensors" else None])
    with pytest.raises(ReleaseError, match=r"asa\.safetensors does not match its checksum"):
        Release.open(tmp_path)
