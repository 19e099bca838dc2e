"""Trains SSRAN on MixATIS or MixSNIPS, chooses the epoch on the dev split, and scores the test split once."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from atc_intent_build.experiments.runs import DEFAULT_WORK, launch, markdown, positive, run_folder, save_json
from atc_intent_build.experiments.slu_data import Coding, Utterance, read_split, with_swapped_values
from atc_intent_build.experiments.slu_model import DROPOUT, SETTINGS, SluModel
from atc_intent_build.experiments.slu_scores import SluScores, slu_scores
from atc_intent_build.training.batches import Batch, Dataset
from atc_intent_build.training.loop import Schedule, fit

# From secondary sources: our copy of the paper has no tables.
_PUBLISHED = {"mixatis": SluScores(89.4, 77.9, 48.9), "mixsnips": SluScores(95.8, 98.4, 77.5)}
_BEST_PRETRAINED = {"mixatis": 59.1, "mixsnips": 86.5}
_ROWS, _PRETRAINED_ROWS = 240_000, 80_000
# Of the training split, with swapped values, in each epoch.
_COPIES = 2


def _scores(model: SluModel, split: Sequence[Utterance]) -> SluScores:
    return slu_scores(split, model.read([utterance.words for utterance in split]))


def _train(model: SluModel, data: Dataset, dev: list[Utterance], schedule: Schedule, folder: Path) -> dict[str, Any]:
    """Leaves the model at its best epoch, and gives that epoch and its scores."""
    best = folder / "best.pt"

    def keep_if_best() -> None:
        epoch, scores = int(model.rows_seen) // len(data.lengths), _scores(model, dev)
        print(f"epoch {epoch}, dev: {scores}", file=sys.stderr)
        if not best.exists() or scores.overall_accuracy >= torch.load(best)["dev"]["overall_accuracy"]:
            torch.save({"model": model.state_dict(), "epoch": epoch, "dev": scores._asdict()}, folder / "best.partial")
            (folder / "best.partial").replace(best)

    def loss_of(batch: Batch) -> Tensor:
        # No batch of the plan straddles two epochs.
        if model.rows_seen and model.rows_seen % len(data.lengths) == 0:
            keep_if_best()
        return model.loss(batch)

    fit(model, loss_of, data, schedule, checkpoint=folder / "ssran.pt")
    keep_if_best()
    chosen = torch.load(best)
    model.load_state_dict(chosen.pop("model"))
    return chosen


def _table(name: str, results: dict[str, Any]) -> str:
    ours = f"Ours, {results['encoder'] or 'no pretraining'}, epoch {results['epoch']} of {results['epochs']}"
    rows = [
        *((ours, split, *(f"{figure:.1f}" for figure in results[split].values())) for split in ("dev", "test")),
        ("Published SSRAN, no pretraining", "test", *_PUBLISHED[name]),
        ("Best published, pretrained", "test", "-", "-", _BEST_PRETRAINED[name]),
    ]
    return markdown(f"SSRAN on {name}", ("Model", "Split", "Slot F1", "Intent accuracy", "Overall accuracy"), rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m atc_intent_build.experiments.mix_slu", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of NAME-train.tsv, NAME-dev.tsv and NAME-test.tsv")
    parser.add_argument("name", choices=_PUBLISHED)
    parser.add_argument("--encoder", help="a pretrained encoder's hub name or folder")
    parser.add_argument("--epochs", type=positive, help=f"about {_ROWS:,} rows, or {_PRETRAINED_ROWS:,} if pretrained")
    parser.add_argument("--dropout", type=float, default=DROPOUT, help="of states and of words (%(default)s)")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for checkpoints and results (%(default)s)")
    options = parser.parse_args(arguments)

    train, dev, test = (read_split(options.data / f"{options.name}-{part}.tsv") for part in ("train", "dev", "test"))
    torch.manual_seed(0)
    model = SluModel(Coding(train, options.encoder), options.encoder, options.dropout)
    train = with_swapped_values(train, _COPIES)
    data = model.coding.dataset(train)
    epochs = options.epochs or max(round((_PRETRAINED_ROWS if options.encoder else _ROWS) / len(train)), 1)
    if options.encoder:
        # The wider a pretrained encoder, the smaller the steps that it survives.
        schedule = Schedule(epochs * len(train), batch_size=32, learning_rate=0.1 / model.ssran.embed.width)
    else:
        schedule = Schedule(epochs * len(train), batch_size=96, learning_rate=2e-3, muon=True)
    held_out = [(sorted(intents), words, tags) for intents, words, tags in (*dev, *test)]
    folder = run_folder(
        options.work, options.name, data, schedule, SETTINGS | {"dropout": options.dropout}, options.encoder, held_out
    )
    path = folder / "results.json"
    if not path.exists():
        chosen = _train(model, data, dev, schedule, folder)
        save_json(
            path, {"encoder": options.encoder, "epochs": epochs, **chosen, "test": _scores(model, test)._asdict()}
        )
    print(_table(options.name, json.loads(path.read_bytes())))
    print(f"Saved {path}", file=sys.stderr)


if __name__ == "__main__":
    launch(main)
