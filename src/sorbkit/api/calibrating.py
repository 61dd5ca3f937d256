"""The job that makes a run follow assays: `calibrate`."""

import shutil
from pathlib import Path

import pandas as pd

from sorbkit.api.model import load
from sorbkit.learning.parallel import Runner
from sorbkit.report.calibration import assay_table, calibration_page
from sorbkit.report.page import write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import save_model
from sorbkit.runs.summary import read_summary, write_summary
from sorbkit.tables.translation import Options, Table


def calibrate_run(
    run: Path, measured: Table, new_run: Path, options: Options, *, overwrite: bool = False
) -> pd.DataFrame:
    """Write a run that follows the assays and keeps the blind model's report. Returns the assays before and after."""
    with claim(new_run, overwrite=overwrite, inputs=[run, measured, options.columns]) as target:
        before, summary = load(run), read_summary(run)
        after = before.calibrate(measured, options=options)
        assays, train = after.predictor.assays, after.predictor.train
        table = assay_table(assays, before.predictor.predict(assays), after.predictor.predict(assays), train)
        calibration = {"assays": table.to_dict("records"), "findings": [f.to_dict() for f in after.findings]}
        with building(target) as folder:
            write_page(calibration_page(table, after.findings, train.source), folder, Runner(), "calibration")
            for old in (run / "report.html", run / "tables.xlsx", *run.glob("figures/*")):
                # A run may have come from anyone, and a link in it may lead to a private file.
                if old.is_file() and old.resolve().is_relative_to(run.resolve()):
                    shutil.copyfile(old, folder / old.relative_to(run))
            write_summary(summary | {"calibration": calibration}, folder)
            save_model(after.predictor, after.settings, folder)
    return table
