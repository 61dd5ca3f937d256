"""The job that answers an engineer: `treat`."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from sorbkit.api.model import load
from sorbkit.api.outputs.folders import results_folder
from sorbkit.api.treatment import Treatment
from sorbkit.system.tasks import Runner


def treat_run(
    run: Path, out: Path | None, water: Mapping[str, object], limit: str | Mapping[str, object], **question: Any
) -> Treatment:
    """`Model.treat` of a run, with the rest of its `question`. `out` is a folder for the report."""
    with results_folder(out, [run, question.get("column")]) if out else nullcontext() as target:
        treatment = load(run).treat(water, limit, **question)
        if target:
            treatment.write(target, Runner())
    return treatment
