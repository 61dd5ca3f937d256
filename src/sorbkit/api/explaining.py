"""The job that explains a run: `explain`."""

from pathlib import Path
from typing import Any

from sorbkit.analysis.explanation import explain
from sorbkit.api.model import load
from sorbkit.api.results import results_folder, write_results
from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.report.page import Page
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.presenting import input_name
from sorbkit.tables.translation import Options, Table

MOST_EXPLAINED = 1000


def _effect_names(text: str, train: Experiments) -> tuple[str, ...]:
    whole = text in {column.header for column in train.columns}
    names = tuple(input_name(part.strip(), train) for part in ([text] if whole else text.split(",")))
    if len(names) > 2 or len(set(names)) < len(names) or (len(names) == 2 and any(map(train.is_text, names))):
        raise InputError(f"--effect {text}: name one input, or two different numeric ones.")
    for name in names:
        if name not in train.inputs or train.frame[name].nunique() < 2:
            raise InputError(
                f"--effect {text}: {name} is a label or never varies, so the model has learned no effect of it."
            )
    return names


def explain_run(
    run: Path, out: Path, rows: Table | None, effects: list[str], options: Options, runner: Runner
) -> dict[str, Any]:
    """SHAP values of the given rows, or of a sample of the table's, and the effects asked for."""
    from sorbkit.report.explanations import detail_section, explanation_summary, importance_section

    with results_folder(out, [run, rows, options.columns]) as target:
        model = load(run)
        train, frame = model.predictor.train, None if rows is None else model.query(rows, options).frame
        if frame is not None and len(frame) > MOST_EXPLAINED:
            raise InputError(
                f"{len(frame)} rows are over the limit of {MOST_EXPLAINED} that can be explained at once. Give fewer."
            )
        result = explain(model.predictor, runner, frame, [_effect_names(text, train) for text in effects])
        sections = [
            importance_section(result),
            detail_section(result, folded=False, waterfalls=0 if frame is None else 5),
        ]
        page = Page(
            f"Explanation of {train.source.name}",
            f"{len(result.shapley.rows)} rows explained",
            [],
            sections,
            train.source.simulated,
        )
        summary, shap = explanation_summary(result), result.shapley
        write_results(
            page, summary, target, runner, {"shap": shap.values.assign(base=shap.base, q_pred=shap.predicted)}
        )
    return summary
