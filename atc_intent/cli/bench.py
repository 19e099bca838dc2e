"""Measure speed and accuracy against the peers, on the same transmissions, cores and Triton."""

import argparse
import importlib.util
import json
import sys
from pathlib import Path

from atc_intent.release import Release


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="labelled JSONL (default: the sets in ../shared/data, or else held-out generated transmissions)",
    )
    add("--quick", action="store_true", help="end within 5 minutes: shorter measurements, less training for the peers")
    add("--json", action="store_true", help="print the results as JSON")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="for our server; the peers stay on the CPU")
    add("--release", type=Path, metavar="FOLDER", help="a release from `train` (default: the bundled one)")
    add(
        "--output",
        type=Path,
        default=Path("runs/bench"),
        metavar="FOLDER",
        help="keeps the results, the plot and the prepared peers (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    if not all(map(importlib.util.find_spec, ("matplotlib", "psutil"))):
        raise ValueError('the benchmark needs more packages: run `pip install ".[bench]"` in a checkout')
    from atc_intent_loadtest.bench import report
    from atc_intent_loadtest.bench.run import benchmark
    from atc_intent_loadtest.bench.workload import Workload
    from atc_intent_loadtest.effort import FULL, QUICK

    release, output = Release.open(options.release) if options.release else Release.bundled(), options.output
    workload = Workload.read(options.files)
    output.mkdir(parents=True, exist_ok=True)
    results = benchmark(release, workload, QUICK if options.quick else FULL, output / "peers", device=options.device)
    as_json, tables = json.dumps(results, indent=1), report.tables(results)
    print(as_json if options.json else tables, flush=True)
    (output / "results.json").write_text(as_json + "\n", "utf-8")
    (output / "results.md").write_text(tables + "\n", "utf-8")
    report.plot(results, output / "latency-throughput.png")
    print(f"Wrote results.json, results.md and latency-throughput.png to {output}.", file=sys.stderr)
    return 0
