"""Lays out the folder that Triton loads, from the bundled model definitions and the releases to serve."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

from atc_intent.contract import ASA_STEPS, ENGINES, Column
from atc_intent.release import BUNDLED_REPOSITORY, Release
from atc_intent.serving.layout import ENSEMBLE, LIVE, RELEASES, ROUTER
from atc_intent.serving.settings import Settings

# Each after those that it calls.
MODELS = (*ENGINES, ROUTER, ENSEMBLE)


def bundled_config(model: str) -> ModelConfig:
    return text_format.Parse((BUNDLED_REPOSITORY / model / "config.pbtxt").read_text(), ModelConfig())


def plan_path(plans: Path, engine: str) -> Path:
    return plans / f"{engine}.plan"


def stage(folder: Path, releases: Sequence[Release], settings: Settings) -> None:
    """The first release is the live one. Releases and plans are linked, not copied.

    Only what differs is written: Triton reloads a version whose files have changed.
    """
    (folder / RELEASES).mkdir(parents=True, exist_ok=True)
    for release in releases:
        if not (folder / RELEASES / str(release.number)).is_symlink():
            _add_version(folder, release, settings)
    (folder / ENSEMBLE / "1").mkdir(parents=True, exist_ok=True)
    for model in MODELS:
        path, text = folder / model / "config.pbtxt", text_format.MessageToString(_config(model, releases, settings))
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
    (draft := folder / RELEASES / f".{LIVE}").symlink_to(str(releases[0].number))
    draft.replace(folder / RELEASES / LIVE)


def _add_version(folder: Path, release: Release, settings: Settings) -> None:
    plans = settings.plans(release) if settings.plans else None
    for model in (*ENGINES, ROUTER):
        version = folder / model / str(release.number)
        if plans and model in ENGINES:
            version.mkdir(parents=True)
            (version / "model.plan").symlink_to(plan_path(plans, model).resolve(strict=True))
        else:
            shutil.copytree(BUNDLED_REPOSITORY / model / "1", version, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / RELEASES / str(release.number)).symlink_to(release.folder)


def _config(model: str, releases: Sequence[Release], settings: Settings) -> ModelConfig:
    config = bundled_config(model)
    if model == ENSEMBLE:
        config.ensemble_scheduling.step[0].model_version = releases[0].number
        return config
    config.version_policy.specific.versions[:] = sorted(release.number for release in releases)
    if model in (ROUTER, "ssran"):
        config.instance_group[0].count = settings.workers + (model == ROUTER)
    if model == ROUTER:
        config.dynamic_batching.default_queue_policy.max_queue_size = settings.max_queue
        for name, path in {"telephony": settings.telephony, "ltp": settings.ltp}.items():
            if path:
                config.parameters[name].string_value = str(path.resolve(strict=True))
    elif settings.plans:
        _use_tensorrt(config, releases[0])
    return config


def _use_tensorrt(config: ModelConfig, release: Release) -> None:
    config.backend, config.platform, config.default_model_filename = "tensorrt", "tensorrt_plan", "model.plan"
    # A plan fits the GPU that it was built on, which is the first.
    config.instance_group[0].kind, config.instance_group[0].gpus[:] = ModelInstanceGroup.KIND_GPU, [0]
    # This backend compares the config with the plan, in which the label dimensions are fixed.
    intents = len(release.labels.intents)
    for output in config.output:
        output.dims[:] = {"ssran": [-1, len(Column)], "ernie": [intents], "asa": [ASA_STEPS, intents]}[config.name]
