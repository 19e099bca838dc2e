"""For a GPU without TensorRT: the same networks in FP16, on torch."""

import pytest

from atc_intent.contract import ENGINES
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent_build.gpu.parity import Gate

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")
DEVICE = "cuda"


def in_fp16(release, engine):
    from atc_intent_build.training.networks import from_release

    model = from_release(engine, release).model.to(DEVICE).eval()

    def run(input_ids):
        with torch.inference_mode(), torch.autocast(DEVICE, torch.float16):
            outputs = model(torch.from_numpy(input_ids).to(DEVICE))
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]

    return run


def test_fp16_on_torch_gives_the_float_models_answers():
    release = Release.bundled()
    print(Gate(release).check(Recogniser(release, {engine: in_fp16(release, engine) for engine in ENGINES}).parse))
