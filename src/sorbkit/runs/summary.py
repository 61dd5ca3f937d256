"""A run's `summary.json`: every number of its report."""

import json
from pathlib import Path

from sorbkit.analysis.scores.measures import Ranking
from sorbkit.system.errors import InputError
from sorbkit.system.strict_json import JsonObject, to_json


def write_summary(summary: JsonObject, folder: Path) -> None:
    """Write it into a folder that is being built."""
    (folder / "summary.json").write_text(to_json(summary), encoding="utf-8")


def read_summary(run: Path) -> JsonObject:
    """A run's summary; empty for a run that `Model.save` wrote."""
    try:
        summary = json.loads((run / "summary.json").read_bytes())
        if not isinstance(summary, dict):
            raise ValueError("not an object")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(
            "damaged_run", "{run}: summary.json is damaged. Restore the run from a copy, or fit it again.", run=run
        ) from error
    return summary


def held_out_ranking(run: Path) -> Ranking | None:
    """How well a run's model ordered materials that it had not seen, at the widest level that was scored."""
    scores = read_summary(run).get("scores", {})
    found = (scores.get(level, {}).get("ranking") for level in ("study", "material"))
    return next((Ranking(own["pairs"], own["correct"]) for own in found if own), None)
