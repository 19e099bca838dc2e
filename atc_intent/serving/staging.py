"""Lays out the folder that Triton loads, from the bundled model definitions and one release."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from atc_intent.contract import ENGINES
from atc_intent.release import BUNDLED_REPOSITORY, Release
from atc_intent.serving.layout import ENSEMBLE, RELEASES, ROUTER

MODELS = (*ENGINES, ROUTER, ENSEMBLE)


def bundled_config(model: str) -> ModelConfig:
    return text_format.Parse((BUNDLED_REPOSITORY / model / "config.pbtxt").read_text(), ModelConfig())


def stage(folder: Path, release: Release, router_options: Mapping[str, str]) -> None:
    (folder / RELEASES).mkdir(parents=True)
    (folder / RELEASES / str(release.number)).symlink_to(release.folder)
    for model in MODELS:
        config = bundled_config(model)
        if model == ENSEMBLE:
            config.ensemble_scheduling.step[0].model_version = release.number
        else:
            config.version_policy.specific.versions[:] = [release.number]
        for key, value in router_options.items() if model == ROUTER else ():
            config.parameters[key].string_value = value
        version = folder / model / str(1 if model == ENSEMBLE else release.number)
        shutil.copytree(BUNDLED_REPOSITORY / model / "1", version, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / model / "config.pbtxt").write_text(text_format.MessageToString(config))
