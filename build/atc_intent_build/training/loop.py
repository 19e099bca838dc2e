"""The training loop, which resumes from its last checkpoint."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from atc_intent_build.progress import track
from atc_intent_build.training.batches import Batch, Dataset

_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    rows: int
    batch_size: int
    learning_rate: float
    # Muon trains the hidden matrices of a network that starts from nothing in fewer steps than AdamW.
    muon: bool = False


def _optimisers(model: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
    matrices = [p for p in model.parameters() if p.ndim == 2 and min(p.shape) >= 64 and id(p) not in tables]
    others = [p for p in model.parameters() if id(p) not in {id(matrix) for matrix in matrices}]
    rate = schedule.learning_rate
    rest = torch.optim.AdamW(others, rate, betas=(0.9, 0.99), weight_decay=0, fused=True)
    if not matrices:
        return [rest]
    if schedule.muon:
        return [rest, torch.optim.Muon(matrices, rate, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw")]
    return [rest, torch.optim.AdamW(matrices, rate, betas=(0.9, 0.99), weight_decay=0.05, fused=True)]


def _has_fast_bfloat16(device: str) -> bool:
    return torch.cuda.is_bf16_supported() if device.startswith("cuda") else torch.cpu._is_avx512_bf16_supported()


def fit(
    model: nn.Module,
    loss_of: Callable[[Batch], Tensor],
    data: Dataset,
    schedule: Schedule,
    *,
    checkpoint: Path,
    weights: np.ndarray | None = None,
    device: str = "cpu",
) -> None:
    plan = data.plan(np.ones(len(data.lengths)) if weights is None else weights, schedule.rows, schedule.batch_size, 0)
    model.to(device).train()
    optimisers, done = _optimisers(model, schedule), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        model.load_state_dict(saved["model"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        done = saved["step"]
    saved_at = time.monotonic()
    batches = track(data.batches(plan[done:], device), checkpoint.stem, total=len(plan), done=done)
    for step, batch in enumerate(batches, done + 1):
        torch.manual_seed(step)
        with torch.autocast(torch.device(device).type, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        share = min(step / (0.03 * len(plan)), (len(plan) - step + 1) / (0.7 * len(plan)), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * share
            optimiser.step()
            optimiser.zero_grad()
        if step == len(plan) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"model": model.state_dict(), "optimisers": [o.state_dict() for o in optimisers], "step": step}
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            saved_at = time.monotonic()
    model.cpu().eval()
