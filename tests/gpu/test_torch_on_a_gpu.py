"""For a GPU without TensorRT: the same networks in FP16, on torch."""

import pytest

from atc_intent.contract import ENGINES
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent_build.gpu.parity import Gate
from atc_intent_loadtest.timing import p50_ms

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")
DEVICE = "cuda"


def on_gpu(release, engine):
    from atc_intent_build.training.networks import from_release

    return from_release(engine, release).model.to(DEVICE).eval()


def in_fp16(release, engine):
    model = on_gpu(release, engine)

    def run(input_ids):
        with torch.inference_mode(), torch.autocast(DEVICE, torch.float16):
            outputs = model(torch.from_numpy(input_ids).to(DEVICE))
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]

    return run


def test_fp16_on_torch_gives_the_float_models_answers():
    release = Release.bundled()
    print(Gate(release).check(Recogniser(release, {engine: in_fp16(release, engine) for engine in ENGINES}).parse))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cuda_graph_replays_the_eager_answer_and_is_timed(engine):
    model = on_gpu(Release.bundled(), engine)
    input_ids, graph = torch.arange(100, 124, dtype=torch.int32, device=DEVICE)[None], torch.cuda.CUDAGraph()
    # A graph cannot hold autocast's cached weights.
    with torch.inference_mode(), torch.autocast(DEVICE, torch.float16, cache_enabled=False):
        with torch.cuda.stream(torch.cuda.Stream()):
            expected = [model(input_ids) for _ in range(3)][-1]
        torch.cuda.synchronize()
        with torch.cuda.graph(graph):
            replayed = model(input_ids)
    milliseconds = p50_ms(lambda _: (graph.replay(), torch.cuda.synchronize()), [None], 1)
    torch.testing.assert_close(replayed, expected, atol=1e-2, rtol=0)
    print(f"{engine}: {milliseconds} ms for one text of 24 tokens on {torch.cuda.get_device_name()}")
