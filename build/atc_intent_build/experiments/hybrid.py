"""Trains the models of the hybrid-detection paper's Tables 8 to 11 alike, and scores them and the hybrid."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from atc_intent.engines.cpu import cpu_engines
from atc_intent.labels import Labels
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.tokens import Vocabulary
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.experiments.contenders import CONTENDERS, find_intents, untrained
from atc_intent_build.experiments.hybrid_tables import HYBRID, ORACLE, scores_by_kind, tables
from atc_intent_build.experiments.runs import DEFAULT_WORK, launch, positive, run_folder, save_json
from atc_intent_build.labelled_files import read_examples
from atc_intent_build.models.asa import Asa
from atc_intent_build.models.ernie import Ernie
from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.bundled import reworded
from atc_intent_build.training.lexicon import Lexicon, build_lexicon
from atc_intent_build.training.loop import Schedule, fit

_ROWS = 70_000


def _corpus(folder: Path | None, work: Path, rows: int) -> tuple[Lexicon, Dataset]:
    if folder:
        shards = sorted(folder.glob("shard-*.npz"))
        if not shards or not Lexicon.is_saved(folder):
            raise ValueError(f"{folder} has no lexicon and shards: give a work folder of the bundled training")
        return Lexicon.load(folder), Dataset.load(shards)
    if not Lexicon.is_saved(work):
        work.mkdir(parents=True, exist_ok=True)
        build_lexicon().save(work)
    lexicon = Lexicon.load(work)
    return lexicon, Dataset.encode(Generator(0).examples(rows), Vocabulary(lexicon.tokenizer), Labels())


def _trained(name: str, lexicon: Lexicon, data: Dataset, schedule: Schedule, folder: Path) -> Ernie | Asa:
    model, checkpoint = untrained(name, lexicon), folder / (re.sub(r"\W+", "_", name.lower()) + ".pt")
    fit(model, lambda batch: model.loss(reworded(batch, lexicon.stand_ins)), data, schedule, checkpoint=checkpoint)
    return model


def routed_to_asa(texts: Sequence[str]) -> list[bool]:
    release = Release.bundled()
    return [reply["route"] == "multi" for reply in Recogniser(release, cpu_engines(release)).parse(texts)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m atc_intent_build.experiments.hybrid", description=__doc__)
    parser.add_argument("--test", nargs="+", required=True, metavar="FILE", help="labelled transmissions")
    parser.add_argument("--rows", type=positive, default=_ROWS, help="training rows for each model (%(default)s)")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for checkpoints and results (%(default)s)")
    parser.add_argument("--corpus", type=Path, help="read the lexicon and shards of this bundled training's folder")
    options = parser.parse_args(arguments)

    examples = [(file, example) for file in options.test for example in read_examples(file)]
    texts, labelled = [example.text for _, example in examples], [example.intents for _, example in examples]
    routes = {HYBRID: routed_to_asa(texts), ORACLE: [len(intents) > 1 for intents in labelled]}
    lexicon, data = _corpus(options.corpus, options.work, options.rows)
    schedule = Schedule(options.rows, batch_size=96, learning_rate=2e-3, muon=True)
    folder = run_folder(options.work, "hybrid", data, schedule, CONTENDERS)
    vocabulary = Vocabulary(lexicon.tokenizer)
    found = {n: find_intents(_trained(n, lexicon, data, schedule, folder), vocabulary, texts) for n in CONTENDERS}
    for name, route in routes.items():
        found[name] = [found["ASA LSTM" if several else "ERNIE multi-class"][row] for row, several in enumerate(route)]

    scores, by_file = {name: scores_by_kind(labelled, intents) for name, intents in found.items()}, {}
    for file in options.test:
        rows = [row for row, (source, _) in enumerate(examples) if source == file]
        by_file[file] = {n: scores_by_kind([labelled[r] for r in rows], [found[n][r] for r in rows]) for n in found}
    save_json(folder / "results.json", {"rows": options.rows, "scores": scores, "by_file": by_file})
    print(tables(scores))
    print(f"Saved {folder / 'results.json'}", file=sys.stderr)


if __name__ == "__main__":
    launch(main)
