"""Scores as a reader sees them."""

from collections.abc import Callable

import pandas as pd

from sorbkit.analysis.scores.measures import Measures
from sorbkit.chemistry.symbols import C0, CE, R2, Q
from sorbkit.system.display import cell_text

_FORMATS: dict[str, tuple[str, Callable[[float], str]]] = {
    "r2": (R2, lambda v: f"{v:.2f}"),
    "rmse": ("RMSE (mg/g)", cell_text),
    "mae": ("MAE (mg/g)", cell_text),
    "typical_error": (f"Typical error of {Q}", lambda v: f"×{v:.2f}"),
    "residual_error": (f"Typical error of {CE}/{C0}", lambda v: f"×{v:.2f}"),
    "coverage": ("90% interval covers", lambda v: f"{v:.0%}"),
}
MEASURE_TITLES = {name: title for name, (title, _) in _FORMATS.items()}


def measures_in_words(scores: Measures) -> dict[str, str]:
    """The main measures by their titles, each with its 90% range."""
    texts = {}
    for name, (title, show) in _FORMATS.items():
        low, high = scores.uncertainty[name]
        value, spread = getattr(scores, name), "" if pd.isna(low) else f" ({show(low)} to {show(high)})"
        texts[title] = "–" if pd.isna(value) else show(value) + spread
    return texts
