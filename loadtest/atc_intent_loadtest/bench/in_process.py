"""Our pipeline with no Triton around it."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier

from atc_intent.engines.cpu import cpu_engines
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent_loadtest.bench.workload import Workload
from atc_intent_loadtest.timing import batched, texts_per_second

BATCH = 64


def float_intent_f1(release: Release, workload: Workload) -> float:
    return workload.intent_f1(Recogniser(release, cpu_engines(release, int8=False)).parse(workload.texts()))


def throughput(release: Release, texts: Sequence[str], seconds: float, *, processes: int) -> float:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        together = manager.Barrier(processes, timeout=300)
        jobs = [pool.submit(_work, release.folder, texts, seconds, together) for _ in range(processes)]
        return round(sum(job.result() for job in jobs), 1)


def _work(folder: Path, texts: Sequence[str], seconds: float, together: Barrier) -> float:
    release = Release.open(folder)
    recogniser = Recogniser(release, cpu_engines(release))
    # The server is measured warm too.
    recogniser.parse(texts)
    together.wait()
    return texts_per_second(recogniser.parse, batched(texts, BATCH), seconds)
