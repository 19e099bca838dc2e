"""Lays out the folder that Triton loads, from the bundled model definitions and one release."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

from atc_intent.contract import ASA_STEPS, ENGINES, Column
from atc_intent.release import BUNDLED_REPOSITORY, Release
from atc_intent.serving.layout import ENSEMBLE, RELEASES, ROUTER

MODELS = (*ENGINES, ROUTER, ENSEMBLE)


def bundled_config(model: str) -> ModelConfig:
    return text_format.Parse((BUNDLED_REPOSITORY / model / "config.pbtxt").read_text(), ModelConfig())


def plan_path(plans: Path, engine: str) -> Path:
    return plans / f"{engine}.plan"


def stage(folder: Path, release: Release, router_options: Mapping[str, str], plans: Path | None = None) -> None:
    """With `plans`, the engines run on the tensorrt backend. The release and the plans are linked, not copied."""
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
        if plans and model in ENGINES:
            _use_tensorrt(config, release)
            version.mkdir(parents=True)
            (version / config.default_model_filename).symlink_to(plan_path(plans, model).resolve(strict=True))
        else:
            shutil.copytree(BUNDLED_REPOSITORY / model / "1", version, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / model / "config.pbtxt").write_text(text_format.MessageToString(config))


def _use_tensorrt(config: ModelConfig, release: Release) -> None:
    config.backend, config.platform, config.default_model_filename = "tensorrt", "tensorrt_plan", "model.plan"
    # A plan fits the GPU that it was built on, which is the first.
    config.instance_group[0].kind, config.instance_group[0].gpus[:] = ModelInstanceGroup.KIND_GPU, [0]
    # This backend compares the config with the plan, in which the label dimensions are fixed.
    intents = len(release.labels.intents)
    for output in config.output:
        output.dims[:] = {"ssran": [-1, len(Column)], "ernie": [intents], "asa": [ASA_STEPS, intents]}[config.name]
