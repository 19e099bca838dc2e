"""Prepares the peers side by side, and keeps them for the next run."""

import hashlib
import multiprocessing
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from atc_intent import words
from atc_intent_build.corpus.generator import FOLDER as CORPUS
from atc_intent_loadtest.effort import CORES, Recipe
from atc_intent_loadtest.peers import module

_ABOUT = "about.txt"


class Prepared(NamedTuple):
    folder: Path
    about: str
    cached: bool


def prepare_all(peers: Sequence[str], cache: Path, recipe: Recipe) -> dict[str, Future[Prepared]]:
    """Returns once all are done. The `result` of a peer that cannot be prepared raises the reason."""
    key = _key(recipe)
    cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        return {peer: pool.submit(_prepare, peer, cache.resolve() / f"{peer}-{key}", recipe) for peer in peers}


def _key(recipe: Recipe) -> str:
    digest = hashlib.sha256(repr((recipe, sorted({(d.name, d.version) for d in distributions()}))).encode())
    for path in sorted([*CORPUS.rglob("*.*"), *Path(__file__).parent.glob("*.py"), Path(words.__file__)]):
        digest.update(b"" if path.suffix == ".pyc" else path.read_bytes())
    return digest.hexdigest()[:12]


def _prepare(peer: str, folder: Path, recipe: Recipe) -> Prepared:
    # Each worker has one core.
    os.environ["OMP_NUM_THREADS"] = "1"
    if not (cached := folder.is_dir()):
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            partial = Path(scratch, peer)
            partial.mkdir()
            (partial / _ABOUT).write_text(module(peer).prepare(partial, recipe), "utf-8")
            partial.rename(folder)
    return Prepared(folder, (folder / _ABOUT).read_text("utf-8"), cached)
