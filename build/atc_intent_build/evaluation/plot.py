"""The confusion plot."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from atc_intent_build.evaluation.metrics import CONFUSION_LABELS


def plot_confusions(table: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(10, 9), layout="constrained")
    axes = figure.subplots()
    shares = table / np.maximum(table.sum(1, keepdims=True), 1)
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="share of the labelled intent", shrink=0.7)
    axes.set_xticks(range(len(table)), CONFUSION_LABELS, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(table)), CONFUSION_LABELS)
    axes.set(xlabel="found", ylabel="labelled")
    for row, column in zip(*np.nonzero(table), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, f"{round(table[row, column], 1):g}", ha="center", va="center", fontsize=8, color=colour)
    figure.savefig(path, dpi=110)
