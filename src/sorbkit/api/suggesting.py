"""The job that writes a bench sheet: `suggest`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.api.model import Model, load
from sorbkit.api.outputs.files import output_file
from sorbkit.api.outputs.folders import results_folder, write_bench_sheet, write_results
from sorbkit.chemistry.glossary import INPUT_ROLES, label
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.planning import suggest
from sorbkit.planning.space import design_space
from sorbkit.report.bench_sheets import suggestion_page
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.remedies import Remedy
from sorbkit.system.tasks import Runner
from sorbkit.tables.meaning.cells import parse_labels
from sorbkit.tables.meaning.headers import measurement_headers, quantity_of
from sorbkit.tables.meaning.recognition import EMPTY
from sorbkit.tables.options import Options, TableLike, table_name
from sorbkit.tables.queries import Query, check_predictable
from sorbkit.tables.writing.own_terms import as_typed, own_columns
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES


def _learning_assays(model: Model, frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """Assays from a grid of usual conditions, for the materials that the rows describe."""
    train = model.predictor.train
    if "solute" in train.required() and frame["solute"].isna().any():
        raise InputError(
            "solute_needed",
            "the model knows several solutes, so one must be named.",
            Remedy.STATE_CONSTANTS,
            constants={"solute": train.frame["solute"].mode()[0]},
        )
    grid = suggest.condition_grid(frame, train)
    rows = grid.iloc[suggest.most_informative(model.predictor, grid, count)]
    names = ("study", "material", *train.other_origins, *train.given(*INPUT_ROLES))
    shown = [name for name in names if name in rows and rows[name].notna().any()]
    if "ceiling" in shown and not {"c0", "dose"} & set(shown):  # a flask needs both; at 1 g/L, C0 equals the ceiling
        rows, shown = (
            rows.assign(c0=rows["ceiling"], dose=1.0),
            [*(name for name in shown if name != "ceiling"), "c0", "dose"],
        )
    if "ce" in shown:  # nobody can set that; at 1 g/L, the C0 that should leave it is Ce + q
        c0 = rows["ce"] + model.predictor.predict(rows, noted=0).q
        rows = rows.assign(c0=c0.map(lambda value: float(f"{value:.2g}")), dose=1.0)
        shown = [*(name for name in shown if name not in ("ce", "c0", "dose")), "c0", "dose"]
    return as_typed(rows[shown], train)


def _with_labels(query: Query, train: Experiments) -> pd.DataFrame:
    """The rows as they were typed, each with the labels that it was read with, so that any few of them read back."""
    cells = query.cells.copy()
    typed = {column.quantity: query.sheet.position(column) for column in query.columns if column.header in cells}
    for name in ("study", "material", "solute"):
        if name in typed and name in query.frame:
            labels = cells.iloc[:, typed[name]]
            cells.isetitem(typed[name], labels.mask(parse_labels(labels).isna(), query.frame[name]))
    studies = column_or_gaps(query.frame, "study").dropna()
    # In one laboratory's table, its own name goes without saying.
    goes_without_saying = train.count("study") == 1 and studies.isin(column_or_gaps(train.frame, "study")).all()
    if "study" not in typed and len(studies) and not goes_without_saying:
        # A column of blanks was not read as the study, and must not stand beside it.
        blank = [c.header for c in query.columns if c.reason == EMPTY and quantity_of(c.header) == "study"]
        cells = cells.drop(columns=blank)
        cells.insert(0, label("study"), query.frame["study"], allow_duplicates=True)
    return cells


def _from_candidates(model: Model, candidates: TableLike, count: int, goal: str, options: Options) -> pd.DataFrame:
    """The chosen rows as they were typed; or assays of the materials, if the rows only describe some."""
    query, train = model.query(candidates, options, partial=True), model.predictor.train
    are_runs = query.frame[train.required()].notna().any().all() and (len(query.frame) > 1 or count == 1)
    if goal == "learn" and not are_runs:
        return _learning_assays(model, query.frame, count)
    with at_place(table_name(candidates)):
        check_predictable(query.frame, train)
    sheet = _with_labels(query, train).iloc[suggest.best_candidates(model.predictor, query.frame, count, goal)]
    constants = {
        name: value for name, value in options.constants.items() if name not in sheet and quantity_of(name) != "study"
    }
    return sheet.drop(columns=measurement_headers(sheet)).assign(**constants)


def bench_sheet(
    model: Model,
    candidates: TableLike | None,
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
            "nothing_to_search",
            "inputs are varied and fixed only for the goal 'maximize', without candidates. "
            "Otherwise a material and its water are described by constants.",
            Remedy.STATE_CONSTANTS,
            constants={"ph": 5},
        )
    if candidates is not None:
        sheet = _from_candidates(model, candidates, count, goal, options)
    elif goal == "learn":
        named = "material" in map(quantity_of, options.constants)
        described = pd.DataFrame({"Material": [None if named else model.predictor.known.unused_label()]})
        sheet = _learning_assays(model, model.query(described, options, partial=True).frame, count)
    else:
        space = design_space(model.predictor.known, vary, {**options.constants, **fix})
        sheet = as_typed(suggest.next_runs(model.predictor, space, count), train)
    read = model.query(sheet, Options(columns=options.columns)).frame
    # Under the table's own headers, so that the filled rows can be added to it.
    own = {name: column.header.strip() for name, column in own_columns(train).items()}
    results = {own.get("ce", f"Ce (mg{f' {train.basis}' if train.basis else ''}/L)"): np.nan}
    if not {"c0", "dose"} <= set(read):  # Ce alone would not give q
        results[own.get("q", label("q", train.basis))] = np.nan
    return sheet.reset_index(drop=True).assign(**results)


def report_bench_sheet(model: Model, sheet: pd.DataFrame, goal: str, options: Options, out: Path) -> None:
    """Write a `bench_sheet` in a folder, beside a report of what the model expects of its runs."""
    with results_folder(out, []) as target:
        read = model.query(sheet, Options(columns=options.columns, materials=options.materials))
        page = suggestion_page(sheet, model.predictor.predict(read.frame), goal, model.predictor)
        write_results(page, {}, target, Runner(), bench_sheet=sheet)


def suggest_run(
    run: Path,
    out: Path,
    candidates: TableLike | None,
    count: int,
    goal: str,
    vary: Mapping[str, object],
    fix: Mapping[str, object],
    options: Options,
    *,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Write the bench sheet to a csv or xlsx file, and return it."""
    file = output_file(out, TABLE_TYPES, [candidates, run], overwrite=overwrite)
    sheet = bench_sheet(load(run), candidates, count, goal, vary, fix, options)
    with file.draft() as draft:
        write_bench_sheet(sheet, draft)
    return sheet
