"""The jobs that plan experiments and judge them: `suggest`, `optimize` and `validate`."""

import itertools
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.api.model import Model, load
from sorbkit.api.output_files import output_file
from sorbkit.api.results import results_folder, write_results
from sorbkit.chemistry.glossary import INPUT_ROLES, label
from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.planning import suggest
from sorbkit.planning.optimize import Plan, Request, optimize
from sorbkit.planning.space import design_space
from sorbkit.planning.validate import Validation
from sorbkit.report.plans import plan_page, plan_tables, validation_page
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.headers import measurement_headers, quantity_of
from sorbkit.tables.labels import keys
from sorbkit.tables.presenting import as_typed
from sorbkit.tables.queries import require, required
from sorbkit.tables.translation import Options, Table, naming
from sorbkit.tables.writing import TABLE_TYPES, write_table, write_workbook


def unused_label(model: Model) -> str:
    """A name for a new material; reusing one would pool its assays with another's."""
    taken = set(keys(model.predictor.known.frame, "material"))
    return next(name for n in itertools.count(1) if (name := f"New material {n}").casefold() not in taken)


def _learning_assays(model: Model, frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """Assays from a grid of usual conditions, for the materials that the rows describe."""
    train = model.predictor.train
    if "solute" in required(train) and frame["solute"].isna().any():
        raise InputError(
            f"the model knows several solutes. Name one, as in --set solute={train.frame['solute'].mode()[0]}."
        )
    grid = suggest.condition_grid(frame, train)
    rows = grid.iloc[suggest.most_informative(model.predictor, grid, count)]
    shown = [
        name for name in ("study", "material", *train.given(*INPUT_ROLES)) if name in rows and rows[name].notna().any()
    ]
    if "ceiling" in shown and not {"c0", "dose"} & set(shown):  # a flask needs both; at 1 g/L, C0 equals the ceiling
        rows, shown = (
            rows.assign(c0=rows["ceiling"], dose=1.0),
            [*(name for name in shown if name != "ceiling"), "c0", "dose"],
        )
    return as_typed(rows[shown], train)


def _from_candidates(model: Model, candidates: Table, count: int, goal: str, options: Options) -> pd.DataFrame:
    """The chosen rows as they were typed; or assays of the materials, if the rows only describe some."""
    query, train = model.query(candidates, options, partial=True), model.predictor.train
    are_runs = query.frame[required(train)].notna().any().all() and (len(query.frame) > 1 or count == 1)
    if goal == "learn" and not are_runs:
        return _learning_assays(model, query.frame, count)
    with naming(candidates):
        require(query.frame, train)
    sheet = query.cells.iloc[suggest.best_candidates(model.predictor, query.frame, count, goal)]
    constants = {name: value for name, value in options.constants.items() if name not in sheet}
    return sheet.drop(columns=measurement_headers(sheet)).assign(**constants)


def bench_sheet(
    model: Model,
    candidates: Table | None,
    count: int,
    goal: str,
    vary: Mapping[str, object],
    fix: Mapping[str, object],
    options: Options,
) -> pd.DataFrame:
    """The runs to do, with an empty column for the result; `calibrate` and `validate` read it back."""
    train = model.predictor.train
    suggest.check_goal(goal)
    if (vary or fix) and (goal == "learn" or candidates is not None):
        raise InputError(
            "--vary and --fix go with --goal maximize and no --candidates. Describe a material or its water with --set."
        )
    if candidates is not None:
        sheet = _from_candidates(model, candidates, count, goal, options)
    elif goal == "learn":
        named = "material" in map(quantity_of, options.constants)
        described = pd.DataFrame({"Material": [None if named else unused_label(model)]})
        sheet = _learning_assays(model, model.query(described, options, partial=True).frame, count)
    else:
        space = design_space(model.predictor.known, vary, {**options.constants, **fix})
        sheet = as_typed(suggest.next_runs(model.predictor, space, count), train)
    read = model.query(sheet, Options(columns=options.columns)).frame
    # Under the table's own headers, so that the filled rows can be added to it.
    own = {column.quantity: column.header.strip() for column in train.columns}
    results = {own.get("ce", f"Ce (mg{f' {train.basis}' if train.basis else ''}/L)"): np.nan}
    if not {"c0", "dose"} <= set(read):  # Ce alone would not give q
        results[own.get("q", label("q", train.basis))] = np.nan
    return sheet.reset_index(drop=True).assign(**results)


def _tables_to_write(plan: Plan, train: Experiments) -> dict[str, pd.DataFrame]:
    origin = {"source": "simulated"} if train.source.simulated else {}
    return {name: table.assign(**origin) for name, table in plan_tables(plan, train).items()}


def write_plan(plan: Plan, train: Experiments, path: Path) -> None:
    """A CSV of the recipes or trade-off, or a workbook of all tables."""
    tables = _tables_to_write(plan, train)
    if path.suffix.lower() == ".csv":
        write_table(tables.get("Trade-off", tables["Recipes"]), path)
    else:
        write_workbook(tables | {"Remarks": pd.DataFrame({"Remarks": plan.remarks})}, path)


def _write_plan_folder(plan: Plan, request: Request, train: Experiments, target: Path) -> None:
    tables = _tables_to_write(plan, train)
    summary = {"reachable": plan.reachable, "remarks": plan.remarks}
    summary |= {name: table.to_dict("records") for name, table in tables.items()}
    write_results(plan_page(plan, request, train), summary, target, Runner(), {"recipes": tables["Recipes"]})


def optimize_run(run: Path, request: Request, out: Path | None, *, overwrite: bool = False) -> tuple[Plan, Experiments]:
    """The plan, and the run's table. `out` is a file, or a folder for a page; `pH5.5` is a folder's name."""
    file = output_file(out, TABLE_TYPES, [run], overwrite=overwrite) if out and out.suffix[1:].isalpha() else None
    with results_folder(out, [run]) if out and not file else nullcontext() as folder:
        predictor = load(run).predictor
        plan = optimize(predictor, request)
        if folder:
            _write_plan_folder(plan, request, predictor.train, folder)
    if file:
        with file.draft() as draft:
            write_plan(plan, predictor.train, draft)
    return plan, predictor.train


def validation_summary(results: dict[str, Validation]) -> dict[str, object]:
    return {"models": [{"run": name, **result.to_dict()} for name, result in results.items()]}


def write_validation(results: dict[str, Validation], simulated: bool, out: Path, inputs: list[object]) -> None:
    with results_folder(out, inputs) as target:
        write_results(validation_page(results, simulated), validation_summary(results), target, Runner())
