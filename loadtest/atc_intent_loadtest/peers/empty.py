"""Our ensemble with no work in it: the router makes its two engine calls, and the engines answer zeros."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

from atc_intent.contract import INPUT, OUTPUTS
from atc_intent_loadtest.peers import Answer


def load(_folder: Path) -> Answer:
    def answer(texts: Sequence[str]) -> list[dict[str, Any]]:
        for engine in ("ssran", "ernie"):
            response = triton.InferenceRequest(
                model_name=engine,
                inputs=[triton.Tensor(INPUT, np.zeros((len(texts), 1), np.int32))],
                requested_output_names=[tensor.name for tensor in OUTPUTS[engine]],
            ).exec()
            if response.has_error():
                raise triton.TritonModelException(response.error().message())
        return [{} for _ in texts]

    return answer


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self._outputs = OUTPUTS[args["model_name"]]

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._respond(len(triton.get_input_tensor_by_name(request, INPUT).as_numpy())) for request in requests]

    def _respond(self, rows: int) -> Any:
        return triton.InferenceResponse(
            [triton.Tensor(name, np.zeros((rows, *[1] * (rank - 1)), dtype)) for name, dtype, rank in self._outputs]
        )
