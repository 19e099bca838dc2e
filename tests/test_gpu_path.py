"""All of the GPU path that runs without a GPU. tests/gpu holds the rest."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import DataType, ModelConfig, ModelInstanceGroup

from atc_intent.contract import ENGINES, INPUT, MAX_ENGINE_BATCH, MAX_TOKENS, OUTPUTS, PADDING
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.serving.installation import ServerError, find_triton
from atc_intent.serving.staging import MODELS, bundled_config, plan_path
from atc_intent_build.gpu.builder import PROFILE, Builder
from atc_intent_build.gpu.cache import cached_plans, plan_folder
from atc_intent_build.gpu.device import GpuError
from atc_intent_build.gpu.fp16 import HALF, fp16_model
from atc_intent_build.gpu.parity import Gate, ParityError, difference

ROOT = Path(__file__).parents[1]
TRITON_TYPES = {np.int32: "TYPE_INT32", np.float32: "TYPE_FP32"}
each_engine = pytest.mark.parametrize("engine", ENGINES)


def command(*arguments, **environment):
    """Runs the command with torch out of reach, as it is in the container."""
    program = "import sys; sys.modules['torch'] = None; from atc_intent.cli import main; sys.exit(main())"
    line = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(line, env=os.environ | environment, capture_output=True, text=True, timeout=300)


def on_onnx_runtime(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return lambda input_ids: session.run(None, {INPUT: input_ids})


def half_tensors(model):
    values = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.value_info
    return {value.name: value for value in values if value.type.tensor_type.elem_type == HALF}


def config_of(repository, model):
    return text_format.Parse((repository / model / "config.pbtxt").read_text(), ModelConfig())


@pytest.fixture(scope="module")
def release():
    return Release.bundled()


@pytest.fixture(scope="module")
def builder():
    return Builder.for_rtx("SM89")


@pytest.fixture(scope="module")
def graphs(release):
    return {engine: fp16_model(release, engine) for engine in ENGINES}


@pytest.fixture(scope="module")
def engines(graphs):
    return {engine: on_onnx_runtime(graph) for engine, graph in graphs.items()}


@pytest.fixture(scope="module")
def gate(release):
    return Gate(release)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("plans")


@pytest.fixture(scope="module")
def repository(tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("compiled") / "models"
    result = command("compile", folder, "--rtx", "SM89", "--plan-cache", cache)
    assert result.returncode == 0, result.stderr
    return folder


@each_engine
def test_every_engine_compiles_for_the_rtx_4090(repository, release, engine):
    plan = repository / engine / str(release.number) / config_of(repository, engine).default_model_filename
    assert not plan.is_symlink()
    assert plan.stat().st_size > 100_000


def test_the_profile_covers_every_batch_and_length():
    assert (PROFILE[0], PROFILE[-1]) == ((1, 1), (MAX_ENGINE_BATCH, MAX_TOKENS))


@each_engine
def test_an_engines_config_agrees_with_its_graph_as_tensorrt_reads_it(repository, builder, graphs, engine):
    config = config_of(repository, engine)
    _builder, network, _parser = builder.parse(graphs[engine])
    tensors = [*map(network.get_input, range(network.num_inputs)), *map(network.get_output, range(network.num_outputs))]
    in_graph = [(t.name, TRITON_TYPES[builder.trt.nptype(t.dtype)], tuple(t.shape)) for t in tensors]
    assert [(t.name, DataType.Name(t.data_type), (-1, *t.dims)) for t in (*config.input, *config.output)] == in_graph
    contract = [(name, TRITON_TYPES[dtype], rank) for name, dtype, rank in ((INPUT, np.int32, 2), *OUTPUTS[engine])]
    assert [(name, dtype, len(shape)) for name, dtype, shape in in_graph] == contract
    assert (config.backend, config.max_batch_size) == ("tensorrt", MAX_ENGINE_BATCH)
    assert [group.kind for group in config.instance_group] == [ModelInstanceGroup.KIND_GPU]


def test_the_ensemble_and_the_router_are_those_of_the_cpu(repository, release):
    for model in set(MODELS) - set(ENGINES):
        config, bundled = config_of(repository, model), bundled_config(model)
        assert (config.backend, config.input, config.output) == (bundled.backend, bundled.input, bundled.output)
    assert Release.open(repository / "releases" / str(release.number)).manifest == release.manifest


@each_engine
def test_products_are_fp16_while_norms_softmaxes_and_positions_are_not(graphs, engine):
    halves, nodes = half_tensors(graphs[engine]), graphs[engine].graph.node
    in_half = {node.op_type for node in nodes if halves.keys() & set(node.output)}
    assert all(node.output[0] in halves for node in nodes if node.op_type == "MatMul")
    assert not in_half & {"LayerNormalization", "Softmax", "ReduceSum", "Range", "Sub", "Div", "Gemm", "LSTM"}


@each_engine
def test_no_fp16_value_comes_near_overflowing(release, engine):
    model = fp16_model(release, engine)
    model.graph.output.extend(half_tensors(model).values())
    input_ids = np.random.default_rng(0).integers(1000, size=(4, MAX_TOKENS), dtype=np.int32)
    input_ids[0, 3:] = PADDING
    values = on_onnx_runtime(model)(input_ids)[len(OUTPUTS[engine]) :]
    assert all(np.abs(value).max() < np.finfo(np.float16).max / 8 for value in values)


def test_the_fp16_graphs_give_the_float_models_answers(gate, release, engines):
    assert "answers agree" in gate.check(Recogniser(release, engines).parse)


def test_the_gate_stops_an_engine_that_is_wrong_only_on_a_lone_text(gate, release, engines):
    def faulty(input_ids):
        return [np.roll(engines["ernie"](input_ids)[0], len(input_ids) == 1, -1)]

    with pytest.raises(ParityError, match=r"(?s)of 50 transmissions sent one at a time .*For example.*reply\."):
        gate.check(Recogniser(release, engines | {"ernie": faulty}).parse)


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ({"confidence": 0.91, "values": [260]}, None),
        ({"confidence": 0.7, "values": [260]}, "reply.confidence is 0.7, not 0.9"),
        ({"confidence": None, "values": [260]}, "reply.confidence is null, not 0.9"),
        ({"confidence": 0.9, "values": [250]}, "reply.values[0] is 250, not 260"),
        ({"confidence": 0.9, "values": []}, "reply.values is [], not [260]"),
    ],
)
def test_only_a_confidence_may_differ_and_only_a_little(found, message):
    assert difference({"confidence": 0.9, "values": [260]}, found) == message


@pytest.mark.usefixtures("repository")
def test_a_second_start_builds_only_the_plan_that_is_missing(cache, release, builder, capsys):
    plan_path(plan_folder(cache, release, builder), "ernie").unlink()
    folder = cached_plans(cache, release, builder)
    assert capsys.readouterr().err.splitlines() == [f"Building ernie for SM89 with {builder.version}"]
    assert set(folder.iterdir()) == {plan_path(folder, engine) for engine in ENGINES}


def test_other_weights_another_gpu_or_another_tensorrt_get_other_plans(cache, release, builder):
    retrained = replace(release, manifest={"checksums": release.manifest["checksums"] | {"asa.safetensors": "0"}})
    builders = builder, Builder.for_rtx("SM86"), replace(builder, cross_compiles=False)
    folders = {plan_folder(cache, retrained, builder), *(plan_folder(cache, release, each) for each in builders)}
    assert len(folders) == 4
    assert builder.trt.__version__ in plan_folder(cache, release, builder).name


def test_a_graph_that_tensorrt_cannot_read_is_an_error_that_names_the_engine(release, builder):
    model = fp16_model(release, "ernie")
    model.graph.node[-1].op_type = "Unheard"
    with pytest.raises(GpuError, match=r"(?s)cannot read the graph of ernie.*Unheard"):
        builder.build(model)


@pytest.mark.parametrize("arguments", [("serve", "--device", "cuda", "--grpc-port", "0"), ("compile", "{}/models")])
def test_asking_for_a_gpu_where_there_is_none_is_a_clear_error(arguments, tmp_path):
    line = [argument.format(tmp_path) for argument in arguments]
    result = command(*line, "--plan-cache", tmp_path / "plans", CUDA_VISIBLE_DEVICES="")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("atc-intent: no GPU found")
    assert not any(tmp_path.iterdir())


def test_a_triton_without_the_tensorrt_backend_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(find_triton(tmp_path, tensorrt=False).command[0]).parent))
    with pytest.raises(ServerError, match="needs a Triton with the tensorrt backend"):
        find_triton(tmp_path, tensorrt=True)


def test_the_image_takes_the_containers_tensorrt_and_no_second_triton():
    environment = os.environ | {"CUDA_VERSION": "13.1.0.036", "TRT_VERSION": "11.3.0.99"}
    lines = subprocess.check_output([sys.executable, "deploy/requirements.py"], cwd=ROOT, env=environment, text=True)
    assert "tensorrt-cu13-bindings==11.3.0.*" in lines
    assert "numpy" in lines
    assert "pytriton" not in lines
