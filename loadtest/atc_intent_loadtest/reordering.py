"""Makes a release that gives the same answers with its labels in another order.

Where one of them meets the weights of another release, nearly every answer is wrong, so a mixture cannot hide.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from atc_intent.contract import ENGINES
from atc_intent.release import MANIFEST, Release, checksum

_GIVES_INTENTS = re.compile(r"allowed_actions|(ssran\.classify_\w+|classify|word_intents)\.(weight|bias)")
_READS_INTENTS = re.compile(r"(ssran\.embed_intents|gates)\.weight(\.input_range)?")


def reordered(release: Release, folder: Path, *, number: int) -> Release:
    labels = release.manifest["labels"]
    count = len(labels["intents"])
    order = np.array([0, *np.random.default_rng(number).permutation(range(1, count))])
    shutil.copytree(release.folder, folder)
    for engine in ENGINES:
        path = folder / f"{engine}.safetensors"
        save_file({name: _moved(name, array, order) for name, array in load_file(path).items()}, path)
    manifest = release.manifest | {
        "release": number,
        "provenance": f"Release {release.number} with its intents in another order.",
        "labels": labels | {"intents": [labels["intents"][index] for index in order]},
        "checksums": {name: checksum(folder / name) for name in release.manifest["checksums"]},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest), "utf-8")
    return Release.open(folder)


def _moved(name: str, array: np.ndarray, order: np.ndarray) -> np.ndarray:
    if not (_READS_INTENTS.fullmatch(name) or _GIVES_INTENTS.fullmatch(name)):
        return array
    axis = 1 if _READS_INTENTS.fullmatch(name) else 0
    # Wherever intents share an axis with something else, they come first.
    return array.take([*order, *range(len(order), array.shape[axis])], axis)
