"""The headline figures, and what each should be."""

import operator
from typing import Any

from atc_intent_loadtest.bench.served import JUDGED_LOAD

_HOLDS = {"at least": operator.ge, "above": operator.gt, "at most": operator.le, "under": operator.lt}
TARGETS = {
    "vs_paper_stack": ("at least", 40),
    "vs_int8_base": ("at least", 10),
    "vs_spacy": ("at least", 2),
    "intent_f1_over_spacy": ("above", 0),
    "served_vs_in_process": ("at least", 0.75),
    "latency_vs_empty": ("at most", 2.5),
    "p99_over_p50": ("at most", 5),
    "int8_intent_f1_cost": ("at most", 0.2),
    "ready_seconds": ("at most", 10),
    "memory_mb": ("under", 1000),
}


def headline(results: dict[str, Any]) -> dict[str, Any]:
    """A figure is None where its peer did not run, or requests failed. It then counts as missed."""
    contenders = results["contenders"]
    ours, spacy_f1 = contenders["ours"], contenders.get("spacy", {}).get("intent_f1")
    judged = next(point for point in results["curve"] if point["load"] == JUDGED_LOAD)
    figures: dict[str, Any] = {
        f"vs_{peer}": _ratio(ours["texts_per_second"], contenders.get(peer, {}).get("texts_per_second"))
        for peer in ("paper_stack", "int8_base", "spacy")
    } | {
        "intent_f1_over_spacy": None if spacy_f1 is None else round(ours["intent_f1"] - spacy_f1, 1),
        "served_vs_in_process": _ratio(results["served_in_64s"], results["in_process"]),
        "latency_vs_empty": _ratio(ours["one_text_p50_ms"], results["empty_p50_ms"]),
        "p99_over_p50": None if judged["failed"] else _ratio(judged["p99_ms"], judged["p50_ms"]),
        "int8_intent_f1_cost": round(results["float_intent_f1"] - ours["intent_f1"], 1),
        "ready_seconds": results["ready_seconds"],
        "memory_mb": results["memory_mb"],
    }
    missed = [
        key for key, (way, goal) in TARGETS.items() if figures[key] is None or not _HOLDS[way](figures[key], goal)
    ]
    return figures | {"missed": missed}


def _ratio(ours: float, theirs: float | None) -> float | None:
    return round(ours / theirs, 2) if theirs else None
