"""Builds the float and int8 ONNX models of an engine from a release."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from atc_intent.contract import INPUT
from atc_intent.release import Release

# Beside a layer's weights, a release stores the lowest and highest value that each of its inputs took in calibration.
RANGE_SUFFIX = ".input_range"
# Seven bits: with eight, sums saturate on processors without VNNI, and answers would depend on the machine.
_WEIGHT_LEVELS = 63
_OUTLIER, _WIDE_RANGE, _SHRINK_POWER = 3, 12, 0.6


def float_model(release: Release, engine: str) -> onnx.ModelProto:
    return _with_weights(onnx.load(release.graph_path(engine), load_external_data=False), release.weights(engine))


def int8_model(release: Release, engine: str) -> onnx.ModelProto:
    """Scales are fixed in the release. Dynamic ones would make a reply depend on the rest of its batch."""
    model, weights = onnx.load(release.graph_path(engine), load_external_data=False), release.weights(engine)
    graph = model.graph
    transposed = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose"}
    bias_adds = {
        product: (node, bias)
        for node in graph.node
        if node.op_type == "Add"
        for bias, product in (node.input, node.input[::-1])
        if bias in weights and bias.endswith(".bias")
    }
    nodes, absorbed, quantised = [], set(), {}
    for node in graph.node:
        name = transposed.get(node.input[1], "") if node.op_type == "MatMul" else ""
        if name + RANGE_SUFFIX not in weights:
            if node.output[0] not in absorbed:
                nodes.append(node)
            continue
        weights |= _int8_weights(name, weights)
        if node.input[0] not in quantised:
            source, rounded = node.input[0], f"{node.output[0]}.bytes"
            quantised[source] = [rounded, f"{name}.step", f"{name}.zero"]
            if f"{name}.shrink" in weights:
                source = f"{rounded}.shrunk"
                nodes.append(helper.make_node("Mul", [node.input[0], f"{name}.shrink"], [source]))
            nodes.append(helper.make_node("QuantizeLinear", [source, f"{name}.step", f"{name}.zero"], [rounded]))
        rounded, step, zero = quantised[node.input[0]]
        last, bias = bias_adds.get(node.output[0], (node, ""))
        absorbed.add(last.output[0])
        inputs = [rounded, f"{name}.bytes", step, f"{name}.steps", zero, "", bias]
        nodes.append(helper.make_node("MatMulIntegerToFloat", inputs, last.output, domain="com.microsoft"))
    used = {name for node in nodes for name in node.input} | {output.name for output in graph.output}
    nodes = [node for node in nodes if node.op_type != "Transpose" or node.output[0] in used]
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return _with_weights(model, weights)


def _int8_weights(name: str, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    ranges, matrix, extra = weights[name + RANGE_SUFFIX], weights[name], {}
    # Pretrained encoders have a few inputs far larger than the rest, which would use up the bytes.
    # Those are shrunk, and their weights grown to match.
    peaks = np.abs(ranges).max(0)
    excess = np.maximum(peaks / max(np.median(peaks), 1e-6), 1)
    if excess.max() > _OUTLIER and peaks.max() > _WIDE_RANGE:
        shrink = (excess**-_SHRINK_POWER).astype(np.float32)
        ranges, matrix, extra = ranges * shrink, matrix / shrink, {f"{name}.shrink": shrink}
    # Zero must be in the range, to have a byte of its own.
    low, high = min(float(ranges.min()), 0), max(float(ranges.max()), 1e-6)
    step = (high - low) / 255
    steps = np.maximum(np.abs(matrix).max(1), 1e-8) / _WEIGHT_LEVELS
    return extra | {
        f"{name}.step": np.array(step, np.float32),
        f"{name}.zero": np.array(round(-low / step), np.uint8),
        f"{name}.steps": steps,
        f"{name}.bytes": np.round(matrix.T / steps).astype(np.int8),
    }


def _with_weights(model: onnx.ModelProto, weights: dict[str, np.ndarray]) -> onnx.ModelProto:
    graph = model.graph
    # Of two equal weights, the exporter derives the second from the first.
    used = {name for node in graph.node for name in node.input} - {name for node in graph.node for name in node.output}
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items() if name in used)
    inputs = [tensor for tensor in graph.input if tensor.name == INPUT]
    del graph.input[:]
    graph.input.extend(inputs)
    return model
