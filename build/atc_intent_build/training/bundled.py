"""Rebuilds the bundled release from the corpus. Every step keeps its result, so a second run resumes."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from atc_intent.contract import PADDING, Column
from atc_intent.labels import Labels
from atc_intent.release import Release
from atc_intent.tokens import Vocabulary
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.progress import track
from atc_intent_build.training.batches import Batch, Dataset
from atc_intent_build.training.finishing import finish
from atc_intent_build.training.lexicon import Lexicon, build_lexicon
from atc_intent_build.training.loop import Schedule, fit
from atc_intent_build.training.networks import Network, from_lexicon, row_weights

SHARDS, SHARD_ROWS = 14, 50_000
# Longest first: on two cores, ssran has one to itself.
SCHEDULES = {
    "ssran": Schedule(700_000, 96, 2e-3, muon=True, encoder_pace=0.15),
    "asa": Schedule(800_000, 128, 3e-3, muon=True, word_pace=5),
    "ernie": Schedule(700_000, 128, 3e-3, muon=True, word_pace=5),
}
_PROVENANCE = "Trained on the project's model-written, model-labelled corpus."
# Batches come in hundreds of shapes. With the default caches oneDNN recompiles its kernels for each,
# and glibc hands every large tensor back to the system.
WORKER_ENVIRONMENT = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "65536",
    "LRU_CACHE_CAPACITY": "65536",
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


def train_bundled(work: Path, output: Path, *, number: int, scale: float = 1.0, device: str = "cpu") -> Release:
    """`scale` shortens or lengthens the whole run."""
    work.mkdir(parents=True, exist_ok=True)
    if not Lexicon.is_saved(work):
        build_lexicon().save(work)
    os.environ.update(WORKER_ENVIRONMENT)
    cores = len(os.sched_getaffinity(0))
    workers = min(cores, len(SCHEDULES))
    # Networks this small train faster side by side, on a core each, than one after another on all.
    with ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), torch.set_num_threads, (cores // workers,)
    ) as pool:
        shards = [pool.submit(_write_shard, work, seed, round(SHARD_ROWS * min(scale, 1))) for seed in range(SHARDS)]
        for shard in track(shards, "corpus", total=SHARDS):
            shard.result()
        for job in [pool.submit(_train, work, engine, scale, device) for engine in SCHEDULES]:
            job.result()
    networks = [_trained(work, engine, scale, device) for engine in SCHEDULES]
    held_out = list(Generator(0, held_out=True).examples(3000))
    typical = [example.text for example in Generator(SHARDS).examples(1000)]
    return finish(output, number, networks, typical, held_out, _PROVENANCE)


def _write_shard(work: Path, seed: int, rows: int) -> None:
    path = work / f"shard-{seed:02}.npz"
    if not path.exists():
        vocabulary = Vocabulary(Lexicon.load(work).tokenizer)
        Dataset.encode(Generator(seed).examples(rows), vocabulary, Labels()).save(path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)


def _train(work: Path, engine: str, scale: float, device: str) -> None:
    _trained(work, engine, scale, device)


def _trained(work: Path, engine: str, scale: float, device: str) -> Network:
    lexicon, data = Lexicon.load(work), Dataset.load(sorted(work.glob("shard-*.npz")))
    network, stand_ins = from_lexicon(engine, lexicon), lexicon.stand_ins.to(device)
    fit(
        network.model,
        lambda batch: network.model.loss(reworded(batch, stand_ins)),
        data,
        replace(SCHEDULES[engine], rows=round(SCHEDULES[engine].rows * scale)),
        checkpoint=work / f"{engine}.pt",
        weights=row_weights(engine, data),
        device=device,
    )
    return network


def reworded(batch: Batch, stand_ins: Tensor) -> Batch:
    """Swaps some everyday words for their neighbours in meaning, and a few for any word at all.

    Each written line comes up dozens of times; this keeps the models from knowing it by its rarest word.
    """
    ids = batch.input_ids
    draws = torch.rand(ids.shape, device=ids.device)
    near = stand_ins[ids.clamp(min=0), torch.randint_like(ids, stand_ins.shape[1])]
    is_everyday = (near != ids) & (ids != PADDING)
    anything = stand_ins[torch.randint_like(ids, len(stand_ins)), 0]
    may_vanish = (batch.tags[..., Column.SLOT] == 0) & (draws > torch.where(is_everyday, 0.94, 0.99))
    return batch._replace(
        input_ids=torch.where(may_vanish, anything, torch.where(is_everyday & (draws < 0.2), near, ids))
    )
