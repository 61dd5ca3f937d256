"""The jobs that write a folder of figures and tables: `explain` and `curves`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sorbkit.analysis import curves as fitting
from sorbkit.analysis.explanation import explain
from sorbkit.analysis.thermodynamics import thermodynamics
from sorbkit.api.model import Model, load, log
from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.report.page import Page, write_page
from sorbkit.runs.folder import building, claim
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.presenting import input_name
from sorbkit.tables.translation import Options, Table
from sorbkit.tables.writing import to_json, write_table

MOST_EXPLAINED = 1000


@contextmanager
def results_folder(path: Path, inputs: Iterable[object]) -> Iterator[Path]:
    """Claim a folder for results. Earlier results there are replaced; a run never is."""
    if (path / "model").exists():
        raise InputError(
            f"{path} is a run, and is never overwritten by other results. Name a new folder, such as {path / 'more'}."
        )
    with claim(path, overwrite=True, inputs=inputs) as target:
        yield target


def write_results(
    page: Page, summary: dict[str, Any], target: Path, runner: Runner, csv: dict[str, Any] | None = None
) -> None:
    with building(target) as folder:
        write_page(page, folder, runner)
        (folder / "summary.json").write_text(to_json({"simulated": page.simulated} | summary), encoding="utf-8")
        for name, table in (csv or {}).items():
            write_table(table, folder / f"{name}.csv")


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

    with results_folder(out, [run, rows]) as target:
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


@dataclass(frozen=True, eq=False)
class Curves:
    """The fitted series of a table."""

    table: Experiments
    series: list[fitting.Series]
    thermodynamics: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "simulated": self.table.source.simulated,
            "series": [one.to_dict() for one in self.series],
            "thermodynamics": self.thermodynamics,
        }


def fit_curves(table: Experiments, model: Model | None, runner: Runner) -> Curves:
    found = fitting.find_series(table)
    if not found:
        raise InputError(
            f"{table.source.name}: no series was found. "
            f"One needs {fitting.FEWEST_POINTS} rows of a material and solute in which "
            "only C0, only the dose or only time varies; an isotherm also needs Ce, or C0 and the dose."
        )
    for column in table.columns:
        if column.quantity in ("time", "ce", "q") and column.note:
            log.info("'%s': %s.", column.header, column.note)
    series = runner.run("Fitting curves", [partial(fitting.fitted, one) for one in found])
    return Curves(
        table,
        [fitting.with_prediction(one, model.predictor) for one in series] if model else series,
        thermodynamics(series, table.basis),
    )


def write_curves(result: Curves, target: Path, runner: Runner) -> None:
    from sorbkit.report.curves import curves_page, parameter_table

    page = curves_page(result.series, result.thermodynamics, result.table.source)
    write_results(page, result.to_dict(), target, runner, {"parameters": parameter_table(result.series)})
