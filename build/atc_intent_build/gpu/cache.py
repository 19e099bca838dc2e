"""Builds a release's plans once for each GPU and TensorRT version."""

import hashlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from atc_intent.contract import ENGINES
from atc_intent.release import Release, checksum
from atc_intent.serving.staging import plan_path
from atc_intent_build.gpu import builder as building
from atc_intent_build.gpu import fp16


def plan_folder(cache: Path, release: Release, builder: building.Builder) -> Path:
    # The code that makes the plans is in the key too, so that an upgrade does not serve stale ones.
    recipe = [building.PROFILE, *(checksum(Path(str(module.__file__))) for module in (fp16, building))]
    digest = hashlib.sha256(json.dumps([release.manifest["checksums"], recipe], sort_keys=True).encode()).hexdigest()
    return cache.resolve() / re.sub(r"[^\w.]+", "-", f"{builder.gpu} {builder.version} {digest[:16]}").lower()


def cached_plans(cache: Path, release: Release, builder: building.Builder) -> Path:
    """The folder that holds a plan for every engine."""
    folder = plan_folder(cache, release, builder)
    folder.mkdir(parents=True, exist_ok=True)
    for engine in ENGINES:
        if not plan_path(folder, engine).exists():
            print(f"Building {engine} for {builder.gpu} with {builder.version}", file=sys.stderr, flush=True)
            _write_atomically(plan_path(folder, engine), builder.build(fp16.fp16_model(release, engine)))
    return folder


def _write_atomically(path: Path, content: bytes) -> None:
    """Neither a crash nor a second server on the same cache can leave half a plan under its name."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
