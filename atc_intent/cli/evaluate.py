"""Score the intents that the server finds against a labelled file."""

import argparse
import importlib.util
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from atc_intent.cli.options import add_connection_options, add_encoding_option, connect
from atc_intent.cli.streaming import answer
from atc_intent.cli.table import printable
from atc_intent.transcripts import Record
from atc_intent_build.evaluation.metrics import Score, confusions, intent_scores
from atc_intent_build.examples import Example


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JSONL or CSV with `text` and `intents`")
    parser.add_argument("--json", action="store_true", help="print the figures and the errors as JSON")
    parser.add_argument("--errors", action="store_true", help="list the transmissions with wrong intents")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw which intents are taken for which")
    add_encoding_option(parser)
    add_connection_options(parser)


def run(options: argparse.Namespace) -> int:
    from atc_intent_build.evaluation.routing import single_branch_shares
    from atc_intent_build.labelled_files import read_examples

    if options.plot and not importlib.util.find_spec("matplotlib"):
        raise ValueError("--plot needs matplotlib: run `pip install matplotlib`")
    examples = read_examples(options.file, encoding=options.encoding)
    with connect(options) as client:
        records = (Record(example.text, example.line, {}) for example in examples)
        replies = [reply for batch in answer(records, client) for _, reply in batch]
    labelled, found = [example.intents for example in examples], [reply.get("intents", []) for reply in replies]
    scores = intent_scores(labelled, found)
    rows = {"micro": scores.micro, "paper": scores.paper, **scores.per_intent}
    routing = single_branch_shares(examples, [reply.get("route") == "multi" for reply in replies])
    errors = _errors(examples, found)
    if options.json:
        figures = {name: score._asdict() for name, score in rows.items()}
        print(json.dumps({"scores": figures, "single_branch": routing, "errors": errors}, ensure_ascii=False))
    else:
        for error in errors if options.errors else ():
            print(printable(f"line {error['line']}: {error['text']}"))
            print(f"  labelled {', '.join(error['labelled']) or 'none'}; found {', '.join(error['found']) or 'none'}")
        print_scores(rows)
        print(f"\n{len(errors):,} of {len(examples):,} transmissions have wrong intents.")
        for kind, share in routing.items():
            print(f"{share}% of the {kind.replace('_', '-')} ones took the single-intent branch.")
    if options.plot:
        from atc_intent_build.evaluation.plot import plot_confusions

        plot_confusions(confusions(labelled, found), options.plot)
    return 0


def print_scores(scores: Mapping[str, Score]) -> None:
    print(f"{'':<22}{'precision':>10}{'recall':>8}{'F1':>7}{'95% interval':>16}{'labelled':>10}")
    for name, score in scores.items():
        interval = f"{score.f1_low} to {score.f1_high}"
        print(f"{name:<22}{score.precision:>10}{score.recall:>8}{score.f1:>7}{interval:>16}{score.support:>10}")


def _errors(examples: Sequence[Example], found: Sequence[list[str]]) -> list[dict[str, Any]]:
    return [
        {"line": example.line, "text": example.text, "labelled": example.intents, "found": intents}
        for example, intents in zip(examples, found, strict=True)
        if set(example.intents) != set(intents)
    ]
