"""The paper's pipeline with its networks on ONNX Runtime, in int8."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from atc_intent.contract import INPUT
from atc_intent_loadtest.effort import Recipe
from atc_intent_loadtest.peers import Answer, hybrid


def prepare(folder: Path, recipe: Recipe) -> str:
    # Here, so that serving does not wait for transformers to load.
    import torch
    from onnxruntime.quantization import quantize_dynamic

    from atc_intent_loadtest.peers import paper_stack

    floats = folder / "float"
    for engine in paper_stack.ENGINES:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                paper_stack.network(engine, recipe.layers),
                (torch.ones(2, 8, dtype=torch.int32),),
                floats,
                dynamo=False,
                opset_version=17,
                input_names=[INPUT],
                dynamic_axes={INPUT: {0: "batch", 1: "length"}},
            )
        # It advises fusing the graph first; the session fuses it on loading.
        logging.disable(logging.WARNING)
        quantize_dynamic(floats, folder / f"{engine}.onnx", op_types_to_quantize=["MatMul"])
        logging.disable(logging.NOTSET)
    floats.unlink()
    return paper_stack.describe(recipe, f"ONNX Runtime {onnxruntime.__version__}, dynamic int8")


def load(folder: Path) -> Answer:
    return hybrid.pipeline({path.stem: _engine(path) for path in folder.glob("*.onnx")})


def _engine(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda input_ids: session.run(None, {INPUT: input_ids})[0]
