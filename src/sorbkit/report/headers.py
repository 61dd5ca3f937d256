"""The columns of predictions, as a page heads them. Files that programs read keep their names."""

from collections.abc import Iterable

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
    "removal_low": "Removal, low (%)",
    "removal_high": "Removal, high (%)",
    "removal_measured": "Measured removal (%)",
    "ce_measured": f"Measured {CE} (mg/L)",
    "q_measured": f"Measured {Q} (mg/g)",
    "q_sd": "SD (mg/g)",
    "replicates_inside": "Replicates inside the interval",
    "deviation": "Deviation (mg/g)",
    "deviation_percent": "Deviation (%)",
    "inside": "Inside the interval",
    "meets_limit": "Meets the limit",
    # Several columns that begin with q would be read back as the measurements of as many materials.
    **{
        f"q_{end} {when}": f"Predicted {Q}{words} (mg/g), {when}"
        for end, words in (("pred", ""), ("low", ", low"), ("high", ", high"))
        for when in ("before", "after")
    },
    **{name: name.capitalize() for name in ("level", "notes", "untested", "cost", "model")},
    **{name: name.capitalize() for name in ("row", "rows", "cells", "replicates")},
}


def header_in_words(header: str) -> str:
    """Any other header than those of predictions stays as it is."""
    return _WORDS.get(header, header)


def leading(frame: pd.DataFrame, first: Iterable[str]) -> pd.DataFrame:
    """With those of these columns that it has in front, in this order."""
    return frame[[name for name in dict.fromkeys([*first, *frame]) if name in frame]]


def for_a_page(frame: pd.DataFrame) -> pd.DataFrame:
    """Predictions with their headers and levels in words. The headers have the marks of `system.typeset`."""
    levels = {"level": LEVEL_TITLES} if "level" in frame else {}
    return frame.replace(levels).rename(columns=lambda header: header_in_words(str(header)))
