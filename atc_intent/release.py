"""A release: one numbered, immutable set of weights, graphs, tokenizers, labels and tables."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from atc_intent.callsigns.telephony import read_rows
from atc_intent.contract import ENGINES
from atc_intent.labels import Labels
from atc_intent.merging import Calibration
from atc_intent.tokens import Vocabulary

FORMAT = 1
MANIFEST = "manifest.json"
TELEPHONY = "telephony.csv"
_PACKAGED = Path(__file__).with_name("model_repository")
# A wheel carries the repository inside the package; a checkout has it beside.
BUNDLED_REPOSITORY = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parent.with_name("model_repository")


# A table stored as bytes has the size of one step for each of its rows under this name.
STEPS_SUFFIX = ".row_steps"


class ReleaseError(ValueError):
    """The folder is no whole release that this version can read."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _needed_files(manifest: dict[str, Any]) -> set[str]:
    tokenizers = (manifest["engines"][engine]["tokenizer"] for engine in ENGINES)
    return {TELEPHONY, *tokenizers, *(f"{engine}.{kind}" for engine in ENGINES for kind in ("onnx", "safetensors"))}


@dataclass(frozen=True)
class Release:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Release":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ReleaseError(
                    f"{folder} has format {manifest['format']}, newer than {FORMAT}: upgrade atc-intent to read it"
                )
            for name, expected in manifest["checksums"].items():
                if Path(name).name != name or checksum(folder / name) != expected:
                    raise ReleaseError(f"{folder / name} does not match its checksum: it is damaged or half copied")
            if unlisted := _needed_files(manifest) - manifest["checksums"].keys():
                raise ReleaseError(f"the manifest of {folder} has no checksum for {', '.join(sorted(unlisted))}")
            if type(manifest["release"]) is not int or not 0 < manifest["release"] < 2**31:
                raise ReleaseError(f"{folder} has the number {manifest['release']!r}, and needs a whole one above 0")
        except (OSError, KeyError, TypeError, AttributeError, json.JSONDecodeError, UnicodeDecodeError) as problem:
            raise ReleaseError(f"{folder} is not a whole release: {problem}") from None
        return cls(folder.resolve(), manifest)

    @classmethod
    def bundled(cls) -> "Release":
        return cls.open(max((BUNDLED_REPOSITORY / "releases").iterdir(), key=lambda folder: int(folder.name)))

    @property
    def number(self) -> int:
        return self.manifest["release"]

    @cached_property
    def labels(self) -> Labels:
        return Labels(**{name: tuple(labels) for name, labels in self.manifest["labels"].items()})

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(**self.manifest["calibration"])

    def graph_path(self, engine: str) -> Path:
        """An ONNX graph that takes its weights as inputs, by their names in `weights`."""
        return self.folder / f"{engine}.onnx"

    def weights(self, engine: str) -> dict[str, np.ndarray]:
        stored = load_file(self.folder / f"{engine}.safetensors")
        return {
            name: array.astype(np.float32) * stored.get(name + STEPS_SUFFIX, np.float32(1))
            for name, array in stored.items()
            if not name.endswith(STEPS_SUFFIX)
        }

    def vocabularies(self) -> dict[str, Vocabulary]:
        """Engines with the same tokenizer share one object, and its cache."""
        files = {engine: entry["tokenizer"] for engine, entry in self.manifest["engines"].items()}
        loaded = {name: Vocabulary(Tokenizer.from_file(str(self.folder / name))) for name in set(files.values())}
        return {engine: loaded[name] for engine, name in files.items()}

    def telephony_rows(self) -> list[tuple[str, str]]:
        return read_rows(self.folder / TELEPHONY)
