"""Compile a release to TensorRT plans, and write a model repository for Triton's tensorrt backend."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from atc_intent.release import Release
from atc_intent.serving.settings import Settings
from atc_intent.serving.staging import stage


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "atc-intent", "plans").expanduser()
    parser.add_argument(
        "--plan-cache", type=Path, default=default, metavar="FOLDER", help="keeps TensorRT plans (default: %(default)s)"
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("output", type=Path, metavar="FOLDER", help="a new folder for the model repository")
    add("--release", type=Path, metavar="FOLDER", help="a release from `train` (default: the bundled one)")
    add("--rtx", metavar="SM89", help="without a GPU: only prove that the engines compile, with TensorRT for RTX")
    add_cache_option(parser)


def run(options: argparse.Namespace) -> int:
    from atc_intent_build.gpu.builder import Builder
    from atc_intent_build.gpu.cache import cached_plans
    from atc_intent_build.gpu.plans import checked_plans

    output = options.output
    if output.exists():
        raise ValueError(f"{output} exists, and a repository is never overwritten: choose another folder")
    release = Release.open(options.release) if options.release else Release.bundled()
    if options.rtx is None:
        plans = checked_plans(options.plan_cache, release)
    else:
        plans = cached_plans(options.plan_cache, release, Builder.for_rtx(options.rtx.upper()))
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output.parent) as scratch:
        stage(Path(scratch, "linked"), [release], Settings(release, plans=lambda _: plans))
        # The copy follows the links, so the repository outlives the cache.
        shutil.copytree(Path(scratch, "linked"), Path(scratch, "whole")).rename(output)
    caveat = " Its plans have not been run, and Triton cannot load those of TensorRT for RTX." if options.rtx else ""
    print(f"Wrote release {release.number} to {output}.{caveat}")
    return 0
