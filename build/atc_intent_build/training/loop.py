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
    # How many times faster the word embeddings learn than the rest.
    word_pace: float = 1.0
    # Where set, the encoder is pretrained, and learns by AdamW at this share of the rate.
    encoder_pace: float = 0.0


def _optimisers(model: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
    pretrained, words, matrices, others = (list[nn.Parameter]() for _ in range(4))
    for name, parameter in model.named_parameters():
        if schedule.encoder_pace and ".model." in name:
            pretrained.append(parameter)
        elif "word_embeddings" in name:
            words.append(parameter)
        else:
            is_matrix = parameter.ndim == 2 and min(parameter.shape) >= 64 and id(parameter) not in tables
            (matrices if is_matrix else others).append(parameter)
    groups = [
        {"params": others, "pace": 1.0},
        {"params": words, "pace": schedule.word_pace},
        {"params": pretrained, "pace": schedule.encoder_pace},
    ]
    hidden = [{"params": matrices, "pace": 1.0, "weight_decay": 0.05}] if matrices else []
    if schedule.muon and hidden:
        muon = torch.optim.Muon(hidden, ns_steps=4, adjust_lr_fn="match_rms_adamw")
        return [torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True), muon]
    return [torch.optim.AdamW(groups + hidden, betas=(0.9, 0.99), weight_decay=0, fused=True)]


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
            for group in optimiser.param_groups:
                group["lr"] = schedule.learning_rate * share * group["pace"]
            optimiser.step()
            optimiser.zero_grad()
        if step == len(plan) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"model": model.state_dict(), "optimisers": [o.state_dict() for o in optimisers], "step": step}
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            saved_at = time.monotonic()
    model.cpu().eval()
