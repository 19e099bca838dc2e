"""The optional second parser: a user's LTP checkpoint, through the `ltp` package."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from atc_intent.tagging import Tagged

_TASKS = ["cws", "dep"]
# LTP's pipeline silently cuts a text here.
_MAX_TOKENS = 512


class LtpParser:
    def __init__(self, checkpoint: str | Path) -> None:
        self._ltp = _load(Path(checkpoint))
        positions = getattr(self._ltp.model.backbone.config, "max_position_embeddings", _MAX_TOKENS)
        self._room = min(positions, _MAX_TOKENS) - self._ltp.tokenizer.num_special_tokens_to_add()

    def relations(self, texts: Sequence[Tagged]) -> list[list[str]]:
        """For a long text, the relations of each window in turn; the words where they overlap count twice."""
        # One text a call: LTP's batches would make a tree depend on the padding beside it.
        return [
            [label for part in self._windows(text.text) for label in self._ltp.pipeline(part, _TASKS).dep["label"]]
            for text in texts
        ]

    def _windows(self, text: str) -> Iterator[str]:
        """Halves a text until its parts fit. They overlap, so that a cut does not hide a coordination."""
        spans = self._ltp.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)[
            "offset_mapping"
        ]
        if len(spans) > self._room:
            middle, margin = len(spans) // 2, self._room // 16
            yield from self._windows(text[: spans[middle + margin][0]])
            yield from self._windows(text[spans[middle - margin][0] :])
        elif spans:  # LTP fails on a text with no tokens.
            yield text


def _load(folder: Path) -> Any:
    """Not `ltp.LTP(folder)`: it takes a path with "@" for a hub name, and leaves missing weights random."""
    try:
        import torch
        from ltp.nerual import LTP
        from transformers import AutoTokenizer
    except ImportError as problem:
        raise ImportError(
            f"--ltp needs the `ltp` extra: run `pip install '.[ltp]'` in a checkout ({problem})"
        ) from None
    for name in ("config.json", "pytorch_model.bin"):
        if not (folder / name).is_file():
            raise ValueError(f"{folder} has no {name}: --ltp takes the folder of a neural checkpoint, as LTP/small is")
    try:
        ltp = LTP(json.loads((folder / "config.json").read_bytes()))
        weights = torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)
        # Not strict: checkpoints from transformers 4 hold buffers that are no longer stored.
        missing = ltp.model.load_state_dict(weights, strict=False).missing_keys
        ltp.tokenizer = AutoTokenizer.from_pretrained(folder, config=ltp.model.backbone.config, local_files_only=True)
    except Exception as problem:  # Each library has errors of its own for a damaged file.
        raise ValueError(f"{folder} is not a usable LTP checkpoint: {problem!r}") from problem
    if not ltp.supported_tasks.issuperset(_TASKS) or "COO" not in ltp.dep_vocab:
        raise ValueError(f"{folder} cannot route: it needs LTP's cws and dep tasks, and the relation COO")
    used = ("backbone.", *(f"task_heads.{task}." for task in _TASKS))
    if missing := [name for name in missing if name.startswith(used) and ".pooler." not in name]:
        raise ValueError(f"{folder} lacks {len(missing)} of the parser's weights, such as {missing[0]}")
    # With no files to read, transformers makes a tokenizer to which every word is unknown.
    if len(ltp.tokenizer) <= len(ltp.tokenizer.all_special_tokens):
        raise ValueError(f"{folder} has no vocabulary: add the checkpoint's tokenizer.json or vocab.txt")
    # LTP calls this method, which transformers 5 removed.
    ltp.tokenizer.batch_encode_plus = ltp.tokenizer.__call__
    return ltp
