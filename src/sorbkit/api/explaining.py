"""The job that explains a run: `explain`."""

from pathlib import Path

import pandas as pd

from sorbkit.analysis.explanations.explanation import explain
from sorbkit.api.model import load
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.experiments.table import Experiments
from sorbkit.report.page import Page
from sorbkit.report.summaries import explanation_summary
from sorbkit.system.errors import InputError
from sorbkit.system.tasks import Progress, open_runner, silent
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.typed_inputs import input_name

# Each explained row takes hundreds of predictions.
MOST_EXPLAINED = 1000
# Of the rows that the user gave, the first few get a figure each; all are in the tables.
_WATERFALLS = 5


def _effect_names(text: str, train: Experiments) -> tuple[str, ...]:
    whole = text in {column.header for column in train.columns}
    names = tuple(input_name(part.strip(), train) for part in ([text] if whole else text.split(",")))
    if len(names) > 2 or len(set(names)) < len(names) or (len(names) == 2 and any(map(train.is_text, names))):
        raise InputError("bad_effect", "the effect {text}: name one input, or two different numeric ones.", text=text)
    for name in names:
        if name not in train.inputs or train.frame[name].nunique() < 2:
            raise InputError(
                "no_effect",
                "the effect {text}: {name} is a label or never varies, so the model has learned no effect of it.",
                text=text,
                name=name,
            )
    return names


def explain_run(
    run: Path,
    out: Path,
    rows: TableLike | None,
    effects: list[str],
    options: Options,
    *,
    jobs: int | None = None,
    progress: Progress = silent,
) -> pd.Series:
    """Write SHAP values of the given rows, or of a sample of the table's, and the effects asked for.

    Returns each input's mean |SHAP value| (mg/g), the greatest first.
    """
    from sorbkit.report.explanations import detail_section, importance_section

    with results_folder(out, [run, rows, options.columns]) as target, open_runner(jobs, None, progress) as runner:
        model = load(run)
        train, frame = model.predictor.train, None if rows is None else model.query(rows, options).frame
        if frame is not None and len(frame) > MOST_EXPLAINED:
            raise InputError(
                "too_many_rows",
                "{count} rows are over the limit of {limit} that can be explained at once. Give fewer.",
                count=len(frame),
                limit=MOST_EXPLAINED,
            )
        result = explain(model.predictor, runner, frame, [_effect_names(text, train) for text in effects])
        sections = [
            importance_section(result),
            detail_section(result, folded=False, waterfalls=0 if frame is None else _WATERFALLS),
        ]
        page = Page(
            f"Explanation of {train.source.name}",
            f"{len(result.shapley.rows)} rows explained",
            [],
            sections,
            train.source.simulated,
        )
        write_results(page, explanation_summary(result), target, runner, {"shap": result.shapley.table()})
    return result.shapley.importance
