"""`ssran`, `ernie` and `asa` as Triton models on a CPU."""

from typing import Any

import triton_python_backend_utils as triton

from atc_intent.contract import INPUT, OUTPUTS
from atc_intent.engines.cpu import CpuEngine
from atc_intent.serving.heartbeat import Heartbeat
from atc_intent.serving.layout import release_of


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self._engine = CpuEngine(release_of(args), args["model_name"])
        self._names = [tensor.name for tensor in OUTPUTS[args["model_name"]]]
        self._heartbeat = Heartbeat(args)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._respond(request) for request in requests]

    def finalize(self) -> None:
        self._heartbeat.stop()

    def _respond(self, request: Any) -> Any:
        self._heartbeat.busy()
        try:
            outputs = self._engine(triton.get_input_tensor_by_name(request, INPUT).as_numpy())
        finally:
            self._heartbeat.idle()
        return triton.InferenceResponse(list(map(triton.Tensor, self._names, outputs)))
