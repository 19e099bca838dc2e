"""The Python backend: routes each text of a dynamic batch to its engine, and merges the answers."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import triton_python_backend_utils as triton

from atc_intent.callsigns.telephony import read_rows
from atc_intent.contract import ENGINES, INPUT, OUTPUTS
from atc_intent.ltp_parser import LtpParser
from atc_intent.recogniser import Recogniser
from atc_intent.serving.layout import release_of


class BlsEngine:
    def __init__(self, name: str, version: int) -> None:
        self._name, self._version = name, version
        self._outputs = [tensor.name for tensor in OUTPUTS[name]]

    def __call__(self, input_ids: np.ndarray) -> list[np.ndarray]:
        response = triton.InferenceRequest(
            model_name=self._name,
            model_version=self._version,
            inputs=[triton.Tensor(INPUT, input_ids)],
            requested_output_names=self._outputs,
            # A TensorRT engine would otherwise answer in GPU memory, which NumPy cannot read.
            preferred_memory=triton.PreferredMemory(triton.TRITONSERVER_MEMORY_CPU, 0),
        ).exec()
        if response.has_error():
            raise triton.TritonModelException(f"engine {self._name} failed: {response.error().message()}")
        return [triton.get_output_tensor_by_name(response, name).as_numpy() for name in self._outputs]


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        options = {key: entry["string_value"] for key, entry in json.loads(args["model_config"])["parameters"].items()}
        self._recogniser = Recogniser(
            release_of(args),
            {name: BlsEngine(name, int(args["model_version"])) for name in ENGINES},
            parser=LtpParser(options["ltp"]) if "ltp" in options else None,
            extra_telephony=read_rows(Path(options["telephony"])) if "telephony" in options else (),
        )

    def execute(self, requests: list[Any]) -> list[Any]:
        texts: list[bytes] = []
        callsigns: list[bytes] = []
        sizes = []
        for request in requests:
            # Triton has checked that both inputs have the same number of rows.
            rows, listed = _column(request, "TEXT"), _column(request, "CALLSIGNS")
            texts += rows
            callsigns += listed or [b""] * len(rows)
            sizes.append(len(rows))
        results = np.array([orjson.dumps(reply) for reply in self._recogniser.parse(texts, callsigns)], np.object_)
        return [
            triton.InferenceResponse([triton.Tensor("RESULT", part)])
            for part in np.split(results.reshape(-1, 1), np.cumsum(sizes[:-1], dtype=int))
        ]


def _column(request: Any, name: str) -> list[bytes]:
    tensor = triton.get_input_tensor_by_name(request, name)
    return [] if tensor is None else tensor.as_numpy().ravel().tolist()
