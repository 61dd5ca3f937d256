"""JSON that any parser accepts, from dataclasses and from NumPy's and pandas' values."""

import json
import math
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

# What is about to be written as JSON, or was just read from it. Results inside the program are typed objects.
JsonObject = dict[str, Any]


def as_object(result: Any) -> JsonObject:
    """A dataclass's fields by name."""
    return {field.name: getattr(result, field.name) for field in fields(result)}


def as_plain(value: Any) -> Any:
    """Strict JSON's own types; NaN and infinity become null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(name): as_plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(inner) for inner in value]
    if hasattr(value, "tolist"):  # an array, or one of NumPy's numbers
        return as_plain(value.tolist())
    if isinstance(value, Enum):
        return value.value
    return as_plain(as_object(value)) if is_dataclass(value) else value


def _text_or_null(value: Any) -> str | None:
    import pandas as pd

    return None if value is pd.NA else str(value)


def to_json(value: Any, indent: int | None = 1) -> str:
    return json.dumps(as_plain(value), indent=indent, allow_nan=False, default=_text_or_null)
