"""The jobs that write a run: `fit`, `demo` and `calibrate`."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.analysis import curves
from sorbkit.analysis.comparison import compare
from sorbkit.analysis.explanation import explain
from sorbkit.analysis.exploration import explore
from sorbkit.analysis.ions import ion_studies
from sorbkit.analysis.scorecard import evaluate
from sorbkit.api.fitting import fit_model
from sorbkit.api.model import Model, load, log
from sorbkit.errors import InputError
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Runner
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.protocols import protocol_for
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.report.page import Page, Section, write_page
from sorbkit.report.page import Table as PageTable
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import save_model, versions
from sorbkit.tables import simulated
from sorbkit.tables.audit import EXCLUDING
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.presenting import as_typed
from sorbkit.tables.reading import read_experiments
from sorbkit.tables.translation import Options, Table
from sorbkit.tables.writing import to_json, write_table

DEMOS = {"literature": simulated.literature, "lab": simulated.lab}


def _command(table: Experiments, options: Options, settings: Settings) -> str:
    flags = {
        "sheet": options.sheet,
        "encoding": options.encoding,
        "columns": options.columns
        and Path(options.columns if isinstance(options.columns, str | Path) else "columns.toml").name,
        **vars(settings),
    }
    words = [table.source.name, "-o", "run"] + [
        word for name, value in flags.items() if value not in (None, {}) for word in (f"--{name}", str(value))
    ]
    words += [word for name, value in options.constants.items() for word in ("--set", f"{name}={value}")]
    return "sorbkit fit " + " ".join(
        word if word.replace("-", "").replace(".", "").replace("_", "").isalnum() else f'"{word}"' for word in words
    )


def _example_series(predictor: Predictor) -> list[curves.Series]:
    """Up to three series from different materials, the longest first, of both kinds where there are both."""
    found = sorted(
        curves.find_series(predictor.train), key=lambda series: (series.varied == "dose", -min(len(set(series.x)), 10))
    )
    first = {(series.kind, series.material): series for series in found[::-1]}
    isotherms, kinetics = (
        [s for s in found if s.kind == kind and first[kind, s.material] is s] for kind in ("isotherm", "kinetics")
    )
    return [
        curves.with_prediction(curves.fitted(series), predictor)
        for series in (isotherms[:2] + kinetics + isotherms[2:])[:3]
    ]


def fit_run(
    table: Table,
    run: Path,
    options: Options,
    settings: Settings,
    runner: Runner,
    *,
    overwrite: bool = False,
    extras: Iterable[Path] = (),
) -> dict[str, Any]:
    """Audit, fit, score, explain and report. Returns the summary. `extras` are files to keep in the run."""
    from sorbkit.report.run import Results, run_page, run_summary

    protocol_for(settings)
    with claim(run, overwrite=overwrite, inputs=[table, options.columns]) as target:
        train = read_experiments(table, options)
        log.info(
            "%s: %d of %d rows are usable; findings: %d (see `sorbkit check`).",
            train.source.name,
            len(train),
            train.source.rows,
            len(train.findings),
        )
        for finding in train.findings:
            if finding.code in ("no_ceiling", "no_solute", "other_sheets", "same_description") or (
                finding.code in EXCLUDING and finding.code != "mass_balance"
            ):
                log.info("%s", finding.message)
        folds = OutOfFold(train, settings.seed)
        model, selection = fit_model(folds, settings, runner)
        # The protocol's first regressor, untuned: the winner has seen the rows that the ion studies score.
        untuned = Recipe(next(iter(selection.candidates)) if selection else None, seed=settings.seed)
        results = Results(
            model.predictor,
            settings,
            evaluate(folds, settings, runner),
            explore(train),
            explain(model.predictor, runner),
            runner.run("Fitting curves", [partial(_example_series, model.predictor)])[0],
            compare(train, selection, runner) if selection else None,
            ion_studies(train, untuned, runner),
            _command(train, options, settings),
            versions(),
        )
        summary = run_summary(results)
        with building(target) as folder:
            write_page(run_page(results), folder, runner)
            (folder / "summary.json").write_text(to_json(summary), encoding="utf-8")
            save_model(model.predictor, settings, folder)
            for extra in extras:
                shutil.copy(extra, folder)
    return summary


def write_demo_table(kind: str, folder: Path) -> Path:
    """A simulated table, as a workbook to copy."""
    if kind not in DEMOS:
        raise InputError(f"there is no demo '{kind}'. Choose from: {', '.join(DEMOS)}.")
    write_table(DEMOS[kind](), folder / f"simulated_{kind}.xlsx", sheet="Simulated")
    return folder / f"simulated_{kind}.xlsx"


def demo(kind: str, run: Path, runner: Runner, *, overwrite: bool = False) -> dict[str, Any]:
    """A full run on a simulated table, which is kept in the run."""
    with tempfile.TemporaryDirectory() as folder:
        table = write_demo_table(kind, Path(folder))
        return fit_run(table, run, Options(), Settings(), runner, overwrite=overwrite, extras=[table])


def read_summary(run: Path) -> dict[str, Any]:
    """A run's summary; empty for a run that `Model.save` wrote."""
    try:
        return dict(json.loads((run / "summary.json").read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{run}: summary.json is damaged. Restore the run from a copy, or fit it again.") from error


def calibrate_run(
    run: Path, measured: Table, new_run: Path, options: Options, *, overwrite: bool = False
) -> tuple[Model, pd.DataFrame]:
    """A new run that follows the assays, and a table of them before and after. It keeps the blind model's report."""
    with claim(new_run, overwrite=overwrite, inputs=[run, measured, options.columns]) as target:
        before = load(run)
        after = before.calibrate(measured, options=options)
        assays, train = after.predictor.assays, before.predictor.train
        shown = [
            name
            for name in ("material", "solute", *train.named("condition"))
            if name in assays and assays[name].notna().any()
        ]
        predicted = [
            m.predictor.predict(assays)[["q_pred", "q_low", "q_high"]].add_suffix(f" {when}")
            for when, m in (("before", before), ("after", after))
        ]
        table = pd.concat([as_typed(assays[[*shown, "q"]], train), *predicted], axis=1)
        lead = [
            "This run follows the assays below. Its report.html describes the model before calibration.",
            *(f.message for f in after.findings),
        ]
        summary = read_summary(run) | {
            "calibration": {"assays": table.to_dict("records"), "findings": [f.to_dict() for f in after.findings]}
        }
        with building(target) as folder:
            for old in (*run.glob("report.html"), *run.glob("tables.xlsx"), *run.glob("figures/*")):
                (folder / old.relative_to(run)).parent.mkdir(exist_ok=True)
                shutil.copyfile(old, folder / old.relative_to(run))
            write_page(
                Page(
                    "Calibration",
                    train.source.name,
                    lead,
                    [Section("Assays", [PageTable("Assays", table)])],
                    train.source.simulated,
                ),
                folder,
                Runner(),
                "calibration",
            )
            (folder / "summary.json").write_text(to_json(summary), encoding="utf-8")
            save_model(after.predictor, after.settings, folder)
    return after, table
