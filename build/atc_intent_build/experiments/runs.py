"""What both commands share: the process they run in, and where and how results are kept."""

import argparse
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import torch

from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.bundled import WORKER_ENVIRONMENT

DEFAULT_WORK = Path("runs/experiments")


def launch(main: Callable[[], None]) -> None:
    # glibc reads its settings only when a process starts.
    if not WORKER_ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | WORKER_ENVIRONMENT)
    torch.set_num_threads(1)
    try:
        main()
    except (OSError, ValueError) as problem:
        sys.exit(f"error: {problem}")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number above zero")
    return int(text)


def run_folder(work: Path, name: str, data: Dataset, *settings: object) -> Path:
    """Named by data and settings, so that no run resumes another's checkpoints."""
    digest = hashlib.sha256(repr(settings).encode())
    for array in vars(data).values():
        digest.update(array.tobytes())
    folder = work / f"{name}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_json(path: Path, results: dict[str, Any]) -> None:
    path.with_suffix(".partial").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    path.with_suffix(".partial").replace(path)


def markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"### {title}", "", *lines, ""])
