"""The columns of predictions, as a page heads them. Files that programs read keep their names."""

import pandas as pd

from sorbkit.chemistry.symbols import CE, Q
from sorbkit.uncertainty.levels import LEVEL_TITLES

_WORDS = {
    "q_pred": f"Predicted {Q} (mg/g)",
    "q_low": f"{Q}, low (mg/g)",
    "q_high": f"{Q}, high (mg/g)",
    "ce_pred": f"Predicted {CE} (mg/L)",
    "ce_low": f"{CE}, low (mg/L)",
    "ce_high": f"{CE}, high (mg/L)",
    "removal_pred": "Predicted removal (%)",
    "q_measured": f"Measured {Q} (mg/g)",
    "q_sd": "SD (mg/g)",
    "replicates_inside": "Replicates inside the interval",
    "deviation": "Deviation (mg/g)",
    "deviation_percent": "Deviation (%)",
    "inside": "Inside the interval",
    "meets_limit": "Meets the limit",
    **{name: name.capitalize() for name in ("level", "notes", "untested", "cost", "model", "rows", "replicates")},
}


def header_in_words(header: str) -> str:
    """Also of `q_pred before` and `q_pred after`. Any other header stays as it is."""
    name, _, when = header.partition(" ")
    return f"{_WORDS[name]}, {when}" if name in _WORDS and when in ("before", "after") else _WORDS.get(header, header)


def for_a_page(frame: pd.DataFrame) -> pd.DataFrame:
    """Predictions with their headers and levels in words. The headers have the marks of `system.typeset`."""
    levels = {name: LEVEL_TITLES for name in ("level", "level before", "level after") if name in frame}
    return frame.replace(levels).rename(columns=lambda header: header_in_words(str(header)))
