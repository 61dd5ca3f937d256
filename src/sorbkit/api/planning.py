"""The jobs that find recipes and judge the runs that confirm them: `optimize` and `validate`."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.api.model import load
from sorbkit.api.outputs.files import output_file
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.api.surfaces import Surfaces
from sorbkit.planning.designs.confirming import Confirmation
from sorbkit.planning.plan import Plan
from sorbkit.planning.validate import Validation
from sorbkit.report.plans.page import plan_page
from sorbkit.report.plans.tables import RECIPES, TRADE_OFF, plan_tables
from sorbkit.report.plans.text import plan_text
from sorbkit.report.summaries import validation_summary
from sorbkit.report.surfaces.confirming import confirmation_page, confirmation_summary, confirmation_table
from sorbkit.report.validation import validation_page, validation_table
from sorbkit.report.writers.folder import without_marks
from sorbkit.runs.surfaces import is_surface, load_surface
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Wording, plainly
from sorbkit.system.strict_json import JsonObject
from sorbkit.system.tasks import Runner
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES, write_table, write_workbook
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.predictor import Predictor


@dataclass(frozen=True, eq=False)
class PlanView:
    """A plan under the headers and in the units of the user's own table, to show or to write."""

    plan: Plan

    @property
    def simulated(self) -> bool:
        return self.plan.train.source.simulated

    def tables(self) -> dict[str, pd.DataFrame]:
        return plan_tables(self.plan)

    def remarks(self, wording: Wording) -> list[str]:
        return [message.worded(wording) for message in self.plan.messages]

    def text(self, wording: Wording) -> str:
        """For a terminal."""
        return plan_text(self.plan, wording)

    def _tables_to_write(self) -> dict[str, pd.DataFrame]:
        origin = {"source": "simulated"} if self.simulated else {}
        return {name: table.assign(**origin) for name, table in self.tables().items()}

    def write_file(self, path: Path) -> None:
        """A CSV of the recipes or trade-off, or a workbook of all tables."""
        tables = self._tables_to_write()
        if path.suffix.lower() == ".csv":
            write_table(tables.get(TRADE_OFF, tables[RECIPES]), path)
        else:
            write_workbook(tables | {"Remarks": pd.DataFrame({"Remarks": self.remarks(plainly)})}, path)

    def write_folder(self, target: Path, predictor: Predictor) -> None:
        """A page, in a folder that was claimed."""
        tables = self._tables_to_write()
        summary: JsonObject = {"reachable": self.plan.reachable, "remarks": self.remarks(plainly)}
        summary |= {name: table.to_dict("records") for name, table in tables.items()}
        write_results(plan_page(self.plan, predictor), summary, target, Runner(), {"recipes": tables[RECIPES]})


def optimize_run(run: Path, out: Path | None, goal: str, *, overwrite: bool = False, **question: Any) -> PlanView:
    """`Model.optimize` of a run, with its `question`. `out` is a file, or a folder for a page; `pH5.5` is a folder."""
    file = output_file(out, TABLE_TYPES, [run], overwrite=overwrite) if out and out.suffix[1:].isalpha() else None
    with results_folder(out, [run]) if out and not file else nullcontext() as folder:
        model = load(run)
        view = PlanView(model.optimize(goal, **question))
        if folder:
            view.write_folder(folder, model.predictor)
    if file:
        with file.draft() as draft:
            view.write_file(draft)
    return view


@dataclass(frozen=True, eq=False)
class Validations:
    """One table of confirmation runs against each model, by its run's path."""

    results: dict[str, Validation]
    simulated: bool

    @property
    def named(self) -> dict[str, Validation]:
        """The results by the name of each run's folder, unless another has that name too."""
        names = {path: Path(path).absolute().name for path in self.results}
        sharing = Counter(names.values())
        return {name if sharing[name] == 1 else path: self.results[path] for path, name in names.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        """For a terminal, by title."""
        return {"": without_marks(validation_table(self.named))}

    def summary(self) -> JsonObject:
        return {"simulated": self.simulated} | validation_summary(self.results)


@dataclass(frozen=True, eq=False)
class Confirmations:
    """One table of confirmation runs against a response surface, by response."""

    results: dict[str, Confirmation]
    simulated: bool

    @property
    def named(self) -> dict[str, Confirmation]:
        return self.results

    def tables(self) -> dict[str, pd.DataFrame]:
        return {header: confirmation_table(header, own) for header, own in self.results.items()}

    def summary(self) -> JsonObject:
        return {"simulated": self.simulated} | confirmation_summary(self.results)


def _validate_surface(
    folder: Path, measured: TableLike, out: Path | None, confidence: float | None, options: Options
) -> Confirmations:
    study = load_surface(folder)
    confirmed = Confirmations(Surfaces(study).validate(measured, confidence, options=options), study.runs.simulated)
    if out:
        with results_folder(out, [folder, measured, options.columns]) as target:
            write_results(confirmation_page(study, confirmed.results), confirmed.summary(), target, Runner())
    return confirmed


def validate_runs(
    runs: list[Path], measured: TableLike, out: Path | None, confidence: float | None, options: Options
) -> Validations | Confirmations:
    """Against the models of some runs, or one response surface. `out` is a folder for a page with the figure."""
    if surfaces := list(filter(is_surface, runs)):
        if len(runs) > 1:
            raise InputError(
                "surface_among_runs",
                "{folder} is a response surface, which is validated on its own.",
                folder=surfaces[0],
            )
        return _validate_surface(runs[0], measured, out, confidence, options)
    confidence = CONFIDENCE if confidence is None else confidence
    models = {str(run): load(run) for run in runs}
    results = {name: model.validate(measured, confidence, options=options) for name, model in models.items()}
    validations = Validations(results, any(model.predictor.train.source.simulated for model in models.values()))
    if out:
        with results_folder(out, [*runs, measured, options.columns]) as target:
            predictors = [model.predictor for model in models.values()]
            page = validation_page(validations.named, predictors, validations.simulated)
            write_results(page, validations.summary(), target, Runner())
    return validations
