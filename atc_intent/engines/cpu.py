"""An engine on ONNX Runtime."""

from collections.abc import Iterator

import numpy as np
import onnxruntime

from atc_intent.contract import ENGINES, INPUT, MAX_TOKENS, PADDING
from atc_intent.engines.graphs import float_model, int8_model
from atc_intent.release import Release

# A row is always padded to the width that its own length picks. Its sums are then the same to the
# last bit in any batch, and int8 rounding has no difference to magnify.
_WIDTHS = np.array([8, 12, 16, 20, 24, 32, 40, 48, 64, 96, MAX_TOKENS])
# Larger runs are no faster, and ONNX Runtime keeps the memory of its largest.
_RUN_TOKENS = 1024


class CpuEngine:
    def __init__(self, release: Release, engine: str, *, int8: bool = True, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        model = (int8_model if int8 else float_model)(release, engine)
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        self._labels_tokens = engine == "ssran"

    def __call__(self, input_ids: np.ndarray) -> list[np.ndarray]:
        count, length = input_ids.shape
        widths = _WIDTHS[np.searchsorted(_WIDTHS, (input_ids != PADDING).sum(1))]
        full = np.full((count, max(length, widths.max())), PADDING, np.int32)
        full[:, :length] = input_ids
        outputs: list[np.ndarray] = []
        for width, rows in _runs(widths):
            parts = self._session.run(None, {INPUT: full[rows, :width]})
            if not outputs:
                outputs = [
                    np.zeros((count, length if self._labels_tokens else p.shape[1], *p.shape[2:]), p.dtype)
                    for p in parts
                ]
            for output, part in zip(outputs, parts, strict=True):
                output[rows, : part.shape[1]] = part[:, : output.shape[1]]
        return outputs


def _runs(widths: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    for width in set(widths.tolist()):
        rows, size = np.flatnonzero(widths == width), max(_RUN_TOKENS // width, 1)
        for start in range(0, len(rows), size):
            yield width, rows[start : start + size]


def cpu_engines(release: Release, *, int8: bool = True) -> dict[str, CpuEngine]:
    return {engine: CpuEngine(release, engine, int8=int8) for engine in ENGINES}
