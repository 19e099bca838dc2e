"""Our scores beside those of the hybrid-detection paper."""

from collections.abc import Sequence
from typing import Any

from atc_intent_build.evaluation.metrics import Intents, intent_scores
from atc_intent_build.experiments.runs import markdown

HYBRID, ORACLE = "Hybrid, routed by the release", "Hybrid, routed by the labels"
# Precision, recall and F1.
_TABLES_8_AND_9 = {
    "ERNIE multi-label": (97.46, 96.18, 96.75),
    "ALBERT": (97.72, 96.23, 96.97),
    "ALBERT_Denses": (97.73, 96.37, 97.05),
    "ALBERT_TextCNN": (98.11, 96.12, 97.11),
    "AS": (96.74, 91.78, 94.30),
    "ASA GRU": (97.53, 97.10, 97.31),
    "ASA LSTM": (97.84, 97.17, 97.50),
}
_TABLE_11 = {
    "ERNIE multi-class": (96.23, 95.85, 96.04),
    "BERT": (95.44, 95.49, 95.42),
    "BERT + CNN": (95.62, 95.09, 95.30),
    "BERT + RNN": (96.06, 95.59, 95.73),
    "BERT + RCNN": (95.29, 95.41, 95.29),
    "BERT + DPCNN": (95.40, 94.94, 95.08),
}
# Precision on texts with one intent, and with several.
_TABLE_10 = {
    "ERNIE multi-label": (94.05, 98.58),
    "ALBERT": (93.59, 99.05),
    "ALBERT_Denses": (93.64, 98.74),
    "ALBERT_TextCNN": (93.69, 99.24),
    "ASA LSTM": (94.00, 99.39),
}


def scores_by_kind(labelled: Intents, found: Intents) -> dict[str, Any]:
    """The paper's metric and the micro average: on all texts, on those with one intent, and with several."""
    counts = [len(intents) for intents in labelled]
    kinds = {"all": [True] * len(counts), "single": [n == 1 for n in counts], "multi": [n > 1 for n in counts]}
    result = {}
    for kind, chosen in kinds.items():
        if rows := [row for row, is_chosen in enumerate(chosen) if is_chosen]:
            scores = intent_scores([labelled[row] for row in rows], [found[row] for row in rows])
            result[kind] = {"paper": scores.paper._asdict(), "micro": scores.micro._asdict()}
    return result


def tables(scores: dict[str, Any]) -> str:
    """`scores` has each model's `scores_by_kind`."""

    def cell(name: str, kind: str, figure: str, metric: str = "paper") -> str:
        if kind not in scores[name]:
            return "-"
        return ("{f1} ({f1_low}–{f1_high})" if figure == "f1" else f"{{{figure}}}").format(**scores[name][kind][metric])

    def published(figures: Sequence[float]) -> str:
        return " / ".join(f"{figure:.2f}" for figure in figures)

    def comparison(title: str, kind: str, paper: dict[str, tuple[float, float, float]]) -> str:
        header = "Model", "Precision", "Recall", "F1 (95% interval)", "Published precision / recall / F1"
        rows = [(n, *(cell(n, kind, f) for f in ("precision", "recall", "f1")), published(p)) for n, p in paper.items()]
        return markdown(title, header, rows)

    apart = [
        (n, cell(n, "single", "precision"), cell(n, "multi", "precision"), published(p)) for n, p in _TABLE_10.items()
    ]
    hybrids = [
        (name, *(cell(name, kind, "f1") for kind in ("all", "single", "multi")), cell(name, "all", "f1", "micro"))
        for name in (HYBRID, ORACLE, *_TABLE_10)
    ]
    parts = (
        comparison("Tables 8 and 9: multi-label models on all texts", "all", _TABLES_8_AND_9),
        markdown("Table 10: precision of multi-label models", ("Model", "One intent", "Several", "Published"), apart),
        comparison("Table 11: multi-class models on texts with one intent", "single", _TABLE_11),
        markdown(
            "The hybrid against one multi-label model: F1",
            ("Model", "All texts", "One intent", "Several", "Micro, counting texts with no intent"),
            hybrids,
        ),
    )
    return "\n".join(parts)
