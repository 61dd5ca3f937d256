"""A run's `summary.json`: every number of its report."""

import json
from pathlib import Path
from typing import Any

from sorbkit.errors import InputError
from sorbkit.tables.strict_json import to_json


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    """Write it into a folder that is being built."""
    (folder / "summary.json").write_text(to_json(summary), encoding="utf-8")


def read_summary(run: Path) -> dict[str, Any]:
    """A run's summary; empty for a run that `Model.save` wrote."""
    try:
        summary = json.loads((run / "summary.json").read_bytes())
        if not isinstance(summary, dict):
            raise ValueError("not an object")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"{run}: summary.json is damaged. Restore the run from a copy, or fit it again.") from error
    return summary
