"""Needs a GPU and NVIDIA's Triton container. docs/gpu.md has the command."""

import numpy as np
import pytest
from tritonclient.grpc import InferenceServerClient, InferInput

from atc_intent.contract import ENGINES, INPUT, OUTPUTS
from atc_intent.release import Release
from atc_intent.serving.installation import ServerError, container_binary
from atc_intent.serving.server import Server
from atc_intent.serving.settings import Settings
from atc_intent_build.gpu.builder import PROFILE
from atc_intent_build.gpu.device import GpuError, find_gpu
from atc_intent_build.gpu.plans import plan_source
from atc_intent_client import Client


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    try:
        find_gpu()
        container_binary()
    except (GpuError, ServerError) as problem:
        pytest.skip(str(problem))
    release = Release.bundled()
    with Server(Settings(release, plans=plan_source(tmp_path_factory.mktemp("plans")))) as server:
        yield server


def test_the_plans_pass_the_gate_and_serve(server):
    with Client(server.url) as client:
        assert client.parse("speedbird four two climb flight level two six zero")["intents"] == ["altitude"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("shape", PROFILE)
def test_every_plan_answers_at_the_edges_of_its_profile(server, engine, shape):
    tensor = InferInput(INPUT, list(shape), "INT32").set_data_from_numpy(np.full(shape, 100, np.int32))
    with InferenceServerClient(server.url) as triton:
        assert triton.get_model_config(engine).config.backend == "tensorrt"
        result = triton.infer(engine, [tensor])
    for name, dtype, rank in OUTPUTS[engine]:
        output = result.as_numpy(name)
        assert (output.dtype, output.ndim, len(output)) == (dtype, rank, shape[0])
        assert np.isfinite(output).all()
