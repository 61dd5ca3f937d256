"""Where values lie in the range that was measured."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import is_log


def is_wide(values: pd.Series) -> bool:
    """Whether these values are best drawn and swept on a log scale."""
    return bool(is_log(str(values.name)) and values.min() > 0 and values.max() > 20 * values.min())


def position(values: pd.Series, measured: pd.Series) -> np.ndarray:
    """Values as a share of the measured range, on a log scale where the quantity is wide."""
    if is_log(str(measured.name)) and (measured > 0).any():
        shift = 0.0 if (measured.dropna() > 0).all() else measured[measured > 0].min() / 2
        values, measured = np.log(values.clip(lower=1e-9) + shift), np.log(measured + shift)
    return ((values - measured.min()) / ((measured.max() - measured.min()) or 1.0)).to_numpy(float)
