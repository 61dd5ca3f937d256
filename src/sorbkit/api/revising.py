"""The jobs that make a new run from an old one: `calibrate` and `upgrade`."""

from pathlib import Path

import pandas as pd

from sorbkit.api.model import Model, load
from sorbkit.report.calibration import assay_table, calibration_page
from sorbkit.report.writers.folder import write_page
from sorbkit.runs.folder import building, claim, copy_report
from sorbkit.runs.format import load_model, save_model
from sorbkit.runs.summary import read_summary, write_summary
from sorbkit.system.files import resolved
from sorbkit.system.messages import log
from sorbkit.system.remedies import plainly
from sorbkit.system.tasks import Runner
from sorbkit.tables.options import Options, TableLike
from sorbkit.uncertainty.predictor import Predictor


def calibrate_run(
    run: Path, measured: TableLike, new_run: Path, options: Options, *, overwrite: bool = False
) -> pd.DataFrame:
    """Write a run that follows the assays and keeps the blind model's report. Returns the assays before and after."""
    with claim(new_run, overwrite=overwrite, inputs=[run, measured, options.columns]) as target:
        before = load(run)
        return write_calibrated(run, before.predictor, before.calibrate(measured, options=options), target)


def write_calibrated(run: Path, before: Predictor, after: Model, target: Path) -> pd.DataFrame:
    """Into a folder that was claimed, with the report of the `run` that it comes from."""
    assays, train, summary = after.predictor.assays, after.predictor.train, read_summary(run)
    table = assay_table(assays, before.predict(assays), after.predictor.predict(assays), train)
    calibration = {"assays": table.to_dict("records"), "findings": [f.summary(plainly) for f in after.findings]}
    with building(target) as folder:
        write_page(calibration_page(table, after.findings, after.predictor), folder, Runner(), "calibration")
        write_summary(summary | {"calibration": calibration}, folder)
        copy_report(run, folder)
        save_model(after.predictor, after.settings, folder)
    return table


def upgrade_run(run: Path, new_run: Path, *, overwrite: bool = False) -> bool:
    """Write a run in the present format, with the old one's report. Returns whether its model was fitted again."""
    with claim(new_run, overwrite=overwrite, inputs=[run]) as target:
        loaded = load_model(resolved(run))
        for doubt in loaded.doubts:  # not that it was refitted: the remedy for that is this very job
            log.warning(doubt)
        with building(target) as folder:
            copy_report(run, folder)
            save_model(loaded.predictor, loaded.settings, folder)
    return loaded.refitted is not None
