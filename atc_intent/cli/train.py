"""Train a release: on your labelled transmissions, or the bundled one again from its corpus."""

import argparse
import importlib.util
import shutil
from pathlib import Path

from atc_intent.cli.evaluate import print_scores
from atc_intent.cli.options import add_encoding_option
from atc_intent.contract import ENGINES
from atc_intent.release import Release


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="labelled JSONL or CSV (default: rebuild from the project's corpus)")
    add(
        "--output",
        type=Path,
        default=Path("runs/release"),
        metavar="FOLDER",
        help="a new folder (default: %(default)s)",
    )
    add("--number", type=int, metavar="N", help="the release's number (default: one more than that of --base)")
    add("--device", default="cpu", help="cpu or cuda (default: cpu)")
    add("--scale", type=float, default=1.0, help="without FILE: the share of the full training run (default: 1)")
    add("--base", type=Path, metavar="FOLDER", help="the release to fine-tune (default: the bundled one)")
    for engine in ENGINES:
        add(f"--{engine}", metavar="NAME", help=f"start {engine} from this hub name or folder")
    add("--preset", choices=["paper"], help="full-size ERNIE 3.0 and ALBERT, with the paper's settings")
    add("--epochs", type=float, metavar="N", help="passes over the data (default: 8, or the preset's)")
    add(
        "--rehearsal",
        type=int,
        metavar="N",
        help="generated transmissions to mix in (default: 4000, or 0 in the preset)",
    )
    add_encoding_option(parser)


def run(options: argparse.Namespace) -> int:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise ValueError('training needs torch and transformers: run `pip install ".[train]"` in a checkout')
    if options.output.exists():
        raise ValueError(f"{options.output} exists, and a release is never overwritten: choose another --output")
    if any(amount is not None and amount <= 0 for amount in (options.number, options.scale, options.epochs)):
        raise ValueError("--number, --scale and --epochs must be above zero")
    import torch

    if options.device != "cpu" and not (options.device.startswith("cuda") and torch.cuda.is_available()):
        raise ValueError(f"this torch has no device {options.device!r}")
    work = options.output.with_name(f"{options.output.name}.work")
    release = _fine_tune(options, work) if options.file else _rebuild(options, work)
    shutil.rmtree(work)
    print(f"Wrote release {release.number}. Serve it with: atc-intent serve --release {options.output}")
    return 0


def _rebuild(options: argparse.Namespace, work: Path) -> Release:
    from atc_intent_build.training.bundled import train_bundled

    for name in ("base", "preset", "epochs", "rehearsal", *ENGINES):
        if getattr(options, name) is not None:
            raise ValueError(f"--{name} needs a FILE of labelled transmissions")
    return train_bundled(work, options.output, number=options.number or 1, scale=options.scale, device=options.device)


def _fine_tune(options: argparse.Namespace, work: Path) -> Release:
    from atc_intent.engines.cpu import cpu_engines
    from atc_intent.recogniser import Recogniser
    from atc_intent_build.evaluation.metrics import intent_scores
    from atc_intent_build.labelled_files import read_examples
    from atc_intent_build.training.custom import PAPER_ENCODERS, PAPER_PACES, Plan, fine_tune, split

    parts = split(read_examples(options.file, encoding=options.encoding))
    base, paper = Release.open(options.base) if options.base else Release.bundled(), options.preset == "paper"
    chosen = {engine: getattr(options, engine) for engine in ENGINES if getattr(options, engine)}
    rehearsal = (0 if paper else Plan.rehearsal) if options.rehearsal is None else options.rehearsal
    encoders, paces = (PAPER_ENCODERS | chosen, PAPER_PACES) if paper else (chosen, {})
    plan = Plan(base, encoders, paces, options.epochs, rehearsal, options.device)
    release = fine_tune(parts, plan, work, options.output, number=options.number or base.number + 1)
    for tested in (base, release):
        replies = Recogniser(tested, cpu_engines(tested)).parse([example.text for example in parts.test])
        print(f"{'Before' if tested is base else 'After'} training, on the {len(parts.test):,} test transmissions:")
        scores = intent_scores([example.intents for example in parts.test], [reply["intents"] for reply in replies])
        print_scores({"micro": scores.micro, "paper": scores.paper})
    return release
