"""The mass balance of a batch flask: q = (C0 − Ce) / dose."""

from typing import Any

import numpy as np

# A measured q up to this factor above the ceiling is measurement error.
TOLERANCE = 1.05


def ceiling(c0: Any, dose: Any) -> Any:
    """The most that can be taken up (mg/g), from C0 (mg/L) and dose (g/L); NaN without adsorbent."""
    return c0 / np.where(dose > 0, dose, np.nan)


def uptake(c0: Any, ce: Any, dose: Any) -> Any:
    """q (mg/g) from C0 and Ce (mg/L) and dose (g/L)."""
    return ceiling(c0 - ce, dose)


def final_concentration(c0: Any, q: Any, dose: Any) -> Any:
    """Ce (mg/L) from C0 (mg/L), q (mg/g) and dose (g/L); never negative."""
    return np.maximum(c0 - q * dose, 0.0)


def removal(q: Any, ceiling: Any) -> Any:
    """Removal (%) from q and the ceiling (both mg/g); NaN for a flask that held no solute."""
    return 100 * q / np.where(ceiling > 0, ceiling, np.nan)
