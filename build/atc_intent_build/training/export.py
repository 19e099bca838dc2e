"""Writes trained networks as a release."""

import hashlib
import io
import json
import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn

from atc_intent.callsigns.telephony import BUNDLED_TABLE
from atc_intent.contract import INPUT, OUTPUTS
from atc_intent.engines.graphs import RANGE_SUFFIX
from atc_intent.merging import Calibration
from atc_intent.release import FORMAT, MANIFEST, STEPS_SUFFIX, TELEPHONY, Release, checksum
from atc_intent.tokens import Vocabulary, padded, windows
from atc_intent.words import split_words
from atc_intent_build.training.networks import Network

_OPSET = 17


def write_release(
    folder: Path, number: int, networks: Sequence[Network], texts: Sequence[str], provenance: str
) -> Release:
    """`texts` are typical transmissions: they set the int8 scales."""
    folder.mkdir(parents=True)
    shutil.copyfile(BUNDLED_TABLE, folder / TELEPHONY)
    engines = {network.engine: _write_engine(folder, network, texts) for network in networks}
    manifest = {
        "format": FORMAT,
        "release": number,
        "provenance": provenance,
        "scores": {},
        "calibration": Calibration()._asdict(),
        "labels": asdict(networks[0].labels),
        "engines": engines,
        "checksums": {path.name: checksum(path) for path in sorted(folder.iterdir())},
    }
    return write_manifest(folder, manifest)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> Release:
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return Release.open(folder)


def _write_engine(folder: Path, network: Network, texts: Sequence[str]) -> dict[str, Any]:
    vocabulary, rows = Vocabulary(network.tokenizer), []
    for keys, _ in map(split_words, texts):
        rows += [vocabulary.encode(keys[window.read]) for window in windows(vocabulary.sizes(keys))]
    rows.sort(key=len)
    batches = [torch.from_numpy(padded(rows[start : start + 32])) for start in range(0, len(rows), 32)]
    model = network.model.eval()
    (folder / f"{network.engine}.safetensors").write_bytes(save(_stored_weights(model) | _input_ranges(model, batches)))
    onnx.save(_graph(model, network.engine, batches[-1][:2]), folder / f"{network.engine}.onnx")
    tokenizer = network.tokenizer.to_str()
    tokenizer_file = f"tokenizer-{hashlib.sha256(tokenizer.encode()).hexdigest()[:8]}.json"
    (folder / tokenizer_file).write_text(tokenizer, encoding="utf-8")
    return {"started_from": network.origin, "tokenizer": tokenizer_file, "settings": network.settings}


def _stored_weights(model: nn.Module) -> dict[str, Tensor]:
    """FP16, but for the word embeddings: they are half of a small release, and lose nothing in bytes."""
    stored: dict[str, Tensor] = {}
    for name, tensor in model.state_dict().items():
        if name.endswith("word_embeddings.weight"):
            steps = tensor.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
            stored |= {name: (tensor / steps).round().to(torch.int8), name + STEPS_SUFFIX: steps}
        else:
            stored[name] = tensor.half().contiguous()
    return stored


@torch.no_grad()
def _input_ranges(model: nn.Module, batches: list[Tensor]) -> dict[str, Tensor]:
    seen: dict[str, list[Tensor]] = {}

    def recorder(name: str) -> Callable[[nn.Module, tuple[Tensor, ...]], None]:
        def record(_layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            if inputs[0].ndim == 3:
                seen.setdefault(name, []).append(torch.stack(inputs[0].flatten(0, 1).aminmax(dim=0)))

        return record

    layers = [
        (f"{name}.weight{RANGE_SUFFIX}", layer) for name, layer in model.named_modules() if isinstance(layer, nn.Linear)
    ]
    hooks = [layer.register_forward_pre_hook(recorder(name)) for name, layer in layers]
    for batch in batches:
        model(batch)
    for hook in hooks:
        hook.remove()
    return {name: torch.stack(torch.cat(ranges).aminmax(dim=0)).half() for name, ranges in seen.items()}


def _graph(model: nn.Module, engine: str, sample: Tensor) -> onnx.ModelProto:
    names = [tensor.name for tensor in OUTPUTS[engine]]
    axes = {0: "batch", 1: "length"}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter keeps the weights' names, and gives TensorRT plain LSTM nodes.
        torch.onnx.export(
            model,
            (sample,),
            file,  # type: ignore[arg-type]
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            opset_version=_OPSET,
            input_names=[INPUT],
            output_names=names,
            dynamic_axes={INPUT: axes} | {name: axes if engine == "ssran" else {0: "batch"} for name in names},
        )
    graph = onnx.load_from_string(file.getvalue())
    onnx.helper.strip_doc_string(graph)
    return graph
