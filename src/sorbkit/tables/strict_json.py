"""JSON that any parser accepts, from NumPy's and pandas' values."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd


def _plain(value: Any) -> Any:
    """Strict JSON's own types; NaN and infinity become null."""
    if isinstance(value, dict):
        return {str(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(inner) for inner in (value.tolist() if isinstance(value, np.ndarray) else value)]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


def to_json(value: Any, indent: int | None = 1) -> str:
    return json.dumps(_plain(value), indent=indent, allow_nan=False, default=str)
