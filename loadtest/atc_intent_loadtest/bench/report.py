"""The results for people: Markdown tables and the plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from atc_intent_loadtest.bench.targets import TARGETS


def tables(results: dict[str, Any]) -> str:
    targets = [
        {"key": key, "measured": results[key], "target": f"{way} {goal}", "met": key not in results["missed"]}
        for key, (way, goal) in TARGETS.items()
    ]
    contenders = [{"contender": name, **figures} for name, figures in results["contenders"].items()]
    others = [
        {"key": key, "value": v} for key, v in results.items() if isinstance(v, int | float) and key not in TARGETS
    ]
    parts = targets, contenders, results["curve"], results["interfaces"], results["parse"], others, [results["machine"]]
    return "\n\n".join([f"Transmissions: {results['source']}", *map(_table, parts)])


def _table(rows: Sequence[dict[str, Any]]) -> str:
    columns = [[key, *(_cell(row.get(key)) for row in rows)] for key in rows[0]]
    lines = [" | ".join(line) for line in zip(*map(_aligned, columns), strict=True)]
    return "\n".join(f"| {line} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else " ".join(str(value).split())


def _aligned(column: list[str]) -> list[str]:
    # A description is left to run on, rather than widen every row.
    width = min(max(map(len, column)), 24)
    return [cell.ljust(width) for cell in (column[0], "-" * width, *column[1:])]


def plot(results: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes, curve, machine = figure.subplots(), results["curve"], results["machine"]
    for name in ("p99", "p50"):
        axes.plot([point["achieved"] for point in curve], [point[f"{name}_ms"] for point in curve], "o-", label=name)
    axes.axvline(results["peak_requests_per_second"], color="grey", linestyle=":", label="closed-loop peak")
    axes.set(
        xlabel="requests a second, one text each", ylabel="ms from the scheduled time", yscale="log", xlim=(0, None)
    )
    axes.set_title(f"{machine['processor']}, {machine['cores']} cores shared with the load generator")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(which="both", alpha=0.25)
    axes.legend()
    figure.savefig(path, dpi=110)
