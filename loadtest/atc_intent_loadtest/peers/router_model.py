"""A peer as a Triton model: one call for each dynamic batch."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import triton_python_backend_utils as triton

from atc_intent_loadtest.peers import module


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        options = json.loads(args["model_config"])["parameters"]
        self._answer = module(options["peer"]["string_value"]).load(Path(options["folder"]["string_value"]))

    def execute(self, requests: list[Any]) -> list[Any]:
        columns = [triton.get_input_tensor_by_name(request, "TEXT").as_numpy().ravel() for request in requests]
        replies = map(orjson.dumps, self._answer([row.decode() for column in columns for row in column]))
        results = [np.array(list(islice(replies, len(column))), np.object_).reshape(-1, 1) for column in columns]
        return [triton.InferenceResponse([triton.Tensor("RESULT", result)]) for result in results]
