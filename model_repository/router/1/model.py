"""The Python backend: routes each text of a dynamic batch to its engine, and merges the answers."""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import triton_python_backend_utils as triton

from atc_intent.callsigns.telephony import read_rows
from atc_intent.contract import ENGINES, INPUT, OUTPUTS
from atc_intent.ltp_parser import LtpParser
from atc_intent.recogniser import MAX_CHARACTERS, Recogniser
from atc_intent.routing import Parser
from atc_intent.serving.heartbeat import Heartbeat
from atc_intent.serving.layout import PROBE_ID, release_of
from atc_intent.serving.metrics import Metrics
from atc_intent.tagging import Tagged

MAX_REQUEST_BYTES = 256 << 10
# A row of more bytes than this has too many characters. It gets an error of its own, and costs no work.
_MAX_ROW_BYTES = 4 * MAX_CHARACTERS
_STEP_BYTES = 64 << 10
_PARSED_AT_ONCE = 4


class BlsEngine:
    def __init__(self, name: str, version: int, heartbeat: Heartbeat) -> None:
        self._name, self._version, self._heartbeat = name, version, heartbeat
        self._outputs = [tensor.name for tensor in OUTPUTS[name]]
        self.seconds = 0.0

    def __call__(self, input_ids: np.ndarray) -> list[np.ndarray]:
        started = time.perf_counter()
        self._heartbeat.idle()
        response = triton.InferenceRequest(
            model_name=self._name,
            model_version=self._version,
            inputs=[triton.Tensor(INPUT, input_ids)],
            requested_output_names=self._outputs,
            # A TensorRT engine would otherwise answer in GPU memory, which NumPy cannot read.
            preferred_memory=triton.PreferredMemory(triton.TRITONSERVER_MEMORY_CPU, 0),
        ).exec()
        self._heartbeat.busy()
        self.seconds += time.perf_counter() - started
        if response.has_error():
            raise triton.TritonModelException(f"engine {self._name} failed: {response.error().message()}")
        return [triton.get_output_tensor_by_name(response, name).as_numpy() for name in self._outputs]


class BeatingParser:
    """A base-size parser takes so long over a full batch that the process would count as hung."""

    def __init__(self, parser: Parser, heartbeat: Heartbeat) -> None:
        self._parser, self._heartbeat = parser, heartbeat

    def relations(self, texts: Sequence[Tagged]) -> list[list[str]]:
        relations = []
        for start in range(0, len(texts), _PARSED_AT_ONCE):
            self._heartbeat.busy()
            relations += self._parser.relations(texts[start : start + _PARSED_AT_ONCE])
        return relations


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        options = {key: entry["string_value"] for key, entry in json.loads(args["model_config"])["parameters"].items()}
        release, parser = release_of(args), LtpParser(options["ltp"]) if "ltp" in options else None
        self._metrics = Metrics(args)
        self._heartbeat = Heartbeat(args, self._metrics.report)
        self._engines = {name: BlsEngine(name, int(args["model_version"]), self._heartbeat) for name in ENGINES}
        self._recogniser = Recogniser(
            release,
            self._engines,
            parser=parser and BeatingParser(parser, self._heartbeat),
            extra_telephony=read_rows(Path(options["telephony"])) if "telephony" in options else (),
        )

    def execute(self, requests: list[Any]) -> list[Any]:
        started = time.perf_counter()
        self._heartbeat.busy()
        try:
            return self._respond(requests)
        finally:
            self._heartbeat.idle()
            self._count_time(time.perf_counter() - started)

    def finalize(self) -> None:
        self._heartbeat.stop()
        self._metrics.close()

    def _respond(self, requests: list[Any]) -> list[Any]:
        texts: list[bytes] = []
        callsigns: list[bytes] = []
        parts: list[slice | str] = []
        for request in requests:
            # Triton has checked that both inputs have the same number of rows.
            rows, listed = _column(request, "TEXT"), _column(request, "CALLSIGNS")
            if problem := _refusal(rows):
                parts.append(problem)
                self._metrics.add("errors", "bad_request")
                continue
            parts.append(slice(len(texts), len(texts) + len(rows)))
            texts += rows
            callsigns += listed or [b""] * len(rows)
        replies = []
        for step in _steps(texts):
            self._heartbeat.busy()
            replies += self._recogniser.parse(texts[step], callsigns[step])
        for request, part in zip(requests, parts, strict=True):
            if isinstance(part, slice) and request.request_id() != PROBE_ID:
                self._metrics.count(replies[part])
        results = np.array(list(map(orjson.dumps, replies)), np.object_).reshape(-1, 1)
        return [
            triton.InferenceResponse(error=triton.TritonError(part, triton.TritonError.INVALID_ARG))
            if isinstance(part, str)
            else triton.InferenceResponse([triton.Tensor("RESULT", results[part])])
            for part in parts
        ]

    def _count_time(self, seconds: float) -> None:
        for name, engine in self._engines.items():
            self._metrics.add("stage_seconds", name, engine.seconds)
            seconds, engine.seconds = seconds - engine.seconds, 0.0
        self._metrics.add("stage_seconds", "tokenise_and_merge", seconds)


def _steps(texts: list[bytes]) -> Iterator[slice]:
    """A batch joins many requests, and a step of its work must stay as short as that for one."""
    start = size = 0
    for index, text in enumerate(texts):
        size += len(text)
        if size > _STEP_BYTES:
            yield slice(start, index + 1)
            start, size = index + 1, 0
    yield slice(start, None)


def _refusal(rows: list[bytes]) -> str | None:
    size = sum(len(row) for row in rows if len(row) <= _MAX_ROW_BYTES)
    if size > MAX_REQUEST_BYTES:
        return f"TEXT has {size:,} bytes, and the limit for a request is {MAX_REQUEST_BYTES:,}: split it"
    return None if rows else "the request has no TEXT"


def _column(request: Any, name: str) -> list[bytes]:
    tensor = triton.get_input_tensor_by_name(request, name)
    return [] if tensor is None else tensor.as_numpy().ravel().tolist()
