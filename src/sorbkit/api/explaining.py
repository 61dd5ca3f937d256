"""The job that explains a run: `explain`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from sorbkit.analysis.explanations.explanation import explain
from sorbkit.analysis.explanations.requests import check_rows, wanted_effects
from sorbkit.api.model import load
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Page
from sorbkit.report.summaries import explanation_summary
from sorbkit.system.display import counted
from sorbkit.system.tasks import Progress, open_runner, silent
from sorbkit.tables.options import Options, TableLike, table_name

# Of the rows that the user gave, the first few get a figure each; all are in the tables.
_WATERFALLS = 5


def explain_run(
    run: Path,
    out: Path,
    rows: TableLike | None,
    effects: list[str],
    options: Options,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Write SHAP values of the given rows, or of a sample of the table's, and the effects asked for.

    Returns the ranking of the inputs, as the report shows it.
    """
    from sorbkit.report.model.descriptors import descriptor_sections
    from sorbkit.report.model.explanations import (
        detail_section,
        explanation_methods,
        importance_section,
        ranking_table,
        rows_section,
        shap_tables,
        what_matters,
    )

    with results_folder(out, [run, rows, options.columns]) as target, open_runner(jobs, None, progress) as runner:
        model = load(run)
        settings = model.settings if seed is None else replace(model.settings, seed=seed)
        train, wanted = model.predictor.train, wanted_effects(effects, model.predictor)
        frame = None if rows is None else check_rows(model.query(rows, options).frame)
        result = explain(model.predictor, settings, runner, frame, wanted)
        sections = [
            importance_section(result, of_the_table=frame is None),
            *([] if frame is None else [rows_section(result)]),
            detail_section(result, folded=False, waterfalls=0 if frame is None else _WATERFALLS),
            *descriptor_sections(result, folded=False),
        ]
        subtitle = (
            f"{counted(len(result.values), 'row')} of {'that table' if rows is None else table_name(rows)} explained"
        )
        methods = model_methods(model.predictor)
        methods.add(True, explanation_methods(result, methods))
        lead = [what_matters(result)]
        page = Page(f"Explanation of {train.source.name}", subtitle, lead, sections, train.source.simulated, methods)
        write_results(page, explanation_summary(result), target, runner, shap_tables(result))
    return ranking_table(result)
