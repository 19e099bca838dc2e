"""Rewrites an engine's graph in FP16. TensorRT takes each layer's precision from the graph."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from atc_intent.engines.graphs import float_model
from atc_intent.release import Release

HALF, FLOAT = TensorProto.FLOAT16, TensorProto.FLOAT
# The products for each token (MatMul) are nearly all the work, and go to FP16. These stay there after
# one, unless an FP32 value joins in. All else is FP32: layer norms, softmaxes, sums, masks, positions,
# recurrent state, and the small layers for each text (Gemm), one of which places ASA's window.
_FOLLOWERS = {"Add", "Relu", "Reshape", "Transpose", "Split"}


def fp16_model(release: Release, engine: str) -> onnx.ModelProto:
    """Inputs and outputs keep the types of the contract."""
    model = onnx.shape_inference.infer_shapes(float_model(release, engine), strict_mode=True)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    types: dict[str, int] = {
        value.name: FLOAT for value in graph.value_info if value.type.tensor_type.elem_type == FLOAT
    }
    types |= {name: FLOAT for name, array in weights.items() if array.dtype == np.float32}
    outputs = {output.name for output in graph.output}
    nodes: list[onnx.NodeProto] = []

    def as_type(name: str, wanted: int) -> str:
        if types.get(name, wanted) == wanted:
            return name
        converted = f"{name}.{TensorProto.DataType.Name(wanted).lower()}"
        if name in weights:
            weights[converted] = weights[name].astype(np.float16)
        elif converted not in types:
            nodes.append(helper.make_node("Cast", [name], [converted], converted, to=wanted))
        types[converted] = wanted
        return converted

    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] in weights:
            # Folded, so that a layer's weights are stored in FP16 and not cast.
            weights[node.output[0]] = weights[node.input[0]].transpose(node.attribute[0].ints or None)
            continue
        computed = {types[name] for name in node.input if name in types and name not in weights}
        follows = node.op_type in _FOLLOWERS and computed == {HALF}
        precision = HALF if (node.op_type == "MatMul" or follows) and outputs.isdisjoint(node.output) else FLOAT
        if node.op_type != "Shape":
            node.input[:] = [as_type(name, precision) for name in node.input]
        types |= {name: precision for name in node.output if name in types}
        nodes.append(node)

    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used]
    graph.CopyFrom(helper.make_graph(nodes, engine, graph.input, graph.output, tensors))
    return model
